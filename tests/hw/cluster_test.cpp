#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "hw/difference.h"
#include "hw/hostlist.h"
#include "hw/load.h"
#include "hw/text/words.h"
#include "tests/hw/facts_text.h"
#include "tests/support/complaint.h"

namespace tessera::hw {
namespace {

std::string expanded(std::string_view list) { return join(expand_hostlist(list), " "); }
std::string folded(std::string_view list) { return fold_hostlist(expand_hostlist(list)); }

std::shared_ptr<const Machine> cluster(const std::string& text) {
  Source source{"site", text};
  tidy(source);
  return parse_machine(source);
}

std::string complaint_about(const std::string& text) {
  return complaint([&] { cluster(text); });
}

std::string lost_with(const Machine& machine, std::string_view down) {
  const Mask healthy = machine.health(machine.locate(down));
  Things lost;
  for (Thing node = 0; node < machine.unit_count(); ++node) lost.add(node, healthy.test(node) ? 0 : 1);
  return machine.spell(lost);
}

TEST(Hostlist, Expands) {
  EXPECT_EQ(expanded("a1,b[1-2] c3,,\td"), "a1 b1 b2 c3 d");
  EXPECT_EQ(expanded("n[1,1,3-4]"), "n1 n1 n3 n4");
  EXPECT_EQ(expanded("n[09-10],m[001-2],k[9-010]"), "n09 n10 m001 m002 k9 k10");
  EXPECT_EQ(expanded("r[1-2]n[1, 3]-ib,[7-8]"), "r1n1-ib r1n3-ib r2n1-ib r2n3-ib 7 8");
}

TEST(Hostlist, RefusesWhatIsMalformedOrTooLarge) {
  for (const char* list :
       {"n[3-1]", "n[1-3", "n1-3]", "n[]", "n[1,,2]", "n[a-c]", "n[1-5:2]", "n[[1]]", "a\x1b",
        "n[0-999999999999999999]", "n[1-9999999999999999999]", "a[1-2000]b[1-2000]"}) {
    EXPECT_THROW(expand_hostlist(list), BadInput) << list;
  }
  EXPECT_THROW(expand_hostlist(std::string(kLongestHost + 1, 'n')), BadInput);
}

TEST(Hostlist, FoldsTheTrailingNumberAndKeepsOrder) {
  for (const char* list : {"r1n[1-2],r2n[1-2]", "n[9-11]", "n[099-100]", "n[01-02,003]", "n1-ib,n2-ib",
                           "a,b[1-2],c", "n[3,1-2,2]", "[1-2]", "n1,n,n2", "n[9,010]", ""}) {
    EXPECT_EQ(folded(list), list);
  }
}

TEST(Hostlist, FoldingLosesNothing) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<std::string> names(random() % 8);
    for (std::string& name : names) {
      name = fmt::format("{}{:0{}}", std::array{"", "n", "n0x"}[random() % 3], 8 + random() % 4,
                         std::array{1, 2, 3, 22}[random() % 4]);
    }
    EXPECT_EQ(expand_hostlist(fold_hostlist(names)), names);
  }
}

TEST(TopologyConf, ReadsAFileKeptByHand) {
  const auto machine = cluster(
      "\xEF\xBB\xBF# old\r\nswitchname=leaf1\tnodes=a[1-2] # note\r\n  SwitchName = leaf2  Nodes = \"a3 "
      "b\"\r\n"
      "SwitchName=leaf3 \\ # goes on\r\n  Nodes=c1,\\\r\n    c2 LinkSpeed=400\r\nSwitchName=spare Nodes=\r\n"
      "SwitchName=core Switches=leaf[1-3],spare");
  const Topology& tree = *machine->topologies()[0];
  EXPECT_EQ(facts_text(tree.describe()), "nodes=6 switches=5 levels=2 roots=core");
  EXPECT_EQ(tree.listing()[2], "SwitchName=leaf3 Level=0 LinkSpeed=400 Nodes=c[1-2]");
  EXPECT_EQ(facts_text(tree.describe({machine->select("b,c1")})),
            "leaf_switches=leaf2,leaf3 topology_addr=core.leaf2.b topology_addr_pattern=switch.switch.node");
}

TEST(TopologyFiles, NameTheLineAndTheCause) {
  const std::string torus =
      "- topology: t\n  torus3d:\n    toruses:\n    - name: p\n      dims: {x: 2, y: 1, z: 1}\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"# nothing", "site: no SwitchName="},
      {"BlockName=a Nodes=n1\nBlockSizes=18,54", "site:2: block size 54 is not"},
      {"BlockName=a Nodes=n[1-2]\nBlockName=b Nodes=n2", "site:2: node n2 is in two blocks: a and b"},
      {"BlockName=a Nodes=n1\nBlockName=a", "site:2: block a is declared twice"},
      {"BlockName=a Nodes=n1 n2", "site:1: expected Key=value, not 'n2'"},
      {"BlockName=a Node=n1", "site:1: unknown key 'Node'"},
      {"BlockName=a[1-2] Nodes=n[1-3]", "site:1: 2 blocks cannot share 3 nodes"},
      {"BlockName=a\nRingName=r", "site:2: RingName= cannot follow BlockName="},
      {"BlockName=a", "site:1: the file names no node"},
      {"RingName=r Nodes=n[1-17]", "site:1: ring r has 17 nodes"},
      {"SwitchName=a Switches=b", "site:1: switch a has the child b, which is not declared"},
      {"SwitchName=a Switches=b\nSwitchName=b Switches=a", "site:1: switch a is below itself"},
      {"- topology: t\n  block:\n    block_size: [4]", "site:3: unknown key 'block_size'"},
      {"- topology: t\n  flat: true\n  ring: {rings: []}", "site:2: a topology is of one kind"},
      {"- topology: t\n  tree:\n    switches:\n    - {switch: s, switches: u}",
       "site:4: unknown key 'switches'"},
      {torus + "      nodes: n[1-3]", "site:6: 2x1x1 takes 2 nodes, not 3"},
      {torus + "      regions:\n      - {anchor: {x: 1}, dims: {x: 2, y: 1, z: 1}, nodes: 'n[1-2]'}",
       "site:7: the region wraps around in x"},
  };
  for (const auto& [text, start] : cases) EXPECT_EQ(complaint_about(text).substr(0, start.size()), start);
}

constexpr const char* kViews = R"(
- topology: fabric
  owner: networks
  tree:
    switches:
    - {switch: spine1, children: "leaf[1-2]"}
    - {switch: spine2, children: "leaf[1-2]"}
    - {switch: leaf1, nodes: "n[5-8]"}
    - {switch: leaf2, nodes: "n[1-4],login"}
- topology: nvlink
  cluster_default: true
  block:
    block_sizes: [2, 4]
    blocks: [{block: "b[1-4]", nodes: "n[1-8]"}, {block: later}]
- {topology: anywhere, flat: true}
)";

TEST(TopologyYaml, ViewsShareOneSpaceWithTheDefaultFirst) {
  const auto machine = cluster(kViews);
  ASSERT_EQ(machine->topologies().size(), 3);
  EXPECT_EQ(facts_text(machine->topologies()[0]->describe()),
            "nodes=9 blocks=5 nodes_per_block=2,2,2,2,0 block_sizes=2,4 nodes_in_no_block=login");
  EXPECT_EQ(machine->spell(machine->topologies()[1]->whole().units), "n[5-8,1-4],login");
  EXPECT_EQ(machine->spell(machine->select("block{b[2-3]},blockwith{n1},n3 switchwith{n8}")),
            "n[3-6,1-2,7-8]");
  EXPECT_THROW(machine->select("block{b9}"), BadInput);
  EXPECT_THROW(machine->select("leaf1"), BadInput);
}

TEST(Cluster, AFailureTakesOutWhatDependsOnIt) {
  const auto machine = cluster(kViews);
  EXPECT_EQ(lost_with(*machine, "leaf1,n1"), "n[1,5-8]");
  EXPECT_EQ(lost_with(*machine, "b2"), "n[3-4]");
  EXPECT_EQ(lost_with(*machine, "spine1"), "");
  EXPECT_EQ(lost_with(*machine, "spine[1-2]"), "n[1-8],login");
}

TEST(Cluster, LayoutsCountTheLevelsCrossed) {
  const auto blocks = load_machine("nvl72:4");
  const Layout racks = blocks->topologies()[0]->layout({blocks->select("gb[001-002,019,037]")});
  EXPECT_EQ((std::array{racks.distance(0, 1), racks.distance(0, 2), racks.distance(0, 3)}),
            (std::array{1, 2, 3}));

  const auto ragged = cluster(
      "SwitchName=top Switches=pod,c\nSwitchName=pod Switches=a,b\nSwitchName=a Nodes=n[1-2]\n"
      "SwitchName=b Nodes=n3\nSwitchName=c Nodes=n4");
  const Layout tree = ragged->topologies()[0]->layout(ragged->topologies()[0]->whole());
  EXPECT_EQ((std::array{tree.distance(0, 1), tree.distance(0, 2), tree.distance(0, 3)}),
            (std::array{2, 4, 6}));

  const auto ring = cluster("RingName=r Nodes=k[1,3,5,4,2]");
  EXPECT_EQ(ring->topologies()[0]->layout({ring->select("k[1-2]")}).distance(0, 1), 1);
}

TEST(Cluster, EveryViewDrawsEachOfItsNodesOnce) {
  const auto torus = cluster("torus3d: {toruses: [{name: p, dims: {x: 2, y: 3, z: 2}, nodes: 't[1-12]'}]}");
  for (const auto& machine : {cluster(kViews), torus, load_machine("nvl72"), load_machine("nvl72:244")}) {
    for (const auto& view : machine->topologies()) {
      std::vector<Thing> drawn;
      for (const Floor::Panel& panel : view->floor().panels) {
        for (const Floor::Cell& cell : panel.cells)
          drawn.insert(drawn.end(), cell.units.begin(), cell.units.end());
      }
      const Things whole = view->whole().units;
      EXPECT_TRUE(std::is_permutation(drawn.begin(), drawn.end(), whole.begin(), whole.end()))
          << view->name();
    }
  }
}

TEST(ClusterFile, NamesACauseThatCannotBeSeen) {
  EXPECT_EQ(complaint_about("flat:\n\tnodes: a\n"), "site:2: YAML is indented with blanks, not tabs");
  EXPECT_EQ(complaint_about("name:\u00a0a\nflat: {nodes: a}\n"),
            "site:1: replace the no-break space with a blank");
}

TEST(Difference, ALongListIsCutBetweenCharacters) {
  std::string name = "a";
  for (int i = 0; i < 120; ++i) name += "é";
  const auto lines = difference(*cluster("flat: {nodes: n}"), *cluster("flat: {nodes: [n, " + name + "]}"));
  EXPECT_EQ(lines.at(0), "added 1 node: " + name.substr(0, 199) + "...");
}

}  // namespace
}  // namespace tessera::hw
