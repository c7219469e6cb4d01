#include <gtest/gtest.h>

#include <optional>

#include "hw/ghc/hypercube.h"
#include "hw/load.h"
#include "hw/text/words.h"
#include "partition/engine.h"
#include "tests/support/allocations.h"
#include "tests/support/hypercube.h"
#include "tests/support/rig.h"

namespace tessera::partition::ghc {
namespace {

using hw::Thing;
using hw::ghc::Point;

constexpr std::int64_t kApart = 1'000'000'000;

// A machine in use.
struct Yard : Rig {
  using Rig::Rig;

  // The nodes that the job gets and keeps, or why it gets none.
  std::string nodes_or_why(const std::string& request) {
    const Claim* found = engine.find(prepare(request), state);
    return found ? spell(take(request, *found).units) : why(request);
  }

  std::int64_t hops(const std::string& request) {
    return std::get<std::int64_t>(cube.describe(start(request))[0].value);
  }

  std::string needs() const {
    std::vector<std::string> names;
    for (const Thing thing : last.needs) names.push_back(machine.name_of(thing));
    std::ranges::sort(names);
    return join(names, " ");
  }

  const hw::ghc::Hypercube& cube = dynamic_cast<const hw::ghc::Hypercube&>(*machine.topologies()[0]);
};

// Shortest paths between switches, by relaxing every hop until nothing changes.
class Paths {
 public:
  Paths(const hw::ghc::Hypercube& cube, const hw::Mask& healthy)
      : cube_(cube), healthy_(healthy), size_(cube.grid().size()), lengths_(size_ * size_) {
    for (Point pair = 0; pair < size_ * size_; ++pair) lengths_[pair] = direct(pair / size_, pair % size_);
    for (std::vector<std::int64_t> before; before != lengths_;) {
      before = lengths_;
      for (Point pair = 0; pair < size_ * size_; ++pair) {
        for (Point via = 0; via < size_; ++via) {
          lengths_[pair] = std::min(lengths_[pair],
                                    before[pair / size_ * size_ + via] + before[via * size_ + pair % size_]);
        }
      }
    }
  }

  // At least kApart if some cannot reach each other, or one's switch has failed.
  std::int64_t total(const std::vector<Thing>& nodes) const {
    std::int64_t total = 0;
    for (std::size_t a = 0; a < nodes.size(); ++a) {
      for (std::size_t b = 0; b <= a; ++b)
        total += lengths_[cube_.point_of(nodes[a]) * size_ + cube_.point_of(nodes[b])];
    }
    return total;
  }

 private:
  bool works(std::uint32_t part) const { return healthy_.test(cube_.first_thing() + part); }

  std::int64_t direct(Point a, Point b) const {
    const hw::ghc::Network& network = cube_.network();
    if (!works(a) || !works(b)) return kApart;
    std::int64_t switched = 0;
    for (int d = 0; d < cube_.grid().dimensions(); ++d) {
      if (cube_.grid().coordinate(a, d) == cube_.grid().coordinate(b, d)) continue;
      const bool wired = cube_.grid().hops(a, b) == 1 && !network.dimension(d).switched;
      if (wired && works(network.link(a, b, d))) return network.weight(d);
      switched += network.fallback_weight(d);
    }
    const bool meet = network.has_fallback() && works(network.fallback()) && works(network.uplink(a)) &&
                      works(network.uplink(b));
    return a == b || meet ? switched : kApart;
  }

  const hw::ghc::Hypercube& cube_;
  const hw::Mask& healthy_;
  Point size_;
  std::vector<std::int64_t> lengths_;
};

Source small_machine(std::mt19937& random) {
  const std::vector<std::string> described{
      "ghc: {dimensions: 4x4}",
      "ghc: {dimensions: 2x2x2x2}",
      "ghc: {dimensions: 2x1x3, nodes_per_switch: 2}",
      "ghc: {dimensions: [{size: 3, speed: 100}, {size: 2, speed: 400}, {size: 2, speed: 150}]}",
      R"(ghc: {dimensions: [{size: 2, speed: 900, via: bus}, {size: 2, speed: 500}, {size: 3, via: fallback}],
               fallback: {speed: 100}})",
      "ghc: {dimensions: [{size: 3, speed: 500}, {size: 4, speed: 400}], fallback: {speed: 300}}"};
  if (const std::size_t i = random() % 8; i < described.size()) return {"m.yaml", described[i]};
  HypercubeFile file({2, 3}, random());
  for (int& nodes : file.nodes) nodes = random() % 4;
  file.nodes[0] = file.nodes[4] = 2;
  return file.source();
}

// A random question on a small machine, with three interleaved layers of power under one root.
struct Trial {
  explicit Trial(std::uint32_t seed)
      : random(seed), source(small_machine(random)), yard(hw::parse_machine(source), power().text) {
    const std::uint32_t busy = random() % 40;
    const std::uint32_t broken = random() % 3 * 20;
    for (Thing thing = 0; thing < yard.machine.thing_count(); ++thing) {
      const bool node = thing < yard.machine.unit_count();
      if (node && random() % 100 < busy) yard.state.held.set(thing);
      if (random() % 100 <
          (thing < yard.cube.first_thing() + yard.cube.grid().size() ? broken / 8 : broken)) {
        yard.state.healthy.reset(thing);
      }
    }
    std::string request = fmt::format("-N{}", 1 + random() % 9);
    if (random() % 3 == 0) request += " --resources=power:1";
    if (random() % 4 == 0) request += " -w " + yard.machine.name_of(random() % yard.machine.unit_count());
    demand = yard.prepare(request);
  }

  Source power() {
    const auto machine = hw::parse_machine(source);
    std::string text = "- resource: power\n  mode: MODE_3\n  layers:\n";
    for (std::uint32_t layer = 0; layer < caps.size(); ++layer) {
      hw::Things nodes;
      for (Thing node = 0; node < machine->unit_count(); ++node) {
        if (in_layer(node, layer)) nodes.add(node);
      }
      caps[layer] = layer == 3 ? 4 + random() % 6 : 1 + random() % 4;
      text += fmt::format("  - {{nodes: ['{}'], count: {}}}\n", machine->spell(nodes), caps[layer]);
    }
    return {"resources.yaml", text};
  }

  static bool in_layer(Thing node, std::uint32_t layer) { return layer == 3 || node % 3 == layer; }

  bool allowed(const std::vector<Thing>& nodes) const {
    for (std::uint32_t layer = 0; layer < caps.size() && !demand.amounts.empty(); ++layer) {
      if (std::ranges::count_if(nodes, [&](Thing node) { return in_layer(node, layer); }) > caps[layer])
        return false;
    }
    return std::ranges::all_of(demand.required,
                               [&](Thing node) { return std::ranges::count(nodes, node) == 1; });
  }

  // Calls visit(nodes) with every set of free nodes that the request allows.
  void each_choice(const auto& visit) const {
    for (std::uint32_t set = 0; set < 1U << yard.machine.unit_count(); ++set) {
      if (std::cmp_not_equal(std::popcount(set), demand.least_nodes())) continue;
      if ((set & (yard.state.held.words()[0] | ~yard.state.healthy.words()[0])) != 0) continue;
      std::vector<Thing> nodes;
      for (std::uint32_t rest = set; rest != 0; rest &= rest - 1) nodes.push_back(std::countr_zero(rest));
      if (allowed(nodes)) visit(nodes);
    }
  }

  std::mt19937 random;
  Source source;
  std::array<int, 4> caps{};
  Yard yard;
  Demand demand;
};

std::vector<Thing> nodes_of(const Claim& claim) { return {claim.units.begin(), claim.units.end()}; }

TEST(HypercubeFamily, IsCompleteAndOptimalOnSmallMachines) {
  int placed = 0;
  for (std::uint32_t seed = 0; seed < 1500; ++seed) {
    SCOPED_TRACE(seed);
    Trial trial(seed);
    Yard& yard = trial.yard;
    const Paths paths(yard.cube, yard.state.healthy);
    std::int64_t least = kApart;
    trial.each_choice([&](const std::vector<Thing>& nodes) { least = std::min(least, paths.total(nodes)); });
    Demand baseline = trial.demand;
    baseline.request.method = Method::baseline;
    for (const auto& [find, demand] : {std::pair{&Engine::find_any, &trial.demand},
                                       {&Engine::find, &baseline},
                                       {&Engine::find, &trial.demand}}) {
      const Claim* claim = (yard.engine.*find)(*demand, yard.state);
      ASSERT_EQ(claim != nullptr, least < kApart);
      if (!claim) continue;
      ASSERT_EQ(yard.engine.check(*demand, *claim, yard.state), std::nullopt);
      yard.last = *claim;
    }
    if (least == kApart) continue;
    ASSERT_EQ(paths.total(nodes_of(yard.last)), least);
    ++placed;
  }
  EXPECT_GT(placed, 700);
}

TEST(HypercubeFamily, NeedsExactlyWhatItCannotDoWithout) {
  for (std::uint32_t seed = 2000; seed < 2400; ++seed) {
    Trial trial(seed);
    Yard& yard = trial.yard;
    const Claim* claim = yard.engine.find(trial.demand, yard.state);
    for (Thing part = yard.cube.first_thing(); claim && part < yard.machine.thing_count(); ++part) {
      hw::Mask healthy = yard.state.healthy;
      healthy.reset(part);
      const bool vital = Paths(yard.cube, healthy).total(nodes_of(*claim)) >= kApart;
      ASSERT_EQ(std::ranges::count(claim->needs, part), vital ? 1 : 0)
          << seed << ' ' << yard.machine.name_of(part);
    }
  }
}

TEST(HypercubeFamily, OnATieKeepsTheMostLinesWhole) {
  std::mt19937 random(1);
  Yard yard("ghc:3x4");
  const Paths paths(yard.cube, yard.state.healthy);
  const auto rank = [&](const std::vector<Thing>& nodes) {
    hw::Placement left;
    for (Thing node = 0; node < 12; ++node) {
      if (!yard.state.held.test(node) && std::ranges::count(nodes, node) == 0) left.units.add(node);
    }
    return std::pair(paths.total(nodes), -std::get<std::int64_t>(yard.cube.describe(left)[1].value));
  };
  for (int round = 0; round < 200; ++round) {
    yard.state.held.clear();
    for (int i = 0; i < 3; ++i) yard.state.held.set(random() % 12);
    const int count = 1 + round % 7;
    const auto got = rank(nodes_of(*yard.engine.find(yard.prepare(fmt::format("-N{}", count)), yard.state)));
    for (std::uint32_t set = 0; set < 1U << 12; ++set) {
      if (std::popcount(set) != count || (set & yard.state.held.words()[0]) != 0) continue;
      std::vector<Thing> nodes;
      for (std::uint32_t rest = set; rest != 0; rest &= rest - 1) nodes.push_back(std::countr_zero(rest));
      ASSERT_LE(got, rank(nodes)) << round;
    }
  }
}

TEST(HypercubeFamily, JobsInARowGetWholeLinesAndPlanes) {
  for (const auto& [machine, request, jobs, hops] : {std::tuple{"ghc:4x4", "-N4", 4, 6},
                                                     {"ghc:4x4", "-N3", 5, 3},
                                                     {"ghc:8x8x8", "-N8", 64, 28},
                                                     {"ghc:4x4x4", "-N8", 8, 40},
                                                     {"ghc:6x6x6", "-N36", 6, 1080}}) {
    Yard yard(machine);
    for (int job = 0; job < jobs; ++job)
      ASSERT_EQ(yard.hops(request), hops) << machine << request << ' ' << job;
  }
}

TEST(HypercubeFamily, BeatsThePluginOnItsOwnExample) {
  const std::int64_t hops = Yard("ghc:2x3x3x3x5x5").hops("-N800");
  EXPECT_LE(hops, 1'229'500 * 1.001);
  EXPECT_GT(Yard("ghc:2x3x3x3x5x5").hops("-N800 --method=baseline"), hops * 1.01);
}

TEST(HypercubeFamily, TheBaselineFollowsTheCurve) {
  Yard yard("ghc:4x4");
  EXPECT_EQ(yard.nodes_or_why("-N4 --method=baseline"), "node[0-1,4-5]");
}

TEST(HypercubeFamily, ALargeMachineAvoidsFailedLinksToo) {
  Yard yard("ghc:8x8x8");
  yard.down("sw0:sw1,sw0:sw8");
  EXPECT_EQ(yard.nodes_or_why("-N8 -w node0"), "node[0,64,128,192,256,320,384,448]");
}

TEST(HypercubeFamily, AnIslandIsNeverMixedWithTheRest) {
  Yard yard("ghc:2x2");
  yard.down("sw0:sw1,sw2:sw3");
  EXPECT_EQ(yard.engine.largest({}, yard.state), 2);
  EXPECT_TRUE(
      yard.nodes_or_why("-N3").starts_with("it needs 3 nodes, and at most 2 of the 4 free reach each other"));
  EXPECT_TRUE(yard.nodes_or_why("-w node[0-1]").starts_with("node0 cannot reach node1"));
  const Claim mixed = *yard.engine.find(yard.prepare("-N4"), yard.engine.empty_state());
  EXPECT_EQ(yard.engine.check(yard.prepare("-N4"), mixed, yard.state), "node0 cannot reach node1");
  EXPECT_EQ(yard.nodes_or_why("-N1-4"), "node[0,2]");
  EXPECT_EQ(yard.needs(), "sw0 sw0:sw2 sw2");
}

TEST(HypercubeFamily, TwoFailuresCanCutAJobThatNeitherCutsAlone) {
  Yard yard("crow5");
  yard.nodes_or_why("-N32");
  for (const char* link : {"crow01:ether", "crow01:crow02"}) {
    yard.down(link);
    EXPECT_TRUE(yard.engine.works(yard.last, yard.state.healthy)) << link;
  }
  yard.down("crow01:ether,crow01:crow02");
  EXPECT_FALSE(yard.engine.works(yard.last, yard.state.healthy));
  yard.engine.release(yard.last, yard.state);
  EXPECT_TRUE(yard.nodes_or_why("-N32").ends_with("down: crow01:ether")) << yard.nodes_or_why("-N32");
}

TEST(HypercubeFamily, TakesOrRefusesOtherTopologiesOptions) {
  Yard yard("ghc:4x4");
  EXPECT_EQ(yard.nodes_or_why("--bg-size 4"), "node[0-3]");
  EXPECT_EQ(yard.nodes_or_why("-N3"), "node[4-6]");
  EXPECT_EQ(yard.nodes_or_why("-N2 -w node[8,13-14]"), "node[13-14]");
  for (const char* request : {"--bg-shape 1x1x1x1", "-N2 --corner R00-M0", "-N2 --switches=1",
                              "-N2 --segment=1", "-N2 --exclusive=topo"}) {
    EXPECT_THROW(yard.prepare(request), BadInput) << request;
  }
}

TEST(HypercubeFamily, DecidesTheSameEachTimeAndAllocatesNothing) {
  for (const char* name : {"ghc:2x3x3x3x5x5", "crow5"}) {
    Yard yard(name);
    for (Thing thing = 0; thing < yard.machine.thing_count(); thing += 7) yard.state.healthy.reset(thing);
    for (const char* request : {"-N3", "-N18", "-N18 --method=baseline", "-N9-800"}) {
      const Demand demand = yard.prepare(request);
      const std::size_t before = allocations();
      ASSERT_NE(yard.engine.find_any(demand, yard.state), nullptr);
      const Claim* first = yard.engine.find(demand, yard.state);
      EXPECT_EQ(allocations(), before);
      const Claim kept = *first;
      yard.engine.find(demand, yard.engine.empty_state());
      EXPECT_TRUE(*yard.engine.find(demand, yard.state) == kept);
    }
  }
}

TEST(Crow5, SubcubesGrowAlongTheFastestDimensions) {
  Yard yard("crow5");
  EXPECT_EQ(yard.nodes_or_why("-N1"), "crow01-cpu0");
  EXPECT_EQ(yard.nodes_or_why("-N4"), "crow03-cpu[0-1],crow04-cpu[0-1]");
  EXPECT_EQ(yard.nodes_or_why("-N2"), "crow02-cpu[0-1]");
  EXPECT_EQ(yard.nodes_or_why("-N1"), "crow01-cpu1");
  EXPECT_EQ(yard.hops("-N8"), 2 * 16);
  EXPECT_EQ(yard.hops("-N16"), 3 * 64);
}

TEST(Crow5, APairWithoutItsLinkMeetsAtTheSwitch) {
  Yard yard("crow5");
  yard.down("crow01:crow02");
  EXPECT_EQ(yard.nodes_or_why("-N4").find("crow01"), std::string::npos);
  EXPECT_EQ(yard.needs().find(':'), std::string::npos);
  yard.nodes_or_why("-w crow[01-02]-cpu[0-1]");
  EXPECT_EQ(yard.needs(), "crow01 crow01:ether crow02 crow02:ether ether");
}

TEST(Crow5, AHostWithoutItsSwitchLinkIsReachedThroughItsPartner) {
  Yard yard("crow5");
  yard.down("crow01:ether");
  EXPECT_EQ(yard.engine.largest({}, yard.state), 32);
  yard.nodes_or_why("-w crow01-cpu0,crow16-cpu0");
  EXPECT_EQ(yard.needs(), "crow01 crow01:crow02 crow02 crow02:ether crow16 ether");
  yard.down("ether");
  EXPECT_EQ(yard.engine.largest({}, yard.state), 4);
}

}  // namespace
}  // namespace tessera::partition::ghc
