#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "hw/cluster/groups.h"
#include "hw/text/yaml.h"

namespace tessera::hw {

// One torus of Slurm's topology/torus3d.
struct Torus3d {
  using Vector = std::array<int, 3>;  // x, y, z
  static constexpr Thing kHole = ~Thing{0};
  static constexpr int kLongest = 1024;

  // A box that jobs may take, never rotated. Its anchors on an axis are (seed + i * spacing) mod the
  // torus's length, for all i.
  struct Box {
    Vector dims;
    Vector spacing;
    Vector seed;
  };

  Vector dims{};
  std::vector<Thing> cells;  // x fastest, then y, then z; kHole where no region reaches
  std::vector<Box> placements;

  std::size_t cell_at(const Vector& at) const { return at[0] + dims[0] * (at[1] + dims[1] * at[2]); }
};

// Each group is a torus.
class Toruses final : public Grouped {
 public:
  Toruses(std::string name, Names& nodes, const Yaml& toruses);

  std::span<const Torus3d> toruses() const { return toruses_; }
  // Of a node that is in a torus.
  const Torus3d::Vector& coordinates_of(Thing node) const { return coordinates_[node]; }

  std::string_view kind() const override { return "torus3d"; }
  Layout layout(const Placement& placement) const override;
  Floor floor() const override;
  using Grouped::describe;
  Facts describe() const override;
  std::vector<std::string> listing() const override;
  void situate(Thing node, Item& item) const override;

 private:
  void add_torus(Names& nodes, const Yaml& entry);
  Things fill(Names& nodes, const Yaml& region, const Torus3d::Vector& anchor, const Torus3d::Vector& dims);

  std::vector<Torus3d> toruses_;
  std::vector<Torus3d::Vector> coordinates_;  // by node
  std::size_t cell_count_ = 0;
};

}  // namespace tessera::hw
