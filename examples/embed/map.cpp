// The mapper inside a launcher: count the bytes between ranks, and choose a node for each rank.

#include <cstdio>

#include "runjob/mapping/mapper.h"

int main() {
  using namespace tessera;
  constexpr int kRanks = 16;

  // A ring in which each rank sends to the one five further on.
  mapping::Tally tally(kRanks);
  for (int rank = 0; rank < kRanks; ++rank) tally.add(rank, (rank + 5) % kRanks, 1000);
  const mapping::Traffic traffic = std::move(tally).finish();

  const hw::Axis ring{hw::Axis::Kind::torus, 4};
  const mapping::Target torus(mapping::full_layout({ring, ring}), /*ranks_per_node=*/1);

  const mapping::Result result = mapping::map(traffic, torus);
  std::printf("%.0f hop-bytes, on the nodes", static_cast<double>(result.sum_com));
  for (const int node : result.mapping.node) std::printf(" %d", node);
  std::printf("\n");
}
