// llmkres, llqres, llbind and llrmres.

#include <algorithm>
#include <cstdlib>
#include <ctime>

#include "control/cli/fronts.h"
#include "control/cli/planning/reservations.h"
#include "control/jobfile/loadleveler/reader.h"
#include "control/jobfile/moment.h"
#include "control/kit/output.h"
#include "hw/text/words.h"

namespace tessera::cli {
namespace {

// In LoadLeveler a value runs on to the next option, as in "-t 03/01 08:00 -U alice bob". This makes one word
// of each such value.
std::vector<std::string> join_values(Words words, std::string_view options) {
  std::vector<std::string> result;
  for (const std::string& word : words) {
    const std::string_view option = result.size() < 2 ? std::string_view() : result[result.size() - 2];
    const bool runs_on = option.size() == 2 && option[0] == '-' && options.find(option[1]) != options.npos;
    if (runs_on && !word.starts_with('-')) {
      result.back() += (option == "-t" ? " " : ",") + word;
    } else {
      result.push_back(word);
    }
  }
  return result;
}

partition::Request request_in(const std::string& file) {
  const jobfile::JobFile job =
      jobfile::loadleveler::read(read_source(file, jobfile::kLargestScript), jobfile::Submitter::here());
  for (int step = 0; step < job.submit.steps_size(); ++step) {
    if (!job.submit.steps(step).front_end()) return job.steps[step].request;
  }
  throw BadInput("{}: no step asks for hardware", file);
}

void print_long(const protocol::Reservation& each) {
  fmt::print("=============== Reservation {} ===============\n", each.name());
  kit::print_fields({{"ID", each.name()},
                     {"Owner", each.owner()},
                     {"Start Time", kit::time_text(each.start_time())},
                     {"Duration", counted((each.end_time() - each.start_time()) / 60, "minute")},
                     {"Expected End Time", kit::time_text(each.end_time())},
                     {"Status", upper(each.state())},
                     {"Mode", each.maintenance() ? "MAINTENANCE" : ""},
                     {"Users", joined(each.users(), " ")},
                     {"Groups", joined(each.groups(), " ")},
                     {"Nodes", std::to_string(each.node_count())},
                     {"Hardware", each.nodes()}});
}

}  // namespace

int llmkres(Words words) {
  std::string start, minutes, nodes, compute_nodes, file;
  std::vector<std::string> hosts, users, groups;
  bool quiet = false;
  bool json = false;
  kit::Arguments("llmkres", "Make a reservation.", "llmkres -t 03/01 08:00 -d 120 -c 2048 -U alice bob")
      .option("-t", "WHEN", start, "The start: [mm/dd[/yyyy]] HH:MM")
      .option("-d", "MINUTES", minutes, "The duration")
      .option("-n", "NODES", nodes, "So many nodes")
      .option("-c", "NODES", compute_nodes, "So many Blue Gene compute nodes")
      .list("--hosts", "HOSTS", hosts, "These nodes, racks or midplanes, or 'all'; also -h")
      .option("-f", "FILE", file, "What this job command file asks for")
      .list("-U", "USERS", users, "Who may run in it, besides operators")
      .list("-G", "GROUPS", groups, "The same by group")
      .flag("-q", quiet, "Print nothing but errors")
      .json(json)
      .state()
      .parse([&] {
        std::vector<std::string> all = join_values(words, "thUG");
        if (all.size() > 1) std::ranges::replace(all, std::string("-h"), std::string("--hosts"));
        return all;
      }());
  if (start.empty() || minutes.empty()) throw BadInput("give the start with -t, and the minutes with -d");
  if (nodes.empty() + compute_nodes.empty() + hosts.empty() + file.empty() != 3) {
    throw BadInput("give the hardware with one of -n, -c, -h and -f");
  }
  partition::Request request = file.empty() ? partition::Request{} : request_in(file);
  if (!nodes.empty()) request.set("nodes", nodes);
  if (!compute_nodes.empty()) request.set("bg-size", compute_nodes);
  if (!hosts.empty() && hosts != std::vector<std::string>{"all"}) request.nodelist = join(hosts, ",");

  protocol::Reserve wanted;
  wanted.set_request(request.text());
  wanted.set_start_time(jobfile::parse_moment(start, std::time(nullptr)));
  wanted.set_duration(parse_reservation_length(std::to_string(parse_integer(minutes, "-d", 1))));
  assign(wanted.mutable_users(), users);
  assign(wanted.mutable_groups(), groups);
  const protocol::Reservations made = make_reservation(wanted);
  if (json) {
    kit::print_json(made);
  } else if (!quiet) {
    fmt::print("The reservation {} has been successfully made.\n", made.reservations(0).name());
  }
  return kDone;
}

int llqres(Words words) {
  std::vector<std::string> names;
  bool full = false;
  bool json = false;
  kit::Arguments("llqres", "List the reservations.", "llqres\nllqres -l -R r1")
      .list("-R", "IDS", names, "Only these")
      .flag("-l", full, "Everything about each")
      .json(json)
      .state()
      .parse(join_values(words, "R"));
  const protocol::Reservations listed = list_reservations(names);
  if (json) {
    kit::print_json(listed);
  } else if (listed.reservations().empty()) {
    fmt::print("llqres: There is currently no reservation status to report.\n");
  } else if (full) {
    std::ranges::for_each(listed.reservations(), print_long);
  } else {
    kit::Table table({"ID", "Owner", "ST", "Start Time", ">Duration", ">#Nodes"});
    for (const protocol::Reservation& each : listed.reservations()) {
      table.add({each.name(), each.owner(), each.state() == "active" ? "A" : "W",
                 kit::time_text(each.start_time(), "%m/%d %H:%M"),
                 std::to_string((each.end_time() - each.start_time()) / 60),
                 std::to_string(each.node_count())});
    }
    table.print();
  }
  return kDone;
}

int llbind(Words words) {
  const char* usual = std::getenv("LL_RES_ID");
  std::string name = usual != nullptr ? usual : "";
  std::vector<std::string> ids;
  bool unbind = false;
  bool quiet = false;
  bool json = false;
  kit::Arguments("llbind", "Bind waiting jobs to a reservation, or unbind them.",
                 "llbind -R r1 fen1.42\nllbind -r fen1.42")
      .operands("ID", ids, "Jobs or steps", kit::Arguments::kRequired)
      .option("-R", "ID", name, "The reservation (default: LL_RES_ID)")
      .flag("-r", unbind, "Unbind")
      .flag("-q", quiet, "Print nothing but errors")
      .json(json)
      .state()
      .parse(words);
  if (!unbind && name.empty()) throw BadInput("to which reservation? Give -R, or -r to unbind");
  const protocol::Lines changed = bind_jobs(ids, unbind ? "" : name);
  if (json) {
    kit::print_json(changed);
  } else if (!quiet) {
    fmt::print("llbind: Request to {} has been sent to LoadLeveler.\n",
               unbind ? "unbind job steps from their reservations" : "bind job steps to reservation " + name);
  }
  return kDone;
}

int llrmres(Words words) {
  std::vector<std::string> names;
  bool quiet = false;
  kit::Arguments("llrmres", "Remove reservations. Jobs that wait for them join the common queue.",
                 "llrmres -R r1")
      .list("-R", "IDS", names, "The reservations")
      .flag("-q", quiet, "Print nothing but errors")
      .state()
      .parse(join_values(words, "R"));
  remove_reservations(names);
  if (!quiet) fmt::print("llrmres: Removed {}.\n", join(names, " "));
  return kDone;
}

}  // namespace tessera::cli
