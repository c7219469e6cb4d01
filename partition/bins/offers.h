#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace tessera::partition::bins {

// Places that a job could draw nodes from. Each has a grade that holds its index in the lowest bits, so that
// comparing two is one instruction and never a tie. Less is better.
class Offers {
 public:
  using Grade = std::uint64_t;
  static constexpr Grade kWorst = ~Grade{0};

  // `tier` counts first, then the tightest fit, then the fewest free nodes `around` it.
  static Grade grade(std::uint32_t tier, std::uint32_t free, std::uint32_t around, std::uint32_t index) {
    return ((Grade{tier} << kIndexBits | free) << kAroundBits | std::min(around, (1U << kAroundBits) - 1))
               << kIndexBits |
           index;
  }
  static std::uint32_t index_of(Grade grade) { return grade & ((1U << kIndexBits) - 1); }

  explicit Offers(std::size_t most) : offers_(most) {}

  void clear() {
    size_ = 0;
    ranked_ = false;
  }
  void add(Grade grade, std::uint32_t supply = 0) { offers_[size_++] = {grade, supply}; }

  // The index of the best that is left. Nothing may be added once this has been called.
  std::optional<std::uint32_t> pop() {
    if (size_ == 0) return std::nullopt;
    const auto worse = [](const Offer& a, const Offer& b) { return a.grade > b.grade; };
    if (!std::exchange(ranked_, true)) std::make_heap(offers_.begin(), end(), worse);
    std::pop_heap(offers_.begin(), end(), worse);
    return index_of(offers_[--size_].grade);
  }

  // Gathers `want` nodes from as few offers as there can be, and from no more than `limit`: the richest,
  // until one can give the rest, and then the best of those that can. `draw(index, want)` returns what it
  // got, which under a quota may be less than was offered. So does this.
  std::uint32_t gather(std::uint32_t want, std::uint32_t limit, auto&& draw) {
    const auto poorer = [](const Offer& a, const Offer& b) {
      return a.supply != b.supply ? a.supply < b.supply : a.grade > b.grade;
    };
    std::make_heap(offers_.begin(), end(), poorer);
    std::uint32_t got = 0;
    while (got < want && limit > 0 && size_ > 0) {
      const bool last = offers_[0].supply >= want - got;
      if (!last) std::pop_heap(offers_.begin(), end(), poorer);
      const std::uint32_t drawn =
          draw(index_of(remove(last ? best_with(want - got) : size_ - 1).grade), want - got);
      got += drawn;
      limit -= drawn > 0 ? 1 : 0;
      if (last && got < want) std::make_heap(offers_.begin(), end(), poorer);
    }
    return got;
  }

 private:
  static constexpr int kIndexBits = 21;
  static constexpr int kAroundBits = 17;

  struct Offer {
    Grade grade;
    std::uint32_t supply;
  };

  std::vector<Offer>::iterator end() { return offers_.begin() + size_; }

  std::size_t best_with(std::uint32_t supply) const {
    std::size_t best = 0;
    Grade least = kWorst;
    for (std::size_t i = 0; i < size_; ++i) {
      if (offers_[i].grade < least && offers_[i].supply >= supply) {
        least = offers_[i].grade;
        best = i;
      }
    }
    return best;
  }

  Offer remove(std::size_t at) { return std::exchange(offers_[at], offers_[--size_]); }

  std::vector<Offer> offers_;
  std::size_t size_ = 0;
  bool ranked_ = false;
};

}  // namespace tessera::partition::bins
