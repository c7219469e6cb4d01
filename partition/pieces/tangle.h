#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "hw/things.h"

namespace tessera::partition::pieces {

// Which pieces share which nodes, for the exact search. It strikes pieces out and brings them back, and keeps
// for each node the number that are left on it. Nodes are numbered as they are met, and pieces as they come.
class Tangle {
 public:
  using Mark = std::size_t;

  // How some of the nodes stand.
  struct Outlook {
    std::uint32_t coverable = 0;  // those with a piece left
    std::uint32_t urgent = 0;     // if there are any: the least harmful piece on the one that has the fewest
  };

  // `most_members` bounds the nodes of all pieces together.
  Tangle(std::uint32_t unit_count, std::size_t most_members);

  // Starts on pieces of one size. False if it cannot hold so many.
  bool open(std::uint32_t size, std::size_t pieces);
  void add(const hw::Things& nodes);
  std::uint32_t node_count() const { return met_.size(); }
  // After the last add().
  void close();

  Outlook look_at(hw::Run nodes);
  void strike(std::uint32_t piece);
  void strike_overlapping(std::uint32_t piece);
  Mark mark() const { return struck_.size(); }
  void roll_back(Mark mark);

  // About how many nodes it has looked at since the last call.
  std::int64_t take_work() { return std::exchange(work_, 0); }

 private:
  static constexpr std::uint32_t kUnmet = ~std::uint32_t{0};

  std::span<const std::uint32_t> members(std::uint32_t piece) const {
    return std::span(members_).subspan(std::size_t{piece} * size_, size_);
  }
  std::span<const std::uint32_t> pieces_on(std::uint32_t node) const {
    return std::span(on_).subspan(first_on_[node], first_on_[node + 1] - first_on_[node]);
  }
  std::uint32_t least_harmful_on(std::uint32_t node);

  std::uint32_t size_ = 1;
  std::vector<std::uint32_t> numbers_;   // by unit
  std::vector<hw::Thing> met_;           // the unit of each node
  std::vector<std::uint32_t> members_;   // piece by piece
  std::vector<std::uint32_t> on_;        // pieces, node by node
  std::vector<std::uint32_t> first_on_;  // by node, and then the end
  std::vector<std::uint32_t> left_;      // by node
  std::vector<std::uint8_t> out_;        // by piece
  std::vector<std::uint32_t> struck_;
  std::int64_t work_ = 0;
};

}  // namespace tessera::partition::pieces
