#include "control/cli/loadleveler/common.h"

#include <algorithm>

#include "control/protocol/facts.h"
#include "hw/text/words.h"

namespace tessera::cli {

void continue_list(std::vector<std::string>& operands, std::vector<std::string>& list) {
  if (list.empty()) return;
  std::erase_if(operands, [&](const std::string& word) {
    if (to_integer(word.substr(word.rfind('.') + 1))) return false;
    list.push_back(word);
    return true;
  });
}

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

std::string capitalized(std::string word) { return word.replace(0, 1, upper(word.substr(0, 1))); }

}  // namespace tessera::cli
