// The worked example of docs/adding-a-topology.md, built from the page itself.
#include "tests/support/trial.h"

namespace tessera::partition {
namespace {

TEST(Chains, DoAsThePageSays) {
  Rig rig(hw::load_machine(CHAINS_YAML));
  rig.down("a4");
  EXPECT_EQ(rig.run("-N4"), "a[5-8]");
  EXPECT_EQ(rig.run("-N7"), "wait");
  EXPECT_EQ(rig.run("-N9"), "never");
  EXPECT_EQ(rig.machine.topologies()[0]->layout(rig.last).distance(0, 3), 3);
}

TEST(Chains, AgreeWithTryingEveryRun) {
  constexpr Trial::Set kLeft = 0x7f, kRight = 0xf80, kAll = kLeft | kRight;
  constexpr int kTrials = 300;
  int placed = 0;
  for (int seed = 0; seed < kTrials && !HasFailure(); ++seed) {
    Trial trial(seed);
    if (trial.one_in(2)) trial.add_quota(kAll);
    Rig rig("chain: {chains: [{chain: left, nodes: 'n[0-6]'}, {chain: right, nodes: 'n[7-11]'}]}",
            trial.resources());
    const Trial::Set free = trial.some_of(kAll, 80);
    rig.down(Trial::list(kAll & ~free));
    const int count = trial.between(1, 6);
    std::vector<Trial::Set> legal;
    for (Trial::Set run = (1U << count) - 1; run <= kAll; run <<= 1) {
      const bool in_one_chain = (run & kLeft) == 0 || (run & kRight) == 0;
      if (in_one_chain && (run & ~free) == 0 && trial.affordable(run)) legal.push_back(run);
    }
    placed += trial.compare(rig, fmt::format("-N{}", count), legal) ? 1 : 0;
  }
  EXPECT_GT(placed, kTrials / 4);
  EXPECT_LT(placed, kTrials * 9 / 10);
}

}  // namespace
}  // namespace tessera::partition
