#pragma once

#include <cstdint>
#include <vector>

#include "partition/family.h"

namespace tessera::partition {

// Whether a quota allows so many of the usable units in any arrangement at all. It spares a family from
// trying every shape against a cap that none can meet.
class QuotaBound {
 public:
  explicit QuotaBound(std::uint32_t unit_count) : unit_count_(unit_count) { taken_.reserve(unit_count); }

  // Taking units greedily is exact, since the layers form a tree. Leaves the quota as it was.
  bool allows(const Search& search, std::uint32_t units) {
    if (!search.quota.binds()) return true;
    taken_.clear();
    for (hw::Thing unit = search.usable.next(0); unit < unit_count_ && taken_.size() < units;
         unit = search.usable.next(unit + 1)) {
      if (search.quota.room(unit) > 0) search.quota.take(taken_.emplace_back(unit));
    }
    for (const hw::Thing unit : taken_) search.quota.give_back(unit);
    return taken_.size() == units;
  }

 private:
  std::uint32_t unit_count_;
  std::vector<hw::Thing> taken_;
};

}  // namespace tessera::partition
