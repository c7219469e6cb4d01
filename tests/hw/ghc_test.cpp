#include <gtest/gtest.h>

#include <set>

#include "hw/ghc/hypercube.h"
#include "hw/load.h"
#include "tests/hw/facts_text.h"
#include "tests/support/complaint.h"
#include "tests/support/hypercube.h"

namespace tessera::hw::ghc {
namespace {

std::string complaint_about(const Source& source) {
  return complaint([&] { parse_machine(source); });
}

const Topology& view_of(const std::shared_ptr<const Machine>& machine) { return *machine->topologies()[0]; }

TEST(Hypercube, CoordinatesComeFromTheLinksAlone) {
  for (const std::vector<int>& extents :
       {std::vector{2}, {7}, {2, 2}, {4, 4}, {2, 3, 3}, {4, 5, 6}, {2, 2, 2, 2, 2}, {2, 2, 3, 4}}) {
    HypercubeFile file(extents, extents.size());
    for (Point point = 0; point < file.grid.size(); ++point) file.nodes[point] = (point + 1) % 3;
    const auto machine = parse_machine(file.source());
    const Layout layout = view_of(machine).layout(view_of(machine).whole());
    ASSERT_TRUE(std::ranges::equal(layout.axes, extents, {}, &Axis::extent));
    ASSERT_EQ(std::ssize(layout.nodes), std::reduce(file.nodes.begin(), file.nodes.end()));
    const auto point = [&](std::size_t node) { return std::stoi(layout.nodes[node].substr(1)); };
    for (std::size_t a = 0; a < layout.nodes.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b)
        ASSERT_EQ(layout.distance(a, b), file.grid.hops(point(a), point(b)));
    }
  }
}

// What the file's reader should say if `a` is wrong about `b`.
std::string blame(const HypercubeFile& file, Point a, Point b) {
  return fmt::format("topology.conf:{}: not a generalized hypercube: switch {} {} to {}; the nearest is {}",
                     std::ranges::find(file.order, a) - file.order.begin() + 1, file.names[a],
                     file.grid.hops(a, b) == 1 ? "is missing its link" : "has an extra link", file.names[b],
                     file.grid.text());
}

TEST(Hypercube, OneWrongLinkIsNamedWhereverItIs) {
  for (const std::vector<int>& extents :
       {std::vector{5}, {2, 3}, {3, 3}, {2, 5}, {4, 4}, {2, 2, 2}, {2, 2, 3}, {2, 3, 4}, {2, 2, 2, 2}}) {
    const Point size = Grid(extents).size();
    for (Point pair = 0; pair < size * size; ++pair) {
      const Point a = pair / size;
      const Point b = pair % size;
      if (a == b) continue;
      HypercubeFile file(extents, pair);
      file.toggle(a, b);
      ASSERT_EQ(complaint_about(file.source()), blame(file, a, b));
      file.toggle(b, a);
      const std::string said = complaint_about(file.source());
      ASSERT_TRUE(said == blame(file, a, b) || said == blame(file, b, a))
          << said << "\nnot " << blame(file, a, b);
    }
  }
}

TEST(Hypercube, CrossedCablesKeepTheDegreesButAreFound) {
  for (std::uint32_t seed = 0; seed < 20; ++seed) {
    HypercubeFile file({4, 4, 4}, seed);
    std::set<std::string> right;
    for (const auto& [a, b] : {std::pair{0, 1}, {22, 23}, {0, 22}, {1, 23}}) {
      file.toggle(a, b);
      file.toggle(b, a);
      right.insert({blame(file, a, b), blame(file, b, a)});
    }
    EXPECT_TRUE(right.contains(complaint_about(file.source()))) << complaint_about(file.source());
  }
}

// The Shrikhande graph has the degrees of a 4x4, and as many common neighbours for every pair.
TEST(Hypercube, ALookalikeIsRefused) {
  HypercubeFile file({4, 4}, 1);
  for (Point point = 0; point < 16; ++point) {
    file.links[point].clear();
    for (const auto& [x, y] : {std::pair{1, 0}, {3, 0}, {0, 1}, {0, 3}, {1, 1}, {3, 3}}) {
      file.links[point].push_back((point + x) % 4 + (point / 4 + y) % 4 * 4);
    }
  }
  EXPECT_NE(complaint_about(file.source()).find("link to s"), std::string::npos)
      << complaint_about(file.source());
}

TEST(Hypercube, AForgottenSwitchIsNoticed) {
  HypercubeFile file({4, 4}, 1);
  std::erase(file.order, 5U);
  for (auto& links : file.links) std::erase(links, 5U);
  EXPECT_TRUE(
      complaint_about(file.source()).ends_with("the nearest is 4x4, with 16 switches where the file has 15"))
      << complaint_about(file.source());
}

TEST(Hypercube, BadFilesNameTheLineAndTheCause) {
  const std::string a = "SwitchName=a Nodes=n1 Switches=b\n";
  const std::string listed = "ghc:\n  dimensions:\n  - ";
  const std::vector<std::pair<std::string, std::string>> cases{
      {a, "m:1: switch a has a link to b, which is not declared"},
      {a + a, "m:2: switch a is already declared on line 1"},
      {a + "SwitchName=b Nodes=n1 Switches=a", "m:2: node n1 is on both b and a"},
      {a + "SwitchName=b Nodes=n2 Switches=a,b", "m:2: switch b has an extra link, to itself"},
      {"ghc: {dimensions: 9999x9999}", "m:1: a hypercube may have at most"},
      {"ghc: {dimensions: 2x2, nodes: 'n[1-5]'}",
       "m:1: 5 nodes are named, but 1 on each of 4 switches make 4"},
      {"ghc: {dimensions: 2x2, switches: 's[1-3],s1'}", "m:1: s1 is named twice"},
      {"ghc: {dimensions: 2x2, hosts: 's[1-3]'}", "m:1: the dimensions call for 4 hosts, not 3"},
      {listed + "{size: 2, via: fallback}", "m:3: this dimension goes via the fallback switch, but"},
      {listed + "2\n  - {size: 2, speed: 9, via: bus}", "m:4: only the first dimension can be a bus"},
      {listed + "2\n  - {size: 2, speed: 9}", "m:2: once any speed is given, every dimension needs one"},
  };
  for (const auto& [text, start] : cases)
    EXPECT_EQ(complaint_about({"m", text}).substr(0, start.size()), start);
}

TEST(Hypercube, EveryItemIsAThingWithAName) {
  for (const auto& [name, items] :
       {std::pair{"ghc:4x1x3x2", 24 + 24 + 72}, {"crow5", 32 + 16 + 8 + 16 + 1}}) {
    const auto machine = load_machine(name);
    std::set<Thing> things;
    machine->inventory([&](const Item& item) {
      things.insert(machine->find(item.location).value());
      EXPECT_EQ(machine->name_of(*machine->find(item.location)), item.location);
    });
    EXPECT_EQ(things.size(), items);
    EXPECT_EQ(machine->thing_count(), items);
  }
}

TEST(Hypercube, ASwitchTakesItsNodesDownAndALinkNone) {
  const auto machine = load_machine("ghc:4x4");
  const auto down = machine->locate("sw5,sw4-sw0");
  EXPECT_EQ(down, (std::vector<std::string>{"sw5", "sw0:sw4"}));
  Mask expected(machine->thing_count(), true);
  for (const char* name : {"sw5", "node5", "sw0:sw4"}) expected.reset(*machine->find(name));
  EXPECT_TRUE(machine->health(down) == expected);
  EXPECT_THROW(machine->locate("sw0:sw5"), BadInput);
}

TEST(Hypercube, SpeaksInItsOwnTerms) {
  const auto machine = load_machine("ghc:4x4x3");
  const Topology& cube = view_of(machine);
  EXPECT_EQ(facts_text(cube.describe()), "nodes=48 switches=48 dimensions=4,4,3");
  EXPECT_EQ(facts_text(cube.describe({machine->select("node[0-4]")})), "pair_hops=13 whole_lines=1");
  const auto listing = cube.listing();
  EXPECT_EQ(listing[0], "GHC NbSwitches: 48 Dimensions: 3");
  EXPECT_EQ(listing[1], "Dimension 1: 4 Dimension 2: 4 Dimension 3: 3");
  EXPECT_EQ(listing[2], "SwitchName=sw0 NodeCount=1 Nodes=node0 Switches=sw[1-4,8,12,16,32]");
  const Floor floor = cube.floor();
  ASSERT_EQ(floor.panels.size(), 3);
  EXPECT_EQ(floor.panels[2].title, "plane *,*,2");
  EXPECT_EQ(floor.panels[2].cells[6].label, "sw38");
  EXPECT_EQ(floor.panels[2].cells[6].row, 1);
}

TEST(Hypercube, Crow5IsAFiveCubeWithWeights) {
  const auto machine = load_machine("crow5");
  const Layout layout = view_of(machine).layout(view_of(machine).whole());
  EXPECT_TRUE(std::ranges::equal(layout.axes, std::vector{2660, 1000, 100, 100, 100}, {}, &Axis::speed));
  EXPECT_EQ(layout.distance(0, 1), 1);
  EXPECT_EQ(layout.distance(0, 2), 3);
  EXPECT_EQ(layout.distance(0, 31), 1 + 3 + 3 * 27);
}

}  // namespace
}  // namespace tessera::hw::ghc
