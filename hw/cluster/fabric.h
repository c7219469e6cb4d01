#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "hw/cluster/names.h"
#include "hw/machine.h"

namespace tessera::hw {

// A topology of a cluster: a view of its named nodes, with whatever hardware joins them. The cluster asks
// for that hardware's names and never stores them, so a million links cost nothing here.
class Fabric : public Topology {
 public:
  // The cluster's nodes; a node's number is its thing. Other views may add more while the file is read.
  const Names& nodes() const { return nodes_; }

  // Its own things, such as switches and links, follow the nodes in the machine's space: the one with index
  // i is first_thing() + i. first_thing() is final once the machine is loaded.
  Thing first_thing() const { return nodes_.size() + offset_; }
  virtual std::uint32_t thing_count() const { return 0; }
  virtual std::string thing_name(std::uint32_t /*index*/) const { return {}; }
  virtual std::optional<std::uint32_t> find_thing(std::string_view /*name*/) const { return std::nullopt; }

  // Fills in the parent and position of a node's item, if this view holds the node.
  virtual void situate(Thing /*node*/, Item& /*item*/) const {}
  // Its own items, parents first; the cluster lists the nodes.
  virtual void inventory(const std::function<void(const Item&)>& /*visit*/) const {}
  // The location of its item of this name, as the inventory spells it.
  virtual std::optional<std::string> locate(std::string_view /*name*/) const { return std::nullopt; }
  // Resets the things, nodes included, that these items take out. Some locations may be another view's.
  virtual void fail(std::span<const std::string> /*down*/, Mask& /*healthy*/) const {}

  // The nodes of a hostlist function such as block{b2}, if this view knows the function and the name.
  virtual std::optional<Things> call(std::string_view /*function*/, std::string_view /*name*/) const {
    return std::nullopt;
  }

 protected:
  Fabric(std::string name, const Names& nodes) : Topology(std::move(name)), nodes_(nodes) {}

 private:
  friend class Cluster;

  const Names& nodes_;
  std::uint32_t offset_ = 0;  // the things of earlier views
};

}  // namespace tessera::hw
