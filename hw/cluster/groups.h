#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "hw/cluster/conf.h"
#include "hw/cluster/fabric.h"

namespace tessera::hw {

// Numbers a declared name. Refuses one that is taken, or that a hostlist could not spell.
std::uint32_t declare(Names& names, const Line& line, std::string_view name, std::string_view noun);

// Consecutive pieces of `size` things; one piece if `size` is 0.
std::vector<Things> cut_into(const Things& things, std::uint32_t size);

// Cells in rows of four.
void add_cell(Floor::Panel& panel, std::string_view label, Things units);

// A view that sorts nodes into named groups, no node in two: blocks, rings or toruses. A group is an item
// of the inventory, and takes its nodes with it when it fails.
class Grouped : public Fabric {
 public:
  static constexpr std::uint32_t kNoGroup = ~std::uint32_t{0};

  // In file order, each with its nodes in the order listed.
  std::span<const Things> groups() const { return groups_; }
  std::string_view group_name(std::uint32_t group) const { return names_[group]; }
  std::uint32_t group_of(Thing node) const { return node < seats_.size() ? seats_[node].group : kNoGroup; }
  // Where a node of some group stands in that group's list.
  std::uint32_t position_of(Thing node) const { return seats_[node].position; }

  Placement whole() const override;
  Floor floor() const override;
  using Topology::describe;
  Facts describe(const Placement& placement) const override;

  void situate(Thing node, Item& item) const override;
  void inventory(const std::function<void(const Item&)>& visit) const override;
  std::optional<std::string> locate(std::string_view name) const override;
  void fail(std::span<const std::string> down, Mask& healthy) const override;
  std::optional<Things> call(std::string_view function, std::string_view name) const override;

 protected:
  // `noun` and `plural` are literals: "block", "blocks".
  Grouped(std::string name, const Names& nodes, std::string_view noun, std::string_view plural)
      : Fabric(std::move(name), nodes), noun_(noun), plural_(plural) {}

  // A record whose name is a hostlist declares several groups, which share its nodes equally.
  void add_groups(Names& nodes, const Record& record);
  void add_group(const Line& line, std::string_view name, const Things& members);

  // The number of groups, and the nodes in each.
  Facts describe_groups(std::uint32_t node_count) const;
  std::string spell_groups(Run groups) const;
  // The groups that hold these units, in the order met.
  std::vector<std::uint32_t> groups_used(const Things& units) const;
  // Coordinates within the groups come from `place`. A first axis tells the groups apart if there are
  // several.
  Layout layout_by_group(const Things& units, std::vector<Axis> axes,
                         const std::function<void(Thing, std::vector<int>&)>& place) const;

 private:
  struct Seat {
    std::uint32_t group = kNoGroup;
    std::uint32_t position = 0;
  };

  std::string_view noun_;
  std::string_view plural_;
  Names names_;
  std::vector<Things> groups_;
  std::vector<Seat> seats_;  // by node
};

}  // namespace tessera::hw
