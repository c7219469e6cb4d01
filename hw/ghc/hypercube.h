#pragma once

#include <string>
#include <vector>

#include "hw/cluster/fabric.h"
#include "hw/ghc/network.h"

namespace tessera::hw::ghc {

// A generalized hypercube of switches, with nodes on each. It is its cluster's only view, so the nodes are
// numbered switch by switch, and its things are the parts of its network.
//
// A hierarchical hypercube is the same with speeds. Its "switches" are hosts, and its nodes their processors:
// the bus between those is its first dimension to users and to the mapper, but no dimension of the network,
// since it neither fails alone nor lies on any path between hosts.
class Hypercube final : public Fabric {
 public:
  struct Plan {
    Network network;
    Names switches;                 // by point
    std::vector<Thing> first_node;  // by point, and then the end
    std::string_view switch_kind = "switch";
    std::string fallback;        // the name of that switch
    std::int64_t bus_speed = 0;  // 0 if there is no bus
  };

  Hypercube(const Names& nodes, Plan plan);

  const Network& network() const { return plan_.network; }
  const Grid& grid() const { return network().grid(); }
  Run nodes_at(Point point) const {
    return {plan_.first_node[point], plan_.first_node[point + 1] - plan_.first_node[point]};
  }
  Point point_of(Thing node) const { return points_[node]; }

  std::string_view kind() const override { return "ghc"; }
  Placement whole() const override;
  Layout layout(const Placement& placement) const override;
  Floor floor() const override;
  Facts describe() const override;
  Facts describe(const Placement& placement) const override;
  std::vector<std::string> listing() const override;

  // A link is named by its ends, "sw1:sw2". Users may give them in either order, and with '-' between.
  std::uint32_t thing_count() const override { return network().part_count(); }
  std::string thing_name(std::uint32_t index) const override;
  std::optional<std::uint32_t> find_thing(std::string_view name) const override;
  void situate(Thing node, Item& item) const override;
  void inventory(const std::function<void(const Item&)>& visit) const override;
  std::optional<std::string> locate(std::string_view name) const override;
  void fail(std::span<const std::string> down, Mask& healthy) const override;
  std::optional<Things> call(std::string_view function, std::string_view name) const override;

 private:
  std::vector<Axis> axes() const;
  std::int64_t whole_lines(const Things& units) const;
  Item item(Network::Part part) const;
  std::optional<Network::Part> find_switch(std::string_view name) const;
  std::optional<Network::Part> link_between(Network::Part a, Network::Part b) const;

  Plan plan_;
  std::vector<Point> points_;  // by node
};

}  // namespace tessera::hw::ghc
