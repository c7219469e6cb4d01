#include "control/jobfile/slurm/options.h"

#include <algorithm>

#include "control/jobfile/moment.h"
#include "control/scheduler/dependency.h"
#include "hw/text/duration.h"
#include "hw/text/words.h"

namespace tessera::jobfile::slurm {
namespace {

using enum Option::Value;

// A job that has its nodes to itself has all of their memory and devices; the rest is for accounts and mail.
constexpr Foreign kHarmless[] = {{"account", 'A'},
                                 {"acctg-freq"},
                                 {"cores-per-socket"},
                                 {"cpu-freq"},
                                 {"cpus-per-gpu"},
                                 {"extra"},
                                 {"extra-node-info", 'B'},
                                 {"gpu-bind"},
                                 {"gpu-freq"},
                                 {"gpus", 'G'},
                                 {"gpus-per-node"},
                                 {"gpus-per-socket"},
                                 {"gpus-per-task"},
                                 {"gres"},
                                 {"gres-flags"},
                                 {"hint"},
                                 {"kill-on-invalid-dep"},
                                 {"mail-type"},
                                 {"mail-user"},
                                 {"mcs-label"},
                                 {"mem"},
                                 {"mem-bind"},
                                 {"mem-per-cpu"},
                                 {"mem-per-gpu"},
                                 {"mincpus"},
                                 {"nice", 0, optional},
                                 {"ntasks-per-core"},
                                 {"ntasks-per-socket"},
                                 {"overcommit", 'O', none},
                                 {"oversubscribe", 's', none},
                                 {"prefer"},
                                 {"profile"},
                                 {"propagate", 0, optional},
                                 {"qos", 'q'},
                                 {"sockets-per-node"},
                                 {"threads-per-core"},
                                 {"time-min"},
                                 {"tmp"},
                                 {"tres-bind"},
                                 {"use-min-nodes", 0, none},
                                 {"verbose", 'v', none},
                                 {"wait-all-nodes"},
                                 {"wckey"}};

// Ignoring one of these would run another job than the one that was asked for.
constexpr Foreign kRefused[] = {{"batch"},
                                {"bb"},
                                {"bbf"},
                                {"cluster-constraint"},
                                {"clusters", 'M'},
                                {"constraint", 'C'},
                                {"container"},
                                {"container-id"},
                                {"contiguous", 0, none},
                                {"core-spec", 'S'},
                                {"deadline"},
                                {"delay-boot"},
                                {"export-file"},
                                {"get-user-env", 0, optional},
                                {"gid"},
                                {"network"},
                                {"no-kill", 'k', optional},
                                {"ntasks-per-gpu"},
                                {"oom-kill-step", 0, optional},
                                {"priority"},
                                {"reboot", 0, none},
                                {"resv-ports", 0, optional},
                                {"signal"},
                                {"spread-job", 0, none},
                                {"stepmgr", 0, none},
                                {"test-only", 0, none},
                                {"thread-spec"},
                                {"tres-per-task"},
                                {"uid"}};

constexpr std::pair<std::string_view, std::string_view> kComparisons[] = {
    {"afterok", "== 0"}, {"afternotok", "!= 0"}, {"afterany", ">= 0"}, {"after", dependency::kStarted}};

auto text_into(std::string& text) {
  return [&text](const std::string& value) { text = value; };
}

void add_request_options(Options& options, partition::Request& request) {
  for (const partition::RequestOption& known : partition::request_options()) {
    options.push_back({known.name, known.letter, known.value, known.placeholder, known.help,
                       [&request, &known](const std::string& value) { request.set(known.name, value); }});
  }
  options.push_back({"tasks-per-node", 0, required, "", "",
                     [&request](const std::string& value) { request.set("ntasks-per-node", value); }});
  options.push_back(
      {"nodefile", 'F', required, "FILE", "As --nodelist, from a file", [&request](const std::string& path) {
         const Source names = read_source(path);
         const std::vector<std::string_view> words = split(names.text);
         request.set("nodelist", join(std::vector<std::string>(words.begin(), words.end()), ","));
       }});
}

void add_scheduling_options(Options& options, protocol::Step& step, std::int64_t now) {
  options.insert(
      options.end(),
      {{"time", 't', required, "TIME", "Time limit: M, M:S, H:M:S, D-H, D-H:M or D-H:M:S",
        [&step](const std::string& value) { step.set_time_limit(parse_slurm_time(value).value_or(0)); }},
       {"begin", 'b', required, "WHEN", "Start no earlier, such as now+1hour or 16:00",
        [&step, now](const std::string& value) { step.set_not_before(parse_moment(value, now)); }},
       {"dependency", 'd', required, "TYPE:ID,...",
        "Wait for other jobs: afterok, afternotok, afterany, after; or singleton",
        [&step](const std::string& value) { step.set_dependency(dependency_of(value)); }},
       {"hold", 'H', none, "", "Queue the job held", [&step](const std::string&) { step.set_hold(true); }},
       {"reservation", 0, required, "NAME", "Run in this reservation",
        [&step](const std::string& value) { step.set_reservation(printable(value)); }}});
}

void read_open_mode(std::string_view value, Settings& settings) {
  settings.append = same_word(value, "append");
  if (!settings.append && !same_word(value, "truncate")) {
    throw BadInput("--open-mode is append or truncate, not '{}'", value);
  }
}

void add_launch_options(Options& options, Settings& settings) {
  options.insert(options.end(),
                 {{"job-name", 'J', required, "NAME", "The job's name", text_into(settings.name)},
                  {"comment", 0, required, "TEXT", "A comment", text_into(settings.comment)},
                  {"chdir", 'D', required, "DIR", "The working directory", text_into(settings.directory)},
                  {"input", 'i', required, "FILE", "Standard input", text_into(settings.input)},
                  {"output", 'o', required, "PATTERN", "Standard output; %j is the job's id",
                   text_into(settings.output)},
                  {"error", 'e', required, "PATTERN", "Standard error (default: with the output)",
                   text_into(settings.error)},
                  {"open-mode", 0, required, "MODE", "append to the output files, or truncate them",
                   [&settings](const std::string& value) { read_open_mode(value, settings); }},
                  {"export", 0, required, "ALL|NONE|NAME[=V],...", "The environment to pass on",
                   text_into(settings.exported)},
                  {"quiet", 'Q', none, "", "Print no notes",
                   [&settings](const std::string&) { settings.quiet = true; }}});
}

void add_distribution(Options& options) {
  options.push_back({"distribution", 'm', required, "", "", [](const std::string& value) {
                       if (!value.starts_with("block"))
                         throw BadInput("--distribution={} is not supported: tasks fill nodes in blocks",
                                        value);
                     }});
}

// "afterok:41:42". Slurm reads a bare id as afterany.
std::vector<std::string> comparisons_of(std::string_view condition) {
  if (same_word(condition, "singleton")) return {fmt::format("{} >= 0", dependency::kNamesakes)};
  std::vector<std::string_view> words = split(condition, ":");
  if (words.size() == 1 && to_integer(words.front())) words.insert(words.begin(), "afterany");
  const std::string type = words.empty() ? "" : lower(words.front());
  const auto* known = std::ranges::find(kComparisons, type, [](const auto& row) { return row.first; });
  if (known == std::end(kComparisons) || words.size() < 2) {
    throw BadInput(
        "--dependency={} is not supported; give singleton, or afterok, afternotok, afterany or after with a "
        "colon and job ids",
        condition);
  }
  std::vector<std::string> comparisons;
  for (const std::string_view id : std::span(words).subspan(1)) {
    if (id.find('+') != id.npos) throw BadInput("--dependency: a delay, as in '{}', is not supported", id);
    if (id.find_first_not_of("0123456789_") != id.npos)
      throw BadInput("--dependency: '{}' is not a job id", id);
    comparisons.push_back(fmt::format("{}{} {}", dependency::kOtherJob, id, known->second));
  }
  return comparisons;
}

}  // namespace

void add_shared_options(Options& options, Settings& settings, std::int64_t now) {
  add_request_options(options, settings.request);
  add_scheduling_options(options, settings.step, now);
  add_launch_options(options, settings);
  add_foreign_options(options, kHarmless, kRefused, settings.harmless);
  add_distribution(options);
}

void add_foreign_options(Options& options, std::span<const Foreign> harmless,
                         std::span<const Foreign> refused, std::vector<std::string>& used) {
  for (const Foreign& known : harmless) {
    options.push_back({known.name, known.letter, known.value, "", "", [&used, &known](const std::string&) {
                         const std::string name = fmt::format("--{}", known.name);
                         if (std::ranges::find(used, name) == used.end()) used.push_back(name);
                       }});
  }
  for (const Foreign& known : refused) {
    options.push_back({known.name, known.letter, known.value, "", "", [&known](const std::string&) {
                         throw BadInput("--{} is not supported", known.name);
                       }});
  }
}

std::string dependency_of(std::string_view text) {
  const bool any = text.find('?') != text.npos;
  if (any && text.find(',') != text.npos)
    throw BadInput("--dependency takes commas (all) or ? (any), not both");
  std::vector<std::string> all;
  for (const std::string_view condition : split(text, ",?")) {
    for (std::string& comparison : comparisons_of(trim(condition))) all.push_back(std::move(comparison));
  }
  return join(all, any ? " || " : " && ");
}

std::optional<std::string> Settings::note() const {
  if (quiet || harmless.empty()) return std::nullopt;
  return fmt::format("no effect here, where jobs get whole nodes: {}", join(harmless, ", "));
}

void Settings::export_to(protocol::Launch& launch, const Submitter& submitter) const {
  const std::vector<std::string_view> items = split(exported, ",");
  if (std::ranges::any_of(items, [](std::string_view item) { return same_word(item, "ALL"); })) {
    submitter.copy_environment(launch);
  }
  for (const std::string_view item : items) {
    if (item.find('=') != item.npos) {
      launch.add_environment(std::string(item));
    } else {
      submitter.copy_variable(item, launch);
    }
  }
}

}  // namespace tessera::jobfile::slurm
