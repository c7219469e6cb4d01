#include <set>

#include "tests/support/trial.h"

namespace tessera::partition {
namespace {

constexpr const char* kRings = "RingName=a Nodes=a[1-8]\nRingName=b Nodes=b[1-6]";

std::string cube(int side, const std::string& placements) {
  return fmt::format(
      "torus3d: {{toruses: [{{name: t, dims: {{x: {0}, y: {0}, z: {0}}}, nodes: 'n[0-{1}]', placements: "
      "[{2}]}}]}}",
      side, side * side * side - 1, placements);
}

TEST(Ring, TakesAnEndOfTheShortestArcAndWraps) {
  Rig rig(kRings);
  EXPECT_EQ(rig.run("-w a[3-4]"), "a[3-4]");
  EXPECT_EQ(rig.run("-w a7"), "a7");
  EXPECT_EQ(rig.run("-N3"), "a[8,1-2]");
  EXPECT_EQ(rig.run("-N1"), "a5");
  EXPECT_EQ(rig.run("-N4 --segment=2"), "wait");
  EXPECT_EQ(rig.run("-N2-7"), "b[1-6]");
}

TEST(Ring, RefusesWhatNoStateAllows) {
  Rig rig(kRings);
  for (const char* request : {"-N9", "-N6 --segment=2", "-N3 -w a1", "-w a[1,3]"}) {
    EXPECT_EQ(rig.run(request), "never") << request;
  }
  EXPECT_EQ(rig.instead("-N10"), Request::parse("-N10 --segment=5").text());
}

TEST(Ring, AnExclusiveJobClosesItsRing) {
  Rig rig(kRings);
  EXPECT_EQ(rig.run("-N1"), "b1");
  EXPECT_EQ(rig.run("-N2 --exclusive=topo"), "a[1-2]");
  EXPECT_EQ(rig.run("-w a5"), "wait");
}

TEST(Torus3d, SmallJobsGoWhereLargeBoxesAreSpoiltAlready) {
  Rig rig(cube(16, "{dims: {x: 1, y: 1, z: 1}}, {dims: {x: 2, y: 2, z: 2}}, {dims: {x: 8, y: 8, z: 8}}"));
  rig.run("-w n4095");
  EXPECT_EQ(rig.run("-N1"), "n3822");  // at 14,14,14
  EXPECT_EQ(rig.run("-N7"), "never");
  EXPECT_EQ(rig.engine.largest({}, rig.state), 512);
}

TEST(Torus3d, OverlappingPlacementsTileAWholeTorus) {
  const std::string anywhere = "anchor_spacing: {x: 1, y: 1, z: 1}";
  Rig rig(cube(
      12, fmt::format("{{dims: {{x: 2, y: 2, z: 2}}, {0}}}, {{dims: {{x: 3, y: 3, z: 3}}, {0}}}", anywhere)));
  rig.run("-N8");
  rig.run("-N1720 --segment=8");
  EXPECT_EQ(rig.state.held.count(hw::Run{0, 1728}), 1728);
}

// The nodes of some pairs that were laid at random are free, and all others down.
TEST(Torus3d, FindsATilingThatIsKnownToExist) {
  const std::string anywhere = "anchor_spacing: {x: 1, y: 1, z: 1}";
  Rig rig(cube(8, fmt::format("{{dims: {{x: 2, y: 1, z: 1}}, {0}}}, {{dims: {{x: 1, y: 2, z: 1}}, {0}}}, "
                              "{{dims: {{x: 1, y: 1, z: 2}}, {0}}}",
                              anywhere)));
  std::mt19937 random(1);
  rig.state.healthy.clear();
  for (int i = 0; i < 400; ++i) {
    const hw::Thing node = random() % 512;
    const hw::Thing stride = 1U << 3 * (random() % 3);
    const hw::Thing next = node / stride % 8 == 7 ? node - 7 * stride : node + stride;
    if (rig.state.healthy.test(node) || rig.state.healthy.test(next)) continue;
    rig.state.healthy.set(node);
    rig.state.healthy.set(next);
  }
  rig.run("-N2-512 --segment=2");
  EXPECT_EQ(rig.state.held, rig.state.healthy);
}

TEST(Torus3d, TheCheckerRefusesABoxThatIsOffItsAnchor) {
  Rig rig(cube(4, "{dims: {x: 2, y: 1, z: 1}}"));
  for (const auto& [list, legal] : {std::pair("n[2-3]", true), {"n[1-2]", false}, {"n[0,4]", false}}) {
    Claim claim;
    claim.units = rig.machine.select(list);
    EXPECT_EQ(!rig.engine.check(rig.prepare("-N2"), claim, rig.state), legal) << list;
  }
}

// A machine, with every piece that its rules allow.
struct Pieces {
  std::string file;
  std::vector<std::pair<Trial::Set, Trial::Set>> legal;  // a piece, and what it closes to other segments
  Trial::Set all = 0;
  bool rings = false;

  std::set<Trial::Set> unions(int size, int count, Trial::Set free) const {
    std::set<std::pair<Trial::Set, Trial::Set>> found{{0, 0}};
    for (int i = 0; i < count; ++i) {
      for (const auto& [nodes, closed] : std::exchange(found, {})) {
        for (const auto& [piece, closes] : legal) {
          if (std::popcount(piece) != size || (piece & (closed | ~free)) != 0) continue;
          found.emplace(nodes | piece, closed | closes);
        }
      }
    }
    std::set<Trial::Set> sets;
    for (const auto& [nodes, closed] : found) sets.insert(nodes);
    return sets;
  }
};

Pieces random_rings(Trial& trial) {
  Pieces pieces{.rings = true};
  for (int first = 0, size = 0; first < 12; first += size) {
    size = trial.between(1, 6);
    const Trial::Set ring = ((1U << size) - 1) << first;
    pieces.file += fmt::format("RingName=r{} Nodes={}\n", first, Trial::list(ring));
    pieces.all |= ring;
    for (int start = 0; start < size; ++start) {
      Trial::Set stretch = 0;
      for (int i = 0; i < size; ++i)
        pieces.legal.emplace_back(stretch |= 1U << (first + (start + i) % size), ring);
    }
  }
  return pieces;
}

using Xyz = std::array<int, 3>;

std::string xyz(const Xyz& at) { return fmt::format("{{x: {}, y: {}, z: {}}}", at[0], at[1], at[2]); }

void each_xyz(const Xyz& ends, auto&& visit) {
  for (int i = 0; i < ends[0] * ends[1] * ends[2]; ++i)
    visit(Xyz{i % ends[0], i / ends[0] % ends[1], i / ends[0] / ends[1]});
}

// The last plane in z may be a hole.
void add_random_torus(Trial& trial, Pieces& pieces) {
  const Xyz dims{trial.between(2, 4), trial.between(1, 2), trial.between(1, 2)};
  const Xyz filled{dims[0], dims[1], trial.one_in(4) ? 1 : dims[2]};
  const int first = std::popcount(pieces.all);
  const Trial::Set torus = ((1U << filled[0] * filled[1] * filled[2]) - 1) << first;
  pieces.all |= torus;
  pieces.file +=
      fmt::format("  - name: t{}\n    dims: {}\n    regions: [{{dims: {}, nodes: '{}'}}]\n    placements:\n",
                  first, xyz(dims), xyz(filled), Trial::list(torus));
  const auto up_to = [&](int least) {
    return Xyz{trial.between(least, dims[0] - 1 + least), trial.between(least, dims[1] - 1 + least),
               trial.between(least, dims[2] - 1 + least)};
  };
  for (int i = 0; i < 4; ++i) {
    const Xyz box = up_to(1), spacing = up_to(1), seed = up_to(0);
    pieces.file += fmt::format("    - {{dims: {}, anchor_spacing: {}, anchor_seed: {}}}\n", xyz(box),
                               xyz(spacing), xyz(seed));
    each_xyz(dims, [&](const Xyz& steps) {
      std::uint64_t piece = 0;
      each_xyz(box, [&](const Xyz& offset) {
        const auto at = [&](int d) { return (seed[d] + steps[d] * spacing[d] + offset[d]) % dims[d]; };
        piece |= std::uint64_t{1} << (first + at(0) + dims[0] * (at(1) + dims[1] * at(2)));
      });
      if ((piece & ~std::uint64_t{torus}) == 0) pieces.legal.emplace_back(piece, piece);
    });
  }
}

Pieces random_toruses(Trial& trial) {
  Pieces pieces{"torus3d:\n  toruses:\n"};
  while (std::popcount(pieces.all) < 8) add_random_torus(trial, pieces);
  return pieces;
}

bool ask_for_pieces(Trial& trial, const Pieces& pieces, Rig& rig) {
  const Trial::Set free = trial.some_of(pieces.all, 90);
  SCOPED_TRACE(pieces.file + "free " + Trial::list(free));
  rig.down(Trial::list(pieces.all & ~free));
  const int size = std::popcount(pieces.legal[trial.between(0, pieces.legal.size() - 1)].first);
  const int least = size * trial.between(1, 4);
  const int most = least + (trial.one_in(3) ? 5 : 0);
  const Trial::Set listed = trial.one_in(4) && least == most ? trial.some_of(free, trial.between(5, 90)) : 0;
  const bool short_list = listed != 0 && std::popcount(listed) < least;
  std::vector<Trial::Set> legal;
  const bool refused = short_list && (pieces.rings || least > size);
  for (int count = least; count <= most && !refused; count += size) {
    for (const Trial::Set nodes : pieces.unions(size, count / size, free)) {
      const bool as_listed = listed == 0 || (nodes & listed) == (short_list ? listed : nodes);
      if (as_listed && trial.affordable(nodes)) legal.push_back(nodes);
    }
  }
  const std::string list = listed != 0 ? " -w " + Trial::list(listed) : "";
  return trial.compare(rig, fmt::format("-N{}-{} --segment={}{}", least, most, size, list), legal);
}

TEST(PiecesProperty, AgreesWithTryingEveryUnionOfPieces) {
  constexpr int kMachines = 500;
  constexpr int kQuestions = 12;
  for (const auto make : {random_rings, random_toruses}) {
    int placed = 0;
    for (int seed = 0; seed < kMachines && !HasFailure(); ++seed) {
      Trial trial(seed);
      const Pieces pieces = make(trial);
      if (pieces.legal.empty()) continue;
      if (trial.one_in(2)) trial.add_quota(pieces.all);
      Rig rig(pieces.file, trial.resources());
      for (int i = 0; i < kQuestions; ++i) placed += ask_for_pieces(trial, pieces, rig) ? 1 : 0;
    }
    EXPECT_GT(placed, kMachines * kQuestions / 5);
    EXPECT_LT(placed, kMachines * kQuestions * 3 / 4);
  }
}

}  // namespace
}  // namespace tessera::partition
