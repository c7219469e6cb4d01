#include <gtest/gtest.h>

#include <functional>

#include "tests/partition/engine/common.h"
#include "tests/support/allocations.h"

namespace tessera::partition {
namespace {

constexpr View kShared{.cores_per_node = 8, .share_nodes = true};

constexpr const char* kThreeModes = R"(
- resource: power
  mode: MODE_3
  variables: [{name: full, value: 100}]
  layers:
    - {nodes: "n[01-08]", count: 550, base: [{name: switch, value: 50}]}
    - {nodes: "n[09-16]", count: 300}
- resource: sharp
  mode: mode_2
  layers: [{nodes: "n[01-16]", count: 2}, {nodes: "n[01-04]", count: 0}]
- resource: scratch
  mode: MODE_1
  layers: [{nodes: "n[01-12]", count: 1}, {nodes: ["n[09-12]", "n[13-14]"], count: 5}]
)";

TEST(Engine, GivesTheLargestCountThatFits) {
  Rig rig(kFourBlocks);
  rig.start("-w n[01-03]");
  EXPECT_EQ(rig.find("-N 1-1000000000").units.size(), 13);
  EXPECT_EQ(rig.find("-N 1-15:5").units.size(), 11);
  EXPECT_EQ(rig.find("-N 2,14,6").units.size(), 6);
  EXPECT_EQ(rig.verdict("-N 14-99"), Verdict::wait);
  EXPECT_EQ(rig.verdict("-N 17-99"), Verdict::never);
}

TEST(Engine, TakesAListAsRequiredOrAsAPool) {
  Rig rig(kOneSwitch);
  EXPECT_EQ(rig.find("-w n[07,03,07]").units.size(), 2);
  EXPECT_EQ(rig.spell(rig.find("-N3 -w n16 -x n[01-13]").units), "n[14-16]");
  rig.start("-w n05");
  EXPECT_EQ(rig.spell(rig.find("-N2 -w n[04-06]").units), "n[04,06]");
  EXPECT_EQ(rig.verdict("-N3 -w n[04-06]"), Verdict::wait);
  EXPECT_MENTIONS(complaint([&] { rig.prepare("-w n[01-02] -x n02"); }), "n02 is in both");
  EXPECT_MENTIONS(complaint([&] { rig.prepare("-x n99"); }), "n99");
}

TEST(Engine, CountsNodeBoardsInAList) {
  Rig rig("mira");
  EXPECT_EQ(rig.find("-w R00").units.size(), 32);
  EXPECT_EQ(rig.spell(rig.find("--bg-size 300 -w R12-M1-N03").units), "R12-M1");
  EXPECT_EQ(rig.spell(rig.find("--bg-shape 1x1x1x1 -w R12 -x R13").units).substr(0, 4), "R12-");
}

TEST(Engine, WorksOutNodesAndCoresFromTasks) {
  EXPECT_EQ(Rig(kOneSwitch).find("-n5").units.size(), 5);
  EXPECT_EQ(Rig(kOneSwitch).find("-n5 --ntasks-per-node=2").units.size(), 3);
  Rig rig(kOneSwitch, "", kShared);
  const auto nodes_and_cores = [&](const char* request) {
    return std::pair(rig.find(request).units.size(), rig.prepare(request).cores);
  };
  EXPECT_EQ(nodes_and_cores("-n3 -c2"), std::pair(1U, 6U));
  EXPECT_EQ(nodes_and_cores("-n10"), std::pair(2U, 5U));
  EXPECT_EQ(nodes_and_cores("-N4 -n2"), std::pair(2U, 1U));
  EXPECT_EQ(nodes_and_cores("-N2 --ntasks-per-node=3"), std::pair(2U, 3U));
  EXPECT_EQ(nodes_and_cores("-n16"), std::pair(2U, 0U));
  EXPECT_EQ(nodes_and_cores("-n1 --exclusive"), std::pair(1U, 0U));
  EXPECT_MENTIONS(rig.explain("-c9").reason, "a node has 8");
  EXPECT_MENTIONS(rig.explain("-N2 -n7 --ntasks-per-node=3").reason, "7 tasks do not fit on 2 nodes");
}

TEST(Engine, PacksSharersAndKeepsOthersOffTheirNodes) {
  Rig rig(kFourBlocks, "", kShared);
  const Claim first = rig.start("-w n06 -c3");
  const Claim second = rig.start("-c5");
  EXPECT_EQ(rig.spell(second.units), "n06");
  EXPECT_EQ(rig.verdict("-w n06"), Verdict::wait);
  EXPECT_EQ(rig.engine.counter_name(rig.explain("-w n06").counters.at(0)), "cores@n06");
  rig.engine.release(first, rig.state);
  EXPECT_EQ(rig.verdict("-w n06 -c3"), Verdict::placed);
  EXPECT_EQ(rig.verdict("-w n06 --exclusive"), Verdict::wait);
  EXPECT_EQ(rig.verdict("-w n07 --exclusive=topo"), Verdict::wait);
  rig.engine.release(second, rig.state);
  EXPECT_EQ(rig.state, rig.engine.empty_state());
}

TEST(Resources, ReadShortFormsAndSupplyARoot) {
  Rig rig(kOneSwitch, kThreeModes);
  EXPECT_EQ(rig.find("-N1-16 --resources=full").units.size(), 8);
  EXPECT_EQ(rig.find("-N1-16 -L POWER=100,power:50,sharp:0").units.size(), 5);
  const Layer root = rig.engine.layers().front();
  EXPECT_EQ(std::tuple(root.nodes, root.count, root.base), std::tuple("n[01-16]", -1, 50));
  EXPECT_MENTIONS(complaint([&] { rig.prepare("--resources=100"); }), "could mean power or sharp");
  EXPECT_MENTIONS(complaint([&] { rig.prepare("--resources=gpu:1"); }), "power, sharp, scratch");
  EXPECT_MENTIONS(complaint([&] { rig.prepare("--resources=sharp:full"); }), "variable of sharp");
}

TEST(Resources, AreFoundByNameAndChangeUnderRunningJobs) {
  Rig rig(kOneSwitch, kThreeModes);
  const Claim running = rig.start("-w n[09-11] --resources=full");
  const Counter layer = rig.engine.find_counter("Power@n[13-16],n[09-12]").value();
  EXPECT_EQ(rig.engine.counter_name(layer), "power@n[09-16]");
  EXPECT_EQ(rig.engine.find_counter("power@n99"), std::nullopt);
  rig.engine.set_count(layer, 100);
  EXPECT_EQ(rig.verdict("-w n12 --resources=power:1"), Verdict::wait);
  rig.engine.release(running, rig.state);
  EXPECT_EQ(rig.verdict("-w n12 --resources=full"), Verdict::placed);
  EXPECT_FALSE(rig.engine.available(running, rig.state));
}

TEST(Resources, NameTheLineOfAMistake) {
  const auto problem = [](const std::string& mode, const std::string& second_layer) {
    return complaint([&] {
      Rig(kOneSwitch, "- resource: r\n  mode: " + mode +
                          "\n  layers:\n  - {nodes: 'n[01-08]', count: 5}\n  - " + second_layer);
    });
  };
  EXPECT_MENTIONS(problem("MODE_4", "{nodes: n01, count: 1}"), "resources.yaml:2: mode must be");
  EXPECT_MENTIONS(problem("MODE_3", "{nodes: 'n[08-09]', count: 1}"),
                  ":5: mode 3 layers must nest, but this one lies partly inside the one on line 4");
  EXPECT_MENTIONS(problem("MODE_3", "{nodes: n01, count: 9, base: [{name: fan, value: 6}]}"),
                  ":4: the base load");
  EXPECT_MENTIONS(problem("MODE_2", "{nodes: 'n08,n[01-07]', count: 1}"), ":5: the layer on line 4");
  EXPECT_MENTIONS(problem("MODE_1", "{nodes: n17, count: 1}"), "n17");
  EXPECT_MENTIONS(problem("MODE_1", "{nodes: n01, count: -2}"), ":5: count must be");
  EXPECT_MENTIONS(problem("MODE_1", "{nodes: n01, cuont: 2}"), ":5: unknown key 'cuont'");
}

TEST(Checker, RefusesEachKindOfBrokenClaim) {
  Rig rig(kFourBlocks, kThreeModes);
  const Demand demand = rig.prepare("-N2 -w n05 -x n08 --resources=full,sharp,scratch");
  const Claim good = *rig.engine.find(demand, rig.state);
  const auto verdict = [&](const std::function<void(Claim&, State&)>& spoil) {
    Claim claim = good;
    State state = rig.state;
    spoil(claim, state);
    return rig.engine.check(demand, claim, state).value_or("accepted");
  };
  const auto on = [&](const char* nodes) {
    return verdict([&](Claim& claim, State&) { claim.units = rig.engine.machine().select(nodes); });
  };
  EXPECT_EQ(verdict([](Claim&, State&) {}), "accepted");
  EXPECT_MENTIONS(on("n05"), "does not ask for 1 node");
  EXPECT_MENTIONS(on("n[06-07]"), "n05 is required");
  EXPECT_MENTIONS(on("n[05,08]"), "n08 is excluded");
  EXPECT_MENTIONS(on("n[04-05]"), "sharp@n[01-04] would be overdrawn");
  EXPECT_MENTIONS(on("n[05,16]"), "n16 is in no layer");
  EXPECT_MENTIONS(verdict([](Claim& claim, State&) { claim.units.add(4); }), "n05 is in the claim twice");
  EXPECT_MENTIONS(verdict([](Claim& claim, State&) { claim.units.add(1000); }), "does not have");
  EXPECT_MENTIONS(verdict([](Claim& claim, State&) { claim.charges.pop_back(); }), "is off by");
  EXPECT_MENTIONS(verdict([](Claim& claim, State&) { claim.shared = true; }), "whole nodes");
  EXPECT_MENTIONS(verdict([](Claim&, State& state) { state.held.set(4); }), "n05 is held");
  EXPECT_MENTIONS(verdict([](Claim&, State& state) { state.shared.set(4); }), "n05 is shared");
  EXPECT_MENTIONS(verdict([](Claim&, State& state) { state.healthy.reset(4); }), "n05 does not work");
  Claim straddling;
  straddling.units = rig.engine.machine().select("n[04-05]");
  EXPECT_TRUE(rig.engine.check(rig.prepare("-N2"), straddling, rig.state));
}

TEST(Explanation, NamesTheFewestObstacles) {
  Rig rig(kFourBlocks);
  for (const char* job : {"-w n[01-03]", "-w n[05-06]", "-w n10"}) rig.start(job);
  rig.fail("n13");
  const Explanation why = rig.explain("-N4");
  EXPECT_EQ(rig.spell(why.held), "n10");
  EXPECT_EQ(rig.spell(why.failed), "n13");
  EXPECT_MENTIONS(why.reason, "n10");
  EXPECT_MENTIONS(why.reason, "repair of n13");
  EXPECT_EQ(std::ranges::count(why.alternatives, Request::parse("-N3")), 1);
}

TEST(Explanation, NamesACableThatAPassThroughHolds) {
  Rig rig("bgq:1x1x4x1");
  const Claim torus = rig.start("--bg-shape 1x1x2x1 --bg-connectivity Torus");
  const Explanation why = rig.explain("--bg-shape 1x1x2x1");
  ASSERT_FALSE(why.held.empty());
  EXPECT_MENTIONS(why.reason, rig.engine.machine().name_of(why.held.front()).substr(0, 3));
}

TEST(Explanation, NamesTheLayerAndTheAmountThatWouldStart) {
  Rig rig(kOneSwitch, kThreeModes);
  rig.start("-w n[09-10] --resources=full");
  const Explanation wait = rig.explain("-w n[11-12] --resources=full");
  EXPECT_MENTIONS(wait.reason, "power@n[09-16] has 100 left of the 200 needed");
  EXPECT_EQ(std::ranges::count(wait.alternatives, Request::parse("-w n[11-12] --resources=power:50")), 1);
  EXPECT_MENTIONS(rig.explain("-w n16 --resources=scratch").reason, "no layer of scratch serves n16");
}

TEST(Engine, DecidesWithoutAllocating) {
  const std::tuple<std::string, std::string, View, std::vector<std::string>> trials[] = {
      {kFourBlocks,
       kThreeModes,
       kShared,
       {"-N2 -c3 -L full,sharp,scratch", "-N1-9 -x n02", "-N2 -w n[01-09]",
        "-N4 --segment=2 --exclusive=topo"}},
      {kOneSwitch, kThreeModes, {}, {"-N3 -w n07 -L power:90", "-N2-4"}},
      {"ghc:4x4x3", "", {}, {"-N5", "-N2-30"}},
      {"mira",
       "- {resource: power, mode: MODE_3, layers: [{nodes: R00, count: 700}, {nodes: 'R01,R02', count: -1}]}",
       {},
       {"--bg-size 512 -L 1", "--bg-size 128", "--bg-size 8192 --bg-connectivity Torus"}}};
  for (const auto& [machine, resources, view, requests] : trials) {
    Rig rig(machine, resources, view);
    std::vector<Demand> demands;
    for (const std::string& request : requests) demands.push_back(rig.prepare(request));
    State copy = rig.state;
    const Claim first = rig.find(requests.front());
    const std::size_t before = allocations();
    for (int round = 0; round < 8; ++round) {
      for (const Demand& demand : demands) {
        rig.engine.find_any(demand, rig.state);
        rig.engine.find_again(demand, rig.state, first);
        const Claim* claim = rig.engine.decide(demand, rig.state).claim;
        if (!claim || !rig.engine.available(*claim, rig.state)) continue;
        rig.engine.take(*claim, rig.state);
        rig.engine.release(*claim, copy = rig.state);
      }
    }
    EXPECT_EQ(allocations(), before) << machine;
    EXPECT_NE(rig.state, rig.engine.empty_state());
  }
}

}  // namespace
}  // namespace tessera::partition
