#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "hw/mask.h"
#include "partition/quota.h"
#include "partition/resources/resource.h"

namespace tessera::partition {

// Which layers of one resource cover which units, so that a claim's charges cost time by its runs, and not
// by its nodes or by the number of layers.
//
// The units are cut into strips, within which all lie in the same layers. A mask for each layer was turned
// down: 1,024 racks of 18,432 nodes would be 2 MiB to read for each claim.
class Cover {
 public:
  struct Overlap {
    Quota::Layer layer;
    std::uint32_t units;
  };

  Cover(const Resource& resource, std::uint32_t unit_count, std::uint32_t thing_count);

  // The units in no layer, or in mode 3 in no leaf.
  const hw::Mask& outside() const { return outside_; }
  // Whether no unit lies in two layers.
  bool disjoint() const { return disjoint_; }
  // The layers that these units touch, in no order. It lasts until the next call.
  std::span<const Overlap> overlaps(const hw::Things& units) noexcept;

  // Removes the units that lie in no layer which `serves`.
  void keep_served(auto serves, hw::Mask& units) const {
    const std::span members = members_;
    const std::span first = first_member_;
    const std::span ends = strip_end_;
    for (std::size_t strip = 0; strip < ends.size(); ++strip) {
      std::uint32_t i = first[strip];
      while (i < first[strip + 1] && !serves(members[i])) ++i;
      if (i < first[strip + 1]) continue;
      const hw::Thing start = strip == 0 ? 0 : ends[strip - 1];
      units.reset(hw::Run{start, ends[strip] - start});
    }
  }

 private:
  void cut_strips(const Resource& resource);
  void list_members(const Resource& resource);

  hw::Mask outside_;
  bool disjoint_ = true;
  std::vector<std::uint32_t> strip_of_;      // by unit
  std::vector<hw::Thing> strip_end_;         // by strip
  std::vector<std::uint32_t> first_member_;  // by strip, and one more: where its layers start in `members_`
  std::vector<Quota::Layer> members_;

  std::vector<std::uint32_t> tally_;  // by layer; zero between calls
  std::vector<Overlap> overlaps_;
};

}  // namespace tessera::partition
