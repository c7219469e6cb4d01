#pragma once

#include <iterator>
#include <random>

namespace tessera::simulation {

// The same rolls from a seed with any standard library, which its distributions do not promise.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : bits_(seed) {}

  int below(std::size_t bound) { return static_cast<int>(bits_() % bound); }
  bool one_in(int odds) { return below(odds) == 0; }
  auto& pick(auto&& from) { return *std::next(std::begin(from), below(std::size(from))); }

 private:
  std::mt19937_64 bits_;
};

}  // namespace tessera::simulation
