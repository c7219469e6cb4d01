#pragma once

#include <optional>
#include <vector>

#include "runjob/mapping/graph.h"

namespace tessera::mapping {

// Ranks as the points of an array.
struct Grid {
  std::vector<int> lengths;  // the fastest axis first
  std::vector<int> point_of;

  bool is_full() const;  // no two ranks have the same point
};

// Finds the grid that the traffic, or its heavier part, forms, however the ranks are numbered: any product of
// paths, rings and cliques, which covers stencils, butterflies and 3D-parallel training.
std::optional<Grid> recognise_grid(const Graph& graph);

// The same for rows that are each such a grid, and meet only in a transpose, as in conjugate-gradient
// solvers.
std::optional<Grid> recognise_transposed_rows(const Graph& graph);

// The grid that the numbering suggests, from the commonest differences between partners. It catches stencils
// that also talk along their diagonals. With no such differences it is a single row, and there is none if the
// numbering has no regularity at all.
std::optional<Grid> grid_by_strides(const Graph& graph);

}  // namespace tessera::mapping
