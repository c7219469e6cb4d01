#include <limits>
#include <set>

#include "control/cli/machine/hardware.h"
#include "control/cli/requests.h"
#include "control/kit/output.h"
#include "hw/text/words.h"

namespace tessera::cli {

int list_resources(kit::Words words) {
  protocol::Survey wanted;
  bool json = false;
  kit::Arguments("tessera hw resources",
                 "List each layer of the hierarchical resources, and how much of it is in use.",
                 "tessera hw resources")
      .option("-p,--partition", "NAME", *wanted.mutable_partition(), "Only those of this partition's machine")
      .json(json)
      .state()
      .parse(words);
  protocol::Client client;
  const protocol::Overview overview = survey(client, wanted);
  const auto amount = [](double value) { return value < 0 ? "unlimited" : fmt::format("{:.0f}", value); };
  kit::Table table({"MACHINE", "RESOURCE", ">MODE", ">COUNT", ">BASE", ">USED", "NODES"});
  protocol::Overview brief;
  std::set<std::string> machines;  // the partitions of a machine share its layers
  for (const protocol::Partition& partition : overview.partitions()) {
    if (!machines.insert(partition.machine()).second) continue;
    *brief.add_partitions() = partition;
    for (const auto& layer : partition.layers()) {
      table.add({partition.machine(), layer.resource(), std::to_string(layer.mode()), amount(layer.count()),
                 amount(layer.base()), amount(layer.used()), layer.nodes()});
    }
  }
  if (json) {
    kit::print_json(brief);
  } else {
    table.print();
  }
  return kDone;
}

int set_count(kit::Words words) {
  protocol::Request request;
  protocol::SetCount& change = *request.mutable_set_count();
  std::string count;
  bool json = false;
  kit::Arguments("tessera hw set-count",
                 "Change the count of one layer of a resource. It lasts, and running jobs go on.",
                 "tessera hw set-count power 90000 --nodes 'r1n[01-18]'")
      .operand("RESOURCE", *change.mutable_resource(), "Its name")
      .operand("COUNT", count, "A number, or unlimited")
      .option("-w,--nodes", "NODES", *change.mutable_nodes(),
              "The nodes of the layer, if the resource has several")
      .option("-p,--machine,--partition", "NAME", *change.mutable_machine(),
              "The machine, if there are several")
      .json(json)
      .state()
      .parse(words);
  change.set_count(same_word(count, "unlimited")
                       ? -1
                       : parse_integer(count, "COUNT", -1, std::numeric_limits<std::int64_t>::max()));
  const protocol::Lines changed = protocol::call(request).lines();
  if (json) {
    kit::print_json(changed);
  } else {
    for (const std::string& layer : changed.lines()) fmt::print("Set {} to {}\n", printable(layer), count);
  }
  return kDone;
}

}  // namespace tessera::cli
