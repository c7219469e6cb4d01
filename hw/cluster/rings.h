#pragma once

#include <span>
#include <string>
#include <vector>

#include "hw/cluster/groups.h"

namespace tessera::hw {

// Slurm's topology/ring. Each group is a ring, with its nodes in ring order.
class Rings final : public Grouped {
 public:
  static constexpr std::uint32_t kLongest = 16;

  Rings(std::string name, Names& nodes, std::span<const Record> records);

  std::string_view kind() const override { return "ring"; }
  Layout layout(const Placement& placement) const override;
  using Grouped::describe;
  Facts describe() const override { return describe_groups(whole().units.size()); }
  std::vector<std::string> listing() const override;
};

}  // namespace tessera::hw
