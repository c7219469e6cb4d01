#include "runjob/mapping/graph.h"

#include <numeric>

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

Buckets::Buckets(std::span<const int> key_of, int keys) : first_(keys + 2) {
  for (const int key : key_of) {
    if (key >= 0) ++first_[key + 2];
  }
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
  items_.resize(first_.back());
  for (std::size_t item = 0; item < key_of.size(); ++item) {
    if (key_of[item] >= 0) items_[first_[key_of[item] + 1]++] = static_cast<int>(item);
  }
}

std::vector<int> positions_in(std::span<const int> order, std::size_t size) {
  std::vector<int> positions(size, -1);
  for (std::size_t at = 0; at < order.size(); ++at) positions[order[at]] = static_cast<int>(at);
  return positions;
}

std::vector<int> picked(std::span<const int> values, std::span<const int> indexes) {
  std::vector<int> result(indexes.size());
  for (std::size_t at = 0; at < indexes.size(); ++at) result[at] = values[indexes[at]];
  return result;
}

}  // namespace tessera::mapping
