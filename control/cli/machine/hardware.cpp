#include "control/cli/machine/hardware.h"

#include <array>

#include "control/cli/commands.h"
#include "control/cli/machine/reports.h"
#include "control/cli/requests.h"
#include "control/kit/output.h"
#include "hw/text/words.h"

namespace tessera::cli {
namespace {

using protocol::Item;

constexpr const char* kStatuses = "available, drained, missing, error, service or failure";

struct Filter {
  std::string machine;
  std::string prefix;
  std::vector<std::string> kinds;
  std::vector<std::string> statuses;

  void offer(kit::Arguments& arguments, const std::string& status_option) {
    arguments.option("-p,--machine,--partition", "NAME", machine, "Only in this machine or partition")
        .list("--kind", "KINDS", kinds, "Only these kinds, such as midplane, cable or node")
        .list(status_option, "STATUSES", statuses, fmt::format("Only items that are {}", kStatuses))
        .option("--prefix,--location", "PREFIX", prefix, "Only locations that start so");
  }

  bool selects_all() const { return prefix.empty() && kinds.empty() && statuses.empty(); }

  protocol::ListHardware message() const {
    protocol::ListHardware filter;
    filter.set_machine(machine);
    filter.set_prefix(prefix);
    assign(filter.mutable_kinds(), kinds);
    assign(filter.mutable_statuses(), statuses);
    return filter;
  }
};

void print_items(std::span<const Item* const> items) {
  kit::Table table({"MACHINE", "LOCATION", "KIND", "STATUS", "POSITION", "PEER", "REASON"});
  for (const Item* item : items) {
    table.add({item->machine(), item->location(), item->kind(), item->status(), or_dash(item->position()),
               or_dash(item->peer()), item->reason()});
  }
  table.print();
}

int list_items(Words words) {
  Filter filter;
  bool json = false;
  kit::Arguments arguments("tessera hw list", "List hardware with its status.",
                           "tessera hw list --kind midplane R1\ntessera hw list --status error,drained");
  filter.offer(arguments, "--status");
  arguments.operand("PREFIX", filter.prefix, "The same as --prefix", kit::Arguments::kOptional)
      .json(json)
      .state()
      .parse(words);
  protocol::Client client;
  const protocol::Hardware found = list_hardware(client, filter.message());
  if (json) {
    kit::print_json(found);
  } else {
    print_items({found.items().data(), static_cast<std::size_t>(found.items_size())});
  }
  return kDone;
}

// The nearest item around this one that is not available, as "R00-M0 (error)"; empty if there is none.
std::string fault_around(protocol::Client& client, Item item) {
  if (list_faults(client, item.machine()).items().empty()) return "";
  while (!item.parent().empty()) {
    protocol::ListHardware filter;
    filter.set_machine(item.machine());
    filter.set_location(item.parent());
    const protocol::Hardware family = list_hardware(client, filter);
    const auto parent = std::ranges::find(family.items(), filter.location(), &Item::location);
    if (parent == family.items().end()) break;
    item = *parent;
    if (item.status() != "available") return fmt::format("{} ({})", item.location(), item.status());
  }
  return "";
}

int show_item(Words words) {
  Filter filter;
  std::string location;
  bool json = false;
  kit::Arguments arguments("tessera hw show", "Print one item, and those that it directly contains.",
                           "tessera hw show R00-M0");
  filter.offer(arguments, "--status");
  arguments.operand("LOCATION", location, "Such as R00-M0-N04, or a node's name")
      .json(json)
      .state()
      .parse(words);
  protocol::ListHardware wanted = filter.message();
  wanted.set_location(location);
  protocol::Client client;
  const protocol::Hardware found = list_hardware(client, wanted);
  if (json) {
    kit::print_json(found);
    return kDone;
  }
  std::vector<const Item*> contents;
  for (const Item& item : found.items()) {
    if (!same_word(item.location(), location)) {
      contents.push_back(&item);
      continue;
    }
    kit::print_fields({{"location", item.location()},
                       {"machine", item.machine()},
                       {"kind", item.kind()},
                       {"status", item.status()},
                       {"reason", item.reason()},
                       {"down with", fault_around(client, item)},
                       {"parent", item.parent()},
                       {"peer", item.peer()},
                       {"position", item.position()}});
    fmt::print("\n");
  }
  if (!contents.empty()) print_items(contents);
  return kDone;
}

// An empty `status` is for the command line to give.
int change_status(kit::Arguments& arguments, std::string status, Words words) {
  Filter filter;
  std::vector<std::string> locations;
  protocol::Request request;
  protocol::SetStatus& change = *request.mutable_set_status();
  bool dry_run = false;
  bool json = false;
  if (status.empty())
    arguments.option("--status", "STATUS", status,
                     fmt::format("The new status, if it is not the last word: {}", kStatuses));
  filter.offer(arguments, "--from");
  arguments
      .operands("LOCATION", locations, "Locations or hostlists; or select by --kind, --from and --prefix")
      .option("--reason", "TEXT", *change.mutable_reason(), "Why, for other operators")
      .flag("--dry-run", dry_run, "Say what it would hit, and change nothing")
      .json(json)
      .state()
      .parse(words);
  if (status.empty() && !locations.empty() && (locations.size() > 1 || !filter.selects_all())) {
    status = std::move(locations.back());
    locations.pop_back();
  }
  if (status.empty()) throw BadInput("give the hardware and then its new status: {}", kStatuses);
  if (locations.empty() == filter.selects_all())
    throw BadInput("give either locations, or --kind, --from or --prefix to select by");

  *change.mutable_filter() = filter.message();
  assign(change.mutable_locations(), locations);
  change.set_status(status);
  change.set_reason(printable(change.reason()));
  change.set_dry_run(dry_run);
  const protocol::Impact impact = protocol::call(request).impact();
  if (json) {
    kit::print_json(impact);
  } else {
    print_impact(impact, status, dry_run);
  }
  return kDone;
}

int set_status(Words words) {
  kit::Arguments arguments(
      "tessera hw set",
      "Set the status of hardware. Jobs that depend on failed hardware end, or are requeued.",
      "tessera hw set R00-M0-N04 error --reason 'bad DIMM'\ntessera hw set --from error --prefix R00 "
      "available");
  return change_status(arguments, "", words);
}

int drain(Words words) {
  kit::Arguments arguments("tessera hw drain", "Give hardware no new job, and let the running ones finish.",
                           "tessera hw drain R00-M1 --reason 'firmware'\ntessera hw set R00-M1 available");
  return change_status(arguments, "drained", words);
}

}  // namespace

int hardware(Words words) {
  static constexpr std::array kVerbs{
      kit::Command{"list", "List hardware by kind, status and location", list_items},
      kit::Command{"show", "Print one item and its contents", show_item},
      kit::Command{"set", "Set the status of hardware", set_status},
      kit::Command{"drain", "Give hardware no new job", drain},
      kit::Command{"query", "Run read-only SQL on the database", query_tables},
      kit::Command{"resources", "List hierarchical resources and their use", list_resources},
      kit::Command{"set-count", "Change the count of a resource", set_count}};
  return kit::dispatch("tessera hw", kVerbs, "tessera hw list --kind midplane", words);
}

}  // namespace tessera::cli
