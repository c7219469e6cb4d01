#include "runjob/mapping/methods/anneal.h"

#include <array>
#include <cmath>
#include <cstring>

#include "runjob/mapping/methods/nearby.h"
#include "runjob/mapping/support/indexes.h"
#include "runjob/mapping/support/parallel.h"

namespace tessera::mapping {
namespace {

constexpr int kLanes = 8;
using Lanes = int __attribute__((vector_size(kLanes * sizeof(int))));

// What each step counts as work.
constexpr int kProposalWork = 14;
constexpr int kPartnerWork = 4;
constexpr int kMoveWork = 90;

struct Bond {
  int peer;
  int weight;
};

// A change to some blocks of columns.
struct Block {
  int first;
  std::array<int, kLanes> change;
};

TESSERA_VECTORIZED void add_blocks(std::span<const Block> blocks, std::span<const Bond> bonds, int sign,
                                   int* table, std::size_t width) {
  for (const Block& block : blocks) {
    Lanes change, entries;
    std::memcpy(&change, block.change.data(), sizeof change);
    change *= sign;
    for (const auto [peer, weight] : bonds) {
      int* place = table + peer * width + block.first;
      std::memcpy(&entries, place, sizeof entries);
      entries += change * weight;
      std::memcpy(place, &entries, sizeof entries);
    }
  }
}

// Quantiles of the exponential distribution: Metropolis accepts a loss below the temperature times one of
// these.
const std::array<float, 1024> kLuck = [] {
  std::array<float, 1024> luck{};
  for (std::size_t at = 0; at < luck.size(); ++at)
    luck[at] = static_cast<float>(-std::log((static_cast<double>(at) + 0.5) / luck.size()));
  return luck;
}();

}  // namespace

// One run. It numbers the ranks anew, node by node, so that a sweep stays within the cache.
class Annealer::Chain {
 public:
  Chain(const Annealer& setting, std::span<const int> node_of, Random random)
      : setting_(setting),
        columns_(setting.columns_),
        random_(random),
        ranks_(Buckets(node_of, setting.target_.nodes()).items()),
        width_((columns_.count() + kLanes - 1) / kLanes * kLanes),
        table_(ranks_.size() * width_),
        weight_to_(ranks_.size()) {
    for (const int rank : ranks_) node_.push_back(node_of[rank]);
    copy_bonds();
    seat_ranks();
    for (int rank = 0; rank < size(); ++rank) {
      if (rank == 0 || node_[rank] != node_[rank - 1]) describe_move(-1, node_[rank]);
      spread(rank, 1);
    }
  }

  std::vector<int> run(const Schedule& schedule) && {
    constexpr double kQuench = 0.97;  // the last of the work only goes downhill
    std::vector<int> best = node_;
    std::int64_t least = INT64_MAX;
    work_ = 0;
    while (work_ < schedule.work && !bonds_.empty()) {
      for (int rank = 0; rank < size() && work_ < schedule.work; ++rank) {
        const double done = static_cast<double>(work_) / static_cast<double>(schedule.work);
        if (rank % 256 == 0)
          heat_ = done > kQuench ? 0
                                 : static_cast<float>(setting_.typical_ * schedule.hot *
                                                      std::pow(schedule.cold / schedule.hot, done));
        visit(rank);
      }
      if (cost_ < least && 2 * work_ > schedule.work) least = cost_, best = node_;
    }
    std::vector<int> node_of(size());
    for (int rank = 0; rank < size(); ++rank) node_of[ranks_[rank]] = best[rank];
    return node_of;
  }

 private:
  struct Seats {
    int first = 0, taken = 0, count = 0;
  };
  struct Swap {
    int loss;
    int partner;  // -1 for a free slot
  };

  int size() const { return static_cast<int>(ranks_.size()); }
  std::span<const Bond> bonds(int rank) const {
    return {bonds_.data() + first_bond_[rank], bonds_.data() + first_bond_[rank + 1]};
  }

  // Heaviest first.
  void copy_bonds() {
    const std::vector<int> number = positions_in(ranks_, ranks_.size());
    bonds_.reserve(setting_.graph_.edges().size());
    for (const int rank : ranks_) {
      first_bond_.push_back(bonds_.size());
      for (const auto& [peer, bytes] : setting_.graph_.edges(rank)) {
        if (const int weight = static_cast<int>(static_cast<double>(bytes) * setting_.scale_); weight > 0)
          bonds_.push_back({number[peer], weight});
      }
      std::sort(bonds_.begin() + first_bond_.back(), bonds_.end(),
                [](Bond a, Bond b) { return std::pair(a.weight, a.peer) > std::pair(b.weight, b.peer); });
    }
    first_bond_.push_back(bonds_.size());
  }

  void seat_ranks() {
    constexpr int kMostSpareSeats = 32;
    seats_.resize(setting_.target_.nodes());
    for (const int node : node_) ++seats_[node].taken;
    for (int node = 0, rank = 0; node < std::ssize(seats_); ++node) {
      Seats& seats = seats_[node];
      seats = {static_cast<int>(seated_.size()), seats.taken,
               std::min(setting_.target_.slots()[node], seats.taken + kMostSpareSeats)};
      seated_.resize(seats.first + seats.count);
      for (int seat = seats.first; seat < seats.first + seats.taken; ++seat)
        seated_[seat] = rank++, seat_of_.push_back(seat);
    }
  }

  void describe_move(int from, int to) {
    blocks_.clear();
    columns_.each_change(from, to, [&](unsigned column, int change) {
      const int first = static_cast<int>(column / kLanes * kLanes);
      if (blocks_.empty() || blocks_.back().first != first) blocks_.push_back({first, {}});
      blocks_.back().change[column % kLanes] = change;
    });
  }

  void spread(int rank, int sign) {
    add_blocks(blocks_, bonds(rank), sign, table_.data(), width_);
    work_ += std::ssize(blocks_) * (std::ssize(bonds(rank)) + kLanes);
  }

  int price(int rank, int node) const {
    const int* row = &table_[rank * width_];
    int sum = 0;
    for (const int column : columns_.of(node)) sum += row[column];
    return sum;
  }

  // Of 16 random bits. Squaring favours the start of the list.
  static std::size_t pick(std::size_t count, std::uint64_t bits) { return (bits & 0xffff) * count >> 16; }
  int pick_partner(int rank, std::uint64_t bits) const {
    const std::span<const Bond> own = bonds(rank);
    return own[pick(own.size(), pick(bits & 0xffff, bits))].peer;
  }

  int propose(int rank, std::uint64_t bits) const {
    const int node = node_[pick_partner(rank, bits)];
    const std::span<const Edge> nearby = setting_.nearby_.edges(node);
    const bool beside = (bits >> 32 & 7) < (seats_[node].count > 1 ? 2U : 7U) && !nearby.empty();
    return beside ? nearby[pick(nearby.size(), bits >> 16)].peer : node;
  }

  void visit(int rank) {
    const std::span<const Bond> own = bonds(rank);
    for (const auto [peer, weight] : own) weight_to_[peer] = weight;
    const int proposals = std::min<int>(2 * own.size(), 24);
    int here = price(rank, node_[rank]);
    for (int proposal = 0; proposal < proposals; ++proposal) {
      const std::uint64_t bits = random_.next();
      const int to = propose(rank, bits), loss = price(rank, to) - here;
      const float allowed = heat_ * kLuck[bits >> 54];
      // Of two ranks that gain by a swap one gains by itself, so it can be left to that one to ask.
      if (static_cast<float>(loss) > allowed || to == node_[rank]) continue;
      const Swap swap = best_swap(rank, to, bits >> 35);
      if (static_cast<float>(loss + swap.loss) > allowed) continue;
      make(rank, to, swap.partner);
      cost_ += loss + swap.loss;
      here = price(rank, to);
    }
    for (const Bond& bond : own) weight_to_[bond.peer] = 0;
    work_ += kProposalWork * (proposals + 1) + std::ssize(own);
  }

  // The tables take the two ranks to meet, but they only change places; hence the term for their own bond.
  Swap best_swap(int rank, int to, std::uint64_t bits) {
    constexpr int kMostAsked = 32;
    const int from = node_[rank], apart = setting_.target_.distance(from, to);
    const Seats& seats = seats_[to];
    std::size_t differing = 0;
    for (std::size_t d = 0; d < columns_.dimensions(); ++d) {
      trade_[differing] = {columns_.of(from)[d], columns_.of(to)[d]};
      differing += static_cast<std::size_t>(columns_.of(from)[d] != columns_.of(to)[d]);
    }
    const int asked = std::min(seats.taken, kMostAsked),
              first = seats.first + static_cast<int>(pick(seats.taken - asked + 1, bits));
    Swap best{seats.taken < seats.count ? 0 : INT32_MAX, -1};
    for (const int partner : std::span(seated_).subspan(first, asked)) {
      const int* row = &table_[partner * width_];
      int loss = 2 * weight_to_[partner] * apart;
      for (std::size_t d = 0; d < differing; ++d) loss += row[trade_[d].first] - row[trade_[d].second];
      best.partner = loss < best.loss ? partner : best.partner;
      best.loss = std::min(loss, best.loss);
    }
    work_ += 2 * kProposalWork + kPartnerWork * asked;
    return best;
  }

  void make(int rank, int to, int partner) {
    const int from = node_[rank];
    describe_move(from, to);
    spread(rank, 1);
    node_[rank] = to;
    if (partner >= 0) {
      spread(partner, -1);
      node_[partner] = from;
      std::swap(seat_of_[rank], seat_of_[partner]);
    } else {
      partner = seated_[seats_[from].first + --seats_[from].taken];  // closes the gap
      seat_of_[partner] = seat_of_[rank];
      seat_of_[rank] = seats_[to].first + seats_[to].taken++;
    }
    seated_[seat_of_[partner]] = partner;
    seated_[seat_of_[rank]] = rank;
    work_ += kMoveWork;
  }

  const Annealer& setting_;
  const Columns& columns_;
  Random random_;
  std::vector<int> ranks_;  // the caller's number for each
  std::size_t width_;
  std::vector<int> table_;
  std::vector<int> weight_to_;  // of the rank being visited
  std::vector<int> node_;
  std::vector<std::size_t> first_bond_;
  std::vector<Bond> bonds_;
  std::vector<Seats> seats_;  // of each node, in seated_
  std::vector<int> seated_, seat_of_;
  std::vector<Block> blocks_;
  std::vector<std::pair<int, int>> trade_{
      columns_.dimensions()};  // the columns that a partner gains and gives up
  float heat_ = 0;
  std::int64_t cost_ = 0;  // since the start
  std::int64_t work_ = 0;
};

Annealer::Annealer(const Graph& graph, const Target& target)
    : graph_(graph), target_(target), columns_(target), nearby_(nearby_nodes(target)) {
  double strongest = 1, lengths = 0, talking = 0;
  for (int rank = 0; rank < graph.size(); ++rank) {
    double sum = 0, squares = 0;
    for (const Edge& edge : graph.edges(rank)) {
      const auto bytes = static_cast<double>(edge.bytes);
      sum += bytes, squares += bytes * bytes;
    }
    strongest = std::max(strongest, sum);
    lengths += std::sqrt(squares);
    talking += sum > 0 ? 1 : 0;
  }
  scale_ = 0x1p28 / strongest / std::max(1, target.diameter());
  typical_ = lengths / std::max(1.0, talking) * scale_ * target.least_step();
}

bool Annealer::fits() const { return std::int64_t{graph_.size()} * columns_.count() <= 1 << 27; }

std::vector<int> Annealer::run(std::span<const int> node_of, const Schedule& schedule, Random random) const {
  return Chain(*this, node_of, random).run(schedule);
}

}  // namespace tessera::mapping
