#include "hw/cluster/rings.h"

#include <algorithm>

namespace tessera::hw {

Rings::Rings(std::string name, Names& nodes, std::span<const Record> records)
    : Grouped(std::move(name), nodes, "ring", "rings") {
  for (const Record& record : records) {
    add_groups(nodes, record);
    if (const std::uint32_t size = groups().back().size(); size > kLongest) {
      record.line.fail("ring {} has {} nodes, but the limit is {}", record.name, size, kLongest);
    }
  }
}

Layout Rings::layout(const Placement& placement) const {
  Axis around{Axis::Kind::torus};
  for (const std::uint32_t ring : groups_used(placement.units)) {
    around.extent = std::max<int>(around.extent, groups()[ring].size());
  }
  return layout_by_group(placement.units, {around}, [&](Thing node, std::vector<int>& coordinates) {
    coordinates.push_back(position_of(node));
  });
}

std::vector<std::string> Rings::listing() const {
  std::vector<std::string> lines(groups().size());
  for (std::uint32_t ring = 0; ring < lines.size(); ++ring) {
    lines[ring] = fmt::format("RingName={} RingIndex={} Nodes={} RingSize={}", group_name(ring), ring,
                              nodes().spell(groups()[ring]), groups()[ring].size());
  }
  return lines;
}

}  // namespace tessera::hw
