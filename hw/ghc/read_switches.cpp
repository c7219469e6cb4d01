#include <algorithm>

#include "hw/cluster/cluster.h"
#include "hw/ghc/hypercube.h"
#include "hw/ghc/read.h"
#include "hw/ghc/recognize.h"
#include "hw/hostlist.h"

namespace tessera::hw::ghc {
namespace {

using Records = std::span<const Record>;

Names switch_names(Records records) {
  Names names;
  for (const Record& record : records) {
    if (names.size() == kMostSwitches) record.line.fail("more switches than the limit of {}", kMostSwitches);
    if (const auto earlier = names.find(record.name)) {
      record.line.fail("switch {} is already declared on line {}", record.name,
                       records[*earlier].line.number);
    }
    names.add(record.name);
  }
  return names;
}

std::vector<Vertex> neighbours_of(const Record& record, const Names& names) {
  std::vector<Vertex> neighbours;
  each_host(record.switches, [&](std::string_view name) {
    const auto neighbour = names.find(name);
    if (!neighbour) throw BadInput("switch {} has a link to {}, which is not declared", record.name, name);
    if (name == record.name) throw BadInput("switch {} has an extra link, to itself", name);
    neighbours.push_back(*neighbour);
  });
  return neighbours;
}

Graph graph_of(Records records) {
  const Names names = switch_names(records);
  Graph graph;
  std::size_t ends = 0;
  for (const Record& record : records) {
    auto& neighbours = graph.emplace_back(record.line.blame([&] { return neighbours_of(record, names); }));
    ends += neighbours.size();
    if (ends / 2 > kMostLinks) record.line.fail("more links than the limit of {}", kMostLinks);
    if (!std::ranges::is_sorted(neighbours)) std::ranges::sort(neighbours);
    neighbours.erase(std::unique(neighbours.begin(), neighbours.end()), neighbours.end());
  }
  return graph;
}

std::string flaw_text(Records records, const Flaw& flaw) {
  const std::string_view name = records[flaw.at].name;
  switch (flaw.kind) {
    case Flaw::Kind::missing:
      return fmt::format("switch {} is missing its link to {}", name, records[flaw.other].name);
    case Flaw::Kind::extra:
      return fmt::format("switch {} has an extra link to {}", name, records[flaw.other].name);
    case Flaw::Kind::absent:
      return fmt::format("switch {} is missing a link, and no switch fits its other end", name);
    default: return fmt::format("switch {} is missing its links to the others", name);
  }
}

[[noreturn]] void refuse(Records records, const Recognition& found) {
  const Grid& grid = found.grid;
  std::string nearest = grid.size() > 1 ? fmt::format("; the nearest is {}", grid.text()) : "";
  if (grid.size() > 1 && grid.size() != records.size()) {
    nearest += fmt::format(", with {} switches where the file has {}", grid.size(), records.size());
  }
  records[found.flaw->at].line.fail("not a generalized hypercube: {}{}", flaw_text(records, *found.flaw),
                                    nearest);
}

void add_nodes(const Record& record, Hypercube::Plan& plan, Names& nodes) {
  each_host(record.nodes, [&](std::string_view name) {
    const Thing node = nodes.add(name);
    if (node >= plan.first_node.back()) return;
    const Point point = std::ranges::upper_bound(plan.first_node, node) - plan.first_node.begin() - 1;
    throw BadInput("node {} is on both {} and {}", name, record.name, plan.switches[point]);
  });
  plan.switches.add(record.name);
  plan.first_node.push_back(nodes.size());
}

}  // namespace

std::shared_ptr<const Machine> read_switches(std::string name, Records records) {
  Recognition found = recognize(graph_of(records));
  if (found.flaw) refuse(records, found);
  std::vector<Dimension> dimensions(found.grid.dimensions());
  Hypercube::Plan plan{Network(std::move(found.grid), std::move(dimensions), 0), {}, {0}};
  auto cluster = std::make_shared<Cluster>(std::move(name));
  for (const Vertex vertex : found.vertices) {
    records[vertex].line.blame([&] { add_nodes(records[vertex], plan, cluster->nodes()); });
  }
  cluster->add(std::make_unique<Hypercube>(cluster->nodes(), std::move(plan)));
  return cluster;
}

}  // namespace tessera::hw::ghc
