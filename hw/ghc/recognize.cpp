#include "hw/ghc/recognize.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <numeric>

namespace tessera::hw::ghc {
namespace {

using Lines = std::vector<std::vector<Vertex>>;  // through an origin, without it

constexpr std::size_t kOrigins = 12;
constexpr std::int64_t kMostVotes = 10'000'000;  // from one origin; a wrong link needs a few thousand
constexpr Point kNowhere = ~Point{0};

bool lists(const Graph& graph, Vertex from, Vertex to) { return std::ranges::binary_search(graph[from], to); }

// The connected pieces of the origin's neighbourhood, shortest first.
Lines lines_through(const Graph& graph, Vertex origin) {
  std::vector<bool> waiting(graph.size());
  for (const Vertex neighbour : graph[origin]) waiting[neighbour] = neighbour != origin;
  Lines lines;
  for (const Vertex first : graph[origin]) {
    if (!waiting[first]) continue;
    waiting[first] = false;
    std::vector<Vertex>& line = lines.emplace_back(1, first);
    for (std::size_t i = 0; i < line.size(); ++i) {
      for (const Vertex next : graph[line[i]]) {
        if (waiting[next]) line.push_back(next);
        waiting[next] = false;
      }
    }
    std::ranges::sort(line);
  }
  std::ranges::stable_sort(lines, {}, &std::vector<Vertex>::size);
  return lines;
}

std::vector<int> extents_of(const Lines& lines) {
  std::vector<int> extents;
  for (const auto& line : lines) extents.push_back(static_cast<int>(line.size()) + 1);
  return extents;
}

// Switches put on the points of a grid, as far as the links allow, and how much is wrong with the result.
class Embedding {
 public:
  Embedding(const Graph& graph, Vertex origin, const Lines& lines)
      : graph_(&graph),
        grid_(extents_of(lines)),
        vertices_(grid_.size(), kNobody),
        points_(graph.size(), kNowhere) {
    put(origin, 0);
    for (int d = 0; d < grid_.dimensions(); ++d) {
      for (std::size_t i = 0; i < lines[d].size(); ++i) put(lines[d][i], (i + 1) * grid_.stride(d));
    }
    while (fill()) continue;
    for (Vertex vertex = 0; vertex < graph.size(); ++vertex) errors_ += errors_at(vertex);
  }

  // A wrong link counts at each end that has it wrong.
  std::int64_t errors() const { return errors_; }

  Recognition result() && {
    const std::optional<Flaw> flaw = errors_ == 0 ? std::nullopt : std::optional(first_flaw());
    return {std::move(grid_), std::move(vertices_), flaw};
  }

 private:
  void put(Vertex vertex, Point point) {
    vertices_[point] = vertex;
    points_[vertex] = point;
  }

  // One pass over the empty points. True if it filled any.
  bool fill() {
    bool progress = false;
    for (Point point = 0; point < grid_.size(); ++point) {
      if (vertices_[point] != kNobody || votes_ > kMostVotes) continue;
      Vertex vertex = fourth_corner(point);
      if (vertex == kNobody) vertex = elect(point);
      if (vertex == kNobody) continue;
      put(vertex, point);
      progress = true;
    }
    return progress;
  }

  // The one unplaced switch that two earlier neighbours of a point both list.
  Vertex fourth_corner(Point point) const {
    std::vector<Vertex> sides;
    for (int d = 0; d < grid_.dimensions() && sides.size() < 2; ++d) {
      if (grid_.coordinate(point, d) != 0) sides.push_back(vertices_[grid_.moved(point, d, 0)]);
    }
    if (sides[0] == kNobody || sides[1] == kNobody) return kNobody;
    std::vector<Vertex> common;
    std::ranges::set_intersection((*graph_)[sides[0]], (*graph_)[sides[1]], std::back_inserter(common));
    std::erase_if(common, [&](Vertex vertex) { return points_[vertex] != kNowhere; });
    return common.size() == 1 ? common[0] : kNobody;
  }

  // The unplaced switch whose links suit this point better than any other's do.
  Vertex elect(Point point) {
    std::map<Vertex, int> votes;
    grid_.each_neighbour(point, [&](Point neighbour, int) {
      ++votes_;
      if (vertices_[neighbour] == kNobody) return;
      for (const Vertex vertex : (*graph_)[vertices_[neighbour]]) {
        if (points_[vertex] == kNowhere) votes[vertex] += 2;
        ++votes_;
      }
    });
    Vertex winner = kNobody;
    int most = 0;
    for (auto [vertex, count] : votes) {
      count -= foreign_links(vertex, point);
      if (count >= most) winner = count > most ? vertex : kNobody;
      most = std::max(most, count);
    }
    return winner;
  }

  // The links to placed switches that would be extra if this one stood at the point.
  int foreign_links(Vertex vertex, Point point) {
    votes_ += std::ssize((*graph_)[vertex]);
    return std::ranges::count_if((*graph_)[vertex], [&](Vertex other) {
      return points_[other] != kNowhere && grid_.hops(point, points_[other]) != 1;
    });
  }

  bool belongs(Vertex a, Vertex b) const {
    return points_[a] != kNowhere && points_[b] != kNowhere && grid_.hops(points_[a], points_[b]) == 1;
  }

  std::int64_t errors_at(Vertex vertex) const {
    const std::vector<Vertex>& listed = (*graph_)[vertex];
    if (points_[vertex] == kNowhere) return grid_.degree() + std::ssize(listed) + 1;
    const auto right = std::ranges::count_if(listed, [&](Vertex other) { return belongs(vertex, other); });
    return (grid_.degree() - right) + (std::ssize(listed) - right);
  }

  std::optional<Flaw> flaw_at(Vertex vertex) const {
    if (points_[vertex] == kNowhere) return Flaw{Flaw::Kind::stray, vertex};
    std::optional<Flaw> flaw;
    const auto note = [&](Flaw::Kind kind, Vertex other) {
      if (!flaw || kind < flaw->kind) flaw = Flaw{kind, vertex, other};
    };
    grid_.each_neighbour(points_[vertex], [&](Point point, int) {
      const Vertex other = vertices_[point];
      if (!lists(*graph_, vertex, other))
        note(other == kNobody ? Flaw::Kind::absent : Flaw::Kind::missing, other);
    });
    for (const Vertex other : (*graph_)[vertex]) {
      if (!belongs(vertex, other)) note(Flaw::Kind::extra, other);
    }
    return flaw;
  }

  // A flaw that names a link, if there is one.
  Flaw first_flaw() const {
    std::optional<Flaw> vague;
    for (Vertex vertex = 0; vertex < graph_->size(); ++vertex) {
      const std::optional<Flaw> flaw = flaw_at(vertex);
      if (flaw && flaw->other != kNobody) return *flaw;
      if (!vague) vague = flaw;
    }
    return *vague;
  }

  const Graph* graph_;
  Grid grid_;
  std::vector<Vertex> vertices_;  // by point
  std::vector<Point> points_;     // by vertex
  std::int64_t votes_ = 0;
  std::int64_t errors_ = 0;
};

// The first switch, so that a tidy file keeps its order, and then others from all over the file.
std::vector<Vertex> origins_in(const Graph& graph) {
  std::size_t step = graph.size() * 5 / 13 + 1;
  while (std::gcd(step, graph.size()) != 1) ++step;
  std::vector<Vertex> origins(std::min(kOrigins, graph.size()));
  for (std::size_t i = 0; i < origins.size(); ++i) origins[i] = i * step % graph.size();
  return origins;
}

bool plausible(const Graph& graph, const Lines& lines) {
  const std::vector<int> extents = extents_of(lines);
  return Grid::within_limits(extents) && std::accumulate(extents.begin(), extents.end(), std::size_t{1},
                                                         std::multiplies()) <= 2 * graph.size();
}

// All other switches, for the reading that the file means one line.
Lines single_line(const Graph& graph) {
  Lines lines(1, std::vector<Vertex>(graph.size() - 1));
  std::iota(lines[0].begin(), lines[0].end(), 1);
  return lines;
}

}  // namespace

Recognition recognize(const Graph& graph) {
  constexpr std::int64_t kOneLink = 2;
  std::optional<Embedding> nearest;
  const auto attempt = [&](Vertex origin, const Lines& lines) {
    if ((nearest && nearest->errors() <= kOneLink) || !plausible(graph, lines)) return;
    Embedding embedding(graph, origin, lines);
    if (!nearest || embedding.errors() < nearest->errors()) nearest = std::move(embedding);
  };
  for (const Vertex origin : origins_in(graph)) attempt(origin, lines_through(graph, origin));
  attempt(0, single_line(graph));
  attempt(0, {});  // a lone switch: always plausible, so that there is an answer
  return std::move(*nearest).result();
}

}  // namespace tessera::hw::ghc
