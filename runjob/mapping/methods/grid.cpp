#include "runjob/mapping/methods/grid.h"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>

#include "runjob/mapping/support/indexes.h"

namespace tessera::mapping {
namespace {

constexpr std::size_t kMostDegree = 64;

// Factors a graph. Two edges at a corner lie along different axes exactly when they span a square. From there
// a breadth-first search gives each vertex the furthest coordinates among the neighbours that it came from.
class Factoring {
 public:
  Factoring(const Graph& graph, int corner) : graph_(graph), corner_(corner), depth_(graph.size(), -1) {}

  std::optional<Grid> grid() && {
    open_axes();
    if (!spread()) return std::nullopt;
    Grid grid{{}, std::vector<int>(graph_.size())};
    std::int64_t stride = 1;
    for (std::size_t axis = 0; axis < lines_.size(); stride *= grid.lengths[axis++]) {
      const std::vector<int> position = walk(axis);
      grid.lengths.push_back(static_cast<int>(position.size()));
      if (position.empty() || stride * grid.lengths[axis] > graph_.size()) return std::nullopt;
      for (int vertex = 0; vertex < graph_.size(); ++vertex)
        grid.point_of[vertex] += static_cast<int>(stride) * position[labels(vertex)[axis]];
    }
    return grid.is_full() ? std::optional(std::move(grid)) : std::nullopt;
  }

 private:
  bool joined(int a, int b) const {
    const std::span<const Edge> edges = graph_.edges(a);
    return std::any_of(edges.begin(), edges.end(), [&](const Edge& edge) { return edge.peer == b; });
  }

  bool span_square(int a, int b) const {
    const std::span<const Edge> edges = graph_.edges(a);
    return !joined(a, b) && std::any_of(edges.begin(), edges.end(), [&](const Edge& edge) {
      return edge.peer != corner_ && joined(edge.peer, b);
    });
  }

  // In each axis, which vertex of that axis's line through the corner this one is level with.
  std::span<int> labels(int vertex) { return {&labels_[vertex * lines_.size()], lines_.size()}; }

  void open_axes() {
    for (const Edge& edge : graph_.edges(corner_)) {
      auto line = std::find_if(lines_.begin(), lines_.end(),
                               [&](const auto& known) { return !span_square(known[1], edge.peer); });
      if (line == lines_.end()) line = lines_.insert(line, std::vector{corner_});
      line->push_back(edge.peer);
    }
    labels_.resize(graph_.size() * lines_.size());
    for (std::size_t axis = 0; axis < lines_.size(); ++axis) {
      for (int label = 0; const int vertex : lines_[axis]) labels(vertex)[axis] = label++;
    }
  }

  bool spread() {
    std::vector<int> queue{corner_};
    depth_[corner_] = 0;
    for (std::size_t next = 0; next < queue.size(); ++next) {
      const int vertex = queue[next];
      if (depth_[vertex] > 1 && !label(vertex)) return false;
      for (const Edge& edge : graph_.edges(vertex)) {
        if (depth_[edge.peer] < 0) depth_[edge.peer] = depth_[vertex] + 1, queue.push_back(edge.peer);
      }
    }
    return std::ssize(queue) == graph_.size();
  }

  bool label(int vertex) {
    const std::span<int> own = labels(vertex);
    for (const Edge& edge : graph_.edges(vertex)) {
      if (depth_[edge.peer] != depth_[vertex] - 1) continue;
      // Lines grow outwards, so the higher label is the further one.
      for (std::size_t axis = 0; axis < own.size(); ++axis)
        own[axis] = std::max(own[axis], labels(edge.peer)[axis]);
    }
    int depth = 0;
    for (std::size_t axis = 0; axis < own.size(); ++axis) depth += depth_[lines_[axis][own[axis]]];
    if (depth == depth_[vertex]) return true;
    if (std::count(own.begin(), own.end(), 0) + 1 != std::ssize(own)) return false;
    const auto axis = std::max_element(own.begin(), own.end()) - own.begin();
    own[axis] = static_cast<int>(lines_[axis].size());
    lines_[axis].push_back(vertex);
    return true;
  }

  // The position of each label along its line, or nothing if the line branches.
  std::vector<int> walk(std::size_t axis) {
    const std::vector<int>& line = lines_[axis];
    std::vector<int> position(line.size(), -1);
    position[0] = 0;
    for (int step = 1, vertex = corner_; step < std::ssize(line); ++step) {
      const std::span<const Edge> edges = graph_.edges(vertex);
      const auto onward = std::find_if(edges.begin(), edges.end(), [&](const Edge& edge) {
        const int label = labels(edge.peer)[axis];
        return line[label] == edge.peer && position[label] < 0;
      });
      if (onward == edges.end()) return {};
      vertex = onward->peer;
      position[labels(vertex)[axis]] = step;
    }
    return position;
  }

  const Graph& graph_;
  int corner_;
  std::vector<int> depth_;
  std::vector<std::vector<int>> lines_;
  std::vector<int> labels_;
};

// A vertex of least degree among the edges from `least` bytes up, if the degrees could be a grid's.
std::optional<int> find_corner(const Graph& graph, Bytes least) {
  std::size_t fewest = kMostDegree, most = 0;
  int corner = 0;
  for (int vertex = 0; vertex < graph.size(); ++vertex) {
    const std::span<const Edge> edges = graph.edges(vertex);
    const std::size_t degree =
        std::count_if(edges.begin(), edges.end(), [&](const Edge& edge) { return edge.bytes >= least; });
    if (degree < fewest) fewest = degree, corner = vertex;
    most = std::max(most, degree);
    if (fewest == 0 || most > std::min(2 * fewest, kMostDegree)) return std::nullopt;
  }
  return corner;
}

}  // namespace

bool Grid::is_full() const { return std::ranges::count(positions_in(point_of, point_of.size()), -1) == 0; }

std::optional<Grid> recognise_grid(const Graph& graph) {
  constexpr int kBinShift = 21;  // leaves a float's exponent and two more bits: four bins to the octave
  std::array<Bytes, 1 << 10> lightest_in{};
  for (const Edge& edge : graph.edges()) {
    Bytes& lightest = lightest_in[std::bit_cast<int>(static_cast<float>(edge.bytes)) >> kBinShift];
    lightest = lightest == 0 ? edge.bytes : std::min(lightest, edge.bytes);
  }
  for (std::size_t bin = 1; bin < lightest_in.size(); ++bin) {
    if (lightest_in[bin] == 0 || lightest_in[bin - 1] != 0) continue;
    const std::optional<int> corner = find_corner(graph, lightest_in[bin]);
    if (!corner) continue;
    const Graph heavy = graph.heavier(lightest_in[bin]);
    if (auto grid = Factoring(heavy, *corner).grid()) return grid;
  }
  return std::nullopt;
}

std::optional<Grid> grid_by_strides(const Graph& graph) {
  const int ranks = graph.size();
  std::vector<Bytes> by_difference(ranks);
  Bytes total = 0;
  for (int rank = 0; rank < ranks; ++rank) {
    for (const auto& [peer, bytes] : graph.edges(rank))
      by_difference[std::abs(peer - rank)] += bytes, total += bytes;
  }
  Bytes regular = 0;
  for (const Bytes bytes : by_difference) regular += bytes > total / 64 ? bytes : 0;
  if (regular < total / 2) return std::nullopt;
  std::vector<std::pair<Bytes, int>> common;
  for (int stride = 2; stride < ranks; ++stride) {
    if (ranks % stride == 0 && by_difference[stride] > total / 32)
      common.emplace_back(by_difference[stride], stride);
  }
  std::sort(common.begin(), common.end(), std::greater());
  std::vector<int> strides{1, ranks};
  for (const auto& candidate : common) {
    const int stride = candidate.second;
    const auto above = std::upper_bound(strides.begin(), strides.end(), stride);
    if (*above % stride == 0 && stride % above[-1] == 0) strides.insert(above, stride);
  }
  Grid grid{{}, first_numbers(ranks)};
  for (std::size_t axis = 1; axis < strides.size(); ++axis)
    grid.lengths.push_back(strides[axis] / strides[axis - 1]);
  return grid;
}

}  // namespace tessera::mapping
