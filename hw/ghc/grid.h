#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace tessera::hw::ghc {

// A switch, numbered by its coordinates with the first dimension fastest.
using Point = std::uint32_t;

inline constexpr int kMostDimensions = 20;
inline constexpr std::uint32_t kMostSwitches = 1 << 18;
inline constexpr std::uint32_t kMostLinks = 1 << 23;

// The geometry of a generalized hypercube. Points that differ in one coordinate only are neighbours, and
// the points that share all other coordinates form a line.
class Grid {
 public:
  // Throws BadInput past the limits.
  explicit Grid(std::vector<int> extents);
  static bool within_limits(std::span<const int> extents);

  int dimensions() const { return static_cast<int>(extents_.size()); }
  std::span<const int> extents() const { return extents_; }
  int extent(int d) const { return extents_[d]; }
  std::uint32_t stride(int d) const { return strides_[d]; }
  std::uint32_t size() const { return strides_.back(); }
  int degree() const { return degree_; }

  int coordinate(Point point, int d) const { return coordinates_[point * extents_.size() + d]; }
  // The point with this value in dimension d, on the same line.
  Point moved(Point point, int d, int value) const {
    return point + (value - coordinate(point, d)) * strides_[d];
  }

  int hops(Point a, Point b) const {
    int total = 0;
    for (int d = 0; d < dimensions(); ++d) total += coordinate(a, d) != coordinate(b, d) ? 1 : 0;
    return total;
  }
  // The dimension of the line through two neighbours.
  int dimension_between(Point a, Point b) const {
    int d = 0;
    while (coordinate(a, d) == coordinate(b, d)) ++d;
    return d;
  }

  // Calls visit(neighbour, dimension).
  void each_neighbour(Point point, auto&& visit) const {
    for (int d = 0; d < dimensions(); ++d) {
      for (int value = 0; value < extents_[d]; ++value) {
        if (const Point other = moved(point, d, value); other != point) visit(other, d);
      }
    }
  }
  // Calls visit(first point) for each line of dimension d.
  void each_line(int d, auto&& visit) const {
    for (Point block = 0; block < size(); block += strides_[d + 1]) {
      for (Point first = block; first < block + strides_[d]; ++first) visit(first);
    }
  }

  std::string position(Point point) const;  // "0,3,1"
  std::string text() const;                 // "4x4x3"

 private:
  std::vector<int> extents_;
  std::vector<std::uint32_t> strides_{1};  // and then the size
  std::vector<std::uint16_t> coordinates_;
  int degree_ = 0;
};

}  // namespace tessera::hw::ghc
