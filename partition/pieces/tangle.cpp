#include "partition/pieces/tangle.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace tessera::partition::pieces {

Tangle::Tangle(std::uint32_t unit_count, std::size_t most_members) : numbers_(unit_count, kUnmet) {
  for (auto* by_node : {&met_, &first_on_, &left_}) by_node->reserve(unit_count + 1);
  for (auto* by_member : {&members_, &on_, &struck_}) by_member->reserve(most_members);
  out_.reserve(most_members);
}

bool Tangle::open(std::uint32_t size, std::size_t pieces) {
  if (pieces * size > members_.capacity()) return false;
  for (const hw::Thing unit : met_) numbers_[unit] = kUnmet;
  for (auto* list : {&met_, &members_, &left_, &struck_}) list->clear();
  out_.assign(pieces, 0);
  size_ = size;
  return true;
}

void Tangle::add(const hw::Things& nodes) {
  for (const hw::Thing unit : nodes) {
    if (numbers_[unit] == kUnmet) {
      numbers_[unit] = met_.size();
      met_.push_back(unit);
      left_.push_back(0);
    }
    ++left_[members_.emplace_back(numbers_[unit])];
  }
}

// A counting sort: each node's entry starts at the end of its share, and moves down as that is filled.
void Tangle::close() {
  first_on_.assign(left_.size() + 1, members_.size());
  std::partial_sum(left_.begin(), left_.end(), first_on_.begin());
  on_.resize(members_.size());
  for (std::size_t i = members_.size(); i-- > 0;) on_[--first_on_[members_[i]]] = i / size_;
}

Tangle::Outlook Tangle::look_at(hw::Run nodes) {
  work_ += nodes.count;
  const auto left = std::span(left_).subspan(nodes.first, nodes.count);
  const auto coverable = static_cast<std::uint32_t>(nodes.count - std::ranges::count(left, 0));
  if (coverable == 0) return {};
  const auto fewest =
      std::ranges::min_element(left, {}, [](std::uint32_t count) { return count - 1; });  // 0 wraps
  return {coverable, least_harmful_on(nodes.first + (fewest - left.begin()))};
}

std::uint32_t Tangle::least_harmful_on(std::uint32_t node) {
  work_ += std::int64_t{left_[node]} * size_;
  return *std::ranges::min_element(pieces_on(node), {}, [&](std::uint32_t piece) {
    if (out_[piece] != 0) return std::numeric_limits<std::uint32_t>::max();
    std::uint32_t rivals = 0;
    for (const std::uint32_t member : members(piece)) rivals += left_[member];
    return rivals;
  });
}

void Tangle::strike(std::uint32_t piece) {
  ++work_;
  if (std::exchange(out_[piece], 1) != 0) return;
  work_ += 2 * size_;
  struck_.push_back(piece);
  for (const std::uint32_t node : members(piece)) --left_[node];
}

void Tangle::strike_overlapping(std::uint32_t piece) {
  for (const std::uint32_t node : members(piece)) {
    for (const std::uint32_t other : pieces_on(node)) strike(other);
  }
}

void Tangle::roll_back(Mark mark) {
  for (; struck_.size() > mark; struck_.pop_back()) {
    out_[struck_.back()] = 0;
    for (const std::uint32_t node : members(struck_.back())) ++left_[node];
  }
}

}  // namespace tessera::partition::pieces
