#include "runjob/mapping/methods/cores.h"

#include <map>

#include "runjob/mapping/methods/bisection.h"
#include "runjob/mapping/score.h"
#include "runjob/mapping/support/indexes.h"
#include "runjob/mapping/support/parallel.h"

namespace tessera::mapping {
namespace {

// The traffic among the ranks of one node, numbered by their slots.
Graph traffic_within(const Traffic& traffic, const Mapping& mapping, std::span<const int> ranks) {
  Graph graph;
  std::vector<Bytes> row(traffic.is_dense() ? traffic.ranks() : 0);
  for (const int rank : ranks) {
    const auto add = [&](int peer, Bytes bytes) {
      if (bytes > 0 && mapping.node[peer] == mapping.node[rank]) graph.add(mapping.slot[peer], bytes);
    };
    if (traffic.is_dense()) {
      traffic.row(rank, row);
      for (const int peer : ranks) add(peer, row[peer]);
    } else {
      for (const auto& [peer, bytes] : traffic.graph().edges(rank)) add(peer, bytes);
    }
    graph.close();
  }
  return graph;
}

struct SharedCores {
  SharedCores(Target cores, int ranks_each)
      : target(with_room(std::move(cores), ranks_each)), domains(target) {}

  static Target with_room(Target cores, int ranks_each) {
    cores.set_slots(std::vector<int>(cores.nodes(), ranks_each));
    return cores;
  }

  Mapping place(const Graph& graph) const {
    const Mapping plain = identity(graph.size(), target);
    const std::vector<int> cut = bisect(graph, domains, {.tries = 3, .threads = 1}, Random(1));
    return sum_com(graph, target, cut) < sum_com(graph, target, plain.node) ? with_slots(cut, target) : plain;
  }

  Target target;
  Domains domains;
};

}  // namespace

void choose_cores(const Traffic& traffic, const Target& cores, Mapping& mapping, int threads) {
  const int nodes = *std::max_element(mapping.node.begin(), mapping.node.end()) + 1;
  const Buckets members(mapping.node, nodes);
  const auto sharing = [&](int node) {
    return (static_cast<int>(members[node].size()) - 1) / cores.nodes() + 1;
  };
  std::map<int, SharedCores> by_sharing;
  for (int node = 0; node < nodes; ++node)
    by_sharing.try_emplace(sharing(node), cores, std::max(1, sharing(node)));
  std::vector<int> slots(mapping.slot.size());
  in_parallel(threads, nodes, [&](int node) {
    if (members[node].empty()) return;
    const Mapping within =
        by_sharing.at(sharing(node)).place(traffic_within(traffic, mapping, members[node]));
    for (const int rank : members[node])
      slots[rank] = within.node[mapping.slot[rank]] + cores.nodes() * within.slot[mapping.slot[rank]];
  });
  mapping.slot = std::move(slots);
}

}  // namespace tessera::mapping
