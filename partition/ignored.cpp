#include "partition/ignored.h"

#include <fmt/core.h>

#include <algorithm>

#include "hw/text/words.h"

namespace tessera::partition {

std::string ignored_options(const hw::Topology& topology, const Request& request) {
  struct Option {
    bool given;
    std::string_view name;
    std::string_view heeded_by;  // kinds of topology
  };
  const std::string_view segmenting = request.segment != 0 ? "block" : "";
  const Option options[] = {{request.segment != 0, "--segment", "block ring torus3d"},
                            {request.consolidate_segments, "--consolidate-segments", segmenting},
                            {request.spread_segments, "--spread-segments", segmenting},
                            {request.exclusive_topo, "--exclusive=topo", "block ring"},
                            {request.switches != 0, "--switches", "tree"},
                            {request.bg_connectivity.has_value(), "--bg-connectivity", "bgq"},
                            {request.bg_rotate.has_value(), "--bg-rotate", "bgq"}};
  std::vector<std::string> names;
  for (const auto& [given, name, heeded_by] : options) {
    if (given && std::ranges::count(split(heeded_by), topology.kind()) == 0) names.emplace_back(name);
  }
  if (names.empty()) return "";
  return fmt::format("no effect on this request in a {} topology: {}", topology.kind(), join(names, ", "));
}

}  // namespace tessera::partition
