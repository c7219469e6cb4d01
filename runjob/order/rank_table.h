#pragma once

#include <cstdio>
#include <string>

#include "runjob/order/map_file.h"
#include "runjob/order/region.h"

namespace tessera::runjob {

inline constexpr int kMostRanksPerNode = 1024;
inline constexpr std::size_t kMostRanks = std::size_t{1} << 25;

// The options of runjob that say where ranks go.
struct Placing {
  std::string corner;
  std::string shape;
  std::string mapping{kLetters};  // an order, or the path of a map file
  int ranks_per_node = 1;
  std::size_t ranks = 0;  // 0 fills every node
};

// Where each rank of a job runs. Slots index the nodes of the region's layout.
struct RankTable {
  Region region;
  int ranks_per_node = 1;
  Mapping mapping;

  std::size_t size() const { return mapping.slots.size(); }
  const std::string& location(std::size_t rank) const {
    return region.layout.nodes[mapping.slots[rank].node];
  }
  // The node's, then T: "0,0,1,1,0,0".
  std::string coordinates(std::size_t rank) const;
};

// Reads the map file, if one is named. Throws BadInput.
RankTable place_ranks(hw::Layout block, const Placing& placing);

// A heading, then each rank with its coordinates and location.
void print_rank_table(const RankTable& table, std::FILE* out);
void print_rank_table_json(const RankTable& table, std::FILE* out);

}  // namespace tessera::runjob
