// A piece of a torus3d is one of its placements at one of that placement's anchors. It goes to the fullest
// torus, and there to where it spoils the least of the larger boxes that are still free.
//
// Both questions are sums over a window that slides round each axis, so their time does not depend on the
// size of a box. The Blue Gene walk was turned down for this: it chooses members and cables in rings of up to
// 16, while these boxes are fixed, hold no cables, and lie in toruses of up to 1,024 a side with holes.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <set>
#include <utility>

#include "hw/text/error.h"
#include "hw/text/words.h"
#include "partition/pieces/sites.h"

namespace tessera::partition::pieces {
namespace {

using hw::Torus3d;
using Vector = Torus3d::Vector;

constexpr int kAxes = 3;
// The cells that scoring may visit in one torus. Only hundreds of placements in a huge one reach it.
constexpr std::int64_t kMostSurveyed = 4'000'000;
constexpr std::int64_t kPerSpoiltNode = kAxes * Torus3d::kLongest;  // more than any diameter
constexpr std::int64_t kPerForm = std::int64_t{1} << 42;

std::uint32_t volume_of(const Vector& dims) { return dims[0] * dims[1] * dims[2]; }
int wrapped(int position, int length) { return position < length ? position : position - length; }

// Along an axis that a box spans, all its anchors give the same nodes.
int anchor_count(const Torus3d& torus, const Torus3d::Box& box, int d) {
  return box.dims[d] == torus.dims[d] ? 1 : torus.dims[d] / std::gcd(box.spacing[d], torus.dims[d]);
}

// In Slurm's order, x outermost.
void each_anchor(const Torus3d& torus, const Torus3d::Box& box, auto&& visit) {
  const Vector counts{anchor_count(torus, box, 0), anchor_count(torus, box, 1), anchor_count(torus, box, 2)};
  const auto next = [&](int position, int d) { return wrapped(position + box.spacing[d], torus.dims[d]); };
  for (int i = 0, x = box.seed[0]; i < counts[0]; ++i, x = next(x, 0)) {
    for (int j = 0, y = box.seed[1]; j < counts[1]; ++j, y = next(y, 1)) {
      for (int k = 0, z = box.seed[2]; k < counts[2]; ++k, z = next(z, 2)) visit(Vector{x, y, z});
    }
  }
}

Vector anchor_of(const Torus3d& torus, const Piece& piece) {
  const auto cell = static_cast<int>(piece.anchor);
  return {cell % torus.dims[0], cell / torus.dims[0] % torus.dims[1], cell / torus.dims[0] / torus.dims[1]};
}

int diameter(const Torus3d& torus, const Vector& dims) {
  int hops = 0;
  for (int d = 0; d < kAxes; ++d) hops += dims[d] == torus.dims[d] ? dims[d] / 2 : dims[d] - 1;
  return hops;
}

// Gives each cell of one ring the sum of the `width` cells that start `back` before it.
void sum_along(int* first, int stride, int length, int back, int width) {
  std::array<int, Torus3d::kLongest> ring;
  for (int i = 0, from = wrapped(length - back, length); i < length; ++i, from = wrapped(from + 1, length)) {
    ring[i] = first[from * stride];
  }
  int sum = std::accumulate(ring.begin(), ring.begin() + width, 0);
  for (int i = 0; i < length; ++i) {
    first[i * stride] = sum;
    sum += ring[wrapped(i + width, length)] - ring[i];
  }
}

// Gives each cell the sum over the anchors from which a box of `theirs` would overlap one of `mine` there.
void sum_overlaps(const Torus3d& torus, const Vector& mine, const Vector& theirs, std::vector<int>& cells) {
  for (int d = 0, stride = 1; d < kAxes; stride *= torus.dims[d++]) {
    const int width = std::min(mine[d] + theirs[d] - 1, torus.dims[d]);
    for (int plane = 0; width > 1 && plane < std::ssize(cells); plane += stride * torus.dims[d]) {
      for (int first = plane; first < plane + stride; ++first) {
        sum_along(&cells[first], stride, torus.dims[d], theirs[d] - 1, width);
      }
    }
  }
}

class TorusSites final : public Sites {
 public:
  explicit TorusSites(const hw::Toruses& toruses) : view_(toruses) {
    std::set<std::uint32_t> sizes;
    for (const Torus3d& torus : toruses.toruses()) {
      sums_.reserve(torus.cells.size());
      larger_.reserve(torus.cells.size());
      for (const Torus3d::Box& box : torus.placements) {
        sizes.insert(volume_of(box.dims));
        anchors_ += volume_of(
            {anchor_count(torus, box, 0), anchor_count(torus, box, 1), anchor_count(torus, box, 2)});
      }
    }
    sizes_.assign(sizes.begin(), sizes.end());
  }

  std::span<const std::uint32_t> sizes() const override { return sizes_; }
  std::string size_rule(std::uint32_t size) const override {
    if (sizes_.empty()) return "the toruses define no placement";
    return fmt::format("no placement has {}; they have {}", counted(size, "node"), fmt::join(sizes_, ", "));
  }
  bool are_rings() const override { return false; }
  std::size_t most_pieces() const override { return anchors_; }

  std::optional<std::int64_t> rank(std::uint32_t group, const Query& query) const override {
    const std::uint32_t free = query.free.count(view_.groups()[group]);
    return free < query.size ? std::nullopt : std::optional<std::int64_t>(free);
  }

  void list(std::uint32_t group, Query& query, std::vector<Piece>& pieces) override {
    const Torus3d& torus = view_.toruses()[group];
    for (std::uint32_t form = 0; form < torus.placements.size() && query.budget >= 0; ++form) {
      if (volume_of(torus.placements[form].dims) != query.size) continue;
      query.budget -= std::ssize(torus.cells);
      each_free(torus, torus.placements[form], query.free, false, [&](std::uint32_t anchor) {
        append({group, form, anchor}, query, pieces);
      });
    }
  }

  // Slurm stays with the first placement that is free anywhere, and counts only the boxes of the next larger
  // one.
  void score(std::span<Piece> pieces, const Query& query) override {
    const Torus3d& torus = view_.toruses()[pieces.front().group];
    for (Piece& piece : pieces) {
      piece.cost =
          query.as_slurm ? piece.form * kPerForm : diameter(torus, torus.placements[piece.form].dims);
    }
    const auto size_if_larger = [&](const Torus3d::Box& box) {
      return volume_of(box.dims) > query.size ? volume_of(box.dims) : UINT32_MAX;
    };
    const Torus3d::Box& next = *std::ranges::min_element(torus.placements, {}, size_if_larger);
    std::int64_t surveyed = 0;
    for (const Torus3d::Box& box : torus.placements) {
      if (volume_of(box.dims) <= query.size || (query.as_slurm && &box != &next)) continue;
      surveyed += add_spoilt(torus, box, query, pieces);
      if (surveyed > kMostSurveyed) return;
    }
  }

  void add_nodes(const Piece& piece, hw::Things& nodes) const override {
    const Torus3d& torus = view_.toruses()[piece.group];
    const Vector& dims = torus.placements[piece.form].dims;
    const Vector anchor = anchor_of(torus, piece);
    const auto at = [&](int d, int offset) { return wrapped(anchor[d] + offset, torus.dims[d]); };
    for (int z = 0; z < dims[2]; ++z) {
      for (int y = 0; y < dims[1]; ++y) {
        for (int x = 0; x < dims[0]; ++x)
          nodes.add(torus.cells[torus.cell_at({at(0, x), at(1, y), at(2, z)})]);
      }
    }
  }

  hw::Shape shape_of(const Piece& piece) const override {
    const Torus3d& torus = view_.toruses()[piece.group];
    hw::Shape shape{.axes = kAxes};
    for (int d = 0; d < kAxes; ++d) {
      shape.lengths[d] = torus.placements[piece.form].dims[d];
      shape.wraps |= (shape.lengths[d] == torus.dims[d] ? 1U : 0U) << d;
    }
    return shape;
  }

  // Distinct nodes that fill a box are all of it, so it is enough that each axis has them within the box's
  // span.
  bool is_piece(std::uint32_t group, std::span<const hw::Thing> nodes) const override {
    const Torus3d& torus = view_.toruses()[group];
    return std::ranges::any_of(torus.placements, [&](const Torus3d::Box& box) {
      const auto within_some_span = [&](int d) {
        const int length = torus.dims[d];
        for (int i = 0; i < length; ++i) {
          const int anchor = (box.seed[d] + i * box.spacing[d]) % length;
          const auto inside = [&](hw::Thing node) {
            return (view_.coordinates_of(node)[d] - anchor + length) % length < box.dims[d];
          };
          if (std::ranges::all_of(nodes, inside)) return true;
        }
        return false;
      };
      return volume_of(box.dims) == nodes.size() && within_some_span(0) && within_some_span(1) &&
             within_some_span(2);
    });
  }

 private:
  void each_free(const Torus3d& torus, const Torus3d::Box& box, const hw::Mask& free, bool holes_are_free,
                 auto&& visit) {
    sums_.resize(torus.cells.size());
    std::ranges::transform(torus.cells, sums_.begin(), [&](hw::Thing node) {
      return (node == Torus3d::kHole ? holes_are_free : free.test(node)) ? 0 : 1;
    });
    sum_overlaps(torus, box.dims, {1, 1, 1}, sums_);
    each_anchor(torus, box, [&](const Vector& anchor) {
      if (sums_[torus.cell_at(anchor)] == 0) visit(torus.cell_at(anchor));
    });
  }

  // Charges each piece for the free boxes of a larger placement that it overlaps. Returns the cells visited.
  std::int64_t add_spoilt(const Torus3d& torus, const Torus3d::Box& box, const Query& query,
                          std::span<Piece> pieces) {
    larger_.clear();
    each_free(torus, box, query.free, query.as_slurm,
              [&](std::uint32_t anchor) { larger_.push_back(anchor); });
    std::int64_t visited = std::ssize(sums_);
    for (std::size_t i = 0; i < pieces.size() && !larger_.empty(); ++i) {
      if (i == 0 || pieces[i].form != pieces[i - 1].form) {
        std::ranges::fill(sums_, 0);
        for (const std::uint32_t anchor : larger_) sums_[anchor] = 1;
        sum_overlaps(torus, torus.placements[pieces[i].form].dims, box.dims, sums_);
        visited += std::ssize(sums_);
      }
      pieces[i].cost += sums_[pieces[i].anchor] * (query.as_slurm ? 1 : kPerSpoiltNode * volume_of(box.dims));
    }
    return visited;
  }

  const hw::Toruses& view_;
  std::vector<std::uint32_t> sizes_;
  std::size_t anchors_ = 0;
  std::vector<int> sums_;              // by cell of the torus at hand
  std::vector<std::uint32_t> larger_;  // the free anchors of one larger placement
};

}  // namespace

std::unique_ptr<Sites> sites_of(const hw::Toruses& toruses) { return std::make_unique<TorusSites>(toruses); }

}  // namespace tessera::partition::pieces
