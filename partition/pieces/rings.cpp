// A piece of a ring is a stretch of consecutive positions, which may wrap. It goes to the shortest free arc
// that is long enough, and to one end of it, so that what is left stays in one piece.

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "hw/text/error.h"
#include "hw/text/words.h"
#include "partition/bins/stock.h"
#include "partition/pieces/sites.h"

namespace tessera::partition::pieces {
namespace {

constexpr int kLongest = hw::Rings::kLongest;

// The free positions of one ring.
class Arcs {
 public:
  Arcs(std::span<const hw::Thing> ring, const hw::Mask& free) : size_(static_cast<int>(ring.size())) {
    for (int position = 0; position < size_; ++position)
      twice_ |= (free.test(ring[position]) ? 1U : 0U) << position;
    twice_ |= twice_ << size_;
  }

  int free_count() const { return std::popcount(twice_) / 2; }
  bool whole() const { return free_count() == size_; }
  // How many free positions follow one another from this one on, and before it.
  int from(int position) const { return std::min(std::countr_one(twice_ >> position), size_); }
  int before(int position) const {
    return whole() ? 0 : std::countl_one(twice_ << (2 * kLongest - size_ - position));
  }

 private:
  int size_;
  std::uint32_t twice_ = 0;  // once round the ring and again, so that an arc that wraps is a run of bits
};

class RingSites final : public Sites {
 public:
  explicit RingSites(const hw::Rings& rings) : rings_(rings), name_rank_(rings.nodes().size()) {
    for (const hw::Things& ring : rings.groups()) {
      positions_.emplace_back(ring.begin(), ring.end());
      sizes_.resize(std::max<std::size_t>(sizes_.size(), ring.size()));
    }
    std::iota(sizes_.begin(), sizes_.end(), 1);
    std::uint32_t rank = 0;
    for (const hw::Thing node : bins::by_name(rings.whole().units, rings.nodes())) name_rank_[node] = rank++;
  }

  std::span<const std::uint32_t> sizes() const override { return sizes_; }
  std::string size_rule(std::uint32_t size) const override {
    return fmt::format("{} must lie in one ring, and the longest has {}", counted(size, "node"),
                       sizes_.size());
  }
  bool are_rings() const override { return true; }
  std::size_t most_pieces() const override { return name_rank_.size(); }

  std::optional<std::int64_t> rank(std::uint32_t ring, const Query& query) const override {
    const Arcs arcs(positions_[ring], query.free);
    if (std::cmp_less(arcs.free_count(), query.size)) return std::nullopt;
    std::optional<std::int64_t> best;
    each_start(ring, arcs, query, [&](int start) {
      const std::int64_t cost = cost_of(ring, start, arcs, query);
      best = std::min(best.value_or(cost), cost);
    });
    return best;
  }

  void list(std::uint32_t ring, Query& query, std::vector<Piece>& pieces) override {
    each_start(ring, Arcs(positions_[ring], query.free), query, [&](int start) {
      append({ring, query.size, static_cast<std::uint32_t>(start)}, query, pieces);
    });
  }

  void score(std::span<Piece> pieces, const Query& query) override {
    const Arcs arcs(positions_[pieces.front().group], query.free);
    for (Piece& piece : pieces)
      piece.cost = cost_of(piece.group, static_cast<int>(piece.anchor), arcs, query);
  }

  void add_nodes(const Piece& piece, hw::Things& nodes) const override {
    const std::vector<hw::Thing>& ring = positions_[piece.group];
    for (std::uint32_t i = 0; i < piece.form; ++i) nodes.add(ring[(piece.anchor + i) % ring.size()]);
  }

  bool is_piece(std::uint32_t ring, std::span<const hw::Thing> nodes) const override {
    const auto apart = [&](hw::Thing node, hw::Thing next) {
      return (rings_.position_of(node) + 1) % rings_.groups()[ring].size() != rings_.position_of(next);
    };
    return std::ranges::adjacent_find(nodes, apart) == nodes.end();
  }

 private:
  void each_start(std::uint32_t ring, const Arcs& arcs, const Query& query, auto&& visit) const {
    const auto starts = static_cast<int>(query.size == positions_[ring].size() ? 1 : positions_[ring].size());
    for (int start = 0; start < starts; ++start) {
      if (std::cmp_greater_equal(arcs.from(start), query.size)) visit(start);
    }
  }

  // Slurm takes the ring with the fewest free nodes, and for a job of one the first node by name.
  std::int64_t cost_of(std::uint32_t ring, int start, const Arcs& arcs, const Query& query) const {
    if (query.as_slurm) return query.by_name ? name_rank_[positions_[ring][start]] : arcs.free_count();
    const int arc = arcs.before(start) + arcs.from(start);
    const bool splits_it = arcs.before(start) != 0 && std::cmp_not_equal(arcs.from(start), query.size);
    return ((arc * 2 + (arcs.whole() ? 1 : 0)) * 2 + (splits_it ? 1 : 0)) * (kLongest + 1) +
           arcs.free_count();
  }

  const hw::Rings& rings_;
  std::vector<std::vector<hw::Thing>> positions_;  // by ring
  std::vector<std::uint32_t> name_rank_;           // by node
  std::vector<std::uint32_t> sizes_;
};

}  // namespace

std::unique_ptr<Sites> sites_of(const hw::Rings& rings) { return std::make_unique<RingSites>(rings); }

}  // namespace tessera::partition::pieces
