#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "hw/cluster/groups.h"

namespace tessera::hw {

// Slurm's topology/block: base blocks, such as NVLink domains, and aligned groups of 2^k of them.
// The cluster's nodes that are in no block belong to this view too.
class Blocks final : public Grouped {
 public:
  static constexpr int kHighestLevel = 15;

  Blocks(std::string name, Names& nodes, std::span<const Record> records, const BlockSizes& sizes);

  // What a base block counts as, whatever it really holds.
  std::uint32_t planning_size() const { return planning_size_; }
  // For each configured size, ascending from 0: a group of that size has 2^level base blocks.
  std::span<const int> levels() const { return levels_; }
  Things loose_nodes() const;  // those in no block
  // The base blocks of a group, the last of which may be short, and their names as a hostlist.
  Run blocks_of(int level, std::uint32_t group) const;
  using Grouped::spell_groups;

  std::string_view kind() const override { return "block"; }
  Placement whole() const override;
  Layout layout(const Placement& placement) const override;
  Floor floor() const override;
  using Grouped::describe;
  Facts describe() const override;
  std::vector<std::string> listing() const override;

 private:
  void set_levels(const BlockSizes& sizes);
  std::uint32_t group_count(int level) const { return (groups().size() + (1U << level) - 1) >> level; }

  std::uint32_t planning_size_ = 1;
  std::vector<int> levels_;
};

// The machine "nvl72:RACKS", as Tessera's YAML.
std::string nvl72_yaml(std::string_view racks);

}  // namespace tessera::hw
