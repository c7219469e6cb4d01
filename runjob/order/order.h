#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hw/layout.h"

namespace tessera::runjob {

inline constexpr std::string_view kLetters = "ABCDET";
inline constexpr std::size_t kT = 5;

// A, B, C, D, E and T: a rank's coordinates, or a job's extents, whose T is the ranks per node.
using Point = std::array<int, kLetters.size()>;

// Where one rank runs.
struct Slot {
  std::uint32_t node = 0;  // an index into Layout::nodes
  std::uint32_t t = 0;     // its place among the ranks of that node

  bool operator==(const Slot&) const = default;
};

// Indexed by rank.
using Slots = std::vector<Slot>;

// Whether the nodes are a five-axis grid, as a Blue Gene block's are.
bool has_abcde(const hw::Layout& layout);

// Any other layout counts as one line along A.
Point extents_of(const hw::Layout& layout, int ranks_per_node);
std::size_t slot_count(const Point& extents);
Slot slot_at(const Point& point, const Point& extents);

// A permutation of ABCDET. The rightmost letter varies fastest.
class Order {
 public:
  Order() = default;  // ABCDET

  // Nothing unless the text is the six capitals, once each.
  static std::optional<Order> parse(std::string_view text);

  const std::string& text() const { return letters_; }
  // The first `ranks` slots of the enumeration, which must have that many.
  Slots slots(const Point& extents, std::size_t ranks) const;

 private:
  explicit Order(std::string_view letters) : letters_(letters) {}

  std::string letters_{kLetters};
};

}  // namespace tessera::runjob
