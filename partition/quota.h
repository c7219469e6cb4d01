#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>

#include "hw/things.h"

namespace tessera::partition {

// How many more units a job may take, under a resource that is charged for each node (mode 3).
// The layers form one tree, and a parent has a lower number than its children. Families try units out with
// take() and give_back(); the engine refills the quota before each search.
struct Quota {
  using Layer = std::uint32_t;
  static constexpr Layer kNone = std::numeric_limits<Layer>::max();
  static constexpr std::int32_t kUnlimited = std::numeric_limits<std::int32_t>::max() / 2;

  std::span<const Layer> leaf;    // by unit; every usable unit has one
  std::span<const Layer> parent;  // by layer; kNone for the root
  std::span<std::int32_t> left;   // by layer, in units

  // False if the job asks for no such resource. Then the spans are empty, and there is no limit.
  bool binds() const { return !left.empty(); }

  // How many units may still come from the leaf layer of this one.
  std::int32_t room(hw::Thing unit) const {
    std::int32_t least = kUnlimited;
    for (Layer layer = first(unit); layer != kNone; layer = parent[layer])
      least = std::min(least, left[layer]);
    return least;
  }
  void take(hw::Thing unit, std::int32_t count = 1) const {
    for (Layer layer = first(unit); layer != kNone; layer = parent[layer]) left[layer] -= count;
  }
  void give_back(hw::Thing unit, std::int32_t count = 1) const { take(unit, -count); }

 private:
  Layer first(hw::Thing unit) const { return binds() ? leaf[unit] : kNone; }
};

}  // namespace tessera::partition
