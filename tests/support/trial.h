#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "tests/support/allocations.h"
#include "tests/support/rig.h"

namespace tessera::partition {

// A random question about the nodes n0, n1, ..., few enough to try every set of them.
class Trial {
 public:
  using Set = std::uint32_t;  // a bit for each node

  explicit Trial(unsigned seed) : random_(seed) {}

  int between(int least, int most) { return least + static_cast<int>(random_() % (most - least + 1)); }
  bool one_in(int n) { return between(1, n) == 1; }

  static std::string list(Set nodes) {
    std::string text;
    for (; nodes != 0; nodes &= nodes - 1) text += "n" + std::to_string(std::countr_zero(nodes)) + ",";
    return text;
  }
  Set some_of(Set nodes, int percent) {
    Set some = 0;
    for (; nodes != 0; nodes &= nodes - 1) some |= between(1, 100) <= percent ? nodes & -nodes : 0;
    return some;
  }

  // A mode 3 resource of three levels, whose layers cut across the topology at will.
  void add_quota(Set all) {
    std::vector<Set> leaves(4);
    const bool scattered = one_in(2);
    for (int node = 0; node < std::popcount(all); ++node) {
      leaves[scattered && node >= 4 ? between(0, 3)
             : scattered            ? node
                                    : node * 4 / std::popcount(all)] |= 1U << node;
    }
    resources_ = "- resource: power\n  mode: MODE_3\n  layers:\n";
    for (const Set nodes :
         {all, leaves[0] | leaves[1], leaves[2] | leaves[3], leaves[0], leaves[1], leaves[2], leaves[3]}) {
      layers_.emplace_back(nodes, between(std::popcount(nodes) / 2, std::popcount(nodes)));
      resources_ += fmt::format("  - {{nodes: '{}', count: {}}}\n", list(nodes), layers_.back().second);
    }
  }
  const std::string& resources() const { return resources_; }
  bool affordable(Set nodes) const {
    return std::ranges::all_of(
        layers_, [&](auto layer) { return std::popcount(nodes & layer.first) <= layer.second; });
  }

  // The engine must find the largest count that has a legal set, and one of those sets, without allocating.
  // Returns whether there was one.
  bool compare(Rig& rig, std::string request, const std::vector<Set>& legal) const {
    if (!layers_.empty()) request += " --resources=power";
    const Demand demand = rig.prepare(request);
    const std::size_t before = allocations();
    const Claim* claim = rig.engine.find(demand, rig.state);
    EXPECT_EQ(allocations(), before);
    EXPECT_EQ(claim != nullptr, !legal.empty()) << request << '\n' << resources_;
    if (!claim || legal.empty()) return false;
    Set found = 0;
    for (const hw::Thing node : claim->units) found |= 1U << std::stoi(rig.machine.name_of(node).substr(1));
    EXPECT_EQ(std::ranges::count(legal, found), 1) << request;
    EXPECT_EQ(std::popcount(found), std::popcount(std::ranges::max(legal, {}, std::popcount<Set>)))
        << request;
    EXPECT_EQ(rig.engine.check(demand, *claim, rig.state), std::nullopt) << request;
    return true;
  }

 private:
  std::mt19937 random_;
  std::string resources_;
  std::vector<std::pair<Set, int>> layers_;
};

}  // namespace tessera::partition
