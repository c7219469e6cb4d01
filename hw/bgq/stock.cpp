#include "hw/bgq/stock.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <tuple>

#include "hw/text/error.h"

namespace tessera::hw::bgq {
namespace {

struct Model {
  FloorPlan floor;
  Coordinates lengths;
};

// The machines for which IBM shipped a cable list. No formula gives them: 4x2 racks are 2x2x2x2, but 5x2 are
// 1x5x2x2. Of several with the same lengths, the first is the usual one.
constexpr std::array<Model, 32> kCatalogue{{
    {{1, 1}, {1, 1, 1, 2}},  {{1, 2}, {1, 1, 2, 2}},  {{1, 3}, {1, 1, 3, 2}},  {{1, 4}, {2, 1, 2, 2}},
    {{2, 2}, {1, 2, 2, 2}},  {{1, 6}, {3, 1, 2, 2}},  {{2, 3}, {1, 2, 3, 2}},  {{3, 2}, {1, 3, 2, 2}},
    {{2, 4}, {2, 2, 2, 2}},  {{1, 8}, {2, 2, 2, 2}},  {{4, 2}, {2, 2, 2, 2}},  {{5, 2}, {1, 5, 2, 2}},
    {{3, 4}, {2, 3, 2, 2}},  {{2, 6}, {3, 2, 2, 2}},  {{2, 8}, {4, 2, 2, 2}},  {{4, 4}, {2, 4, 2, 2}},
    {{2, 12}, {2, 2, 3, 4}}, {{7, 4}, {2, 7, 2, 2}},  {{4, 8}, {2, 4, 4, 2}},  {{8, 4}, {2, 4, 4, 2}},
    {{5, 8}, {2, 5, 4, 2}},  {{6, 8}, {4, 3, 4, 2}},  {{4, 12}, {2, 4, 3, 4}}, {{3, 16}, {2, 3, 4, 4}},
    {{7, 8}, {2, 7, 4, 2}},  {{8, 8}, {2, 4, 4, 4}},  {{4, 16}, {2, 4, 4, 4}}, {{9, 8}, {3, 3, 4, 4}},
    {{10, 8}, {2, 5, 4, 4}}, {{12, 8}, {4, 3, 4, 4}}, {{8, 12}, {4, 4, 3, 4}}, {{6, 16}, {4, 3, 4, 4}},
}};

int halves_per_rack(const Coordinates& lengths) { return lengths[3] % 2 == 0 ? 2 : 1; }

// A ring through a grid of groups of racks, each `step` large. A straight one is folded, out over the even
// groups and back over the odd ones, so that no cable spans the room.
std::vector<Slot> ring_through(FloorPlan groups, FloorPlan step) {
  const int length = groups.rows * groups.columns;
  const bool folded = length > 3 && (groups.rows == 1 || groups.columns == 1);
  std::vector<Slot> ring;
  for (int i = 0; i < length; ++i) {
    const int group = folded ? std::min(2 * i, 2 * (length - i) - 1) : i;
    const int row = group / groups.columns;
    const int column = row % 2 == 0 ? group % groups.columns : groups.columns - 1 - group % groups.columns;
    ring.push_back({row * step.rows, column * step.columns, 0});
  }
  return ring;
}

// Up the first rack, along the top midplanes, and back along the bottom ones.
std::vector<Slot> ring_through_racks(int racks) {
  std::vector<Slot> ring{Slot{}};
  for (int column = 0; column < racks; ++column) ring.push_back({0, column, 1});
  for (int column = racks - 1; column > 0; --column) ring.push_back({0, column, 0});
  return ring;
}

}  // namespace

Coordinates stock_lengths(FloorPlan floor) {
  const auto* model = std::ranges::find(kCatalogue, floor, &Model::floor);
  if (model != kCatalogue.end()) return model->lengths;
  const int midplanes = 2 * floor.rows * floor.columns;
  const auto unevenness = [](const Coordinates& l) {
    return std::tuple(l[0] + l[1] + l[2] + l[3], -l[1], l[0]);
  };
  std::optional<Coordinates> best;
  each_point(Coordinates{kLongestRing, kLongestRing, kLongestRing, kLongestRing / 2},
             [&](const Coordinates& at) {
               const Coordinates lengths{at[0] + 1, at[1] + 1, at[2] + 1, 2 * (at[3] + 1)};
               if (volume(lengths) != midplanes || floor.columns % (lengths[3] / 2) != 0) return;
               if (!best || unevenness(lengths) < unevenness(*best)) best = lengths;
             });
  if (!best) {
    throw BadInput("{}x{} racks cannot be cabled in rings of at most {} midplanes", floor.rows, floor.columns,
                   kLongestRing);
  }
  return *best;
}

FloorPlan stock_floor(const Coordinates& lengths) {
  const auto* model = std::ranges::find(kCatalogue, lengths, &Model::lengths);
  if (model != kCatalogue.end()) return model->floor;
  const int racks = volume(lengths) / halves_per_rack(lengths);
  const int d_racks = lengths[3] / halves_per_rack(lengths);
  std::optional<FloorPlan> squarest;
  for (int columns = d_racks; columns <= kFloorSide; columns += d_racks) {
    const int rows = racks / columns;
    if (rows * columns != racks || rows > kFloorSide) continue;
    if (!squarest || rows + columns <= squarest->rows + squarest->columns) squarest = {rows, columns};
  }
  if (squarest) return *squarest;
  throw BadInput("{} midplanes fill no floor of at most {} rows and columns", lengths_text(lengths),
                 kFloorSide);
}

Rings stock_rings(FloorPlan floor, const Coordinates& lengths) {
  const int halves = halves_per_rack(lengths);
  FloorPlan group{1, lengths[3] / halves};  // what the dimensions so far have joined
  if (volume(lengths) != floor.rows * floor.columns * halves || floor.columns % group.columns != 0) {
    throw BadInput("{} midplanes do not fill a floor of {}x{} racks", lengths_text(lengths), floor.rows,
                   floor.columns);
  }
  Rings rings;
  rings[3] = halves == 2 ? ring_through_racks(group.columns) : ring_through(group, {1, 1});
  for (const int d : {2, 1, 0}) {
    const int rows = d == 2 ? lengths[d] / std::gcd(lengths[d], floor.columns / group.columns)
                            : std::gcd(lengths[d], floor.rows / group.rows);
    const FloorPlan groups{rows, lengths[d] / rows};
    rings[d] = ring_through(groups, group);
    group = {group.rows * groups.rows, group.columns * groups.columns};
  }
  return rings;
}

}  // namespace tessera::hw::bgq
