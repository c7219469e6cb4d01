#include "control/cli/planning/reservations.h"

#include <algorithm>
#include <ctime>

#include "control/cli/commands.h"
#include "control/jobfile/moment.h"
#include "control/kit/output.h"
#include "hw/text/duration.h"
#include "hw/text/words.h"

namespace tessera::cli {
namespace {

constexpr std::string_view kReserveExamples =
    "tessera reserve --name course --bg-size 2048 --start 14:00 --duration 2:00:00 --users alice,bob\n"
    "tessera reserve --maintenance -w R00 --start tomorrow --duration 4:00:00\n"
    "tessera reserve list\n"
    "tessera reserve bind course 42 43\n"
    "tessera reserve unbind 43\n"
    "tessera reserve delete course";

void print_reservations(const protocol::Reservations& listed, bool json) {
  if (json) return kit::print_json(listed);
  kit::Table table({"NAME", "STATE", "PARTITION", "START", "END", ">NODES", "FOR", "WHERE"});
  for (const protocol::Reservation& each : listed.reservations()) {
    Texts users = each.users();
    for (const std::string& group : each.groups()) users.Add("@" + group);
    table.add({each.name(), each.state(), each.partition(), kit::time_text(each.start_time()),
               kit::time_text(each.end_time()), std::to_string(each.node_count()),
               each.maintenance() ? "maintenance"
               : users.empty()    ? each.owner()
                                  : joined(users),
               each.nodes()});
  }
  table.print();
}

// The options that describe a new reservation.
struct NewReservation {
  protocol::Reserve wanted;
  partition::Request request;
  std::string start = "now";
  std::string duration;
  std::string end;
  std::vector<std::string> users;
  std::vector<std::string> groups;
  bool maintenance = false;

  void offer(kit::Arguments& arguments) {
    arguments.option("--name", "NAME", *wanted.mutable_name(), "Its name (default: r1, r2, ...)")
        .option("--start,--begin", "WHEN", start,
                "Such as now+1hour, 16:00 or 2027-03-01T08:00 (default: now)")
        .option("-t,--duration,--time", "TIME", duration, "How long: M, M:S, H:M:S or D-H:M:S")
        .option("--end", "WHEN", end, "When it ends, in place of --duration")
        .list("-u,--users,--user", "USERS", users, "Who may run in it, besides operators")
        .list("--groups", "GROUPS", groups, "The same by group")
        .flag("--maintenance", maintenance, "No job runs in it, or passes through it")
        .request(request);
  }

  protocol::Reserve settle() {
    if (duration.empty() == end.empty()) throw BadInput("for how long? Give --duration or --end");
    if (request == partition::Request{} && !maintenance) {
      throw BadInput("which hardware? Give a size, a shape, -w, or -p for a whole partition");
    }
    const std::time_t now = std::time(nullptr);
    const std::uint32_t from = jobfile::parse_moment(start, now);
    const std::uint32_t to = end.empty() ? 0 : jobfile::parse_moment(end, now);
    if (!end.empty() && to <= from) throw BadInput("the end, {}, is not after the start", kit::time_text(to));
    wanted.set_start_time(from);
    wanted.set_duration(end.empty() ? parse_reservation_length(duration) : to - from);
    wanted.set_request(request.text());
    wanted.set_maintenance(maintenance);
    assign(wanted.mutable_users(), users);
    assign(wanted.mutable_groups(), groups);
    return wanted;
  }
};

void report_bound(const protocol::Lines& changed, std::string_view done, bool json) {
  json ? kit::print_json(changed) : fmt::print("{} {}\n", done, joined(changed.lines(), " "));
}

}  // namespace

std::uint32_t parse_reservation_length(std::string_view text) {
  const std::int64_t seconds = parse_slurm_seconds(text).value_or(0);
  if (seconds == 0) throw BadInput("a reservation lasts for a time, not '{}'", printable(text));
  return seconds;
}

protocol::Reservations make_reservation(protocol::Reserve wanted) {
  protocol::Request request;
  *request.mutable_reserve() = std::move(wanted);
  return protocol::call(request).reservations();
}

protocol::Reservations list_reservations(const std::vector<std::string>& names) {
  protocol::Request request;
  request.mutable_list_reservations();
  protocol::Reservations all = protocol::call(request).reservations();
  if (names.empty()) return all;
  protocol::Reservations chosen;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(all.reservations(), name, &protocol::Reservation::name);
    if (found == all.reservations().end()) throw BadInput("there is no reservation '{}'", printable(name));
    if (std::ranges::count(chosen.reservations(), name, &protocol::Reservation::name) == 0)
      *chosen.add_reservations() = *found;
  }
  return chosen;
}

void remove_reservations(const std::vector<std::string>& names) {
  if (names.empty()) throw BadInput("which reservations? Give their names");
  const protocol::Reservations listed = list_reservations(names);
  for (const protocol::Reservation& each : listed.reservations()) {
    protocol::Request request;
    request.mutable_unreserve()->set_name(each.name());
    protocol::call(request);
  }
}

protocol::Lines bind_jobs(const std::vector<std::string>& ids, const std::string& reservation) {
  if (ids.empty()) throw BadInput("which jobs? Give their ids");
  protocol::Steer steer;
  steer.set_action(protocol::Steer::BIND);
  steer.set_reservation(reservation);
  assign(steer.mutable_jobs(), ids);
  protocol::Client client;
  return steer_jobs(client, steer);
}

int reserve(Words words) {
  NewReservation options;
  std::string action;
  std::vector<std::string> names;
  bool json = false;
  kit::Arguments arguments("tessera reserve", "Book hardware for a time, for some users or for maintenance.",
                           std::string(kReserveExamples));
  arguments
      .operand("ACTION", action,
               "create, list, delete, bind or unbind (default: create, or list if nothing is asked for)",
               kit::Arguments::kOptional)
      .operands("NAME", names, "Reservations; to bind, one and then jobs; to unbind, jobs");
  options.offer(arguments);
  arguments.json(json).state().parse(words);

  const bool described = options.request != partition::Request{} || options.maintenance ||
                         !options.duration.empty() || !options.end.empty();
  if (action == "create" || (action.empty() && described)) {
    if (names.size() > 1) throw BadInput("a reservation has one name");
    if (!names.empty()) options.wanted.set_name(names.front());
    print_reservations(make_reservation(options.settle()), json);
  } else if (described) {
    throw BadInput("'{}' does not create a reservation; name a new one with --name", printable(action));
  } else if (action == "list" || action.empty()) {
    print_reservations(list_reservations(names), json);
  } else if (action == "delete") {
    remove_reservations(names);
    if (json) print_reservations(list_reservations(), json);
  } else if (action == "bind" && !names.empty()) {
    report_bound(bind_jobs({names.begin() + 1, names.end()}, names.front()), "Bound", json);
  } else if (action == "unbind") {
    report_bound(bind_jobs(names, ""), "Unbound", json);
  } else {
    throw BadInput("the actions are create, list, delete NAME, bind NAME ID and unbind ID, not '{}'",
                   printable(action));
  }
  return kDone;
}

}  // namespace tessera::cli
