#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace tessera::hw {

// One coordinate of a node, and what it costs to differ in it.
struct Axis {
  enum class Kind : std::uint8_t {
    mesh,    // `cost` for each step
    torus,   // the same, the shorter way round
    clique,  // `cost` to reach any other value, as in a generalized hypercube
    level,   // a level of a tree, from the root down: `cost` if this or any earlier level differs
  };

  Kind kind = Kind::mesh;
  int extent = 1;
  int cost = 1;            // in hops; on slower links, in hops of the fastest
  std::int64_t speed = 0;  // Mb/s, where the machine says

  bool operator==(const Axis&) const = default;
};

// Some nodes and the network between them, in terms that name no topology. It is all that launching,
// mapping and measuring locality need to know about a job's hardware.
//
// A Blue Gene block has the axes A to E, each a mesh or a torus, with every point filled and the nodes in
// row-major order. Elsewhere the nodes stand in rank order and may fill only some points, or share one.
struct Layout {
  std::vector<Axis> axes;
  std::vector<std::string> nodes;  // names or locations
  std::vector<int> coordinates;    // axes.size() values for each node
  int cores = 0;                   // of each node; 0 if the machine does not say

  std::span<const int> coordinates_of(std::size_t node) const {
    return std::span(coordinates).subspan(node * axes.size(), axes.size());
  }

  // Whether the nodes fill every point of mesh and torus axes, in row-major order.
  bool is_grid() const;
  int distance(std::size_t a, std::size_t b) const;
  // Over all pairs of nodes, in time linear in their number.
  double mean_distance() const;
};

}  // namespace tessera::hw
