#include "runjob/mapping/methods/orders.h"

#include <map>
#include <numeric>

#include "runjob/mapping/support/indexes.h"
#include "runjob/mapping/support/parallel.h"

namespace tessera::mapping {
namespace {

constexpr std::size_t kMostLetters = 8;

// The coordinate rank / stride % extent.
struct Digit {
  int extent;
  int way_round;
  int stride;

  int of(int rank) const { return rank / stride % extent; }
  int steps(int a, int b) const { return Dimension::steps(std::abs(a - b), way_round, extent); }
  auto operator<=>(const Digit&) const = default;
};

// Each edge once, in the columns that vector instructions need.
struct EdgeList {
  explicit EdgeList(const Graph& graph) : ranks(graph.size()) {
    for (auto* ends : {&from, &to}) ends->reserve(graph.edges().size() / 2);
    bytes.reserve(graph.edges().size() / 2);
    for (int rank = 0; rank < ranks; ++rank) {
      for (const Edge& edge : graph.edges(rank)) {
        if (edge.peer < rank) from.push_back(rank), to.push_back(edge.peer), bytes.push_back(edge.bytes);
      }
    }
  }

  TESSERA_VECTORIZED Bytes steps(Digit digit) const {
    std::vector<int> value(ranks);
    for (int rank = 0; rank < ranks; ++rank) value[rank] = digit.of(rank);
    Bytes sum = 0;
    for (std::size_t edge = 0; edge < bytes.size(); ++edge)
      sum += bytes[edge] * digit.steps(value[from[edge]], value[to[edge]]);
    return sum;
  }

  int ranks;
  std::vector<int> from, to;
  std::vector<Bytes> bytes;
};

// `before` has the bytes of the row up to each peer, so a run of peers with one value is priced at once.
Bytes row_steps(int rank, std::span<const Bytes> before, Digit digit) {
  const int own = digit.of(rank);
  Bytes sum = 0;
  for (int peer = 0, value = 0; peer < rank;
       peer += digit.stride, value = value + 1 < digit.extent ? value + 1 : 0)
    sum += (before[std::min(rank, peer + digit.stride)] - before[peer]) * digit.steps(own, value);
  return sum;
}

std::vector<Bytes> steps_of(const Traffic& traffic, std::span<const Digit> digits, int threads) {
  std::vector<Bytes> sums(digits.size());
  if (!traffic.is_dense()) {
    const EdgeList edges(traffic.graph());
    in_parallel(threads, static_cast<int>(digits.size()),
                [&](int at) { sums[at] = edges.steps(digits[at]); });
    return sums;
  }
  std::vector parts(kRanges, sums);
  in_ranges(threads, traffic.ranks(), [&](int range, int begin, int end) {
    std::vector<Bytes> row(traffic.ranks());
    for (int rank = begin; rank < end; ++rank) {
      traffic.row(rank, row);
      std::exclusive_scan(row.begin(), row.begin() + rank + 1, row.begin(), Bytes{0});
      for (std::size_t at = 0; at < digits.size(); ++at) parts[range][at] += row_steps(rank, row, digits[at]);
    }
  });
  for (const auto& part : parts)
    std::transform(sums.begin(), sums.end(), part.begin(), sums.begin(), std::plus());
  return sums;
}

// The letters are numbered as the dimensions are, with T last.
class Orders {
 public:
  Orders(const Traffic& traffic, const Target& target) : ranks_(traffic.ranks()), target_(target) {}

  NamedOrder best(const Traffic& traffic, int threads) {
    const std::size_t letters = target_.dimensions().size() + 1;
    std::vector<Digit> digits;
    for (unsigned faster = 0; faster < 1U << letters; ++faster) {
      for (std::size_t d = 0; d + 1 < letters; ++d) {
        if ((faster >> d & 1) == 0 && number_.try_emplace(digit(d, faster), digits.size()).second)
          digits.push_back(digit(d, faster));
      }
    }
    steps_ = steps_of(traffic, digits, threads);
    std::vector<int> order = first_numbers(letters), best = order;
    for (Bytes least = price(best); std::next_permutation(order.begin(), order.end());) {
      if (const Bytes sum = price(order); sum < least) least = sum, best = order;
    }
    return named(best);
  }

 private:
  bool is_slot(int letter) const { return letter == std::ssize(target_.dimensions()); }

  // Of a dimension that has the letters in `faster` to its right. All strides past the last rank are alike.
  Digit digit(std::size_t d, unsigned faster) const {
    std::int64_t stride = 1;
    for (int letter = 0; faster >> letter != 0; ++letter) {
      if ((faster >> letter & 1) != 0)
        stride *= is_slot(letter) ? target_.most_slots() : target_.dimensions()[letter].extent;
    }
    const Dimension& dimension = target_.dimensions()[d];
    return {dimension.extent, dimension.way_round(),
            static_cast<int>(std::min<std::int64_t>(stride, ranks_))};
  }

  template <class Visit>
  void each_digit(std::span<const int> order, const Visit& visit) const {
    unsigned faster = 0;
    for (auto letter = order.rbegin(); letter != order.rend(); faster |= 1U << *letter++) {
      if (!is_slot(*letter)) visit(*letter, digit(*letter, faster));
    }
  }

  Bytes price(std::span<const int> order) const {
    Bytes sum = 0;
    each_digit(order,
               [&](int d, Digit digit) { sum += steps_[number_.at(digit)] * target_.dimensions()[d].cost; });
    return sum;
  }

  NamedOrder named(std::span<const int> order) const {
    NamedOrder result{"", std::vector<int>(ranks_), price(order)};
    for (const int letter : order) result.letters += is_slot(letter) ? 'T' : static_cast<char>('A' + letter);
    each_digit(order, [&](int d, Digit digit) {
      int stride = 1;
      for (const Dimension& later : target_.dimensions().subspan(d + 1)) stride *= later.extent;
      for (int rank = 0; rank < ranks_; ++rank) result.node_of[rank] += digit.of(rank) * stride;
    });
    return result;
  }

  int ranks_;
  const Target& target_;
  std::map<Digit, std::size_t> number_;
  std::vector<Bytes> steps_;
};

}  // namespace

std::optional<NamedOrder> best_order(const Traffic& traffic, const Target& target, int threads) {
  const bool whole = target.total_slots() == std::int64_t{target.nodes()} * target.most_slots();
  if (!target.is_grid() || !whole || target.dimensions().size() >= kMostLetters) return std::nullopt;
  return Orders(traffic, target).best(traffic, threads);
}

}  // namespace tessera::mapping
