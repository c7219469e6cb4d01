#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "hw/layout.h"

namespace tessera::mapping {

inline constexpr int kMostNodes = 1 << 22;
inline constexpr int kMostGraphNodes = 4096;  // a graph's distances are held for every pair
inline constexpr int kMostDistance = 1 << 24;

// One term of the distance between two nodes. A tree's level is a clique of all its switches, and a graph is
// a single dimension with a table, so that every network is a sum of such terms.
struct Dimension {
  hw::Axis::Kind kind = hw::Axis::Kind::mesh;
  int extent = 1;
  int cost = 1;                                     // of a step
  std::shared_ptr<const std::vector<int>> table{};  // extent x extent steps

  bool is_line() const { return kind == hw::Axis::Kind::mesh || kind == hw::Axis::Kind::torus; }
  int hops_per_step() const { return kind == hw::Axis::Kind::level ? 2 : 1; }
  // For all kinds but a table, without a branch, so that loops over it become vector instructions.
  int longest_step() const { return is_line() ? extent : 1; }
  int way_round() const { return kind == hw::Axis::Kind::torus ? extent : 2 * extent; }
  static int steps(int apart, int way_round, int longest) {
    return std::min(std::min(apart, way_round - apart), longest);
  }

  int steps(int from, int to) const {
    return table ? (*table)[from * extent + to] : steps(std::abs(from - to), way_round(), longest_step());
  }
};

// A link of a network that is given as a graph.
struct Link {
  int from = 0;
  int to = 0;
  int cost = 1;
};

// The nodes that a job may use, how many ranks each takes, and what a byte costs between any two.
class Target {
 public:
  // Node numbers are the layout's. Names may be empty. Throws BadInput past the limits.
  Target(hw::Layout layout, int ranks_per_node);
  // Any network: its first names.size() vertices are nodes and the rest switches. Bytes take the cheapest
  // path.
  static Target of_graph(std::vector<std::string> names, int vertices, std::span<const Link> links);
  // The same from the distance between each two nodes, row by row, which then counts as their hops too.
  static Target of_distances(std::vector<std::string> names, std::vector<int> distances);
  // Only these nodes, numbered in this order.
  Target part(std::span<const int> chosen) const;

  // How many ranks each node takes; 0 keeps the job off a node without renumbering the rest.
  void set_slots(std::vector<int> slots);
  // The cores of every node, as the nodes of a target of their own. A rank's slot is then its core.
  void set_cores(Target cores) { cores_ = std::make_shared<const Target>(std::move(cores)); }
  void set_names(std::vector<std::string> names) { layout_.nodes = std::move(names); }

  const hw::Layout& layout() const { return layout_; }
  const Target* cores() const { return cores_.get(); }
  int nodes() const { return static_cast<int>(slots_.size()); }
  std::span<const int> slots() const { return slots_; }
  std::vector<int> usable_nodes() const;
  int most_slots() const { return most_slots_; }
  std::int64_t total_slots() const { return total_slots_; }
  // Whether the nodes fill a torus or mesh in row-major order, so that routes and ABCDET orders mean
  // something.
  bool is_grid() const { return is_grid_; }
  bool is_graph() const { return hops_ != nullptr; }

  std::span<const Dimension> dimensions() const { return dimensions_; }
  // A node's value in each dimension.
  std::span<const int> place(int node) const {
    return {places_.data() + node * dimensions_.size(), dimensions_.size()};
  }
  int distance(int a, int b) const {
    const std::span<const int> from = place(a), to = place(b);
    int total = 0;
    for (std::size_t d = 0; d < from.size(); ++d)
      total += dimensions_[d].cost * dimensions_[d].steps(from[d], to[d]);
    return total;
  }
  // No two nodes are further apart; two that are any distance apart are at least the step apart.
  int diameter() const { return diameter_; }
  int least_step() const { return least_step_; }

  // The same network with each link costing one hop, and each level of a tree two.
  Target in_hops() const;
  bool costs_are_hops() const;

 private:
  void add_dimension(std::size_t axis, std::vector<int>& branch);
  void measure();

  hw::Layout layout_;
  std::vector<Dimension> dimensions_;
  std::vector<int> places_;
  std::shared_ptr<const std::vector<int>> hops_;  // of a graph
  std::vector<int> slots_;
  std::shared_ptr<const Target> cores_;
  std::int64_t total_slots_ = 0;
  int most_slots_ = 0;
  int diameter_ = 0;
  int least_step_ = 1;
  bool is_grid_ = false;
};

// A nameless node at every point of the axes, in row-major order. Throws BadInput past kMostNodes.
hw::Layout full_layout(std::vector<hw::Axis> axes);

// The distances from any node to many ranks at once.
class Ruler {
 public:
  Ruler(const Target& target, std::span<const int> node_of);

  // To as many ranks as `distances` holds, from rank 0 on.
  void measure(int from, std::span<int> distances) const;

 private:
  const Target& target_;
  std::vector<std::vector<int>> values_;  // of each rank, in each dimension
};

}  // namespace tessera::mapping
