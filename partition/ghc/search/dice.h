#pragma once

#include <cstdint>

namespace tessera::partition::ghc {

// The same throws on every host and standard library, which <random>'s distributions do not promise.
class Dice {
 public:
  // Below `sides`, which must be positive.
  std::uint32_t roll(std::uint32_t sides) {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;  // Knuth's MMIX
    return (state_ >> 32) * sides >> 32;
  }

 private:
  std::uint64_t state_ = 1;
};

}  // namespace tessera::partition::ghc
