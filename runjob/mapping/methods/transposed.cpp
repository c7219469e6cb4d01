// Rows of ranks that are grids, joined only by a transpose.
#include <algorithm>

#include "runjob/mapping/methods/grid.h"

namespace tessera::mapping {
namespace {

// Numbers the connected parts of the graph that has only the edges for which joins(vertex, peer) holds.
template <class Joins>
std::vector<int> parts_of(const Graph& graph, const Joins& joins) {
  std::vector<int> part_of(graph.size(), -1), open;
  for (int start = 0, parts = 0; start < graph.size(); ++start) {
    if (part_of[start] >= 0) continue;
    part_of[start] = parts++;
    for (open.push_back(start); !open.empty();) {
      const int vertex = open.back();
      open.pop_back();
      for (const Edge& edge : graph.edges(vertex)) {
        if (part_of[edge.peer] >= 0 || !joins(vertex, edge.peer)) continue;
        part_of[edge.peer] = part_of[vertex];
        open.push_back(edge.peer);
      }
    }
  }
  return part_of;
}

// An edge within a row is a side of several squares, and an edge of the transpose of one at most.
std::vector<int> rows_of(const Graph& graph) {
  std::vector<int> beside(graph.size(), -1);
  return parts_of(graph, [&](int vertex, int peer) {
    for (const Edge& edge : graph.edges(vertex)) beside[edge.peer] = vertex;
    int squares = 0;
    for (const Edge& onward : graph.edges(peer)) {
      if (onward.peer == vertex) continue;
      for (const Edge& back : graph.edges(onward.peer))
        squares += back.peer != peer && beside[back.peer] == vertex ? 1 : 0;
    }
    return squares > 1;
  });
}

// The degrees differ by one edge at most: the diagonal has no transpose.
bool has_even_degrees(const Graph& graph) {
  constexpr std::size_t kMostEdges = 24;
  std::size_t fewest = kMostEdges, most = 0;
  for (int vertex = 0; vertex < graph.size(); ++vertex)
    fewest = std::min(fewest, graph.edges(vertex).size()), most = std::max(most, graph.edges(vertex).size());
  return fewest > 2 && most == fewest + 1;
}

}  // namespace

// A rank's column is the row of its partner, so the first row's grid gives both their coordinates. Where rows
// are longer than they are many, ranks transpose in groups, and the place in the group is one more axis.
std::optional<Grid> recognise_transposed_rows(const Graph& graph) {
  if (!has_even_degrees(graph)) return std::nullopt;
  const int ranks = graph.size();
  const std::vector<int> row_of = rows_of(graph);
  const int rows = std::ranges::max(row_of) + 1;
  if (rows == 1 || ranks % (std::int64_t{rows} * rows) != 0) return std::nullopt;
  std::vector<int> column_of = row_of, in_first_row(ranks, -1);
  for (int rank = 0; rank < ranks; ++rank) {
    for (const Edge& edge : graph.edges(rank)) {
      if (row_of[edge.peer] != row_of[rank]) column_of[rank] = row_of[edge.peer];
    }
    if (row_of[rank] == 0) in_first_row[rank] = column_of[rank];
  }
  const std::optional<Grid> row = recognise_grid(graph.merged(in_first_row, rows));
  const std::vector<int> place_of =
      parts_of(graph, [&](int a, int b) { return row_of[a] != row_of[b] || column_of[a] != column_of[b]; });
  const int group = ranks / rows / rows;
  if (!row || std::ranges::max(place_of) + 1 != group) return std::nullopt;
  Grid grid{{group}, std::vector<int>(ranks)};
  for (int side = 0; side < 2; ++side)
    grid.lengths.insert(grid.lengths.end(), row->lengths.begin(), row->lengths.end());
  for (int rank = 0; rank < ranks; ++rank)
    grid.point_of[rank] =
        place_of[rank] + group * (row->point_of[column_of[rank]] + rows * row->point_of[row_of[rank]]);
  return grid.is_full() ? std::optional(std::move(grid)) : std::nullopt;
}

}  // namespace tessera::mapping
