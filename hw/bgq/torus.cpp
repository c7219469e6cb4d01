#include "hw/bgq/torus.h"

#include <algorithm>
#include <bit>

#include "hw/bgq/inventory.h"
#include "hw/text/error.h"
#include "hw/text/words.h"

namespace tessera::hw::bgq {
namespace {

bool is_small(const Placement& block) { return block.units.size() < kBoards; }

Coordinates member_lengths(const Placement& block) {
  if (is_small(block)) return {1, 1, 1, 1};
  return {block.shape.lengths[0], block.shape.lengths[1], block.shape.lengths[2], block.shape.lengths[3]};
}

Shape node_shape(const Placement& block) {
  Shape shape = block.shape;
  if (is_small(block)) return shape;
  for (int d = 0; d < kDimensions; ++d) shape.lengths[d] *= kMidplaneShape[d];
  shape.lengths[kDimensions] = kMidplaneShape[kDimensions];
  return shape;
}

std::vector<int> members_of(const Placement& block) {
  std::vector<int> members;
  for (const Thing board : block.units) {
    const auto midplane = static_cast<int>(board / kBoards);
    if (members.empty() || members.back() != midplane) members.push_back(midplane);
  }
  return members;
}

bool makes_up_shape(const Placement& block) {
  const auto boards = static_cast<int>(block.units.size());
  if (is_small(block)) {
    return std::has_single_bit(block.units.size()) && block.units.front() % boards == 0 &&
           block.units.runs().size() == 1 && block.shape == small_shape(boards);
  }
  const Coordinates lengths = member_lengths(block);
  return std::ranges::max(lengths) <= kLongestRing && volume(lengths) * kBoards == boards &&
         std::ssize(members_of(block)) == volume(lengths);
}

// Formatting is the cost of a layout, so each node's name is a copy of R00-M0's, with another midplane
// written over.
std::vector<std::string> node_names_of_midplane() {
  std::vector<std::string> names;
  each_point(kMidplaneShape, [&](const NodeCoordinates& at) {
    names.push_back(Location{Location::Kind::node, {}, board_at(at), card_at(at)}.text());
  });
  return names;
}

}  // namespace

Shape large_shape(const Coordinates& lengths, unsigned wraps) {
  Shape shape{.axes = kDimensions + 1, .wraps = static_cast<std::uint8_t>(wraps | 1U << kDimensions)};
  std::ranges::copy(lengths, shape.lengths.begin());
  return shape;
}

Shape small_shape(int boards) {
  const NodeCoordinates lengths = shape_of_boards(boards);
  Shape shape{.axes = kDimensions + 1};
  for (int d = 0; d < shape.axes; ++d) {
    shape.lengths[d] = lengths[d];
    if (lengths[d] == kMidplaneShape[d]) shape.wraps |= 1U << d;
  }
  return shape;
}

Placement Torus::whole() const {
  Placement all{.shape = large_shape(hardware_.lengths(), (1U << kDimensions) - 1)};
  each_point(hardware_.lengths(), [&](const Coordinates& at) {
    all.units.add(Hardware::board(hardware_.midplane_at(at)), kBoards);
  });
  return all;
}

Layout Torus::layout(const Placement& placement) const {
  if (!makes_up_shape(placement)) {
    throw BadInput("{} do not make a block of shape '{}'", counted(placement.units.size(), "node board"),
                   placement.shape.lengths_text());
  }
  Layout layout{.cores = kNodeCores};
  NodeCoordinates extents{};
  std::ranges::copy(node_shape(placement).lengths, extents.begin());
  for (std::size_t d = 0; d < extents.size(); ++d) {
    layout.axes.push_back(
        {(placement.shape.wraps >> d & 1) != 0 ? Axis::Kind::torus : Axis::Kind::mesh, extents[d]});
  }
  std::vector<std::string> members;
  for (const int midplane : members_of(placement)) members.push_back(hardware_.location_of(midplane).text());
  const std::vector<std::string> names = node_names_of_midplane();
  const Coordinates lengths = member_lengths(placement);
  const NodeCoordinates corner = corner_of(static_cast<int>(placement.units.front() % kBoards));

  layout.nodes.reserve(std::size_t{placement.units.size()} * kBoardNodes);
  layout.coordinates.reserve(layout.nodes.capacity() * extents.size());
  each_point(extents, [&](const NodeCoordinates& at) {
    int member = 0;
    int node = 0;
    for (int d = 0; d < kDimensions; ++d) {
      member = member * lengths[d] + at[d] / 4;
      node = node * 4 + (corner[d] + at[d]) % 4;
    }
    std::ranges::copy(members[member], layout.nodes.emplace_back(names[node * 2 + at[kDimensions]]).begin());
    for (const int value : at) layout.coordinates.push_back(value);
  });
  return layout;
}

Floor Torus::floor() const {
  Floor floor;
  for (int row = 0; row < hardware_.floor().rows; ++row) {
    Floor::Panel panel{"Row " + Location{Location::Kind::rack, {row}}.text().substr(1, 1)};
    each_point(std::array{2, hardware_.floor().columns}, [&](const std::array<int, 2>& at) {
      const std::optional<int> midplane = hardware_.midplane_in({row, at[1], 1 - at[0]});
      if (!midplane) return;
      panel.cells.push_back({hardware_.location_of(*midplane).text(), at[0], at[1]});
      panel.cells.back().units.add(Hardware::board(*midplane), kBoards);
    });
    if (!panel.cells.empty()) floor.panels.push_back(std::move(panel));
  }
  return floor;
}

Facts Torus::describe() const {
  std::int64_t racks = 0;
  int smallest = kMidplaneNodes;
  for (int midplane = 0; midplane < hardware_.midplanes(); ++midplane) {
    racks += hardware_.location_of(midplane).slot.half == 0 ? 1 : 0;
    smallest = std::min(smallest, hardware_.smallest_block(midplane));
  }
  return {{"racks", racks},
          {"floor", fmt::format("{}x{}", hardware_.floor().rows, hardware_.floor().columns)},
          {"midplanes", std::int64_t{hardware_.midplanes()}},
          {"shape", lengths_text(hardware_.lengths())},
          {"node_shape", node_shape(whole()).lengths_text()},
          {"cores", std::int64_t{hardware_.midplanes()} * kMidplaneNodes * kNodeCores},
          {"smallest_block", std::int64_t{smallest}},
          {"pass_through", hardware_.pass_through()}};
}

Facts Torus::describe(const Placement& placement) const {
  Mask boards(Hardware::board(hardware_.midplanes()));
  boards.set(placement.units);
  std::vector<std::string> midplanes;
  std::vector<std::string> links;
  for (const int midplane : members_of(placement)) {
    const Location place = hardware_.location_of(midplane);
    midplanes.push_back(place.text());
    for (const IoLink& link : hardware_.links(midplane)) {
      if (boards.test(Hardware::board(midplane, link.board)))
        links.push_back(link_location(place.slot, link).text());
    }
  }
  std::vector<std::string> wiring;
  for (int d = 0; d < kDimensions && !is_small(placement); ++d) {
    wiring.emplace_back((placement.shape.wraps >> d & 1) != 0 ? "Torus" : "Mesh");
  }
  return {{"midplanes", std::move(midplanes)},
          {"node_boards", block_locations(hardware_, is_small(placement) ? placement.units : Things{})},
          {"io_links", std::move(links)},
          {"node_shape", node_shape(placement).lengths_text()},
          {"connectivity", join(wiring, " ")}};
}

std::vector<std::string> Torus::listing() const {
  std::vector<std::string> lines;
  for (int midplane = 0; midplane < hardware_.midplanes(); ++midplane) {
    std::string line = fmt::format("Midplane={} Coordinates={}", hardware_.location_of(midplane).text(),
                                   position_text(hardware_.coordinates_of(midplane)));
    for (int d = 0; d < kDimensions; ++d) {
      if (hardware_.lengths()[d] == 1) continue;
      line += fmt::format(" {}={}", letter(d), hardware_.location_of(hardware_.next(midplane, d)).text());
    }
    lines.push_back(fmt::format("{} IOLinks={}", line, hardware_.links(midplane).size()));
  }
  return lines;
}

}  // namespace tessera::hw::bgq
