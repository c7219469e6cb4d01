#pragma once

#include <cstdint>
#include <utility>

namespace tessera::mapping {

// SplitMix64. The standard distributions and std::shuffle differ between libraries, and a seed must give
// the same mapping everywhere.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }

  int below(std::uint64_t bound) { return static_cast<int>((next() >> 32) * bound >> 32); }
  // Strictly between 0 and 1.
  double uniform() { return (static_cast<double>(next() >> 12) + 0.5) * 0x1p-52; }
  // A stream of its own for each task, so that the order in which threads take tasks changes nothing.
  Random fork(std::uint64_t task) const { return Random(Random(state_ ^ Random(task).next()).next()); }

  template <class Items>
  void shuffle(Items& items) {
    for (std::size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace tessera::mapping
