#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstdint>
#include <span>
#include <vector>

#include "hw/things.h"

namespace tessera::hw {

template <class T>
concept Several = std::same_as<T, Run> || std::same_as<T, Things>;

// One bit for each thing of a machine. Only construction allocates: assigning a mask of the same size
// reuses the room. Bits past size() are always zero.
class Mask {
 public:
  using Word = std::uint64_t;
  static constexpr std::uint32_t kWordBits = 64;

  Mask() = default;
  explicit Mask(std::uint32_t size, bool value = false)
      : words_((size + kWordBits - 1) / kWordBits), size_(size) {
    if (value) set(Run{0, size});
  }

  std::uint32_t size() const { return size_; }
  std::span<const Word> words() const { return words_; }
  std::span<Word> words() { return words_; }

  bool test(Thing thing) const { return (words_[thing / kWordBits] >> thing % kWordBits & 1) != 0; }
  void set(Thing thing) { words_[thing / kWordBits] |= Word{1} << thing % kWordBits; }
  void reset(Thing thing) { words_[thing / kWordBits] &= ~(Word{1} << thing % kWordBits); }
  void clear() { std::ranges::fill(words_, 0); }

  void set(const Several auto& things) {
    each_word(things, [&](std::size_t i, Word bits) { words_[i] |= bits; });
  }
  void reset(const Several auto& things) {
    each_word(things, [&](std::size_t i, Word bits) { words_[i] &= ~bits; });
  }
  std::uint32_t count(const Several auto& things) const {
    std::uint32_t total = 0;
    each_word(things, [&](std::size_t i, Word bits) { total += std::popcount(words_[i] & bits); });
    return total;
  }
  bool any(const Several auto& things) const {
    Word found = 0;
    each_word(things, [&](std::size_t i, Word bits) { found |= words_[i] & bits; });
    return found != 0;
  }
  bool all(const Several auto& things) const {
    Word missing = 0;
    each_word(things, [&](std::size_t i, Word bits) { missing |= ~words_[i] & bits; });
    return missing == 0;
  }

  // The first set bit at or after `from`, or size().
  Thing next(Thing from) const {
    Word from_here = ~Word{0} << from % kWordBits;
    for (std::size_t i = from / kWordBits; i < words_.size(); ++i, from_here = ~Word{0}) {
      if (const Word bits = words_[i] & from_here) return i * kWordBits + std::countr_zero(bits);
    }
    return size_;
  }

  Mask& operator&=(const Mask& other) {
    return combine(other, [](Word a, Word b) { return a & b; });
  }
  Mask& operator|=(const Mask& other) {
    return combine(other, [](Word a, Word b) { return a | b; });
  }
  Mask& operator-=(const Mask& other) {
    return combine(other, [](Word a, Word b) { return a & ~b; });
  }
  bool operator==(const Mask&) const = default;

 private:
  static void each_word(Run run, auto&& visit) {
    if (run.count == 0) return;
    const std::size_t last = (run.end() - 1) / kWordBits;
    Word bits = ~Word{0} << run.first % kWordBits;
    for (std::size_t i = run.first / kWordBits; i < last; ++i, bits = ~Word{0}) visit(i, bits);
    visit(last, bits & ~Word{0} >> (-run.end() % kWordBits));
  }
  static void each_word(const Things& things, auto&& visit) {
    for (const Run run : things.runs()) each_word(run, visit);
  }

  Mask& combine(const Mask& other, auto operation) {
    std::ranges::transform(words_, other.words_, words_.begin(), operation);
    return *this;
  }

  std::vector<Word> words_;
  std::uint32_t size_ = 0;
};

}  // namespace tessera::hw
