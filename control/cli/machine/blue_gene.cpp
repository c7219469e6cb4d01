#include "control/cli/machine/blue_gene.h"

#include "control/protocol/facts.h"

namespace tessera::cli {

protocol::Partition blue_gene(protocol::Client& client, const std::string& name) {
  protocol::Survey wanted;
  wanted.set_partition(name);
  const protocol::Overview overview = survey(client, wanted);
  for (const protocol::Partition& partition : overview.partitions()) {
    if (!protocol::fact(partition.facts(), "midplanes").empty()) return partition;
  }
  throw Refusal(kFailed, "{} has no midplanes; see 'tessera show'", name.empty() ? "this site" : name);
}

protocol::Hardware items_of(protocol::Client& client, const protocol::Partition& partition,
                            const std::vector<std::string>& kinds) {
  protocol::ListHardware filter;
  filter.set_machine(partition.machine());

  assign(filter.mutable_kinds(), kinds);
  return list_hardware(client, filter);
}

Faults::Faults(protocol::Client& client, const protocol::Partition& partition) {
  const protocol::Hardware down = list_faults(client, partition.machine());
  for (const protocol::Item& item : down.items()) statuses[item.location()] = item.status();
}

std::string Faults::status_of(const protocol::Item& item) const {
  for (std::string_view location : {std::string_view(item.location()), std::string_view(item.peer())}) {
    for (; !location.empty(); location.remove_suffix(1)) {
      if (const auto fault = statuses.find(location); fault != statuses.end()) return fault->second;
    }
  }
  return item.status();
}

}  // namespace tessera::cli
