#pragma once

#include <bit>
#include <utility>

#include "hw/ghc/hypercube.h"
#include "hw/mask.h"

namespace tessera::partition::ghc {

using hw::ghc::Grid;
using hw::ghc::Hypercube;
using hw::ghc::Network;
using hw::ghc::Point;

// Adds the things of a mask in ascending order, a run at a time, as if the mask began at `first`.
inline void add_runs(const hw::Mask& mask, hw::Thing first, hw::Things& things) {
  for (hw::Mask::Word word : mask.words()) {
    while (word != 0) {
      const int start = std::countr_zero(word);
      things.add(first + start, std::countr_one(word >> start));
      word &= word + (hw::Mask::Word{1} << start);
    }
    first += hw::Mask::kWordBits;
  }
}

// Which parts of a hypercube's network work.
class Parts {
 public:
  // All of them, at first.
  explicit Parts(const Hypercube& cube)
      : network_(cube.network()), things_{cube.first_thing(), cube.thing_count()}, failed_(things_.end()) {}

  const Network& network() const { return network_; }
  const Grid& grid() const { return network_.grid(); }

  // Takes over the health of a machine's things. False if no part has changed.
  bool update(const hw::Mask& healthy) {
    hw::Mask::Word changed = 0;
    hw::Mask::Word ours = ~hw::Mask::Word{0} << things_.first % hw::Mask::kWordBits;
    const auto words = failed_.words();
    for (std::size_t i = things_.first / hw::Mask::kWordBits; i < words.size();
         ++i, ours = ~hw::Mask::Word{0}) {
      if (i + 1 == words.size()) ours &= ~hw::Mask::Word{0} >> (-things_.end() % hw::Mask::kWordBits);
      const hw::Mask::Word failed = ~healthy.words()[i] & ours;
      changed |= failed ^ std::exchange(words[i], failed);
    }
    return changed != 0;
  }

  std::uint32_t failures() const { return failed_.count(things_); }
  bool works(Network::Part part) const { return !failed_.test(things_.first + part); }
  // The first failed part at or after `from`, or the number of parts.
  Network::Part next_failed(Network::Part from) const {
    return failed_.next(things_.first + from) - things_.first;
  }

  // Whether two neighbours both work, and so does a link of their own.
  bool linked(Point a, Point b, int d) const {
    return !network_.dimension(d).switched && works(a) && works(b) && works(network_.link(a, b, d));
  }
  // Whether a switch works and reaches the fallback switch.
  bool attached(Point point) const {
    return network_.has_fallback() && works(point) && works(network_.uplink(point)) &&
           works(network_.fallback());
  }

 private:
  const Network& network_;
  hw::Run things_;
  hw::Mask failed_;
};

}  // namespace tessera::partition::ghc
