#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hw/facts.h"
#include "hw/floor.h"
#include "hw/layout.h"
#include "hw/mask.h"
#include "hw/placement.h"

namespace tessera::hw {

// One view of a machine's units: how they are wired, described and drawn.
class Topology {
 public:
  explicit Topology(std::string name) : name_(std::move(name)) {}
  virtual ~Topology() = default;

  const std::string& name() const { return name_; }
  virtual std::string_view kind() const = 0;  // "bgq", "ghc", "block", "tree", ...

  // Every unit of this view, as a placement: the whole machine as one job would have it.
  virtual Placement whole() const = 0;
  virtual Layout layout(const Placement& placement) const = 0;
  virtual Floor floor() const = 0;

  // The topology in its own terms: dimensions, blocks, switches.
  virtual Facts describe() const = 0;
  // A placement in those terms: midplanes and I/O links, segments, pair hops.
  virtual Facts describe(const Placement& placement) const = 0;
  // A line for each part, as `scontrol show topology` prints them.
  virtual std::vector<std::string> listing() const = 0;

 private:
  std::string name_;
};

// A piece of hardware that has a status.
struct Item {
  std::string location;
  std::string_view kind;  // "rack", "midplane", "node_board", "node", "cable", "io_drawer", "switch", ...
  std::string parent;     // the item that contains it; for a cable or link, where it starts
  std::string peer;       // where a cable or link ends
  std::string position;   // its coordinates, such as "0,4,0,1"
};

// What a machine is: one space of things, their names, and the topologies that view them.
// It never changes once it is loaded, so threads may share it.
class Machine {
 public:
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  virtual ~Machine() = default;

  const std::string& name() const { return name_; }
  // The default comes first.
  std::span<const std::unique_ptr<Topology>> topologies() const { return topologies_; }

  virtual std::uint32_t thing_count() const = 0;
  virtual std::uint32_t unit_count() const = 0;  // units are the things below this number
  virtual std::uint32_t nodes_per_unit() const = 0;

  // Every thing has a name that outlasts a reload, which renumbers them.
  virtual std::string name_of(Thing thing) const = 0;
  virtual std::optional<Thing> find(std::string_view name) const = 0;

  // Units as users write them: a hostlist, or locations, where a rack stands for its node boards.
  // select(spell(units)) gives `units` again, in order. Throws BadInput on an unknown name.
  virtual Things select(std::string_view list) const = 0;
  virtual std::string spell(const Things& units) const = 0;

  virtual void inventory(const std::function<void(const Item&)>& visit) const = 0;
  // The locations of the items that a user's list names, as the inventory spells them. Throws BadInput.
  virtual std::vector<std::string> locate(std::string_view list) const = 0;
  // The things that work while the items at these locations do not. Unknown locations are passed over.
  virtual Mask health(std::span<const std::string> down) const = 0;

 protected:
  explicit Machine(std::string name) : name_(std::move(name)) {}
  void add(std::unique_ptr<Topology> topology) { topologies_.push_back(std::move(topology)); }

 private:
  std::string name_;
  std::vector<std::unique_ptr<Topology>> topologies_;
};

}  // namespace tessera::hw
