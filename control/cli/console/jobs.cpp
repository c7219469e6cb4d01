// The console's job commands. Its "job" is one run of runjob, not a batch job.

#include <csignal>
#include <ctime>

#include "control/cli/console/console.h"
#include "control/jobfile/moment.h"
#include "control/jobfile/signal.h"
#include "control/kit/output.h"
#include "hw/text/words.h"
#include "runjob/order/rank_table.h"

namespace tessera::cli::console {
namespace {

using protocol::Run;

Run run_numbered(Session& session, const std::string& id) {
  const protocol::Runs found = list_runs(session.client, parse_integer(id, "a job's id", 1), true);
  if (found.runs().empty()) throw Refusal(kFailed, "there is no job {}", id);
  return found.runs(0);
}

std::string letter_of(const Run& run) { return upper(run.state().substr(0, 1)); }

void print_run(const Run& run) {
  kit::print_fields({{"id", std::to_string(run.id())},
                     {"status", run.state()},
                     {"exit_status", exit_of(run)},
                     {"executable", run.executable()},
                     {"user", run.user()},
                     {"block", run.block()},
                     {"sub_block", run.sub_block()},
                     {"np", std::to_string(run.ranks())},
                     {"ranks_per_node", std::to_string(run.ranks_per_node())},
                     {"mapping", run.mapping()},
                     {"start_time", kit::time_text(run.start_time())},
                     {"end_time", kit::time_text(run.end_time())}});
  fmt::print("\n");
}

// "FROM", "FROM/TO" or "/TO", with dates as 2027-03-01T08:00. An empty interval has every time in it.
std::function<bool(std::uint32_t)> interval_of(const std::string& text) {
  const std::size_t slash = std::min(text.find('/'), text.size());
  const std::string end = text.substr(std::min(slash + 1, text.size()));
  const std::uint32_t from =
      slash == 0 ? (text.empty() ? 0 : 1) : jobfile::parse_moment(text.substr(0, slash), std::time(nullptr));
  const std::uint32_t to = end.empty() ? UINT32_MAX : jobfile::parse_moment(end, std::time(nullptr));
  return [from, to](std::uint32_t time) { return from <= time && time <= to; };
}

void sort_runs(protocol::Runs& runs, std::string_view order) {
  using Key = std::pair<std::string, std::int64_t>;
  static constexpr std::pair<std::string_view, Key (*)(const Run&)> kKeys[] = {
      {"id", [](const Run& run) { return Key("", run.id()); }},
      {"user", [](const Run& run) { return Key(run.user(), 0); }},
      {"block", [](const Run& run) { return Key(run.block(), 0); }},
      {"executable", [](const Run& run) { return Key(run.executable(), 0); }},
      {"status", [](const Run& run) { return Key(run.state(), 0); }},
      {"start-time", [](const Run& run) { return Key("", run.start_time()); }},
      {"end-time", [](const Run& run) { return Key("", run.end_time()); }},
      {"exit-status", [](const Run& run) { return Key("", run.exit_status()); }}};
  const bool descending = order.starts_with('-');
  if (descending || order.starts_with('+')) order.remove_prefix(1);
  const auto* key = std::ranges::find(kKeys, order, [](const auto& row) { return row.first; });
  if (key == std::end(kKeys))
    throw BadInput(
        "--sort takes id, user, block, executable, status, start-time, end-time or exit-status, not '{}'",
        order);
  std::stable_sort(runs.mutable_runs()->pointer_begin(), runs.mutable_runs()->pointer_end(),
                   [&](const Run* a, const Run* b) {
                     return descending ? key->second(*b) < key->second(*a)
                                       : key->second(*a) < key->second(*b);
                   });
}

struct RunFilter {
  std::string id, letters, block, user, executable, exit_status, started, ended;
  bool all = false;

  void offer(kit::Arguments& arguments) {
    arguments.operand("ID", id, "", kit::Arguments::kOptional)
        .flag("--all", all, "")
        .option("--status", "LETTERS", letters, "")
        .option("--block", "ID", block, "")
        .option("--user", "NAME", user, "")
        .option("--executable", "PATH", executable, "")
        .option("--exit-status", "N", exit_status, "")
        .option("--start-time", "INTERVAL", started, "")
        .option("--end-time", "INTERVAL", ended, "");
  }

  protocol::Runs select(Session& session) const {
    const std::string states = upper(letters);
    if (states.find_first_not_of("DELNPRST") != std::string::npos)
      throw BadInput("--status takes letters of DELNPRST, not '{}'", letters);
    const bool history = all || !(id + letters + exit_status + ended).empty();
    protocol::Runs runs =
        list_runs(session.client, id.empty() ? 0 : parse_integer(id, "a job's id", 1), history, block);
    const auto fits = [](const std::string& wanted, const std::string& value) {
      return wanted.empty() || wanted == value;
    };
    keep_if(*runs.mutable_runs(),
            [&, in_start = interval_of(started), in_end = interval_of(ended)](const Run& run) {
              return (states.empty() || states.find(letter_of(run)) != std::string::npos) &&
                     fits(user, run.user()) && fits(executable, run.executable()) &&
                     fits(exit_status, exit_of(run)) && in_start(run.start_time()) && in_end(run.end_time());
            });
    return runs;
  }
};

void print_runs(Session& session, Words words) {
  RunFilter filter;
  std::string order = "id";
  bool full = false;
  kit::Arguments arguments("list_jobs", "", "");
  filter.offer(arguments);
  arguments.flag("-l", full, "").option("--sort", "COLUMN", order, "").parse(words);
  protocol::Runs runs = filter.select(session);
  sort_runs(runs, order);
  session.succeed();
  if (full || !filter.id.empty()) {
    std::ranges::for_each(runs.runs(), print_run);
    return;
  }
  fmt::print("{}\n", counted(runs.runs_size(), "job"));
  kit::Table table({">ID", "Status", "Executable", "Block", "User"});
  for (const Run& run : runs.runs())
    table.add({std::to_string(run.id()), letter_of(run), run.executable(), run.block(), run.user()});
  if (!runs.runs().empty()) table.print();
}

void job_status(Session& session, Words words) {
  const Run run = run_numbered(session, words[0]);
  session.succeed();
  print_run(run);
}

void kill_job(Session& session, Words words) {
  int signal = SIGKILL;
  int seconds = 60;
  std::vector<std::string> rest;
  for (const std::string& word : words) {
    if (word.starts_with('-') && !word.starts_with("--")) {
      signal = jobfile::signal_named(word.substr(1));
    } else {
      rest.push_back(word);
    }
  }
  std::string id;
  kit::Arguments("kill_job", "", "").operand("ID", id, "").number("--timeout", seconds, "").parse(rest);
  const auto run = static_cast<std::uint32_t>(parse_integer(id, "a job's id", 1));
  // The signal goes to runjob, which answers SIGXCPU by killing its ranks, and lives to report their status.
  signal_run(session.client, run, signal == SIGKILL ? SIGXCPU : signal);
  const auto has_ended = [&] { return run_numbered(session, id).state() != "running"; };
  if (signal != SIGKILL || await(std::chrono::seconds(seconds), has_ended)) return;
  signal_run(session.client, run, SIGKILL);
  throw Refusal(kFailed, "job {} had not ended after {}, so its runjob was killed", id,
                counted(seconds, "second"));
}

void locate_rank(Session& session, Words words) {
  const Run run = run_numbered(session, words[0]);
  const std::size_t rank = parse_integer(words[1], "the rank", 0, std::int64_t{run.ranks()} - 1);
  runjob::Placing placing{.ranks_per_node = std::max<int>(run.ranks_per_node(), 1), .ranks = run.ranks()};
  if (!run.mapping().empty()) placing.mapping = run.mapping();
  const std::vector<std::string_view> region = split(run.sub_block());
  if (!region.empty()) placing.corner = region[0];
  if (region.size() > 1) placing.shape = region[1];
  const runjob::RankTable table = runjob::place_ranks(layout_of(session, run.block()), placing);
  session.succeed();
  fmt::print("{} ({})\n", table.location(rank), table.coordinates(rank));
}

constexpr Verb kJobVerbs[] = {
    {"list_jobs",
     "[id] [-l] [--all] [--status RTE] [--block B] [--user U] [--executable E] [--exit-status N] "
     "[--start-time FROM/TO] [--end-time FROM/TO] [--sort [-]COLUMN]",
     0, kAny, "List the runs of runjob; without options, those that are running", print_runs},
    {"job_status", "<id>", 1, 1, "Print all about one", job_status},
    {"kill_job", "<id> [-SIGNAL] [--timeout seconds]", 1, 4,
     "Signal its ranks; after KILL, the default, wait until it has ended", kill_job},
    {"locate_rank", "<id> <rank>", 2, 2, "Print a rank's node and its coordinates", locate_rank}};

}  // namespace

std::span<const Verb> job_verbs() { return kJobVerbs; }

}  // namespace tessera::cli::console
