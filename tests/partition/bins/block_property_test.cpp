#include <set>

#include "tests/support/trial.h"

namespace tessera::partition {
namespace {

using Set = Trial::Set;

// The rules of topology/block, applied to every set of nodes.
struct BlockOracle {
  explicit BlockOracle(Trial& trial) : base(trial.between(1, 3)) {
    for (int level = 1; level <= 3; ++level) {
      if (trial.one_in(2)) levels.push_back(level);
    }
    file = "BlockSizes=";
    for (const int level : levels) file += std::to_string(base << level) + ",";
    for (int nodes = 0, wanted = trial.between(8, 12); nodes < wanted;) {
      const int size = trial.one_in(2) ? base : trial.between(0, base + 1);
      blocks.push_back(((1U << size) - 1) << nodes);
      file += fmt::format("\nBlockName=b{} Nodes={}", blocks.size(), Trial::list(blocks.back()));
      all |= blocks.back();
      nodes += size;
    }
  }

  int groups(Set nodes, int level) const {
    int count = 0;
    for (int block = 0, last = -1; block < std::ssize(blocks); ++block) {
      if ((blocks[block] & nodes) != 0 && std::exchange(last, block >> level) != block >> level) ++count;
    }
    return count;
  }
  Set blocks_touched(Set nodes) const {
    Set touched = 0;
    for (const Set block : blocks) touched |= (block & nodes) != 0 ? block : 0;
    return touched;
  }
  int rounded(int nodes) const {
    return base * static_cast<int>(std::bit_ceil<unsigned>((nodes + base - 1) / base));
  }

  bool enclosed(Set nodes, int counted_as) const {
    const auto level = std::ranges::find_if(levels, [&](int l) { return base << l >= rounded(counted_as); });
    return level == levels.end() || groups(nodes, *level) == 1;
  }
  bool legal_piece(Set nodes) const {
    const int size = std::popcount(nodes);
    int part = 0;
    for (const int level : levels) part = base << level < rounded(size) ? level : part;
    return enclosed(nodes, size) && groups(nodes, part) <= (size + (base << part) - 1) / (base << part);
  }

  std::vector<Set> jobs(Set usable, int count, int size, bool spread) const {
    std::vector<Set> pieces;
    for (Set nodes = usable; nodes != 0; nodes = (nodes - 1) & usable) {
      if (std::popcount(nodes) == size && legal_piece(nodes)) pieces.push_back(nodes);
    }
    std::vector<Set> unions{0};
    std::vector<bool> seen(all + 1);
    for (int i = 0; i < count / size; ++i) {
      for (const Set so_far : std::exchange(unions, {})) {
        const Set closed = spread ? blocks_touched(so_far) : so_far;
        for (const Set piece : pieces) {
          if ((piece & closed) != 0 || seen[piece | so_far]) continue;
          seen[piece | so_far] = true;
          unions.push_back(piece | so_far);
        }
      }
    }
    return unions;
  }

  int base;
  std::vector<int> levels{0};
  std::vector<Set> blocks;
  Set all = 0;
  std::string file;
};

struct BlockQuestion {
  BlockQuestion(Trial& trial, const BlockOracle& oracle, Set free)
      : segment(trial.one_in(3) ? 0 : trial.between(1, std::min(2 * oracle.base + 1, 5))),
        spread(trial.one_in(3)),
        consolidate(trial.one_in(4)),
        exclusive(trial.one_in(8)),
        most(std::max(std::popcount(free) - trial.between(0, segment == 0 ? 8 : 4), 1)) {
    if (segment != 0 && most > segment) most -= most % segment;
    least = trial.one_in(5) ? trial.between(1, most) : most;
    if (segment == 0 && trial.one_in(2)) required = trial.some_of(free, 15);
    if (std::popcount(required) > least) required = 0;
  }

  std::string text() const {
    return fmt::format("-N{}-{} --segment={}{}{}{}{}", least, most, segment,
                       spread ? " --spread-segments" : "", consolidate ? " --consolidate-segments" : "",
                       exclusive ? " --exclusive=topo" : "",
                       required != 0 ? " -w " + Trial::list(required) : "");
  }

  std::vector<Set> answers(const Trial& trial, const BlockOracle& oracle, Set usable) const {
    std::vector<Set> legal;
    for (int count = most; count >= least && legal.empty(); --count) {
      const int size = segment != 0 && segment <= count ? segment : count;
      if (count % size != 0) continue;
      const int counted_as =
          spread ? count / size * ((size + oracle.base - 1) / oracle.base) * oracle.base : count;
      for (const Set nodes : oracle.jobs(usable, count, size, spread)) {
        const bool together = !consolidate || oracle.enclosed(nodes, counted_as);
        if (together && (nodes & required) == required && trial.affordable(nodes)) legal.push_back(nodes);
      }
    }
    return legal;
  }

  int segment;
  bool spread, consolidate, exclusive;
  int most;
  int least = 0;
  Set required = 0;
};

TEST(BlockProperty, AgreesWithTryingEverySet) {
  constexpr int kMachines = 1500;
  constexpr int kQuestions = 12;
  int placed = 0;
  for (int seed = 0; seed < kMachines && !HasFailure(); ++seed) {
    Trial trial(seed);
    const BlockOracle oracle(trial);
    if (trial.one_in(2)) trial.add_quota(oracle.all);
    Rig rig(oracle.file, trial.resources());
    for (int i = 0; i < kQuestions; ++i) {
      const Set held = trial.some_of(oracle.all, trial.between(0, 20));
      const Set down = trial.some_of(oracle.all, 5);
      SCOPED_TRACE(oracle.file + "\nheld " + Trial::list(held) + " down " + Trial::list(down));
      rig.state = rig.engine.empty_state();
      rig.state.held.set(rig.machine.select(Trial::list(held)));
      rig.down(Trial::list(down));
      const Set free = oracle.all & ~held & ~down;
      const BlockQuestion question(trial, oracle, free);
      const Set usable = question.exclusive ? free & ~oracle.blocks_touched(held) : free;
      placed += trial.compare(rig, question.text(), question.answers(trial, oracle, usable)) ? 1 : 0;
    }
  }
  EXPECT_GT(placed, kMachines * kQuestions / 4);
  EXPECT_LT(placed, kMachines * kQuestions * 3 / 4);
}

TEST(BlockProperty, TheCheckerAndLargestAgreeWithTheRules) {
  for (int seed = 0; seed < 300 && !HasFailure(); ++seed) {
    Trial trial(seed);
    const BlockOracle oracle(trial);
    Rig rig(oracle.file);
    const Set free = trial.some_of(oracle.all, 75) | 1;
    SCOPED_TRACE(oracle.file + "\nfree " + Trial::list(free));
    rig.down(Trial::list(oracle.all & ~free));
    int largest = 0;
    for (Set nodes = free; nodes != 0; nodes = (nodes - 1) & free) {
      if (oracle.legal_piece(nodes)) largest = std::max(largest, std::popcount(nodes));
      if (!trial.one_in(20)) continue;
      Claim claim;
      claim.units = rig.machine.select(Trial::list(nodes));
      const Demand demand = rig.prepare(fmt::format("-N{}", claim.units.size()));
      EXPECT_EQ(!rig.engine.check(demand, claim, rig.state), oracle.legal_piece(nodes)) << Trial::list(nodes);
    }
    EXPECT_EQ(rig.engine.largest({}, rig.state), largest);
  }
}

}  // namespace
}  // namespace tessera::partition
