#pragma once

#include <any>
#include <cstdint>
#include <string>
#include <vector>

#include "hw/things.h"
#include "partition/request.h"

namespace tessera::partition {

// A request made ready for one topology: names are looked up, sizes rounded and shapes listed, so that
// deciding it, any number of times, allocates nothing. Jobs that ask for the same can share one.
struct Demand {
  struct Amount {
    std::uint32_t resource = 0;
    std::int64_t amount = 0;
  };

  Request request;
  // The view that it was prepared for.
  std::uint32_t topology = 0;  // index into the machine's
  std::uint32_t cores_per_node = 0;
  bool share_nodes = false;

  std::vector<std::uint32_t> counts;  // the node counts that would do, rounded, largest first; never empty
  hw::Things required;                // -w, where it names no more nodes than the job takes
  hw::Things pool;                    // -w, where it names more: the job chooses among them
  hw::Things excluded;                // -x
  std::vector<Amount> amounts;        // --resources
  std::uint32_t cores = 0;            // on each node, if the job shares its nodes

  // The rule that this request breaks on any state of the machine; empty if none is known without a search.
  std::string refusal;
  std::any plan;  // whatever else the family worked out

  std::uint32_t least_nodes() const { return counts.back(); }
};

}  // namespace tessera::partition
