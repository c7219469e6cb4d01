#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "hw/mask.h"
#include "partition/torus/block.h"

namespace tessera::partition::torus {

// The levels of a machine's nesting. The inner ones run along the bits of a word, and this one across words.
inline constexpr int kOuter = kDimensions - 1;

// Layers of up to 64 midplanes, as every machine that IBM built has, take one register. The others take two.
using WideWord = __uint128_t;

inline int count_bits(std::uint64_t bits) { return std::popcount(bits); }
inline int lowest_bit(std::uint64_t bits) { return std::countr_zero(bits); }
inline int count_bits(WideWord bits) {
  return count_bits(static_cast<std::uint64_t>(bits)) + count_bits(static_cast<std::uint64_t>(bits >> 64));
}
inline int lowest_bit(WideWord bits) {
  const auto low = static_cast<std::uint64_t>(bits);
  return low != 0 ? lowest_bit(low) : 64 + lowest_bit(static_cast<std::uint64_t>(bits >> 64));
}

// `count` bits of a mask's words, from any place.
template <class Word>
Word bits_at(std::span<const std::uint64_t> words, std::uint32_t first, int count) {
  Word bits = words[first / 64] >> first % 64;
  for (int have = 64 - static_cast<int>(first % 64); have < count; have += 64) {
    bits |= static_cast<Word>(words[(first + have) / 64]) << have;
  }
  return bits & ~Word{0} >> (8 * sizeof(Word) - count);
}

// The midplanes that have one coordinate in the outer dimension, a bit for each.
template <class Word>
struct Layer {
  Word free = 0;                           // could be a member of a large block
  Word passable = 0;                       // could be passed through
  std::array<Word, kDimensions> cables{};  // by level: the cable that leaves it is free
};

// A machine's midplanes as a few words, on which one instruction asks a question of a whole layer.
template <class Word>
class Grid {
 public:
  explicit Grid(const Hardware& hardware)
      : hardware_(hardware), layer_size_(hardware.stride(hardware.nesting()[kOuter])) {
    for (int level = 0; level < kDimensions; ++level) {
      const int dimension = hardware.nesting()[level];
      axes_[level] = {dimension, hardware.lengths()[dimension], hardware.stride(dimension)};
    }
    for (int bit = 0; bit < layer_size_; ++bit) {
      for (int level = 0; level < kOuter; ++level) {
        Axis& axis = axes_[level];
        positions_[bit][level] = static_cast<std::uint8_t>(bit / axis.stride % axis.ring);
        for (int steps = 0; positions_[bit][level] + steps < axis.ring; ++steps)
          axis.unwrapped[steps] |= Word{1} << bit;
      }
    }
  }

  const Hardware& hardware() const { return hardware_; }
  int layer_size() const { return layer_size_; }
  int dimension(int level) const { return axes_[level].dimension; }
  int ring(int level) const { return axes_[level].ring; }
  int stride(int level) const { return axes_[level].stride; }

  void read(const hw::Mask& usable) {
    const auto whole = whole_midplanes(usable);
    free_count_ = 0;
    free_in_.fill(0);
    free_in_[0] = ~Word{0};
    for (int outer = 0, first = 0; outer < ring(kOuter); ++outer, first += layer_size_) {
      const auto slice = [&](hw::Thing thing) {
        return bits_at<Word>(usable.words(), thing + first, layer_size_);
      };
      Layer<Word>& layer = layers_[outer];
      layer.free = bits_at<Word>(whole, first, layer_size_) & slice(hardware_.io_service(0, 0, kBoards));
      layer.passable = slice(hardware_.passage(0));
      for (int level = 0; level < kDimensions; ++level) {
        layer.cables[level] = ring(level) > 1 ? slice(hardware_.cable(0, dimension(level))) : 0;
      }
      free_count_ += count_bits(layer.free);
      for (int layers = outer + 1; layers > 0; --layers)
        free_in_[layers] |= free_in_[layers - 1] & layer.free;
    }
  }

  // The dimensions, as bits, in which some ring has all its midplanes free, but not all its cables.
  unsigned broken_rings() const {
    unsigned broken = 0;
    Word whole_outer = ~Word{0};
    Word cut_outer = 0;
    for (const Layer<Word>& layer : std::span(layers_).first(ring(kOuter))) {
      whole_outer &= layer.free;
      cut_outer |= ~layer.cables[kOuter];
      for (int level = 0; level < kOuter; ++level) {
        Word cut = ring(level) > 1 ? layer.free & ~layer.cables[level] : 0;
        for (int steps = 1; cut != 0 && steps < ring(level); ++steps) cut &= ahead(layer.free, level, steps);
        broken |= (cut != 0 ? 1U : 0U) << dimension(level);
      }
    }
    return broken | (ring(kOuter) > 1 && (whole_outer & cut_outer) != 0 ? 1U : 0U) << dimension(kOuter);
  }

  int free_count() const { return free_count_; }
  // The bits that are free in so many layers or more.
  Word free_in(int layers) const { return free_in_[layers]; }
  // `outer` may go once round the ring.
  const Layer<Word>& layer(int outer) const {
    return layers_[outer - (outer < ring(kOuter) ? 0 : ring(kOuter))];
  }

  // The midplanes from which so many steps along an inner level do not cross the end of the ring.
  Word unwrapped(int level, int steps) const { return axes_[level].unwrapped[steps]; }

  // Gives each midplane the bit of the one that is from 1 to ring - 1 steps further on.
  Word ahead(Word bits, int level, int steps) const {
    const Axis& axis = axes_[level];
    const Word near = axis.unwrapped[steps];
    return (bits >> steps * axis.stride & near) | (bits & axis.unwrapped[axis.ring - steps])
                                                      << (axis.ring - steps) * axis.stride;
  }

  // Moves a block's corner to the midplane of this bit, in the same layer.
  void move(Block& block, int bit) const {
    for (int level = 0; level < kOuter; ++level) block[dimension(level)].start = positions_[bit][level];
  }
  int position(int bit, int level) const { return positions_[bit][level]; }

 private:
  struct Axis {
    int dimension = 0;
    int ring = 1;
    int stride = 1;
    std::array<Word, hw::bgq::kLongestRing> unwrapped{};
  };

  // A word of the mask has the boards of four midplanes. Adding 1 carries into the top bit of those that are
  // whole, and a multiplication gathers the four bits.
  std::array<std::uint64_t, hw::bgq::kMostMidplanes / 64> whole_midplanes(const hw::Mask& usable) const {
    constexpr std::uint64_t kOnes = 0x0001'0001'0001'0001;
    constexpr std::uint64_t kTops = kOnes << (kBoards - 1);
    constexpr std::uint64_t kGather = 0x0000'2000'4000'8001;
    std::array<std::uint64_t, hw::bgq::kMostMidplanes / 64> whole{};
    const std::span<const std::uint64_t> words = usable.words().first((hardware_.midplanes() + 3) / 4);
    for (std::size_t first = 0; first < words.size(); first += 16) {
      std::uint64_t bits = 0;
      for (std::size_t i = std::min(first + 16, words.size()); i-- > first;) {
        bits = bits << 4 | (words[i] & ((words[i] & ~kTops) + kOnes) & kTops) * kGather >> 60;
      }
      whole[first / 16] = bits;
    }
    return whole;
  }

  const Hardware& hardware_;
  int layer_size_;
  std::array<Axis, kDimensions> axes_;
  std::array<std::array<std::uint8_t, kDimensions>, 8 * sizeof(Word)> positions_{};
  std::array<Layer<Word>, hw::bgq::kLongestRing> layers_{};
  std::array<Word, hw::bgq::kLongestRing + 1> free_in_{};
  int free_count_ = 0;
};

}  // namespace tessera::partition::torus
