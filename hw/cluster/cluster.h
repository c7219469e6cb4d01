#pragma once

#include <memory>
#include <string>
#include <vector>

#include "hw/cluster/fabric.h"
#include "hw/cluster/names.h"
#include "hw/machine.h"

namespace tessera::hw {

// A machine of named nodes, each of them a unit. A reader builds one view after another, the default first:
//
//   auto cluster = std::make_shared<Cluster>(name);
//   cluster->add(std::make_unique<Tree>("default", cluster->nodes(), records));
//
// Nodes are numbered as the views add them, so the default view's blocks or leaves are runs.
class Cluster final : public Machine {
 public:
  explicit Cluster(std::string name) : Machine(std::move(name)) {}

  Names& nodes() { return nodes_; }
  void add(std::unique_ptr<Fabric> fabric);

  std::uint32_t thing_count() const override { return nodes_.size() + fabric_things_; }
  std::uint32_t unit_count() const override { return nodes_.size(); }
  std::uint32_t nodes_per_unit() const override { return 1; }

  std::string name_of(Thing thing) const override;
  std::optional<Thing> find(std::string_view name) const override;
  // A hostlist, which may call functions such as block{b2}. Repeats are dropped.
  Things select(std::string_view list) const override;
  std::string spell(const Things& units) const override { return nodes_.spell(units); }

  // Items of one name in several views are one item, and a node's name always means the node.
  void inventory(const std::function<void(const Item&)>& visit) const override;
  std::vector<std::string> locate(std::string_view list) const override;
  Mask health(std::span<const std::string> down) const override;

 private:
  void each_name(std::string_view list, const std::function<void(std::string_view)>& visit) const;
  Things call(std::string_view function, std::string_view name) const;
  std::optional<std::string> location_of(std::string_view name, std::span<const Fabric* const> among) const;

  Names nodes_;
  std::vector<const Fabric*> fabrics_;
  std::uint32_t fabric_things_ = 0;
};

}  // namespace tessera::hw
