#include "partition/ghc/search/hilbert.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace tessera::partition::ghc {
namespace {

// J. Skilling, "Programming the Hilbert curve" (2004): turns coordinates into the digits of their index.
void to_hilbert_digits(std::span<std::uint32_t> x, int bits) {
  for (std::uint32_t bit = (1U << bits) >> 1; bit > 1; bit >>= 1) {
    for (std::uint32_t& value : x) {
      const bool invert = (value & bit) != 0;
      const std::uint32_t change = invert ? bit - 1 : (x[0] ^ value) & (bit - 1);
      x[0] ^= change;
      if (!invert) value ^= change;
    }
  }
  for (std::size_t d = 1; d < x.size(); ++d) x[d] ^= x[d - 1];
  std::uint32_t gray = 0;
  for (std::uint32_t rest = x.back() >> 1; rest != 0; rest >>= 1) gray ^= rest;
  for (std::uint32_t& value : x) value ^= gray;
}

std::array<std::uint64_t, 2> hilbert_index(const Grid& grid, Point point, int bits) {
  std::array<std::uint32_t, hw::ghc::kMostDimensions> room{};
  std::size_t used = 0;
  for (int d = 0; d < grid.dimensions(); ++d) {
    if (grid.extent(d) > 1) room[used++] = grid.coordinate(point, d);
  }
  const auto digits = std::span(room).first(std::max<std::size_t>(used, 1));
  to_hilbert_digits(digits, bits);
  std::array<std::uint64_t, 2> index{};
  for (int bit = bits; bit-- > 0;) {
    for (const std::uint32_t digit : digits)
      index = {index[0] << 1 | index[1] >> 63, index[1] << 1 | (digit >> bit & 1)};
  }
  return index;
}

}  // namespace

HilbertSearch::HilbertSearch(const Stock& stock, Selection& selection, Judge& judge)
    : stock_(stock), grid_(stock.cube().grid()), selection_(selection), judge_(judge), singles_(grid_) {
  curve_.reserve(grid_.size());
  line_.reserve(stock.cube().nodes().size());
  for (int d = 0; d < grid_.dimensions(); ++d) {
    for (int e = 0; e < d; ++e) pairs_.resize(pairs_.size() + grid_.extent(d) * grid_.extent(e));
  }
}

void HilbertSearch::lay_curve() {
  const int bits = std::bit_width(static_cast<unsigned>(std::ranges::max(grid_.extents()) - 1));
  for (Point point = 0; point < grid_.size(); ++point)
    curve_.push_back({hilbert_index(grid_, point, bits), point});
  std::ranges::sort(curve_, {}, &Stop::index);
}

// Where a quota forbids some nodes of the cluster, the next ones along the curve stand in.
void HilbertSearch::run() {
  if (curve_.empty()) lay_curve();
  line_.clear();
  for (const Stop& stop : curve_) {
    for (auto site = stock_.first_site(stop.point); site < stock_.first_site(stop.point + 1); ++site) {
      line_.insert(line_.end(), stock_.sites()[site].room, site);
    }
  }
  for (std::size_t i = best_start(); selection_.lacking() > 0; i = (i + 1) % line_.size()) {
    if (selection_.allowed(line_[i]) > 0) selection_.add(line_[i], 1);
  }
  judge_.consider(selection_);
  selection_.clear();
}

std::size_t HilbertSearch::best_start() {
  std::ranges::fill(singles_.cells(), 0);
  std::ranges::fill(pairs_, 0);
  size_ = 0;
  for (const Point point : stock_.required()) count_at(point, 1);
  std::int64_t squares = 0;
  std::pair<std::int64_t, std::size_t> best{std::numeric_limits<std::int64_t>::max(), 0};
  for (std::size_t end = 0; end < line_.size(); ++end) {
    squares += count_at(stock_.sites()[line_[end]].point, 1);
    if (end + 1 < stock_.wanted()) continue;
    const std::size_t start = end + 1 - stock_.wanted();
    best = std::min(best, {squares, start});
    squares -= count_at(stock_.sites()[line_[start]].point, -1);
  }
  return best.second;
}

// Adds or removes a node, and returns the sum of its squared hops to the others. A squared distance counts
// the ordered pairs of dimensions in both of which two nodes differ.
std::int64_t HilbertSearch::count_at(Point point, int change) {
  const auto alike = [&](int d) { return singles_.at(d, grid_.coordinate(point, d)); };
  std::int64_t squares = 0;
  std::size_t first = 0;
  for (int d = 0; d < grid_.dimensions(); ++d) {
    squares += size_ - alike(d);
    for (int e = 0; e < d; first += grid_.extent(d) * grid_.extent(e++)) {
      std::int32_t& both =
          pairs_[first + grid_.coordinate(point, d) * grid_.extent(e) + grid_.coordinate(point, e)];
      squares += 2 * (size_ - alike(d) - alike(e) + both);
      both += change;
    }
  }
  for (int d = 0; d < grid_.dimensions(); ++d) singles_.at(d, grid_.coordinate(point, d)) += change;
  size_ += change;
  return squares;
}

}  // namespace tessera::partition::ghc
