#pragma once

#include <string>
#include <vector>

#include "hw/cluster/fabric.h"

namespace tessera::hw {

// Slurm's topology/flat: any nodes are as near as any others.
class Flat final : public Fabric {
 public:
  // With no `members`, it views all of the cluster's nodes.
  Flat(std::string name, const Names& nodes, Things members, bool ranks_by_name)
      : Fabric(std::move(name), nodes), members_(std::move(members)), ranks_by_name_(ranks_by_name) {}

  // alpha_step_rank: a job's nodes stand in the order of their names.
  bool ranks_by_name() const { return ranks_by_name_; }

  std::string_view kind() const override { return "flat"; }
  Placement whole() const override;
  Layout layout(const Placement& placement) const override;
  Floor floor() const override;
  Facts describe() const override { return {{"nodes", std::int64_t{whole().units.size()}}}; }
  Facts describe(const Placement& /*placement*/) const override { return {}; }
  std::vector<std::string> listing() const override { return {"Flat Nodes=" + nodes().spell(whole().units)}; }

 private:
  Things members_;
  bool ranks_by_name_;
};

}  // namespace tessera::hw
