#include "partition/resources/cover.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace tessera::partition {

Cover::Cover(const Resource& resource, std::uint32_t unit_count, std::uint32_t thing_count)
    : outside_(thing_count),
      strip_of_(unit_count),
      tally_(resource.layers.size()),
      overlaps_(tally_.size() + 1) {
  outside_.set(hw::Run{0, unit_count});
  for (const Resource::Layer& layer : resource.layers) {
    if (!layer.leaf) continue;
    disjoint_ &= outside_.all(layer.units);
    outside_.reset(layer.units);
  }
  cut_strips(resource);
  list_members(resource);
}

void Cover::cut_strips(const Resource& resource) {
  hw::Mask ends(strip_of_.size() + 1);
  ends.set(strip_of_.size());
  for (const Resource::Layer& layer : resource.layers) {
    for (const hw::Run run : layer.units.runs()) {
      ends.set(run.first);
      ends.set(run.end());
    }
  }
  for (hw::Thing unit = 0; unit < strip_of_.size(); ++unit) {
    strip_of_[unit] = strip_end_.size();
    if (ends.test(unit + 1)) strip_end_.push_back(unit + 1);
  }
}

void Cover::list_members(const Resource& resource) {
  const auto each_membership = [&](auto&& visit) {
    for (Quota::Layer layer = 0; layer < resource.layers.size(); ++layer) {
      for (const hw::Run run : resource.layers[layer].units.runs()) {
        for (auto strip = strip_of_[run.first]; strip <= strip_of_[run.end() - 1]; ++strip)
          visit(strip, layer);
      }
    }
  };
  first_member_.resize(strip_end_.size() + 1);
  each_membership([&](std::uint32_t strip, Quota::Layer) { ++first_member_[strip]; });
  std::partial_sum(first_member_.begin(), first_member_.end(), first_member_.begin());
  members_.resize(first_member_.back());
  each_membership([&](std::uint32_t strip, Quota::Layer layer) { members_[--first_member_[strip]] = layer; });
}

std::span<const Cover::Overlap> Cover::overlaps(const hw::Things& units) noexcept {
  std::size_t touched = 0;
  for (const hw::Run run : units.runs()) {
    for (hw::Thing unit = run.first; unit < run.end();) {
      const std::uint32_t strip = strip_of_[unit];
      const std::uint32_t count = std::min(strip_end_[strip], run.end()) - unit;
      for (std::uint32_t i = first_member_[strip]; i < first_member_[strip + 1]; ++i) {
        // Written always and kept only at a layer's first touch, since a branch here predicts badly.
        overlaps_[touched].layer = members_[i];
        touched += tally_[members_[i]] == 0 ? 1 : 0;
        tally_[members_[i]] += count;
      }
      unit += count;
    }
  }
  const std::span<Overlap> found(overlaps_.data(), touched);
  for (Overlap& overlap : found) overlap.units = std::exchange(tally_[overlap.layer], 0);
  return found;
}

}  // namespace tessera::partition
