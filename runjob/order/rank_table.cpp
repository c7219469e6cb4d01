#include "runjob/order/rank_table.h"

#include <unistd.h>

#include <bit>

#include "hw/text/words.h"

namespace tessera::runjob {
namespace {

constexpr int kThreads = 64;  // of a Blue Gene node

int checked_ranks_per_node(const Region& region, int wanted) {
  if (region.core) return 1;
  if (has_abcde(region.layout) && (!std::has_single_bit<unsigned>(wanted) || wanted > kThreads)) {
    throw BadInput("--ranks-per-node must be 1, 2, 4, 8, 16, 32 or 64, not {}", wanted);
  }
  if (wanted < 1 || wanted > kMostRanksPerNode) {
    throw BadInput("--ranks-per-node must be from 1 to {}, not {}", kMostRanksPerNode, wanted);
  }
  return wanted;
}

std::size_t checked_ranks(const Point& extents, std::size_t wanted) {
  const std::size_t room = slot_count(extents);
  if (wanted > room) {
    throw BadInput("--np {} is more than the {} that fit on {} at --ranks-per-node {}", wanted, room,
                   counted(room / extents[kT], "node"), extents[kT]);
  }
  const std::size_t ranks = wanted == 0 ? room : wanted;
  if (ranks > kMostRanks) throw BadInput("{} ranks are past the limit of {}", ranks, kMostRanks);
  return ranks;
}

Mapping mapping_of(const std::string& name, const hw::Layout& layout, const Point& extents,
                   std::size_t ranks) {
  const bool grid = has_abcde(layout);
  if (const std::optional<Order> order = Order::parse(name)) {
    return {(grid || name.starts_with('T') ? *order : Order()).slots(extents, ranks)};
  }
  if (::access(name.c_str(), F_OK) != 0) {
    throw BadInput("--mapping {}: no such file, and not the capitals ABCDET in some order", name);
  }
  if (!grid) throw BadInput("--mapping {}: a map file needs a block with the axes A to E", name);
  return parse_map_file(read_source(name, kLargestMapFile), extents, ranks);
}

}  // namespace

std::string RankTable::coordinates(std::size_t rank) const {
  const Slot slot = mapping.slots[rank];
  std::string text;
  for (const int value : region.layout.coordinates_of(slot.node)) text += std::to_string(value) + ',';
  return text + std::to_string(slot.t);
}

RankTable place_ranks(hw::Layout block, const Placing& placing) {
  RankTable table{.region = region_of(std::move(block), placing.corner, placing.shape)};
  table.ranks_per_node = checked_ranks_per_node(table.region, placing.ranks_per_node);
  const Point extents = extents_of(table.region.layout, table.ranks_per_node);
  table.mapping =
      mapping_of(placing.mapping, table.region.layout, extents, checked_ranks(extents, placing.ranks));
  return table;
}

}  // namespace tessera::runjob
