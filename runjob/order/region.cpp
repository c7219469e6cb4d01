#include "runjob/order/region.h"

#include <algorithm>

#include "hw/bgq/midplane.h"
#include "hw/text/error.h"
#include "hw/text/words.h"
#include "runjob/order/order.h"

namespace tessera::runjob {
namespace {

constexpr Point kMidplane{4, 4, 4, 4, 2, 1};

Point sub_block_lengths(std::string_view shape) {
  const std::vector<int> given = parse_lengths(shape, "--shape");
  if (given.size() != kT) throw BadInput("--shape is AxBxCxDxE in nodes, not '{}'", shape);
  Point lengths = kMidplane;
  for (std::size_t d = 0; d < kT; ++d) {
    lengths[d] = given[d];
    if (kMidplane[d] % given[d] == 0) continue;
    throw BadInput("--shape {}: {} must be {}", shape, kLetters[d],
                   kMidplane[d] == 2 ? "1 or 2" : "1, 2 or 4");
  }
  return lengths;
}

std::size_t find_node(const hw::Layout& block, std::string_view location) {
  const auto node = std::ranges::find(block.nodes, location);
  if (node != block.nodes.end()) return node - block.nodes.begin();
  throw BadInput("--corner {} is not a node of the block, such as {}", location, block.nodes.front());
}

void check_fit(const hw::Layout& block, std::size_t corner, const Point& lengths) {
  for (std::size_t d = 0; d < kT; ++d) {
    const int room =
        std::min(kMidplane[d], block.axes[d].extent) - block.coordinates_of(corner)[d] % kMidplane[d];
    if (lengths[d] <= room) continue;
    throw BadInput("--shape is {} long in {}, but from {} the {} has room for {}", lengths[d], kLetters[d],
                   block.nodes[corner], block.nodes.size() < slot_count(kMidplane) ? "block" : "midplane",
                   room);
  }
}

Region sub_block(const hw::Layout& block, std::size_t corner, const Point& lengths) {
  check_fit(block, corner, lengths);
  Region region{.layout = {.axes = block.axes, .cores = block.cores}};
  for (std::size_t d = 0; d < kT; ++d) {
    hw::Axis& axis = region.layout.axes[d];
    if (lengths[d] < axis.extent) axis.kind = hw::Axis::Kind::mesh;
    axis.extent = lengths[d];
  }
  const Point extents = extents_of(block, 1);
  hw::bgq::each_point(lengths, [&](const Point& offset) {
    region.nodes.push_back(corner + slot_at(offset, extents).node);
    region.layout.nodes.push_back(block.nodes[region.nodes.back()]);
    region.layout.coordinates.insert(region.layout.coordinates.end(), offset.begin(), offset.begin() + kT);
  });
  return region;
}

}  // namespace

Region region_of(hw::Layout block, std::string_view corner, std::string_view shape) {
  if (corner.empty() && shape.empty()) return {.layout = std::move(block)};
  if (!has_abcde(block)) throw BadInput("--corner and --shape need a block with the axes A to E");
  if (corner.empty()) throw BadInput("--shape needs --corner");
  const std::string location = upper(corner);
  if (const std::size_t core = location.rfind("-C"); core != std::string::npos) {
    Region region = sub_block(block, find_node(block, location.substr(0, core)), {1, 1, 1, 1, 1, 1});
    region.core =
        parse_integer(location.substr(core + 2), "the core of --corner", 0, hw::bgq::kNodeCores - 1);
    return region;
  }
  if (shape.empty()) throw BadInput("--corner needs --shape");
  return sub_block(block, find_node(block, location), sub_block_lengths(shape));
}

std::string shape_text(const hw::Layout& layout) {
  if (!layout.is_grid()) return std::to_string(layout.nodes.size());
  std::vector<std::string> lengths(layout.axes.size());
  std::ranges::transform(layout.axes, lengths.begin(), [](auto axis) { return std::to_string(axis.extent); });
  return join(lengths, "x");
}

std::string torus_text(const hw::Layout& layout) {
  if (!layout.is_grid()) return "";
  std::string bits;
  for (const hw::Axis& axis : layout.axes) bits += axis.kind == hw::Axis::Kind::torus ? '1' : '0';
  return bits;
}

}  // namespace tessera::runjob
