#pragma once

#include <array>
#include <string_view>
#include <utility>

#include "hw/text/error.h"
#include "partition/demand.h"

namespace tessera::partition {

// --bg-size is just a count here, and wiring is harmless, but a shape or a place on a torus cannot be had.
inline void refuse_boxes(const Request& request, std::string_view kind) {
  const std::string_view option = request.bg_shape              ? "--bg-shape"
                                  : !request.corner.empty()     ? "--corner"
                                  : !request.bg_pattern.empty() ? "--bg-pattern"
                                                                : "";
  if (!option.empty())
    throw BadInput("{} has no meaning on a {} topology; ask for nodes with -N or -w", option, kind);
}

// The options of Slurm's topologies. Among those, the ones that do not apply are ignored, as Slurm does.
inline void refuse_grouping(const Request& request, std::string_view machine) {
  const std::array<std::pair<bool, std::string_view>, 5> options{
      {{request.segment != 0, "--segment"},
       {request.consolidate_segments, "--consolidate-segments"},
       {request.spread_segments, "--spread-segments"},
       {request.exclusive_topo, "--exclusive=topo"},
       {request.switches != 0, "--switches"}}};
  for (const auto& [given, name] : options) {
    if (given) throw BadInput("{} means nothing on {}", name, machine);
  }
}

// Keeps the counts that are whole segments. Slurm tries only the least, and so does its method here.
inline void settle_segments(Demand& demand) {
  const Request& request = demand.request;
  if (demand.counts.empty()) demand.counts = {1};
  if (request.method == Method::baseline) demand.counts = {demand.least_nodes()};
  if (request.segment == 0) return;
  const std::uint32_t listed = demand.required.size();
  const std::uint32_t least = demand.least_nodes();
  std::erase_if(demand.counts, [&](std::uint32_t count) {
    return count > request.segment && (count % request.segment != 0 || (listed != 0 && listed < count));
  });
  if (!demand.counts.empty()) return;
  demand.counts = {least};
  demand.refusal =
      least % request.segment != 0
          ? fmt::format("{} nodes are not a multiple of --segment={}", least, request.segment)
          : fmt::format("with several segments, -w must list at least all {} nodes, not {}", least, listed);
}

}  // namespace tessera::partition
