#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <vector>

namespace tessera::hw {

// A place in a machine's one space of things. The units, on which jobs run, come first: nodes, or node
// boards. Cables, links and whatever else a job can hold or depend on follow.
using Thing = std::uint32_t;

// Consecutive things.
struct Run {
  Thing first = 0;
  std::uint32_t count = 0;

  Thing end() const { return first + count; }
  bool operator==(const Run&) const = default;
};

// Things in a chosen order. They are kept as runs, so a midplane or a whole block costs one entry, and
// testing it against a mask costs a word or two. Adding allocates nothing within the reserved room.
class Things {
 public:
  class Iterator {
   public:
    using iterator_category = std::forward_iterator_tag;
    using value_type = Thing;
    using difference_type = std::ptrdiff_t;
    using pointer = const Thing*;
    using reference = Thing;

    Iterator() = default;
    explicit Iterator(const Run* run) : run_(run) {}
    Thing operator*() const { return run_->first + offset_; }
    Iterator& operator++() {
      if (++offset_ == run_->count) *this = Iterator(run_ + 1);
      return *this;
    }
    Iterator operator++(int) {
      const Iterator before = *this;
      ++*this;
      return before;
    }
    bool operator==(const Iterator&) const = default;

   private:
    const Run* run_ = nullptr;
    std::uint32_t offset_ = 0;
  };

  void add(Thing first, std::uint32_t count = 1) {
    if (count == 0) return;
    if (!runs_.empty() && runs_.back().end() == first) {
      runs_.back().count += count;
    } else {
      runs_.push_back({first, count});
    }
    size_ += count;
  }
  void add(const Things& others) {
    for (const Run run : others.runs_) add(run.first, run.count);
  }
  void clear() {
    runs_.clear();
    size_ = 0;
  }
  void reserve(std::size_t runs) { runs_.reserve(runs); }

  std::uint32_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Thing front() const { return runs_.front().first; }
  std::span<const Run> runs() const { return runs_; }
  Iterator begin() const { return Iterator(runs_.data()); }
  Iterator end() const { return Iterator(runs_.data() + runs_.size()); }
  bool operator==(const Things&) const = default;

 private:
  std::vector<Run> runs_;
  std::uint32_t size_ = 0;
};

}  // namespace tessera::hw
