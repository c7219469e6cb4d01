#include "runjob/mapping/target.h"

#include <numeric>
#include <queue>

#include "hw/text/error.h"
#include "runjob/mapping/graph.h"
#include "runjob/mapping/support/indexes.h"
#include "runjob/mapping/support/parallel.h"

namespace tessera::mapping {
namespace {

using Kind = hw::Axis::Kind;
constexpr std::size_t kMostAxes = 64;
constexpr std::int64_t kUnreached = std::int64_t{1} << 62;

// A path's cost and hops in one number, so that the cheapest path is also the shortest among equals.
constexpr int kHopBits = 20;

std::vector<std::int64_t> cheapest_paths(const std::vector<std::vector<Link>>& links_at, int from) {
  using Visit = std::pair<std::int64_t, int>;
  std::vector<std::int64_t> paths(links_at.size(), kUnreached);
  std::priority_queue<Visit, std::vector<Visit>, std::greater<>> frontier;
  for (frontier.emplace(paths[from] = 0, from); !frontier.empty();) {
    const auto [path, vertex] = frontier.top();
    frontier.pop();
    if (path > paths[vertex]) continue;
    for (const Link& link : links_at[vertex]) {
      const std::int64_t longer = path + (std::int64_t{link.cost} << kHopBits) + 1;
      if (longer < paths[link.to]) frontier.emplace(paths[link.to] = longer, link.to);
    }
  }
  return paths;
}

[[noreturn]] void too_far() {
  throw BadInput("a path through the target costs more than the limit of {}", kMostDistance);
}

TESSERA_VECTORIZED void add_distances(const Dimension& dimension, int from, const int* to,
                                      std::span<int> distances) {
  const int cost = dimension.cost, way_round = dimension.way_round(), longest = dimension.longest_step();
  if (dimension.table) {
    for (std::size_t i = 0; i < distances.size(); ++i) distances[i] += dimension.steps(from, to[i]);
    return;
  }
  for (std::size_t i = 0; i < distances.size(); ++i)
    distances[i] += cost * Dimension::steps(std::abs(from - to[i]), way_round, longest);
}

}  // namespace

Target::Target(hw::Layout layout, int ranks_per_node)
    : layout_(std::move(layout)), is_grid_(layout_.is_grid()) {
  const std::size_t nodes = layout_.nodes.size(), axes = layout_.axes.size();
  if (nodes == 0 || nodes > kMostNodes)
    throw BadInput("{} nodes: a target has from 1 to {}", nodes, kMostNodes);
  if (axes > kMostAxes) throw BadInput("{} dimensions: a target has at most {}", axes, kMostAxes);
  places_.resize(nodes * axes);
  std::vector<int> branch(nodes);
  for (std::size_t axis = 0; axis < axes; ++axis) add_dimension(axis, branch);
  measure();
  set_slots(std::vector<int>(nodes, ranks_per_node));
}

// `branch` holds each node's switch at the level above. Switches are numbered in the order of their paths
// from the root, so those of a subtree are consecutive.
void Target::add_dimension(std::size_t axis, std::vector<int>& branch) {
  const hw::Axis& given = layout_.axes[axis];
  Dimension& dimension = dimensions_.emplace_back(Dimension{given.kind, given.extent, given.cost});
  const std::size_t nodes = branch.size(), axes = layout_.axes.size();
  for (std::size_t node = 0; node < nodes; ++node)
    places_[node * axes + axis] = layout_.coordinates_of(node)[axis];
  if (given.kind != Kind::level) return;
  std::vector<std::pair<int, int>> paths(nodes);
  for (std::size_t node = 0; node < nodes; ++node) paths[node] = {branch[node], places_[node * axes + axis]};
  std::vector switches = paths;
  std::sort(switches.begin(), switches.end());
  switches.erase(std::unique(switches.begin(), switches.end()), switches.end());
  for (std::size_t node = 0; node < nodes; ++node) {
    places_[node * axes + axis] = branch[node] =
        static_cast<int>(std::lower_bound(switches.begin(), switches.end(), paths[node]) - switches.begin());
  }
  dimension.extent = static_cast<int>(switches.size());
}

void Target::measure() {
  std::int64_t diameter = 0;
  least_step_ = kMostDistance;
  const auto note_step = [&](int cost) {
    least_step_ = cost > 0 ? std::min(least_step_, cost) : least_step_;
  };
  for (const Dimension& dimension : dimensions_) {
    if (dimension.table) {
      diameter += *std::max_element(dimension.table->begin(), dimension.table->end());
      std::for_each(dimension.table->begin(), dimension.table->end(), note_step);
    } else if (dimension.extent > 1) {
      const int far = dimension.kind == Kind::torus ? dimension.extent / 2 : dimension.extent - 1;
      diameter += std::int64_t{dimension.cost} * dimension.steps(0, far);
      note_step(dimension.cost);
    }
  }
  if (diameter > kMostDistance) too_far();
  diameter_ = static_cast<int>(diameter);
}

Target Target::of_graph(std::vector<std::string> names, int vertices, std::span<const Link> links) {
  const int nodes = static_cast<int>(names.size());
  if (nodes > kMostGraphNodes || vertices > 4 * kMostGraphNodes)
    throw BadInput("a graph may have {} nodes, and {} vertices with its switches", kMostGraphNodes,
                   4 * kMostGraphNodes);
  std::vector<std::vector<Link>> links_at(vertices);
  for (const auto& [from, to, cost] : links) {
    if (cost > kMostDistance) too_far();
    links_at[from].push_back({from, to, cost});
    links_at[to].push_back({to, from, cost});
  }
  std::vector<int> costs(nodes * nodes), hops(nodes * nodes);
  in_parallel(0, nodes, [&](int from) {
    const std::vector<std::int64_t> paths = cheapest_paths(links_at, from);
    for (int to = 0; to < nodes; ++to) {
      if (paths[to] == kUnreached)
        throw BadInput("the graph is not connected: some nodes have no path to others");
      if (paths[to] >> kHopBits > kMostDistance) too_far();
      costs[from * nodes + to] = static_cast<int>(paths[to] >> kHopBits);
      hops[from * nodes + to] = static_cast<int>(paths[to] % (1 << kHopBits));
    }
  });
  Target target = of_distances(std::move(names), std::move(costs));
  target.hops_ = std::make_shared<const std::vector<int>>(std::move(hops));
  return target;
}

Target Target::of_distances(std::vector<std::string> names, std::vector<int> distances) {
  const int nodes = static_cast<int>(names.size());
  Target target({{{Kind::clique, nodes}}, std::move(names), first_numbers(nodes)}, 1);
  target.hops_ = target.dimensions_[0].table = std::make_shared<const std::vector<int>>(std::move(distances));
  target.measure();
  return target;
}

Target Target::part(std::span<const int> chosen) const {
  hw::Layout layout{.axes = layout_.axes, .cores = layout_.cores};
  std::vector<int> slots;
  for (const int node : chosen) {
    layout.nodes.push_back(layout_.nodes[node]);
    std::ranges::copy(layout_.coordinates_of(node), std::back_inserter(layout.coordinates));
    slots.push_back(slots_[node]);
  }
  Target target(std::move(layout), 1);
  if (is_graph()) target.dimensions_ = dimensions_, target.hops_ = hops_, target.measure();
  target.cores_ = cores_;
  target.set_slots(std::move(slots));
  return target;
}

void Target::set_slots(std::vector<int> slots) {
  if (slots.size() != layout_.nodes.size() || *std::min_element(slots.begin(), slots.end()) < 0)
    throw BadInput("each of the {} nodes needs a number of slots, from 0 up", layout_.nodes.size());
  slots_ = std::move(slots);
  most_slots_ = *std::max_element(slots_.begin(), slots_.end());
  total_slots_ = std::accumulate(slots_.begin(), slots_.end(), std::int64_t{0});
}

std::vector<int> Target::usable_nodes() const {
  std::vector<int> usable = first_numbers(nodes());
  std::erase_if(usable, [&](int node) { return slots_[node] == 0; });
  return usable;
}

Target Target::in_hops() const {
  Target plain = *this;
  for (Dimension& dimension : plain.dimensions_) {
    dimension.cost = dimension.hops_per_step();
    dimension.table = hops_;
  }
  plain.measure();
  return plain;
}

bool Target::costs_are_hops() const {
  return std::all_of(dimensions_.begin(), dimensions_.end(), [&](const Dimension& dimension) {
    return dimension.table ? *dimension.table == *hops_ : dimension.cost == dimension.hops_per_step();
  });
}

hw::Layout full_layout(std::vector<hw::Axis> axes) {
  std::size_t nodes = 1;
  for (const hw::Axis& axis : axes) {
    nodes *= axis.extent;
    if (nodes > kMostNodes || axes.size() > kMostAxes)
      throw BadInput("a target has at most {} nodes and {} dimensions", kMostNodes, kMostAxes);
  }
  hw::Layout layout{std::move(axes), std::vector<std::string>(nodes)};
  layout.coordinates.reserve(nodes * layout.axes.size());
  std::vector<int> point(layout.axes.size());
  for (std::size_t node = 0; node < nodes; ++node) {
    layout.coordinates.insert(layout.coordinates.end(), point.begin(), point.end());
    for (std::size_t d = point.size(); d-- > 0 && ++point[d] == layout.axes[d].extent;) point[d] = 0;
  }
  return layout;
}

Ruler::Ruler(const Target& target, std::span<const int> node_of)
    : target_(target), values_(target.dimensions().size(), std::vector<int>(node_of.size())) {
  for (std::size_t rank = 0; rank < node_of.size(); ++rank) {
    for (std::size_t d = 0; d < values_.size(); ++d) values_[d][rank] = target.place(node_of[rank])[d];
  }
}

void Ruler::measure(int from, std::span<int> distances) const {
  std::fill(distances.begin(), distances.end(), 0);
  for (std::size_t d = 0; d < values_.size(); ++d)
    add_distances(target_.dimensions()[d], target_.place(from)[d], values_[d].data(), distances);
}

}  // namespace tessera::mapping
