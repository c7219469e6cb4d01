#include "runjob/mapping/methods/cut.h"

#include <algorithm>
#include <array>
#include <limits>

#include "runjob/mapping/support/indexes.h"

namespace tessera::mapping {
namespace {

// The vertices that may move, by gain.
class Heap {
 public:
  explicit Heap(int vertices) : position_(vertices, -1) { entries_.reserve(vertices); }

  bool empty() const { return entries_.empty(); }
  Bytes top_gain() const { return entries_[0].gain; }

  void set(int vertex, Bytes gain) {
    int at = position_[vertex];
    if (at >= 0 && gain < entries_[at].gain) return sink(at, {gain, vertex});
    if (at < 0) at = static_cast<int>(entries_.size()), entries_.emplace_back();
    for (; at > 0 && entries_[(at - 1) / 2].gain <= gain; at = (at - 1) / 2) put(at, entries_[(at - 1) / 2]);
    put(at, {gain, vertex});
  }

  int pop() {
    const int vertex = entries_[0].vertex;
    const Entry last = entries_.back();
    entries_.pop_back();
    if (!entries_.empty()) sink(0, last);
    position_[vertex] = -1;
    return vertex;
  }

  void clear() {
    for (const Entry& entry : entries_) position_[entry.vertex] = -1;
    entries_.clear();
  }

 private:
  struct Entry {
    Bytes gain;
    int vertex;
  };

  void put(int at, Entry entry) { entries_[at] = entry, position_[entry.vertex] = at; }

  void sink(int at, Entry entry) {
    const int size = static_cast<int>(entries_.size());
    for (int child = 2 * at + 1; child < size; at = child, child = 2 * at + 1) {
      child += static_cast<int>(child + 1 < size && entries_[child + 1].gain > entries_[child].gain);
      if (entries_[child].gain <= entry.gain) break;
      put(at, entries_[child]);
    }
    put(at, entry);
  }

  std::vector<Entry> entries_;
  std::vector<int> position_;
};

// Fiduccia and Mattheyses: move the vertex that gains most, even at a loss, then go back to the best cut
// seen.
class Mover {
 public:
  explicit Mover(const Piece& piece)
      : piece_(piece),
        size_(piece.graph.size()),
        heaps_{Heap(size_), Heap(size_)},
        vertices_(size_),
        tolerated_(*std::max_element(piece.weight.begin(), piece.weight.end()) - 1) {
    moves_.reserve(size_);
  }

  // From any sides, however lopsided.
  Cut improve(std::vector<std::uint8_t> side) {
    constexpr int kMostPasses = 6;
    side_ = std::move(side);
    assess();
    for (int passes = 0; passes < kMostPasses && pass();) ++passes;
    return {std::move(side_), cost_};
  }

 private:
  struct Vertex {
    Bytes gain = 0;
    bool on_border = false;  // or it was, which does no harm
    bool moved = false;
  };

  void assess() {
    Bytes crossing = 0;
    cost_ = lower_ = 0;
    for (int vertex = 0; vertex < size_; ++vertex) {
      Bytes all = 0, across = 0;
      for (const auto& [peer, bytes] : piece_.graph.edges(vertex))
        all += bytes, across += bytes * (side_[peer] ^ side_[vertex]);
      const Bytes lean = side_[vertex] != 0 ? piece_.lean[vertex] : -piece_.lean[vertex];
      vertices_[vertex] = {2 * across - all + lean, across > 0 || lean > 0 || all == 0};
      crossing += across;
      cost_ += side_[vertex] != 0 ? lean : 0;
      lower_ += side_[vertex] != 0 ? 0 : piece_.weight[vertex];
    }
    cost_ += crossing / 2;
  }

  int excess() const {
    return std::max({0, lower_ - piece_.most - tolerated_, piece_.least - tolerated_ - lower_});
  }

  template <bool kQueue>
  void flip(int vertex) {
    cost_ -= vertices_[vertex].gain;
    vertices_[vertex].gain = -vertices_[vertex].gain;
    const int to = side_[vertex] ^= 1;
    lower_ += to != 0 ? -piece_.weight[vertex] : piece_.weight[vertex];
    for (const auto& [peer, bytes] : piece_.graph.edges(vertex)) {
      Vertex& other = vertices_[peer];
      other.gain += (4 * (side_[peer] ^ to) - 2) * bytes;
      other.on_border = true;
      if (kQueue && !other.moved) heaps_[side_[peer]].set(peer, other.gain);
    }
  }

  void queue(int side, bool border_only) {
    for (int vertex = 0; vertex < size_; ++vertex) {
      const Vertex& state = vertices_[vertex];
      if (side_[vertex] == side && !state.moved && (state.on_border || !border_only))
        heaps_[side].set(vertex, state.gain);
    }
  }

  // The side that gives up a vertex next, or -1.
  int donor() {
    if (excess() > 0) {
      const int full = lower_ > piece_.most ? 0 : 1;
      if (heaps_[full].empty()) queue(full, false);
      return heaps_[full].empty() ? -1 : full;
    }
    if (heaps_[0].empty()) return heaps_[1].empty() ? -1 : 1;
    return !heaps_[1].empty() && heaps_[1].top_gain() > heaps_[0].top_gain() ? 1 : 0;
  }

  bool pass() {
    const std::size_t patience = std::clamp(size_ / 4, 4, 30 + size_ / 32);
    for (const int side : {0, 1}) heaps_[side].clear(), queue(side, true);
    std::pair best{excess(), cost_};
    std::size_t kept = 0;
    moves_.clear();
    for (int side = 0; moves_.size() - kept < patience && (side = donor()) >= 0;) {
      const int vertex = moves_.emplace_back(heaps_[side].pop());
      vertices_[vertex].moved = true;
      flip<true>(vertex);
      if (std::pair(excess(), cost_) < best) best = {excess(), cost_}, kept = moves_.size();
    }
    for (const int vertex : moves_) vertices_[vertex].moved = false;
    for (std::size_t move = moves_.size(); move-- > kept;) flip<false>(moves_[move]);
    return kept > 0;
  }

  const Piece& piece_;
  int size_;
  std::array<Heap, 2> heaps_;
  std::vector<Vertex> vertices_;
  int tolerated_;  // ranks too many on a side
  std::vector<std::uint8_t> side_;
  std::vector<int> moves_;
  Bytes cost_ = 0;
  int lower_ = 0;
};

// Pairs each vertex with its heaviest free partner, by bytes per rank so that vertices grow evenly. One whose
// good partners are all taken stays single: a bad pair could never be parted at the coarser sizes.
std::vector<int> match(const Piece& piece, std::span<const int> order, int heaviest) {
  std::vector<int> mate(order.size(), -1);
  for (const int vertex : order) {
    if (mate[vertex] >= 0) continue;
    int chosen = vertex;
    float best = 0, best_free = 0;
    for (const auto& [peer, bytes] : piece.graph.edges(vertex)) {
      const float rating = static_cast<float>(bytes) / static_cast<float>(piece.weight[peer]);
      const bool fits = piece.weight[vertex] + piece.weight[peer] <= heaviest;
      const float if_free =
          static_cast<float>(static_cast<int>(fits) & static_cast<int>(mate[peer] < 0)) * rating;
      best = std::max(best, rating);
      chosen = if_free > best_free ? peer : chosen;
      best_free = std::max(best_free, if_free);
    }
    if (best_free * 4 > best) mate[vertex] = chosen, mate[chosen] = vertex;
  }
  return mate;
}

Piece coarsen(const Piece& piece, std::span<const int> mate, std::vector<int>& group_of) {
  Piece coarse{.least = piece.least, .most = piece.most};
  coarse.weight.reserve(mate.size());
  coarse.lean.reserve(mate.size());
  for (int vertex = 0; vertex < piece.graph.size(); ++vertex) {
    const bool opens = mate[vertex] < 0 || mate[vertex] > vertex;
    if (opens) coarse.weight.push_back(0), coarse.lean.push_back(0);
    const int group = group_of[vertex] =
        opens ? static_cast<int>(coarse.weight.size()) - 1 : group_of[mate[vertex]];
    coarse.weight[group] += piece.weight[vertex];
    coarse.lean[group] += piece.lean[vertex];
  }
  coarse.graph = piece.graph.merged(group_of, static_cast<int>(coarse.weight.size()));
  return coarse;
}

// Grows a side from a random vertex: the moves that restore the balance are a greedy search.
Cut grow(const Piece& piece, int seeds, Random& random) {
  Mover mover(piece);
  Cut best{{}, std::numeric_limits<Bytes>::max()};
  for (int seed = 0; seed < seeds; ++seed) {
    std::vector<std::uint8_t> side(piece.graph.size(), seed % 2);
    side[random.below(side.size())] ^= 1;
    if (Cut cut = mover.improve(std::move(side)); cut.cost < best.cost) best = std::move(cut);
  }
  return best;
}

struct Descent {
  int heaviest;   // ranks in a coarse vertex
  bool in_order;  // ranks that are numbered regularly pair up best in their own order
  Random& random;
};

constexpr int kSmallGraph = 16;

Cut descend(const Piece& piece, const Descent& descent, int seeds) {
  const int size = piece.graph.size();
  if (size <= kSmallGraph) return grow(piece, seeds, descent.random);
  std::vector<int> order = first_numbers(size);
  constexpr int kWindow = 256;  // shuffling further would only miss the cache
  for (int i = 1; i < size && !descent.in_order; ++i)
    std::swap(order[i], order[i - descent.random.below(std::min(i + 1, kWindow))]);
  std::vector<int> group_of(size);
  const Piece coarse = coarsen(piece, match(piece, order, descent.heaviest), group_of);
  if (coarse.graph.size() > size * 0.9) return grow(piece, seeds, descent.random);
  const Cut rough = descend(coarse, descent, seeds);
  std::vector<std::uint8_t> side(size);
  for (int vertex = 0; vertex < size; ++vertex) side[vertex] = rough.side[group_of[vertex]];
  return improve_cut(piece, std::move(side));
}

}  // namespace

Cut find_cut(const Piece& piece, int tries, Random& random) {
  const int size = piece.graph.size(), seeds = size > 512 ? 6 : 2;
  if (size <= kSmallGraph) return grow(piece, std::min(size, tries + 1), random);
  Cut best{{}, std::numeric_limits<Bytes>::max()};
  for (int attempt = 0; attempt < tries; ++attempt) {
    Cut cut = descend(piece, {std::max(2, size / 8), attempt == 0, random}, seeds);
    if (cut.cost < best.cost) best = std::move(cut);
  }
  return best;
}

Cut follow_leans(const Piece& piece) {
  constexpr int kSmoothings = 3;
  // Smoothing carries the leans to vertices that have none, and evens out those that contradict each other.
  std::vector<float> felt(piece.lean.begin(), piece.lean.end());
  for (int pass = 0; pass < kSmoothings; ++pass) {
    const std::vector<float> before = felt;
    for (int vertex = 0; vertex < piece.graph.size(); ++vertex) {
      float sum = 0, all = 1;
      for (const auto& [peer, bytes] : piece.graph.edges(vertex)) {
        sum += static_cast<float>(bytes) * before[peer];
        all += static_cast<float>(bytes);
      }
      felt[vertex] = (before[vertex] + 2 * sum / all) / 3;
    }
  }
  std::vector<std::pair<float, int>> ranked(felt.size());
  for (int vertex = 0; vertex < piece.graph.size(); ++vertex) ranked[vertex] = {felt[vertex], vertex};
  const int lower = std::clamp<int>(std::ranges::count_if(ranked, [](auto one) { return one.first > 0; }),
                                    piece.least, piece.most);
  std::ranges::nth_element(ranked, ranked.end() - lower);
  std::vector<std::uint8_t> side(ranked.size(), 1);
  for (const auto& one : std::span(ranked).last(lower)) side[one.second] = 0;
  return improve_cut(piece, std::move(side));
}

Cut improve_cut(const Piece& piece, std::vector<std::uint8_t> side) {
  return Mover(piece).improve(std::move(side));
}

}  // namespace tessera::mapping
