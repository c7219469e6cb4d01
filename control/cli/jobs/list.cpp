#include <ctime>

#include "control/cli/commands.h"
#include "control/cli/requests.h"
#include "control/kit/output.h"
#include "hw/text/duration.h"
#include "hw/text/words.h"

namespace tessera::cli {
namespace {

using protocol::Job;
using protocol::ListJobs;

std::string title_of(const Job& job) {
  if (job.steps() <= 1 || to_integer(job.step_name())) return job.name().empty() ? "-" : job.name();
  return job.name().empty() ? job.step_name() : job.name() + '/' + job.step_name();
}

std::string limit_of(const Job& job) {
  return job.time_limit() == 0 ? "unlimited" : duration_text(job.time_limit());
}

std::string where_or_why(const Job& job) {
  if (job.state() == "running") return job.partition().empty() ? "front end" : job.nodes();
  if (job.user_hold() || job.system_hold()) return job.system_hold() ? "system hold" : "user hold";
  if (job.state() == "deferred") return job.dependency().empty() ? "start time" : "until " + job.dependency();
  return job.reason().empty() ? "hardware or its turn" : job.reason();
}

void print_live(const protocol::Jobs& jobs, std::int64_t now) {
  kit::Table table(
      {"ID", "NAME", "USER", "STATE", "PARTITION", "CLASS", ">NODES", ">TIME", ">LIMIT", "WHERE OR WHY"});
  for (const Job& job : jobs.jobs()) {
    table.add({id_of(job), title_of(job), job.user(), job.state(), or_dash(job.partition()),
               or_dash(job.class_()), std::to_string(job.node_count()),
               job.state() == "running" ? duration_text(elapsed(job, now)) : "-", limit_of(job),
               where_or_why(job)});
  }
  table.print();
}

void print_ended(const protocol::Jobs& jobs, std::int64_t now) {
  kit::Table table(
      {"ID", "NAME", "USER", "STATE", ">EXIT", "PARTITION", ">NODES", ">TIME", "ENDED", "REASON"});
  for (const Job& job : jobs.jobs()) {
    table.add({id_of(job), title_of(job), job.user(), job.state(), or_dash(exit_of(job)),
               or_dash(job.partition()), std::to_string(job.node_count()), duration_text(elapsed(job, now)),
               kit::time_text(job.end_time()), job.reason()});
  }
  table.print();
}

void print_in_full(const Job& job) {
  const auto time = [](std::uint32_t seconds) { return seconds == 0 ? "" : kit::time_text(seconds); };
  Fields fields{{"id", id_of(job)},
                {"name", title_of(job)},
                {"comment", job.comment()},
                {"user", job.user()},
                {"state", job.state()},
                {"reason", job.reason()},
                {"exit_status", exit_of(job)},
                {"partition", job.partition()},
                {"class", job.class_()},
                {"request", job.request()},
                {"time_limit", limit_of(job)},
                {"dependency", job.dependency()},
                {"reservation", job.reservation()},
                {"submitted", time(job.submit_time())},
                {"started", time(job.start_time())},
                {"ended", time(job.end_time())},
                {"attempt", job.attempt() > 1 ? std::to_string(job.attempt()) : ""},
                {"node_count", std::to_string(job.node_count())},
                {"nodes", job.nodes()},
                {"block", job.block()},
                {"shape", job.shape()},
                {"torus", job.torus()}};
  add_facts(job.facts(), fields);
  kit::print_fields(fields);
  fmt::print("\n");
}

int list(kit::Arguments& arguments, ListJobs::Which which, int last, Words words) {
  std::vector<std::string> ids, users, partitions, classes, states;
  bool full = false;
  bool json = false;
  const int usual = last;
  arguments.operands("ID", ids, "Jobs, such as 42, or steps, such as 42.1")
      .list("-u,--user", "USERS", users, "Only these users' jobs")
      .list("-p,--partition", "NAMES", partitions, "Only in these partitions")
      .list("--class", "CLASSES", classes, "Only in these classes")
      .list("--status", "STATES", states,
            which == ListJobs::LIVE
                ? "Only queued, held, deferred or running ones"
                : "Only completed, failed, cancelled, timeout, node_fail, not_run or lost ones")
      .number("--last", last, fmt::format("Only the newest N steps; 0 is all (default: {})", usual))
      .flag("-l,--long", full, "Print every field")
      .json(json)
      .state()
      .parse(words);

  protocol::Client client;
  ListJobs filter;
  filter.set_which(which);
  add_selectors(client, ids, *filter.mutable_jobs());
  assign(filter.mutable_users(), users);
  assign(filter.mutable_partitions(), partitions);
  assign(filter.mutable_classes(), classes);
  for (const std::string& state : states) filter.add_states(lower(state));
  filter.set_last(last == usual && !ids.empty() ? 0 : last);
  filter.set_facts(full);
  const protocol::Jobs jobs = list_jobs(client, filter);
  if (json) {
    kit::print_json(jobs);
  } else if (full) {
    for (const Job& job : jobs.jobs()) print_in_full(job);
  } else {
    (which == ListJobs::LIVE ? print_live : print_ended)(jobs, std::time(nullptr));
  }
  if (usual != 0 && last == usual && ids.empty() && jobs.jobs_size() == usual) {
    note("tessera", fmt::format("these are the newest {}; --last 0 lists all", usual));
  }
  return kDone;
}

}  // namespace

int queue(Words words) {
  kit::Arguments arguments("tessera queue", "List the jobs that wait or run.",
                           "tessera queue --user alice --status running");
  return list(arguments, ListJobs::LIVE, 0, words);
}

int history(Words words) {
  constexpr int kUsual = 10'000;
  kit::Arguments arguments("tessera history", "List the jobs that have ended.",
                           "tessera history --last 20\ntessera history --long 42");
  return list(arguments, ListJobs::ENDED, kUsual, words);
}

}  // namespace tessera::cli
