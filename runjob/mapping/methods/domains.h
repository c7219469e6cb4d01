#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runjob/mapping/target.h"

namespace tessera::mapping {

// The usable nodes of a target, cut in halves again and again until each stands alone. Domain 0 is all of
// them.
class Domains {
 public:
  struct Domain {
    int begin = 0, end = 0;  // in nodes()
    std::int64_t slots = 0;
    int lower = 0;      // its halves are `lower` and the next; 0 if it is one node
    int dimension = 0;  // that parts them
  };

  // Each cut crosses the dimension that costs most, so that domains are compact. For slabs it crosses the
  // dimension of the last cut while it can, so that domains keep whole rings.
  enum class Form : std::uint8_t { compact, slabs };
  explicit Domains(const Target& target, Form form = Form::compact);

  const Domain& operator[](int domain) const { return domains_[domain]; }
  std::span<const int> nodes() const { return nodes_; }

  // How much further `other` is from the upper half of `domain` than from the lower, where 1 is the
  // distance between those halves.
  double lean(int domain, int other) const;
  // False on a tree, where nothing outside a domain is nearer to one of its halves.
  bool ever_leans() const;

 private:
  struct Span {
    int low, high;
  };

  const Span& span(int domain, int dimension) const {
    return spans_[domain * target_.dimensions().size() + dimension];
  }
  int add(int begin, int end);
  int centre_of(std::span<const int> nodes) const;
  double price(int domain, int dimension) const;
  int choose_dimension(int domain, int last) const;
  int part_along(int domain, int dimension);
  int part_graph(int domain);
  void cut(int domain, int last);

  const Target& target_;
  Form form_;
  std::vector<int> nodes_;
  std::vector<Domain> domains_;
  std::vector<Span> spans_;  // of each domain in each dimension; in a graph, the domain's centre
};

}  // namespace tessera::mapping
