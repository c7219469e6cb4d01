#include "runjob/mapping/methods/domains.h"

namespace tessera::mapping {

Domains::Domains(const Target& target, Form form)
    : target_(target), form_(form), nodes_(target.usable_nodes()) {
  domains_.reserve(2 * nodes_.size());
  spans_.reserve(2 * nodes_.size() * target.dimensions().size());
  cut(add(0, static_cast<int>(nodes_.size())), -1);
}

int Domains::add(int begin, int end) {
  Domain& domain = domains_.emplace_back(Domain{begin, end});
  const std::span<const int> members(&nodes_[begin], end - begin);
  for (const int node : members) domain.slots += target_.slots()[node];
  for (std::size_t d = 0; d < target_.dimensions().size(); ++d) {
    const int first = target_.is_graph() ? centre_of(members) : target_.place(members[0])[d];
    Span& bounds = spans_.emplace_back(Span{first, first});
    if (target_.is_graph()) break;
    for (const int node : members)
      bounds = {std::min(bounds.low, target_.place(node)[d]), std::max(bounds.high, target_.place(node)[d])};
  }
  return static_cast<int>(domains_.size()) - 1;
}

int Domains::centre_of(std::span<const int> nodes) const {
  std::pair<std::int64_t, int> best{INT64_MAX, 0};
  for (const int node : nodes) {
    std::int64_t sum = 0;
    for (const int other : nodes) sum += target_.dimensions()[0].steps(node, other);
    best = std::min(best, {sum, node});
  }
  return best.second;
}

// What a byte pays to cross a cut; -1 if there is nothing to cut. To part at a level is to part at all below.
double Domains::price(int domain, int dimension) const {
  const auto dimensions = target_.dimensions();
  const auto [low, high] = span(domain, dimension);
  if (low == high) return -1;
  if (dimensions[dimension].is_line()) return dimensions[dimension].cost * (high - low + 1) / 2.0;
  if (dimensions[dimension].kind == hw::Axis::Kind::clique) return dimensions[dimension].cost;
  double sum = 0;
  for (const Dimension& below : dimensions.subspan(dimension))
    sum += below.kind == hw::Axis::Kind::level ? below.cost : 0;
  return sum;
}

// Returns -1 if the nodes all share one point.
int Domains::choose_dimension(int domain, int last) const {
  if (form_ == Form::slabs && last >= 0 && price(domain, last) >= 0) return last;
  int chosen = -1;
  double highest = -1;
  for (int d = 0; d < std::ssize(target_.dimensions()); ++d) {
    if (const double crossing = price(domain, d); crossing > highest) highest = crossing, chosen = d;
  }
  return chosen;
}

// Sorts the nodes into two halves, and returns where the upper starts.
int Domains::part_along(int domain, int dimension) {
  const auto begin = nodes_.begin() + domains_[domain].begin, end = nodes_.begin() + domains_[domain].end;
  const auto value = [&](int node) { return target_.place(node)[dimension]; };
  const auto before = [&](int a, int b) { return value(a) < value(b); };
  if (!std::is_sorted(begin, end, before)) std::stable_sort(begin, end, before);
  const auto middle = begin + (end - begin) / 2;
  const auto [first, last] = std::equal_range(begin, end, *middle, before);
  const bool take_first = last == end || (first != begin && middle - first <= last - middle);
  return static_cast<int>((take_first ? first : last) - nodes_.begin());
}

// Starts from one node and its nearest, and lets each node join the half that it is nearer to on average.
// The cut then falls at the widest gap near the middle, which on a ragged tree is between two switches.
int Domains::part_graph(int domain) {
  const std::span<int> members(&nodes_[domains_[domain].begin],
                               domains_[domain].end - domains_[domain].begin);
  const int count = static_cast<int>(members.size());
  const Dimension& graph = target_.dimensions()[0];
  const int centre = span(domain, 0).low;
  const int outlier = *std::max_element(members.begin(), members.end(), [&](int a, int b) {
    return graph.steps(centre, a) < graph.steps(centre, b);
  });
  std::vector<std::pair<double, int>> ranked(count);
  int half = count / 2;
  for (int round = 0; round < 6; ++round) {
    for (int i = 0; i < count; ++i) {
      ranked[i] = {round == 0 ? graph.steps(outlier, members[i]) : 0, members[i]};
      for (int j = 0; j < count && round > 0; ++j)
        ranked[i].first +=
            graph.steps(members[i], members[j]) * (j < half ? 1.0 / half : -1.0 / (count - half));
    }
    std::sort(ranked.begin(), ranked.end());
    const auto gap = [&](int at) {
      return (ranked[at].first - ranked[at - 1].first) * std::min(at, count - at);
    };
    half = count / 2;
    for (int at = std::max(1, count / 4); at <= count - std::max(1, count / 4); ++at)
      half = gap(at) > gap(half) ? at : half;
    for (int i = 0; i < count; ++i) members[i] = ranked[i].second;
  }
  return domains_[domain].begin + half;
}

void Domains::cut(int domain, int last) {
  const int begin = domains_[domain].begin, end = domains_[domain].end;
  if (end - begin == 1) return;
  const int dimension = target_.is_graph() ? 0 : choose_dimension(domain, last);
  const int middle = target_.is_graph() ? part_graph(domain)
                     : dimension < 0    ? (begin + end) / 2
                                        : part_along(domain, dimension);
  const int lower = add(begin, middle);
  add(middle, end);
  domains_[domain].lower = lower;
  domains_[domain].dimension = std::max(dimension, 0);
  cut(lower, dimension);
  cut(lower + 1, dimension);
}

double Domains::lean(int domain, int other) const {
  const int d = domains_[domain].dimension;
  const Dimension& dimension = target_.dimensions()[d];
  const Span lower = span(domains_[domain].lower, d), upper = span(domains_[domain].lower + 1, d),
             there = span(other, d);
  const auto apart = [&](Span a, Span b) {
    if (dimension.table) return dimension.steps(a.low, b.low);
    if (!dimension.is_line()) return a.low <= b.high && b.low <= a.high ? 0 : 1;
    const int doubled = std::abs(a.low + a.high - b.low - b.high);  // between the centres
    return std::min(doubled, 2 * dimension.way_round() - doubled);
  };
  const int across = apart(lower, upper);
  if (across == 0 || (!dimension.table && there.low <= lower.low && upper.high <= there.high)) return 0;
  return static_cast<double>(apart(upper, there) - apart(lower, there)) / across;
}

bool Domains::ever_leans() const {
  return std::any_of(target_.dimensions().begin(), target_.dimensions().end(),
                     [](const Dimension& dimension) { return dimension.kind != hw::Axis::Kind::level; });
}

}  // namespace tessera::mapping
