// What says where ranks go: map files, traffic and targets.

#include <set>

#include "runjob/mapping/formats/matrix.h"
#include "runjob/mapping/formats/monitoring.h"
#include "runjob/mapping/formats/patterns.h"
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

}  // namespace

std::vector<Target> rank_targets() {
  return {{"map_file", map_file}, {"matrix", matrix}, {"monitoring", monitoring}, {"pattern", pattern}};
}

}  // namespace tessera::fuzz
