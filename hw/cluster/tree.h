#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "hw/cluster/conf.h"
#include "hw/cluster/fabric.h"

namespace tessera::hw {

// Slurm's topology/tree. A file may give a switch several parents and a node several leaves, as fat trees
// do. Health follows all of those links. Placement needs disjoint subtrees, so it sees one true tree below
// each root, in which a switch or node hangs where it was first reached; roots that come out alike, such as
// the spines of a fat tree, count once.
class Tree final : public Fabric {
 public:
  static constexpr std::uint32_t kNone = ~std::uint32_t{0};
  static constexpr int kMostLevels = 32;

  // A switch in one of those true trees. They stand in preorder, and each has a node below it.
  struct Branch {
    std::uint32_t id = 0;  // of its switch
    std::uint32_t parent = kNone;
    std::uint32_t end = 0;   // past its last descendant
    std::uint32_t rank = 0;  // among its siblings, or among the roots
    Things nodes;            // of a leaf
  };

  Tree(std::string name, Names& nodes, std::span<const Record> records);

  std::span<const Branch> branches() const { return branches_; }

  std::string_view kind() const override { return "tree"; }
  Placement whole() const override;
  Layout layout(const Placement& placement) const override;
  Floor floor() const override;
  Facts describe() const override;
  Facts describe(const Placement& placement) const override;
  std::vector<std::string> listing() const override;

  void situate(Thing node, Item& item) const override;
  void inventory(const std::function<void(const Item&)>& visit) const override;
  std::optional<std::string> locate(std::string_view name) const override;
  // A node is out when it has no working way up to a root.
  void fail(std::span<const std::string> down, Mask& healthy) const override;
  std::optional<Things> call(std::string_view function, std::string_view name) const override;

 private:
  class Builder;

  struct Switch {
    Things nodes;
    Things children;
    std::uint32_t parent = kNone;  // the first
    int level = 0;                 // 0 for a leaf
    std::int64_t link_speed = 0;
  };

  std::uint32_t leaf_of(Thing node) const { return node < leaves_.size() ? leaves_[node] : kNone; }
  // From the root down to the node's leaf.
  std::vector<std::uint32_t> path_to(Thing node) const;
  Things nodes_below(std::uint32_t id) const;
  // Visits `id` and all below it, each once, but enters no switch in `seen`.
  void descend(std::uint32_t id, Mask& seen, const std::function<void(const Switch&)>& visit) const;

  Names names_;
  std::vector<Switch> switches_;
  std::vector<Branch> branches_;
  std::vector<std::uint32_t> leaves_;  // by node: the first branch that holds it
};

}  // namespace tessera::hw
