#include "control/map/cores.h"

#include <hwloc.h>

#include <memory>

namespace tessera::map {

mapping::Target read_hwloc(const Source& source) {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) throw std::bad_alloc();
  const std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> owner(topology, hwloc_topology_destroy);
  if (hwloc_topology_set_xmlbuffer(topology, source.text.c_str(), static_cast<int>(source.text.size() + 1)) !=
          0 ||
      hwloc_topology_load(topology) != 0) {
    throw BadInput("{}:1: hwloc cannot read this XML; write it with 'lstopo --of xml'", source.name);
  }
  // `lstopo --merge` leaves out cores that have one thread.
  const int bottom = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
  hw::Layout layout;
  std::vector<int> depths;  // that branch
  for (int depth = 1; depth <= bottom; ++depth) {
    const auto count = static_cast<int>(hwloc_get_nbobjs_by_depth(topology, depth));
    if (count == (layout.axes.empty() ? 1 : layout.axes.back().extent)) continue;
    depths.push_back(depth);
    layout.axes.push_back({hw::Axis::Kind::level, count, 2});
  }
  const char* host = hwloc_obj_get_info_by_name(hwloc_get_root_obj(topology), "HostName");
  for (hwloc_obj_t core = hwloc_get_obj_by_depth(topology, bottom, 0); core != nullptr;
       core = core->next_cousin) {
    layout.nodes.emplace_back(host != nullptr ? host : "localhost");
    for (const int depth : depths) {
      const hwloc_obj* above = hwloc_get_ancestor_obj_by_depth(topology, depth, core);
      layout.coordinates.push_back(above->depth == depth ? static_cast<int>(above->logical_index) : -1);
    }
  }
  return {std::move(layout), 1};
}

}  // namespace tessera::map
