#include <array>

#include "control/cli/commands.h"
#include "control/cli/machine/reports.h"
#include "control/cli/requests.h"
#include "control/kit/output.h"
#include "hw/text/words.h"

namespace tessera::cli {
namespace {

using protocol::Service;

int carry_out(const Service& service, bool json) {
  protocol::Request request;
  *request.mutable_service() = service;
  const protocol::Reply reply = protocol::call(request);
  if (json) {
    // One object with the keys of both.
    std::string actions = kit::to_json(reply.services());
    actions.back() = ',';
    fmt::print("{}\"impact\":{}}}\n", actions, kit::to_json(reply.impact()));
    return kDone;
  }
  if (!reply.impact().items().empty()) {
    print_impact(reply.impact(), service.action() == Service::END ? "available" : "service",
                 service.dry_run());
  }
  for (const protocol::ServiceAction& action : reply.services().actions()) {
    if (!service.dry_run())
      fmt::print("Service action {} on {} is {}\n", action.id(), printable(action.location()),
                 action.state());
  }
  return kDone;
}

int open_action(Words words) {
  Service service;
  bool dry_run = false;
  bool json = false;
  kit::Arguments("tessera service open",
                 "Announce work on an item. Nothing is disturbed until it is prepared.",
                 "tessera service open R00-M0-N04 --reason 'replace the board'")
      .operand("LOCATION", *service.mutable_location(), "A rack, midplane, board, node or other item")
      .option("--reason", "TEXT", *service.mutable_reason(), "What is to be done")
      .option("-p,--machine,--partition", "NAME", *service.mutable_machine(),
              "The machine, if several have that location")
      .flag("--dry-run", dry_run, "Say what preparing it would hit, and change nothing")
      .json(json)
      .state()
      .parse(words);
  service.set_reason(printable(service.reason()));
  service.set_dry_run(dry_run);
  return carry_out(service, json);
}

int advance(Service::Action action, const std::string& summary, Words words) {
  const std::string command = "tessera service " + lower(Service::Action_Name(action));
  std::string id;
  bool dry_run = false;
  bool json = false;
  kit::Arguments(command, summary, command + " 1")
      .operand("ID", id, "The service action")
      .flag("--dry-run", dry_run, "Say what it would do, and change nothing")
      .json(json)
      .state()
      .parse(words);
  Service service;
  service.set_action(action);
  service.set_id(parse_integer(id, "the id of a service action", 1));
  service.set_dry_run(dry_run);
  return carry_out(service, json);
}

int prepare_action(Words words) {
  return advance(Service::PREPARE,
                 "End the jobs and blocks that depend on the item, and take it out of service.", words);
}
int end_action(Words words) { return advance(Service::END, "Put the item back into service.", words); }
int close_action(Words words) {
  return advance(Service::CLOSE, "Close an action that has ended, or was never prepared.", words);
}

int list_actions(Words words) {
  bool json = false;
  kit::Arguments("tessera service list", "List the service actions.", "tessera service list")
      .json(json)
      .state()
      .parse(words);
  protocol::Request request;
  request.mutable_list_services();
  const protocol::Services services = protocol::call(request).services();
  if (json) {
    kit::print_json(services);
    return kDone;
  }
  kit::Table table({">ID", "MACHINE", "LOCATION", "STATE", "OWNER", "OPENED", "REASON"});
  for (const protocol::ServiceAction& action : services.actions()) {
    table.add({std::to_string(action.id()), action.machine(), action.location(), action.state(),
               action.owner(), kit::time_text(action.open_time()), action.reason()});
  }
  table.print();
  return kDone;
}

}  // namespace

int service(Words words) {
  static constexpr std::array kVerbs{kit::Command{"open", "Announce work on an item", open_action},
                                     kit::Command{"prepare", "Take it out of service", prepare_action},
                                     kit::Command{"end", "Put it back", end_action},
                                     kit::Command{"close", "Close the action", close_action},
                                     kit::Command{"list", "List the actions", list_actions}};
  return kit::dispatch("tessera service", kVerbs,
                       "tessera service open R00-M0-N04 && tessera service prepare 1", words);
}

}  // namespace tessera::cli
