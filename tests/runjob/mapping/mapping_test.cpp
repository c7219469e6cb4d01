// The mapper against slow, obvious code, on seeded random traffic and targets.
#include <gmock/gmock.h>

#include <map>
#include <set>

#include "hw/text/error.h"
#include "runjob/mapping/formats/target_file.h"
#include "runjob/mapping/formats/traffic_file.h"
#include "runjob/mapping/mapper.h"
#include "runjob/mapping/methods/dense.h"
#include "runjob/mapping/methods/exact.h"
#include "runjob/mapping/methods/grid.h"
#include "runjob/mapping/score.h"
#include "runjob/mapping/support/indexes.h"
#include "runjob/mapping/support/random.h"

namespace tessera::mapping {
namespace {

using Matrix = std::vector<std::vector<Bytes>>;  // row = sender
using AxisKind = hw::Axis::Kind;
constexpr Bytes kExchange = 2 << 20;  // of a pattern's pair, both ways

Target target_of(std::string_view formula, int ranks_per_node = 1) {
  return {formula_target(formula)->layout(), ranks_per_node};
}

Matrix random_matrix(int ranks, Random& random) {
  Matrix matrix(ranks, std::vector<Bytes>(ranks));
  const int widest = 1 + random.below(36);
  for (int messages = random.below(6 * ranks); messages > 0; --messages) {
    const int from = random.below(ranks), to = random.below(ranks);
    if (from != to) matrix[from][to] += 1 + static_cast<Bytes>(random.next() >> (63 - random.below(widest)));
  }
  return matrix;
}

Traffic listed(const Matrix& matrix) {
  Tally tally(std::ssize(matrix));
  for (int from = 0; from < std::ssize(matrix); ++from)
    tally.add_row(from, std::vector<double>(matrix[from].begin(), matrix[from].end()));
  return std::move(tally).finish();
}

Traffic by_rows(const Matrix& matrix) {
  return Traffic::from_rows(static_cast<int>(matrix.size()), [matrix](int rank, std::span<Bytes> row) {
    for (std::size_t peer = 0; peer < row.size(); ++peer) row[peer] = matrix[rank][peer] + matrix[peer][rank];
  });
}

hw::Layout random_grid(Random& random) {
  std::vector<hw::Axis> axes(1 + random.below(3));
  for (hw::Axis& axis : axes)
    axis = {random.below(2) == 0 ? AxisKind::mesh : AxisKind::torus, 1 + random.below(5)};
  return full_layout(axes);
}

// Any mix of axes, with nodes missing, out of order and of unequal sizes.
Target random_target(Random& random) {
  std::vector<hw::Axis> axes(1 + random.below(3));
  for (hw::Axis& axis : axes)
    axis = {static_cast<AxisKind>(random.below(4)), 1 + random.below(4), 1 + random.below(5)};
  std::ranges::stable_partition(axes, [](const hw::Axis& axis) { return axis.kind == AxisKind::level; });
  Target target(full_layout(axes), 1 + random.below(4));
  std::vector<int> nodes = first_numbers(target.nodes());
  random.shuffle(nodes);
  if (random.below(3) == 0) target = target.part(std::span(nodes).first(1 + random.below(nodes.size())));
  std::vector<int> slots(target.nodes());
  for (int& count : slots) count = random.below(4);
  ++slots[0];
  if (random.below(3) == 0) target.set_slots(slots);
  return target;
}

Target random_graph(Random& random) {
  const int nodes = 1 + random.below(12), vertices = nodes + random.below(4);
  std::vector<Link> links;
  for (int vertex = 1; vertex < 2 * vertices - 1; ++vertex)
    links.push_back({vertex % vertices, random.below(std::min(vertex, vertices)), 1 + random.below(9)});
  Target target = Target::of_graph(std::vector<std::string>(nodes), vertices, links);
  target.set_slots(std::vector(nodes, 1 + random.below(3)));
  return target;
}

Bytes slow_cost(const Matrix& matrix, const Target& target, std::span<const int> node_of) {
  Bytes sum = 0;
  for (std::size_t from = 0; from < matrix.size(); ++from) {
    for (std::size_t to = 0; to < matrix.size(); ++to) {
      const int a = node_of[from], b = node_of[to];
      sum += matrix[from][to] * (target.is_graph() ? target.distance(a, b) : target.layout().distance(a, b));
    }
  }
  return sum;
}

bool is_valid(const Mapping& mapping, const Target& target, std::size_t ranks) {
  std::set<std::pair<int, int>> seats;
  for (std::size_t rank = 0; rank < mapping.node.size(); ++rank) {
    if (mapping.slot[rank] >= 0 && mapping.slot[rank] < target.slots()[mapping.node[rank]])
      seats.emplace(mapping.node[rank], mapping.slot[rank]);
  }
  return seats.size() == ranks && mapping.node.size() == ranks;
}

int ranks_for(const Target& target, int most, Random& random) {
  const int room = std::min<int>(most, target.total_slots());
  return random.below(2) == 0 ? room : 1 + random.below(room);
}

TEST(Mapper, IsValidAndNoWorseThanTheIdentityOnAnyTarget) {
  for (int seed = 0; seed < 400; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Target target = seed % 7 == 0 ? random_graph(random) : random_target(random);
    const Effort effort = seed % 4 == 0 ? Effort::normal : Effort::fast;
    const int ranks = ranks_for(target, effort == Effort::fast ? 200 : 18, random);
    const Matrix matrix = random_matrix(ranks, random);
    const Result result = map(seed % 3 == 0 ? by_rows(matrix) : listed(matrix), target,
                              {.effort = effort, .sparse_factor = seed % 5 == 0 ? 0.3 : 0});
    ASSERT_TRUE(is_valid(result.mapping, target, ranks));
    ASSERT_EQ(result.sum_com, slow_cost(matrix, target, result.mapping.node));
    ASSERT_LE(result.sum_com, slow_cost(matrix, target, identity(ranks, target).node));
  }
}

TEST(Mapper, GivesTheSameMappingOnAnyNumberOfThreads) {
  Random random(1);
  const Traffic small = listed(random_matrix(48, random)), large = read_traffic("stencil:17x17x17:shuffle");
  const Target mesh = target_of("mesh:4x4", 3), torus = target_of("torus:4x4x8x5", 8);
  EXPECT_EQ(map(small, mesh, {.threads = 1}).mapping, map(small, mesh, {.threads = 5}).mapping);
  EXPECT_EQ(map(large, torus, {.effort = Effort::fast, .threads = 1}).mapping,
            map(large, torus, {.effort = Effort::fast, .threads = 5}).mapping);
}

TEST(Mapper, NamesTheBestOrder) {
  for (int seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const Target target(random_grid(random), 1 + random.below(3));
    const std::vector<hw::Axis>& axes = target.layout().axes;
    const Matrix matrix = random_matrix(ranks_for(target, 80, random), random);
    std::map<std::string, Bytes> costs;
    std::string letters = std::string("ABC").substr(0, axes.size()) + 'T';
    do {
      std::vector<int> node_of(matrix.size());
      for (int rank = 0; rank < std::ssize(matrix); ++rank) {
        std::map<char, int> at;
        for (int rest = rank, i = static_cast<int>(axes.size()); i >= 0; --i) {
          const int extent = letters[i] == 'T' ? target.most_slots() : axes[letters[i] - 'A'].extent;
          at[letters[i]] = rest % extent, rest /= extent;
        }
        for (char letter = 'A'; const hw::Axis& axis : axes)
          node_of[rank] = node_of[rank] * axis.extent + at[letter++];
      }
      costs[letters] = slow_cost(matrix, target, node_of);
    } while (std::ranges::next_permutation(letters).found);
    const Result result =
        map(seed % 2 == 0 ? by_rows(matrix) : listed(matrix), target, {.effort = Effort::fast});
    ASSERT_EQ(result.best_order->sum_com, costs.at(result.best_order->method)) << seed;
    for (const auto& entry : costs) ASSERT_LE(result.best_order->sum_com, entry.second) << seed;
    ASSERT_LE(result.sum_com, result.best_order->sum_com) << seed;
  }
}

Bytes slow_optimum(const Matrix& matrix, const Target& target, std::vector<int>& node_of) {
  if (node_of.size() == matrix.size()) return slow_cost(matrix, target, node_of);
  Bytes least = INT64_MAX;
  for (int node = 0; node < target.nodes(); ++node) {
    if (std::ranges::count(node_of, node) == target.slots()[node]) continue;
    node_of.push_back(node);
    least = std::min(least, slow_optimum(matrix, target, node_of));
    node_of.pop_back();
  }
  return least;
}

TEST(ExactSearch, FindsTheOptimumFromTheIdentity) {
  for (int seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const Target target = seed % 5 == 0 ? random_graph(random) : random_target(random);
    const int ranks = ranks_for(target, target.nodes() > 16 ? 3 : target.nodes() > 8 ? 4 : 6, random);
    const Matrix matrix = random_matrix(ranks, random);
    std::vector<int> node_of = identity(ranks, target).node, none;
    ASSERT_TRUE(search_exactly(listed(matrix).graph(), target, node_of));
    ASSERT_TRUE(is_valid(with_slots(node_of, target), target, ranks)) << seed;
    ASSERT_EQ(slow_cost(matrix, target, node_of), slow_optimum(matrix, target, none)) << seed;
  }
}

TEST(Score, FindsTheBusiestLinkThatWalkingEveryMessageFinds) {
  for (int seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const Target target(random_grid(random), 2);
    const Matrix matrix = random_matrix(ranks_for(target, 60, random), random);
    std::vector<int> node_of = identity(static_cast<int>(target.total_slots()), target).node;
    random.shuffle(node_of);
    node_of.resize(matrix.size());
    std::map<std::pair<int, int>, Bytes> loads{{{0, 0}, 0}};
    for (std::size_t pair = 0; pair < matrix.size() * matrix.size(); ++pair) {
      const std::size_t from = pair / matrix.size(), to = pair % matrix.size();
      int node = node_of[from], stride = target.nodes();
      for (std::size_t d = 0; const hw::Axis& axis : target.layout().axes) {
        stride /= axis.extent;
        for (const int goal = target.place(node_of[to])[d]; target.place(node)[d] != goal;) {
          const int here = target.place(node)[d], ahead = (goal - here + axis.extent) % axis.extent;
          const bool up = axis.kind == AxisKind::torus ? 2 * ahead <= axis.extent : goal > here;
          const int next = node + ((here + (up ? 1 : axis.extent - 1)) % axis.extent - here) * stride;
          loads[{node, next}] += matrix[from][to];
          node = next;
        }
        ++d;
      }
    }
    const Score found = score(listed(matrix), target, node_of);
    const LinkLoad link = found.busiest_link.value_or(LinkLoad());
    ASSERT_EQ(found.hop_bytes, slow_cost(matrix, target, node_of)) << seed;
    ASSERT_EQ(link.bytes, loads.at({link.from, link.to})) << seed;
    for (const auto& entry : loads) ASSERT_LE(entry.second, link.bytes) << seed;
  }
}

// Each cost is that of the edges which no node can enclose, at one hop each.
TEST(Folding, ReachesTheOptimumOfShuffledStencils) {
  const struct {
    const char *pattern, *target;
    int ranks_per_node, edges;
  } cases[] = {{"stencil:32x32:shuffle", "torus:4x4x4x8x2", 1, 2 * 32 * 31},
               {"stencil:16x16x16:periodic:shuffle", "torus:4x4x4x2x2", 16, 3 * 4096 - 256 * 28},
               {"stencil:12x12x12:periodic:shuffle", "torus:6x6x6", 8, 3 * 1728 - 216 * 12},
               {"stencil:15x14:shuffle", "mesh:7x5x3x2", 1, 14 * 14 + 15 * 13},
               {"stencil:8x4x4x4:periodic:shuffle", "torus:4x2x2x2", 16, 4 * 512 - 32 * 32},
               {"stencil:360:shuffle", "mesh:5x9x8", 1, 359},
               {"butterfly:1024:shuffle", "torus:4x4x4x2", 8, 7 * 512}};
  for (const auto& [pattern, target, ranks_per_node, edges] : cases) {
    for (std::uint64_t seed = 1; seed <= 5; ++seed) {
      const Result result = map(read_traffic(pattern), target_of(target, ranks_per_node),
                                {.effort = Effort::fast, .seed = seed});
      EXPECT_EQ(result.sum_com, edges * kExchange) << pattern << " with seed " << seed;
    }
  }
}

TEST(Folding, RecoversRowsThatMeetInATranspose) {
  for (const std::string size : {"256", "512"}) {
    const Traffic shuffled = read_traffic("cg:" + size + ":shuffle");
    const std::optional<Grid> grid = recognise_transposed_rows(shuffled.graph());
    ASSERT_TRUE(grid) << size;
    const std::vector<int> plain = first_numbers(shuffled.ranks());
    // In hops on a hypercube, the order of the bits does not matter.
    const Target cube = target_of("ghc:2x2x2x2x2x2x2x2x2");
    EXPECT_EQ(sum_com(shuffled, cube, grid->point_of), sum_com(read_traffic("cg:" + size), cube, plain));
  }
  EXPECT_FALSE(recognise_transposed_rows(read_traffic("stencil:8x8x2").graph()));
}

TEST(DenseTraffic, SwapsLowerItsCost) {
  Random random(1);
  const Matrix matrix = random_matrix(64, random);
  for (const char* formula : {"tree:2x4", "torus:3x3", "ghc:2x5"}) {
    const Target target = target_of(formula, 8);
    std::vector<int> node_of = identity(64, target).node;
    const Bytes before = slow_cost(matrix, target, node_of);
    ASSERT_TRUE(swap_dense(by_rows(matrix), target, 4, node_of));
    EXPECT_TRUE(is_valid(with_slots(node_of, target), target, 64));
    EXPECT_LT(slow_cost(matrix, target, node_of), before / 2) << formula;
  }
}

TEST(DenseTraffic, MustBeSymmetricAndNotNegative) {
  const auto rows = [](Bytes above, Bytes below) {
    return Traffic::from_rows(3, [=](int rank, std::span<Bytes> row) {
      for (int peer = 0; peer < 3; ++peer) row[peer] = peer > rank ? above : below;
    });
  };
  EXPECT_EQ(rows(5, 5).total(), 15);
  EXPECT_THROW(rows(5, 0), BadInput);
  EXPECT_THROW(rows(-1, -1), BadInput);
}

TEST(Tally, KeepsEveryByteWhenItTurnsDense) {
  constexpr int kRanks = 2100;
  const auto sent = [](int from, int to) {
    return from == 2000 && to == 7 ? Bytes{1} << 40 : Bytes{(from + 3 * to) % 5};
  };
  Tally tally(kRanks);
  std::vector<double> entries(kRanks);
  for (int from = 0; from < kRanks; ++from) {
    for (int to = 0; to < kRanks; ++to) entries[to] = static_cast<double>(sent(from, to));
    tally.add_row(from, entries);
  }
  const Traffic traffic = std::move(tally).finish();
  ASSERT_TRUE(traffic.is_dense());
  std::vector<Bytes> row(kRanks);
  for (const int rank : {0, 7, 1000, 2000, kRanks - 1}) {
    traffic.row(rank, row);
    for (int peer = 0; peer < kRanks; ++peer)
      ASSERT_EQ(row[peer], peer == rank ? 0 : sent(rank, peer) + sent(peer, rank));
  }
}

TEST(Remap, RenumbersWithinTheOccupiedSlots) {
  for (int seed = 0; seed < 50; ++seed) {
    Random random(seed);
    const Target target = random_target(random);
    const Matrix matrix = random_matrix(ranks_for(target, 40, random), random);
    std::vector<int> node_of = identity(static_cast<int>(target.total_slots()), target).node;
    random.shuffle(node_of);
    node_of.resize(matrix.size());
    const Mapping placed = with_slots(node_of, target);
    const Result result = remap(listed(matrix), target, placed, {.effort = Effort::fast});
    const std::vector<int> numbers = renumbering(placed, result.mapping);
    ASSERT_TRUE(std::ranges::is_permutation(numbers, first_numbers(matrix.size())));
    for (std::size_t process = 0; process < numbers.size(); ++process)
      ASSERT_EQ(result.mapping.node[numbers[process]], placed.node[process]);
    ASSERT_LE(result.sum_com, slow_cost(matrix, target, placed.node));
  }
}

}  // namespace
}  // namespace tessera::mapping
