#pragma once

#include <cstdint>
#include <vector>

#include "runjob/mapping/graph.h"
#include "runjob/mapping/support/random.h"

namespace tessera::mapping {

// A graph to be cut into sides 0 and 1.
struct Piece {
  Graph graph;
  std::vector<int> weight;  // ranks in each vertex
  std::vector<Bytes> lean;  // what a vertex costs more on side 1, for its partners outside the piece
  int least = 0, most = 0;  // ranks on side 0
};

struct Cut {
  std::vector<std::uint8_t> side;
  Bytes cost = 0;  // the bytes that cross, and the leans of side 1
};

// The best of `tries` multilevel cuts: merge heavy pairs until the graph is tiny, cut that, and improve the
// cut at each size on the way back. Coarse cuts may be lopsided by a vertex; the last one never is. Asking
// for balance throughout, as Scotch does at tolerance 0, costs up to three times the bytes.
Cut find_cut(const Piece& piece, int tries, Random& random);

// Starts from the sides that the vertices lean to. Regular traffic has many cuts that cross as few bytes, and
// this finds the one that agrees with the neighbours'.
Cut follow_leans(const Piece& piece);

// Improves a given cut by moving single vertices.
Cut improve_cut(const Piece& piece, std::vector<std::uint8_t> side);

}  // namespace tessera::mapping
