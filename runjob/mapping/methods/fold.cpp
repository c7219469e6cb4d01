#include "runjob/mapping/methods/fold.h"

#include <array>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>

#include "runjob/mapping/support/indexes.h"
#include "runjob/mapping/support/parallel.h"

namespace tessera::mapping {
namespace {

constexpr int kMostDigits = 32;
constexpr int kSamples = 256;
using Digits = std::array<int, kMostDigits>;

// The radices of each axis, the least significant first. `padded` rounds each length up to a power of two,
// for grids whose own factors fit nowhere. The order is random, but mostly starts with the factors of a
// compact block of `slots` ranks, since only low digits are worth keeping within a node.
std::vector<std::vector<int>> radices_of(const Grid& grid, bool padded, int slots, Random& random) {
  std::vector<std::vector<int>> radices;
  for (const int length : grid.lengths) {
    radices.push_back(prime_factors(padded ? static_cast<int>(std::bit_ceil<unsigned>(length)) : length));
    random.shuffle(radices.back());
  }
  std::vector<int> primes = prime_factors(random.below(8) == 0 ? 1 : slots),
                   axes = first_numbers(radices.size());
  std::vector<int> block(axes.size(), 1), low(axes.size());
  random.shuffle(axes);
  for (; !primes.empty(); primes.pop_back()) {
    std::ranges::stable_sort(axes, {}, [&](int axis) { return block[axis]; });
    for (const int axis : axes) {
      const auto digit = std::find(radices[axis].begin() + low[axis], radices[axis].end(), primes.back());
      if (digit == radices[axis].end()) continue;
      std::swap(*digit, radices[axis][low[axis]++]);
      block[axis] *= primes.back();
      break;
    }
  }
  return radices;
}

// How the points of a grid are written.
class Numerals {
 public:
  Numerals(const Grid& grid, Code code, const std::vector<std::vector<int>>& radices) : grid_(grid) {
    for (const std::vector<int>& factors : radices) {
      const int length = grid.lengths[axes_.size()];
      Axis& axis = axes_.emplace_back(Axis{radices_.size(), factors.size(), {}});
      radices_.insert(radices_.end(), factors.begin(), factors.end());
      for (int value = 0; value < length; ++value) spell(value, factors, code, axis.digits);
    }
  }

  const std::vector<int>& radices() const { return radices_; }

  Digits of(int rank) const {
    Digits digits;
    int point = grid_.point_of[rank];
    for (std::size_t a = 0; a < axes_.size(); point /= grid_.lengths[a++]) {
      const Axis& axis = axes_[a];
      std::copy_n(axis.digits.begin() + point % grid_.lengths[a] * axis.count, axis.count,
                  digits.begin() + axis.first);
    }
    return digits;
  }

 private:
  struct Axis {
    std::size_t first, count;
    std::vector<int> digits;  // of each value
  };

  static void spell(int value, std::span<const int> radices, Code code, std::vector<int>& digits) {
    for (const int radix : radices) {
      const int digit = value % radix;
      value /= radix;
      digits.push_back(code == Code::reflected && value % 2 != 0 ? radix - 1 - digit : digit);
    }
  }

  const Grid& grid_;
  std::vector<Axis> axes_;
  std::vector<int> radices_;
};

// The digits that one side of the box, or the slot, is made of; the least significant first.
struct Hand {
  std::array<std::uint8_t, kMostDigits> digits{};
  int count = 0;
  bool reflected = true;

  std::span<const std::uint8_t> held() const { return {digits.data(), static_cast<std::size_t>(count)}; }
  void insert(int at, std::uint8_t digit) {
    digits[count++] = digit;
    std::rotate(digits.begin() + at, digits.begin() + count - 1, digits.begin() + count);
  }
  std::uint8_t remove(int at) {
    std::rotate(digits.begin() + at, digits.begin() + at + 1, digits.begin() + count);
    return digits[--count];
  }
  // Where a position among `below` ends up once the next digit is put in front of it.
  int extend(int position, int below, int digit) const {
    return digit * below + ((digit & static_cast<int>(reflected)) != 0 ? below - 1 - position : position);
  }
};

// Edges that stand for all. They are sorted into kinds by the digits in which their ends differ, and every
// kind gets its share of samples: the rare edge that carries into the top digit decides whether a fold is
// perfect.
class Sample {
 public:
  Sample(const Graph& graph, const Numerals& numerals, Random& random) : ends_(numerals.radices().size()) {
    constexpr int kMostRanksSeen = 1 << 14;
    std::map<std::uint32_t, Kind> kinds;
    double total = 0;
    for (int seen = 0; seen < std::min(graph.size(), kMostRanksSeen); ++seen) {
      const int rank = graph.size() > kMostRanksSeen ? random.below(graph.size()) : seen;
      const Digits own = numerals.of(rank);
      for (const auto& [peer, bytes] : graph.edges(rank)) {
        if (peer > rank) continue;
        kinds[differing(own, numerals.of(peer))].add(rank, peer, static_cast<double>(bytes));
        total += static_cast<double>(bytes);
      }
    }
    draw(kinds, total, numerals, random);
  }

  // The sampled bytes times their steps along one side.
  TESSERA_VECTORIZED double price(const Hand& hand, const Dimension& side,
                                  std::span<const int> radices) const {
    std::array<int, 2 * kSamples> positions{};
    int below = 1;
    for (const int digit : hand.held()) {
      for (int end = 0; end < 2 * kSamples; ++end)
        positions[end] = hand.extend(positions[end], below, ends_[digit][end]);
      below *= radices[digit];
    }
    const int way_round = side.way_round(), longest = side.longest_step();
    std::uint64_t sum = 0;
    for (int edge = 0; edge < kSamples; ++edge) {
      const std::uint32_t steps =
          Dimension::steps(std::abs(positions[edge] - positions[kSamples + edge]), way_round, longest);
      sum += std::uint64_t{steps} * weights_[edge];
    }
    return static_cast<double>(sum) * side.cost;
  }

 private:
  struct Kind {
    std::vector<std::pair<int, int>> edges;
    std::vector<double> bytes_so_far;

    double bytes() const { return bytes_so_far.empty() ? 0 : bytes_so_far.back(); }
    void add(int rank, int peer, double more) {
      bytes_so_far.push_back(bytes() + more), edges.emplace_back(rank, peer);
    }
  };

  std::uint32_t differing(const Digits& a, const Digits& b) const {
    std::uint32_t mask = 0;
    for (std::size_t digit = 0; digit < ends_.size(); ++digit)
      mask |= static_cast<std::uint32_t>(a[digit] != b[digit]) << digit;
    return mask;
  }

  // Kinds get samples as the fourth root of their bytes, and each sample weighs what makes up for that.
  void draw(const std::map<std::uint32_t, Kind>& kinds, double total, const Numerals& numerals,
            Random& random) {
    const auto appeal = [&](const Kind& kind) {
      return std::sqrt(std::sqrt(kind.bytes())) * (kind.bytes() < total * 1e-4 ? 0.25 : 1);
    };
    double all = 0, passed = 0;
    for (const auto& entry : kinds) all += appeal(entry.second);
    int taken = 0;
    for (const auto& [mask, kind] : kinds) {
      const int until = std::min<int>(kSamples, std::lround((passed += appeal(kind)) / all * kSamples));
      const double share = until - taken > 1 ? until - taken : appeal(kind) / all * kSamples;
      for (; taken < until; ++taken) {
        const auto at = std::lower_bound(kind.bytes_so_far.begin(), kind.bytes_so_far.end(),
                                         random.uniform() * kind.bytes());
        const auto [rank, peer] = kind.edges[at - kind.bytes_so_far.begin()];
        const Digits from = numerals.of(rank), to = numerals.of(peer);
        for (std::size_t digit = 0; digit < ends_.size(); ++digit)
          ends_[digit][taken] = from[digit], ends_[digit][kSamples + taken] = to[digit];
        weights_[taken] =
            static_cast<std::uint32_t>(std::ceil(std::min(1.0, kind.bytes() / total / share) * 0x1p30));
      }
    }
  }

  std::vector<std::array<int, 2 * kSamples>>
      ends_;  // for each digit, its value at one end of each edge, then at the other
  std::array<std::uint32_t, kSamples> weights_{};
};

// A hand for each side of the box, and a last one for the slot.
class Deal {
 public:
  Deal(const Box& box, std::span<const int> radices)
      : box_(&box), radices_(radices), hands_(box.sides.size() + 1), prices_(hands_.size()) {}

  // At random, the largest radices first. False if some digit found no room.
  bool start(Random& random) {
    std::vector<int> digits = first_numbers(radices_.size()), sides = first_numbers(hands_.size());
    random.shuffle(digits);
    std::stable_sort(digits.begin(), digits.end(), [&](int a, int b) { return radices_[a] > radices_[b]; });
    std::fill(hands_.begin(), hands_.end(), Hand());
    return std::all_of(digits.begin(), digits.end(), [&](int digit) {
      random.shuffle(sides);
      const auto merit = [&](int side) {
        const std::int64_t needed = size_of(hands_[side]) * radices_[digit];
        return needed > room(side) ? 0 : room(side) % needed != 0 ? 1 : 2;
      };
      const int side =
          *std::max_element(sides.begin(), sides.end(), [&](int a, int b) { return merit(a) < merit(b); });
      hands_[side].insert(0, digit);
      return size_of(hands_[side]) <= room(side);
    });
  }

  // Anneals. The temperature is a share of the price, and falls far, since top digits matter a thousand times
  // less than bottom ones.
  void improve(const Sample& sample, Random& random) {
    for (std::size_t side = 0; side < hands_.size(); ++side)
      prices_[side] = price_of(sample, side, hands_[side]);
    const int steps = 16 * static_cast<int>(radices_.size() * radices_.size());
    const double cooling = std::pow(0.002, 1.0 / steps);
    double heat = 0.05;
    for (int step = 0; step < steps; ++step, heat *= cooling)
      try_change(sample, -heat * price() * std::log(random.uniform()), random);
  }

  double price() const { return std::accumulate(prices_.begin(), prices_.end(), 0.0); }

  int node_of(const Digits& digits) const {
    int point = 0;
    for (std::size_t side = 0; side < box_->sides.size(); ++side)
      point = point * room(side) + position(hands_[side], digits);
    return box_->node_at(point, position(hands_.back(), digits));
  }

 private:
  int room(std::size_t side) const {
    return side < box_->sides.size() ? box_->sides[side].extent : box_->point_slots;
  }

  std::int64_t size_of(const Hand& hand) const {
    std::int64_t size = 1;
    for (const int digit : hand.held()) size *= radices_[digit];
    return size;
  }

  int position(const Hand& hand, const Digits& digits) const {
    int at = 0, below = 1;
    for (const int digit : hand.held()) at = hand.extend(at, below, digits[digit]), below *= radices_[digit];
    return at;
  }

  double price_of(const Sample& sample, std::size_t side, const Hand& hand) const {
    return side < box_->sides.size() ? sample.price(hand, box_->sides[side], radices_) : 0;
  }

  // Moves a digit to another hand or to another place in its own, or trades a run of digits.
  static void change(Hand& from, Hand& to, Random& random) {
    const int at = random.below(from.count), kind = random.below(8);
    if (&from == &to && kind < 2) {
      from.reflected = !from.reflected;
    } else if (&from == &to || to.count == 0 || kind == 0) {
      const std::uint8_t digit = from.remove(at);
      to.insert(random.below(to.count + 1), digit);
    } else {
      const int there = random.below(to.count),
                run = kind > 5 ? std::min(from.count - at, to.count - there) : 1;
      std::swap_ranges(from.digits.begin() + at, from.digits.begin() + at + run, to.digits.begin() + there);
    }
  }

  void try_change(const Sample& sample, double allowed, Random& random) {
    const int a = random.below(hands_.size()), b = random.below(hands_.size());
    if (hands_[a].count == 0) return;
    const Hand old_a = hands_[a], old_b = hands_[b];
    change(hands_[a], hands_[b], random);
    if (size_of(hands_[a]) <= room(a) && size_of(hands_[b]) <= room(b)) {
      const double price_a = price_of(sample, a, hands_[a]),
                   price_b = a == b ? price_a : price_of(sample, b, hands_[b]);
      if (price_a - prices_[a] + (a == b ? 0 : price_b - prices_[b]) <= allowed) {
        prices_[a] = price_a, prices_[b] = price_b;
        return;
      }
    }
    hands_[a] = old_a, hands_[b] = old_b;
  }

  const Box* box_;
  std::span<const int> radices_;
  std::vector<Hand> hands_;
  std::vector<double> prices_;
};

}  // namespace

std::vector<int> fold(const Graph& graph, const Grid& grid, Code code, const Box& box, Random random) {
  constexpr int kStarts = 8;
  for (const bool padded : {false, true}) {
    const Numerals numerals(grid, code, radices_of(grid, padded, box.point_slots, random));
    Deal deal(box, numerals.radices());
    int starts = numerals.radices().size() < kMostDigits ? kStarts : 0;
    while (starts > 0 && !deal.start(random)) --starts;
    if (starts == 0) continue;
    deal.improve(Sample(graph, numerals, random), random);
    std::vector<int> node_of(graph.size());
    for (int rank = 0; rank < graph.size(); ++rank) node_of[rank] = deal.node_of(numerals.of(rank));
    return node_of;
  }
  return {};
}

}  // namespace tessera::mapping
