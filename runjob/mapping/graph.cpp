#include "runjob/mapping/graph.h"

#include "runjob/mapping/support/indexes.h"

namespace tessera::mapping {

void Graph::reserve(std::size_t vertices, std::size_t edges) {
  first_.reserve(vertices + 1);
  edges_.reserve(edges);
}

Graph Graph::merged(std::span<const int> group_of, int groups) const {
  const Buckets members(group_of, groups);
  Graph result;
  result.reserve(groups, edges_.size());
  std::vector<std::size_t> listed_until(groups);  // one past the latest edge that leads to each group
  for (int group = 0; group < groups; ++group) {
    const std::size_t begin = result.edges_.size();
    for (const int member : members[group]) {
      for (const auto& [peer, bytes] : edges(member)) {
        const int other = group_of[peer];
        if (other == group || other < 0) continue;
        if (listed_until[other] > begin) {
          result.edges_[listed_until[other] - 1].bytes += bytes;
        } else {
          result.add(other, bytes);
          listed_until[other] = result.edges_.size();
        }
      }
    }
    result.close();
  }
  return result;
}

Graph Graph::heavier(Bytes least) const {
  Graph result;
  result.reserve(size(), edges_.size());
  for (int vertex = 0; vertex < size(); ++vertex) {
    for (const auto& [peer, bytes] : edges(vertex)) {
      if (bytes >= least) result.add(peer, bytes);
    }
    result.close();
  }
  return result;
}

std::vector<int> Graph::breadth_first() const {
  std::vector<int> order;
  std::vector<bool> met(size());
  const auto meet = [&](int vertex) {
    if (!met[vertex]) met[vertex] = true, order.push_back(vertex);
  };
  for (int next = 0, unmet = 0; next < size(); ++next) {
    while (std::ssize(order) == next) meet(unmet++);
    for (const Edge& edge : edges(order[next])) meet(edge.peer);
  }
  return order;
}

}  // namespace tessera::mapping
