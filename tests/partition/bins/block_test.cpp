#include "tests/support/trial.h"

namespace tessera::partition {
namespace {

std::string racks(int count, const std::string& sizes = "18,36,72") {
  return fmt::format("BlockName=r[1-{}] Nodes=n[001-{}]\nBlockSizes={}", count, count * 18, sizes);
}

TEST(Block, SmallJobsGoIntoBrokenBlocks) {
  Rig rig("BlockName=small Nodes=a[1-3]\nBlockName=b[1-2] Nodes=n[01-16]\nBlockSizes=8");
  rig.run("-w n09");
  EXPECT_EQ(rig.run("-N1"), "n10");
  EXPECT_EQ(rig.run("-N3"), "n[11-13]");
  EXPECT_EQ(rig.run("-N4 --segment=2"), "a[1-2],n[14-15]");
}

TEST(Block, ChoicesKeepLargeGroupsWhole) {
  Rig rig(racks(8));
  rig.run("-w n144");
  EXPECT_EQ(rig.run("-N18"), "n[109-126]");
  EXPECT_EQ(rig.run("-N18"), "n[073-090]");
  EXPECT_EQ(rig.run("-N72"), "n[001-072]");
}

TEST(Block, LegalityIsNotMonotone) {
  Rig rig("BlockName=b[1-4] Nodes=n[01-16]\nBlockSizes=4,8");
  rig.run("-w n[01,09] --segment=1");
  EXPECT_EQ(rig.run("-N8"), "wait");
  EXPECT_TRUE(
      rig.why("-N8").starts_with("8 nodes must lie in one aligned group of 2 blocks, and the most that is "
                                 "usable there is 7, in b[1-2]"));
  EXPECT_EQ(rig.instead("-N8"), Request::parse("-N8 --segment=4").text());
  EXPECT_EQ(rig.run("-N8-9"), "n[02-08,10-11]");
}

TEST(Block, SegmentsAreConsecutiveInRankOrder) {
  Rig rig(racks(4));
  EXPECT_EQ(rig.run("-N36 --segment=12"), "n[001-012,019-030,037-048]");
  const hw::Facts facts = rig.machine.topologies()[0]->describe(rig.last);
  EXPECT_EQ(facts.at(0).text(), "n[001-012],n[019-030],n[037-048]");
  EXPECT_EQ(facts.at(1).text(), "r1,r2,r3");
}

TEST(Block, RefusesWhatTheRulesForbid) {
  Rig rig(racks(8));
  EXPECT_EQ(rig.why("-N10 --segment=4"), "10 nodes are not a multiple of --segment=4");
  EXPECT_EQ(rig.why("-N8 --segment=4 -w n001"),
            "with several segments, -w must list at least all 8 nodes, not 1");
  EXPECT_EQ(rig.run("-N36 --segment=12 --consolidate-segments"), "never");
  EXPECT_EQ(rig.instead("-N36 --segment=12 --consolidate-segments"),
            Request::parse("-N36 --segment=12").text());
  EXPECT_EQ(rig.run("-w n[018-019]"), "never");
  EXPECT_THROW(rig.run("--bg-shape 1x1x1x1"), BadInput);
  EXPECT_EQ(rig.run("--bg-size 5"), "n[001-005]");
}

TEST(Block, ExclusiveTopoBlocksTheRestOfItsBlocks) {
  Rig rig(racks(2));
  rig.down("n036");
  rig.run("-N1 -w n001");
  EXPECT_EQ(rig.run("-N2 --exclusive=topo"), "n[019-020]");
  EXPECT_EQ(rig.machine.spell(rig.last.fenced), "n[021-036]");
  EXPECT_EQ(rig.run("-w n030"), "wait");
  EXPECT_EQ(rig.run("-N1 --exclusive=topo"), "wait");
}

TEST(Block, NodesInNoBlockServeSingleNodesOrWhenNoBlockCan) {
  Rig rig(
      "- {topology: a, block: {blocks: [{block: b, nodes: 'n[1-4]'}]}}\n- {topology: c, flat: {nodes: "
      "'x[1-4]'}}");
  EXPECT_EQ(rig.run("-N1"), "x1");
  EXPECT_EQ(rig.run("-N3"), "n[1-3]");
  EXPECT_EQ(rig.run("-N2"), "wait");
  EXPECT_EQ(rig.run("-w n4,x2"), "never");
  EXPECT_EQ(rig.run("-N2 -x n4"), "x[2-3]");
}

TEST(Block, ARequeuedJobKeepsItsNodesWhenItsBlockHasASpare) {
  Rig rig(racks(4, "16,32"));
  rig.run("-N32 --segment=16 -w n[037-072]");
  rig.engine.release(rig.last, rig.state);
  const Demand demand = rig.prepare("-N32 --segment=16");
  const auto again = [&] {
    return rig.machine.spell(rig.engine.find_again(demand, rig.state, rig.last)->units);
  };
  rig.down("n040");
  EXPECT_EQ(again(), "n[037-039,053,041-052,055-070]");
  rig.down("n[040-042]");
  EXPECT_EQ(again(), "n[001-016,055-070]");
}

TEST(Block, ProvesThatSegmentsWhichSpanBlocksDoNotFit) {
  Rig rig(racks(64, "18"));
  EXPECT_EQ(rig.run("-N990 --segment=30"), "never");
  EXPECT_NE(rig.run("-N1140 --segment=20"), "wait");
}

TEST(Block, TheBaselineChoosesAndMissesAsSlurmDoes) {
  Rig rig(racks(8));
  EXPECT_EQ(rig.run("-N4 --method=baseline"), "n[127-130]");
  EXPECT_EQ(rig.run("-N1 --method=baseline"), "n001");
  EXPECT_EQ(rig.run("-N20-30 --method=baseline"), "n[109-126,131-132]");
  Rig short_top("BlockName=b[1-7] Nodes=u[01-42]\nBlockSizes=6,24");
  EXPECT_EQ(short_top.run("-N27 --method=baseline"), "never");
  EXPECT_EQ(short_top.run("-N27"), "u[01-27]");
}

}  // namespace
}  // namespace tessera::partition
