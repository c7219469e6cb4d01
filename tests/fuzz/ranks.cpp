// What says where ranks go: map files, traffic and targets.

#include <algorithm>
#include <set>

#include "control/map/mapping_file.h"
#include "runjob/mapping/formats/matrix.h"
#include "runjob/mapping/formats/monitoring.h"
#include "runjob/mapping/formats/patterns.h"
#include "runjob/mapping/formats/target_file.h"
#include "runjob/order/map_file.h"
#include "tests/fuzz/targets.h"

namespace tessera::fuzz {
namespace {

void map_file(const std::string& text) {
  constexpr std::size_t kRanks = 3;
  const runjob::Slots slots = runjob::parse_map_file(source_of(text), {2, 2, 2, 2, 2, 2}, kRanks).slots;
  std::set<std::pair<std::uint32_t, std::uint32_t>> taken;
  for (const runjob::Slot& slot : slots) {
    if (slot.node < 32 && slot.t < 2) taken.emplace(slot.node, slot.t);
  }
  require(taken.size() == kRanks, "each rank has a slot of its own in the block");
}

void examine(const mapping::Traffic& traffic) {
  require(traffic.total() >= 0, "the bytes do not overflow");
  traffic.each_sender([&](int rank, auto) { require(rank < traffic.ranks(), "a sender is a rank"); });
}

void matrix(const std::string& text) { examine(mapping::read_matrix(saved("matrix", text))); }

void monitoring(const std::string& text) {
  saved("run.1.prof", "# POINT TO POINT\n");
  examine(mapping::read_monitoring(saved("run.0.prof", text)).value());
}

// As with single numbers, products of them are valid and merely large.
void pattern(const std::string& text) {
  if (std::ranges::count_if(text, [](char c) { return c >= '0' && c <= '9'; }) > 4) return;
  if (mapping::is_pattern(text)) examine(mapping::pattern_traffic(text, 16));
}

void measure(const std::optional<mapping::Target>& target) {
  if (!target) return;
  const int last = target->nodes() - 1;
  const int distance = target->distance(0, last);
  require(distance >= 0 && distance == target->distance(last, 0), "a distance is the same both ways");
}

void target_formula(const std::string& text) { measure(mapping::formula_target(text)); }
void scotch_target(const std::string& text) { measure(mapping::scotch_target(source_of(text))); }
void scotch_graph(const std::string& text) { measure(mapping::scotch_graph(source_of(text))); }
void edge_list(const std::string& text) { measure(mapping::edge_list(source_of(text))); }

void mapping_file(const std::string& text) {
  constexpr int kRanks = 3;
  map::Destination destination{mapping::formula_target("torus:2x1x1x1x2").value(), {0, 1, 2, 3}};
  destination.target.set_names({"a", "b", "c", "d"});
  destination.target.set_slots({2, 2, 0, 2});
  const mapping::Mapping read = map::read_mapping(source_of(text), std::nullopt, destination, kRanks);
  std::vector<int> room(destination.target.slots().begin(), destination.target.slots().end());
  for (const int node : read.node) require(--room[node] >= 0, "no node gets more ranks than it takes");
}

}  // namespace

std::vector<Target> rank_targets() {
  return {{"map_file", map_file},
          {"matrix", matrix},
          {"monitoring", monitoring},
          {"pattern", pattern},
          {"target_formula", target_formula},
          {"scotch_target", scotch_target},
          {"scotch_graph", scotch_graph},
          {"edge_list", edge_list},
          {"mapping_file", mapping_file}};
}

}  // namespace tessera::fuzz
