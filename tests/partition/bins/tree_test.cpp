#include "tests/support/trial.h"

namespace tessera::partition {
namespace {

constexpr const char* kHall = R"(
SwitchName=tor1 Nodes=n[01-04]
SwitchName=tor2 Nodes=n[05-08]
SwitchName=tor3 Nodes=n[09-12]
SwitchName=tor4 Nodes=n[13-16]
SwitchName=row1 Switches=tor[1-2]
SwitchName=row2 Switches=tor[3-4]
SwitchName=hall Switches=row[1-2]
)";

TEST(Tree, TakesTheLowestSwitchTheTightestFitAndTheFewestLeaves) {
  Rig rig(kHall);
  EXPECT_EQ(rig.run("-w n[09-10]"), "n[09-10]");
  EXPECT_EQ(rig.run("-N1"), "n11");
  EXPECT_EQ(rig.run("-N5"), "n[12-16]");
  EXPECT_EQ(rig.run("-N3 -w n06"), "n[05-07]");
  EXPECT_EQ(rig.run("-N2-9"), "n[01-04,08]");
}

TEST(Tree, SwitchesIsAHardLimit) {
  Rig rig(kHall);
  rig.run("-w n[01,05,09,13]");
  EXPECT_EQ(rig.run("-N5 --switches=1"), "never");
  EXPECT_EQ(rig.run("-N7 --switches=2"), "wait");
  EXPECT_TRUE(rig.why("-N7 --switches=2")
                  .starts_with("it needs 7 nodes on 2 leaf switches, and the most that is usable is 6"));
  EXPECT_EQ(rig.instead("-N7 --switches=2"), Request::parse("-N7 --switches=3").text());
}

TEST(Tree, AJobStaysBelowOneRootOfTwoThatShareNodes) {
  Rig rig("SwitchName=ib Nodes=n[1-4]\nSwitchName=eth Nodes=n[3-7]");
  EXPECT_EQ(rig.run("-N6"), "never");
  EXPECT_EQ(rig.run("-w n[1,7]"), "never");
  EXPECT_EQ(rig.run("-N5"), "n[3-7]");
}

TEST(Flat, TakesAnyNodesAndCanRankThemByName) {
  EXPECT_EQ(Rig("flat: {nodes: 'b[1-2],a[10,9]'}").run("-N3 -x b2 --segment=2 --switches=1"), "b1,a[10,9]");
  EXPECT_EQ(Rig("flat: {nodes: 'b[1-2],a[10,9]', alpha_step_rank: true}").run("-N4"), "a[9-10],b[1-2]");
  EXPECT_THROW(Rig("flat: {nodes: a}").run("--bg-shape 1x1x1x1"), BadInput);
}

// A ragged forest: each switch hangs below a later one, or is a root.
struct Forest {
  explicit Forest(Trial& trial) {
    for (int nodes = 0; nodes < 9;) {
      const int size = trial.between(1, 3);
      leaves.push_back(((1U << size) - 1) << nodes);
      file += fmt::format("SwitchName=s{} Nodes={}\n", leaves.size() - 1, Trial::list(leaves.back()));
      all |= leaves.back();
      nodes += size;
    }
    below = leaves;
    below.resize(leaves.size() + 3);
    std::vector<std::string> children(below.size());
    for (int i = 0; i + 1 < std::ssize(below); ++i) {
      if (trial.one_in(8)) continue;
      const int parent = trial.between(std::max<int>(i + 1, leaves.size()), below.size() - 1);
      below[parent] |= below[i];
      children[parent] += fmt::format("s{},", i);
    }
    for (std::size_t i = leaves.size(); i < below.size(); ++i)
      file += fmt::format("SwitchName=s{} Switches={}\n", i, children[i]);
  }

  bool legal(Trial::Set nodes, int most_leaves) const {
    return std::ranges::any_of(below, [&](Trial::Set some) { return (nodes & ~some) == 0; }) &&
           std::ranges::count_if(leaves, [&](Trial::Set leaf) { return (leaf & nodes) != 0; }) <= most_leaves;
  }

  std::vector<Trial::Set> leaves, below;
  Trial::Set all = 0;
  std::string file;
};

TEST(TreeProperty, AgreesWithTryingEverySet) {
  constexpr int kMachines = 600;
  constexpr int kQuestions = 12;
  int placed = 0;
  for (int seed = 0; seed < kMachines && !HasFailure(); ++seed) {
    Trial trial(seed);
    const Forest forest(trial);
    if (trial.one_in(2)) trial.add_quota(forest.all);
    Rig rig(forest.file, trial.resources());
    for (int i = 0; i < kQuestions; ++i) {
      const Trial::Set free = trial.some_of(forest.all, 90);
      SCOPED_TRACE(forest.file + "free " + Trial::list(free));
      rig.down(Trial::list(forest.all & ~free));
      const Trial::Set required = trial.one_in(2) ? trial.some_of(free, 15) : 0;
      const int least = std::max(trial.between(1, 7), std::popcount(required));
      const int most = least + (trial.one_in(3) ? 4 : 0);
      const int leaves = trial.between(1, 5);
      std::vector<Trial::Set> legal;
      for (Trial::Set nodes = free; nodes != 0; nodes = (nodes - 1) & free) {
        const bool wanted =
            least <= std::popcount(nodes) && std::popcount(nodes) <= most && (required & ~nodes) == 0;
        if (wanted && forest.legal(nodes, leaves) && trial.affordable(nodes)) legal.push_back(nodes);
      }
      const std::string list = required != 0 ? " -w " + Trial::list(required) : "";
      placed += trial.compare(rig, fmt::format("-N{}-{} --switches={}{}", least, most, leaves, list), legal)
                    ? 1
                    : 0;
    }
  }
  EXPECT_GT(placed, kMachines * kQuestions / 4);
  EXPECT_LT(placed, kMachines * kQuestions * 3 / 4);
}

}  // namespace
}  // namespace tessera::partition
