#include "runjob/mapping/methods/dense.h"

#include "runjob/mapping/methods/columns.h"
#include "runjob/mapping/support/parallel.h"

namespace tessera::mapping {
namespace {

TESSERA_VECTORIZED std::size_t first_above(std::span<const Bytes> row, std::size_t from, Bytes floor) {
  constexpr std::size_t kStride = 16;
  for (; from + kStride <= row.size(); from += kStride) {
    Bytes signs = 0;
    for (std::size_t at = 0; at < kStride; ++at) signs |= floor - row[from + at];
    if (signs < 0) break;
  }
  while (from < row.size() && row[from] <= floor) ++from;
  return from;
}

// The scan starts after the rank itself, so that among equals the ranks do not all choose the same partners.
std::vector<Edge> heaviest_of(std::span<const Bytes> row, int rank, std::size_t count, Bytes floor) {
  std::vector<Edge> heap;
  const auto heavier = [](const Edge& a, const Edge& b) { return a.bytes > b.bytes; };
  for (const auto& [part, from] : {std::pair(row, rank), std::pair(row.first(rank), 0)}) {
    for (std::size_t peer = from; (peer = first_above(part, peer, floor)) < part.size(); ++peer) {
      if (heap.size() == count) std::pop_heap(heap.begin(), heap.end(), heavier), heap.pop_back();
      heap.push_back({static_cast<int>(peer), row[peer]});
      std::push_heap(heap.begin(), heap.end(), heavier);
      if (heap.size() == count) floor = heap[0].bytes;
    }
  }
  return heap;
}

// AVX2 cannot convert 64-bit integers, but it can their two halves.
TESSERA_VECTORIZED void add_row(std::span<const Bytes> row, float sign, float* __restrict sum) {
  for (std::size_t at = 0; at < row.size(); ++at) {
    const auto bits = static_cast<std::uint64_t>(row[at]);
    sum[at] += sign * (static_cast<float>(static_cast<int>(bits >> 31)) * 0x1p31F +
                       static_cast<float>(static_cast<int>(bits & 0x7fffffff)));
  }
}

TESSERA_VECTORIZED void add_scaled(std::span<const float> terms, float factor, float* __restrict sum) {
  for (std::size_t at = 0; at < terms.size(); ++at) sum[at] += factor * terms[at];
}

// The tables of columns.h, stored column by column: a swap changes every rank's, and is then a few long
// vector sums. Floats are precise enough to choose by, and the result is scored exactly afterwards.
class Swapper {
 public:
  Swapper(const Traffic& traffic, const Target& target, const Columns& columns, std::vector<int>& node_of)
      : traffic_(traffic),
        target_(target),
        columns_(columns),
        node_of_(node_of),
        pitch_(traffic.ranks() | 16),
        table_(pitch_ * columns.count()),
        members_(target.nodes()),
        row_(traffic.ranks()),
        moved_(traffic.ranks()),
        own_(columns.count()) {
    for (int rank = 0; rank < traffic.ranks(); ++rank) members_[node_of[rank]].push_back(rank);
    for (int node = 0; node < target.nodes(); ++node) {
      for (const int rank : members_[node]) traffic.row(rank, row_), add_row(row_, 1, moved_.data());
      if (!members_[node].empty()) spread(-1, node);
    }
  }

  // Returns whether the rank moved.
  bool visit(int rank) {
    const std::span<const Offer> nodes = cheapest_nodes(rank);
    if (nodes.empty()) return false;
    traffic_.row(rank, row_);
    Offer best;
    for (const Offer& offer : nodes) best = std::min(best, with_partner(rank, offer));
    if (best.loss < 0) make(rank, best);
    return best.loss < 0;
  }

 private:
  struct Offer {
    float loss = 0;
    int node = -1;
    int partner = -1;

    auto operator<=>(const Offer&) const = default;
  };

  // Adds the bytes in moved_ to the tables, and clears them.
  void spread(int from, int to) {
    columns_.each_change(from, to, [&](int column, int change) {
      if (change != 0) add_scaled(moved_, static_cast<float>(change), &table_[column * pitch_]);
    });
    std::fill(moved_.begin(), moved_.end(), 0);
  }

  std::span<const Offer> cheapest_nodes(int rank) {
    constexpr int kRanksAsked = 256;
    for (std::size_t column = 0; column < own_.size(); ++column)
      own_[column] = table_[column * pitch_ + rank];
    const auto price = [&](int node) {
      float sum = 0;
      for (const int column : columns_.of(node)) sum += own_[column];
      return sum;
    };
    const float here = price(node_of_[rank]);
    offers_.clear();
    for (const int node : usable_) {
      if (const float loss = price(node) - here; loss < 0) offers_.push_back({loss, node});
    }
    const std::size_t count =
        std::min<std::size_t>(offers_.size(), std::max(4, kRanksAsked / target_.most_slots()));
    std::nth_element(offers_.begin(), offers_.begin() + count, offers_.end());
    return std::span(offers_).first(count);
  }

  Offer with_partner(int rank, const Offer& offer) const {
    const std::span<const int> from = columns_.of(node_of_[rank]), to = columns_.of(offer.node);
    const auto apart = static_cast<float>(target_.distance(node_of_[rank], offer.node));
    Offer best = std::ssize(members_[offer.node]) < target_.slots()[offer.node] ? offer : Offer();
    for (const int partner : members_[offer.node]) {
      float loss = offer.loss + 2 * apart * static_cast<float>(row_[partner]);
      for (std::size_t d = 0; d < from.size(); ++d)
        loss += table_[from[d] * pitch_ + partner] - table_[to[d] * pitch_ + partner];
      if (loss < best.loss) best = {loss, offer.node, partner};
    }
    return best;
  }

  void make(int rank, const Offer& offer) {
    const int from = node_of_[rank];
    add_row(row_, 1, moved_.data());
    settle(rank, offer.node);
    if (offer.partner >= 0) {
      traffic_.row(offer.partner, row_);
      add_row(row_, -1, moved_.data());
      settle(offer.partner, from);
    }
    spread(from, offer.node);
  }

  void settle(int rank, int node) {
    std::erase(members_[node_of_[rank]], rank);
    members_[node_of_[rank] = node].push_back(rank);
  }

  const Traffic& traffic_;
  const Target& target_;
  const Columns& columns_;
  std::vector<int>& node_of_;
  std::size_t pitch_;  // no power of two, or one rank's entries would share a cache set
  std::vector<float> table_;
  std::vector<std::vector<int>> members_;
  std::vector<Bytes> row_;
  std::vector<float> moved_, own_;
  std::vector<Offer> offers_;
  std::vector<int> usable_ = target_.usable_nodes();
};

}  // namespace

Graph heaviest_partners(const Traffic& traffic, int partners, Bytes floor, int threads) {
  std::vector<std::vector<Edge>> chosen(traffic.ranks());
  in_ranges(threads, traffic.ranks(), [&](int, int begin, int end) {
    std::vector<Bytes> row(traffic.ranks());
    for (int rank = begin; rank < end; ++rank)
      traffic.row(rank, row), chosen[rank] = heaviest_of(row, rank, partners, floor);
  });
  for (int rank = 0; rank < traffic.ranks(); ++rank) {
    for (const auto& [peer, bytes] :
         std::span(chosen[rank]).first(std::min<std::size_t>(partners, chosen[rank].size()))) {
      const auto end = chosen[peer].begin() + std::min<std::size_t>(partners, chosen[peer].size());
      if (std::find(chosen[peer].begin(), end, Edge{rank, bytes}) == end)
        chosen[peer].push_back({rank, bytes});
    }
  }
  Graph graph;
  for (const std::vector<Edge>& edges : chosen) {
    for (const auto& [peer, bytes] : edges) graph.add(peer, bytes);
    graph.close();
  }
  return graph;
}

Bytes heaviest_pair(const Traffic& traffic) {
  const Graph tops = traffic.is_dense() ? heaviest_partners(traffic, 1, 0, 0) : Graph();
  Bytes heaviest = 0;
  for (const Edge& edge : (traffic.is_dense() ? tops : traffic.graph()).edges())
    heaviest = std::max(heaviest, edge.bytes);
  return heaviest;
}

bool swap_dense(const Traffic& traffic, const Target& target, int sweeps, std::vector<int>& node_of) {
  const Columns columns(target);
  if (std::int64_t{columns.count()} * traffic.ranks() > 1 << 30) return false;
  Swapper swapper(traffic, target, columns, node_of);
  for (int sweep = 0, moves = 1; sweep < sweeps && moves > 0; ++sweep) {
    moves = 0;
    for (int rank = 0; rank < traffic.ranks(); ++rank) moves += swapper.visit(rank) ? 1 : 0;
  }
  return true;
}

}  // namespace tessera::mapping
