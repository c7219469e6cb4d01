#pragma once

#include <vector>

#include "runjob/mapping/graph.h"
#include "runjob/mapping/methods/domains.h"
#include "runjob/mapping/support/random.h"

namespace tessera::mapping {

struct Bisection {
  int tries = 1;     // at each cut
  int revisits = 0;  // times that each domain is cut again, once all its neighbours have been
  int threads = 0;
};

// Dual recursive bipartitioning: as the nodes are cut in halves, so are their ranks, each leaning towards
// where its partners have already gone. Returns each rank's node.
std::vector<int> bisect(const Graph& graph, const Domains& domains, const Bisection& how,
                        const Random& random);

}  // namespace tessera::mapping
