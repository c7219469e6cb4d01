#include "hw/cluster/flat.h"

#include "hw/cluster/groups.h"

namespace tessera::hw {

Placement Flat::whole() const {
  Placement placement{members_};
  if (members_.empty()) placement.units.add(0, nodes().size());
  return placement;
}

Layout Flat::layout(const Placement& placement) const {
  Layout layout{{{Axis::Kind::level, static_cast<int>(placement.units.size())}}};
  for (const Thing node : placement.units) {
    layout.coordinates.push_back(static_cast<int>(layout.nodes.size()));
    layout.nodes.emplace_back(nodes()[node]);
  }
  return layout;
}

Floor Flat::floor() const {
  constexpr std::uint32_t kCellNodes = 16;
  Floor::Panel panel{name()};
  for (Things& cell : cut_into(whole().units, kCellNodes)) {
    const std::string_view first = nodes()[cell.front()];
    add_cell(panel, first, std::move(cell));
  }
  return {{std::move(panel)}};
}

}  // namespace tessera::hw
