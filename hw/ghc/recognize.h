#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "hw/ghc/grid.h"

// Finds the hypercube in a graph of switches, from the links alone.
//
// The neighbours of any one switch fall into cliques, which are its lines, and so give the dimensions. Every
// other point is then the fourth corner of a square whose other three are known. Comparing all links with
// those that the coordinates call for proves the result, in time linear in their number.
//
// A wrong link must not mislead the message. So a corner in doubt is put off, and later settled by a vote
// of all its neighbours; and since an origin next to the wrong link gives wrong dimensions, several origins
// are tried, and the nearest hypercube wins. Breadth-first levels were turned down: one extra link shifts
// them everywhere, and the blame falls on innocent links.
namespace tessera::hw::ghc {

using Vertex = std::uint32_t;  // a switch, numbered as the file lists them
inline constexpr Vertex kNobody = ~Vertex{0};

// For each switch, the switches that it lists: ascending, without repeats.
using Graph = std::vector<std::vector<Vertex>>;

struct Flaw {
  enum class Kind : std::uint8_t {
    missing,  // `at` does not list `other`
    extra,    // `at` lists `other`
    absent,   // no switch stands at one of the points next to `at`
    stray,    // `at` has no place in the hypercube
  };

  Kind kind;
  Vertex at;
  Vertex other = kNobody;
};

struct Recognition {
  Grid grid;                     // with ascending extents; if there is a flaw, the nearest that was found
  std::vector<Vertex> vertices;  // by point
  std::optional<Flaw> flaw;
};

Recognition recognize(const Graph& graph);

}  // namespace tessera::hw::ghc
