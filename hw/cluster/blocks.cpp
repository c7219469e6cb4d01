#include "hw/cluster/blocks.h"

#include <algorithm>
#include <bit>

#include "hw/text/words.h"

namespace tessera::hw {

Blocks::Blocks(std::string name, Names& nodes, std::span<const Record> records, const BlockSizes& sizes)
    : Grouped(std::move(name), nodes, "block", "blocks") {
  for (const Record& record : records) add_groups(nodes, record);
  if (!sizes.sizes.empty()) {
    set_levels(sizes);
    return;
  }
  const auto first = std::ranges::find_if_not(groups(), &Things::empty);
  if (first != groups().end()) planning_size_ = first->size();
  levels_ = {0, 1, 2, 3, 4};
}

void Blocks::set_levels(const BlockSizes& sizes) {
  planning_size_ = sizes.sizes.front();
  for (const std::int64_t size : sizes.sizes) {
    const std::uint64_t blocks = size / planning_size_;
    if (size % planning_size_ != 0 || !std::has_single_bit(blocks) || blocks > 1U << kHighestLevel) {
      sizes.line.fail("block size {} is not the first size, {}, times a power of two up to {}", size,
                      planning_size_, 1U << kHighestLevel);
    }
    levels_.push_back(std::countr_zero(blocks));
  }
  std::ranges::sort(levels_);
  levels_.erase(std::unique(levels_.begin(), levels_.end()), levels_.end());
}

Things Blocks::loose_nodes() const {
  Things loose;
  for (Thing node = 0; node < nodes().size(); ++node) {
    if (group_of(node) == kNoGroup) loose.add(node);
  }
  return loose;
}

Run Blocks::blocks_of(int level, std::uint32_t group) const {
  const std::uint32_t first = group << level;
  return {first, std::min<std::uint32_t>(1U << level, groups().size() - first)};
}

Placement Blocks::whole() const {
  Placement placement = Grouped::whole();
  placement.units.add(loose_nodes());
  return placement;
}

// One level for each size that tells blocks apart, then one for the node. Nodes in no block form one more
// group at the top.
Layout Blocks::layout(const Placement& placement) const {
  std::vector<int> cuts;
  for (const int level : levels_) {
    if (level == 0 || group_count(level) > 1) cuts.insert(cuts.begin(), level);
  }
  Layout layout;
  layout.axes.assign(cuts.size() + 1, {Axis::Kind::level});
  const auto put = [&](std::uint32_t value) {
    Axis& axis = layout.axes[layout.coordinates.size() % layout.axes.size()];
    axis.extent = std::max<int>(axis.extent, value + 1);
    layout.coordinates.push_back(static_cast<int>(value));
  };
  std::uint32_t loose = 0;
  for (const Thing node : placement.units) {
    layout.nodes.emplace_back(nodes()[node]);
    const bool in_block = group_of(node) != kNoGroup;
    std::uint32_t block = in_block ? group_of(node) : group_count(cuts[0]) << cuts[0];
    for (const int level : cuts) {
      put(block >> level);
      block &= (1U << level) - 1;
    }
    put(in_block ? position_of(node) : loose++);
  }
  return layout;
}

// A panel for each group of the largest size that stays readable; blocks without groups stand in sixteens.
Floor Blocks::floor() const {
  constexpr int kLargestPanel = 4;
  int level = *std::prev(std::ranges::upper_bound(levels_, kLargestPanel));
  if (level == 0) level = kLargestPanel;
  Floor floor;
  for (std::uint32_t group = 0; group < group_count(level); ++group) {
    const Run blocks = blocks_of(level, group);
    floor.panels.push_back({spell_groups(blocks)});
    for (std::uint32_t block = blocks.first; block < blocks.end(); ++block) {
      add_cell(floor.panels.back(), group_name(block), groups()[block]);
    }
  }
  if (Things loose = loose_nodes(); !loose.empty()) {
    floor.panels.push_back({"in no block", {{.units = std::move(loose)}}});
  }
  return floor;
}

Facts Blocks::describe() const {
  std::vector<std::int64_t> sizes(levels_.size());
  std::ranges::transform(levels_, sizes.begin(),
                         [&](int level) { return std::int64_t{planning_size_} << level; });
  Facts facts = describe_groups(nodes().size());
  facts.push_back({"block_sizes", std::move(sizes)});
  if (const Things loose = loose_nodes(); !loose.empty())
    facts.push_back({"nodes_in_no_block", nodes().spell(loose)});
  return facts;
}

std::vector<std::string> Blocks::listing() const {
  std::vector<std::string> lines;
  for (const int level : levels_) {
    for (std::uint32_t group = 0; group < group_count(level); ++group) {
      const Run blocks = blocks_of(level, group);
      Things members;
      for (const Things& block : groups().subspan(blocks.first, blocks.count)) members.add(block);
      lines.push_back(fmt::format(
          "{}={} BlockIndex={} Nodes={} BlockSize={}", level == 0 ? "BlockName" : "AggregatedBlock",
          spell_groups(blocks), lines.size(), nodes().spell(members), std::int64_t{planning_size_} << level));
    }
    if (group_count(level) <= 1) break;
  }
  return lines;
}

std::string nvl72_yaml(std::string_view racks) {
  constexpr int kRackNodes = 18;
  constexpr std::int64_t kLargestGroup = 64;
  const std::int64_t count = parse_integer(racks, "the number of racks", 1, Names::kMost / kRackNodes);
  std::vector<std::string> sizes;
  for (int group = 1; group <= std::min(count, kLargestGroup); group *= 2)
    sizes.push_back(std::to_string(group * kRackNodes));
  const auto up_to = [](std::int64_t last, std::size_t width) {
    return fmt::format("[{:0{}}-{}]", 1, std::max(width, std::to_string(last).size()), last);
  };
  return fmt::format(
      "name: nvl72\nblock:\n  block_sizes: [{}]\n  blocks:\n    - block: rack{}\n      nodes: gb{}\n",
      join(sizes, ", "), up_to(count, 2), up_to(count * kRackNodes, 3));
}

}  // namespace tessera::hw
