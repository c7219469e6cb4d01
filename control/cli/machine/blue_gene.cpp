#include "control/cli/machine/blue_gene.h"

#include <algorithm>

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

std::string Faults::status_of(const protocol::Item& item) const {
  const auto fault = std::ranges::find_if(items_.items(), [&](const protocol::Item& down) {
    return item.location().starts_with(down.location()) || item.peer().starts_with(down.location());
  });
  return fault == items_.items().end() ? item.status() : fault->status();
}

}  // namespace tessera::cli
