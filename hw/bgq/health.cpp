#include "hw/bgq/health.h"

#include <algorithm>
#include <map>
#include <vector>

#include "hw/bgq/inventory.h"

namespace tessera::hw::bgq {
namespace {

bool cuts(const Location& fault, const IoLink& link) {
  switch (fault.kind) {
    case Location::Kind::io_drawer: return link.drawer == fault.part;
    case Location::Kind::io_node: return link.drawer == fault.part && link.io_node == fault.card;
    default: return link.board == fault.part && link.card == fault.card;
  }
}

// A member of a large block needs two live links, and if there are only two they must reach different I/O
// nodes.
bool serve_midplane(std::span<const IoLink> live) {
  if (live.size() != 2) return live.size() > 2;
  return live[0].drawer != live[1].drawer || live[0].io_node != live[1].io_node;
}

// A small block needs one live link on its own boards. Places that never had one are left alone: no claim
// needs them.
void withdraw_services(const Hardware& hardware, int midplane, std::span<const IoLink> live, Mask& healthy) {
  if (!serve_midplane(live)) healthy.reset(hardware.io_service(midplane, 0, kBoards));
  for (int boards = 1; boards < kBoards; boards *= 2) {
    for (const IoLink& link : hardware.links(midplane))
      healthy.reset(hardware.io_service(midplane, link.board, boards));
    for (const IoLink& link : live) healthy.set(hardware.io_service(midplane, link.board, boards));
  }
}

}  // namespace

Mask health_without(const Hardware& hardware, std::span<const std::string> down) {
  Mask healthy(hardware.thing_count(), true);
  std::map<int, std::vector<IoLink>> live;  // of the midplanes that an I/O fault touches
  for (const std::string& name : down) {
    const std::optional<Location> fault = Location::parse(name);
    if (!fault || !hardware.has(*fault)) continue;
    for (const int midplane : midplanes_in(hardware, *fault)) {
      if (fault->kind == Location::Kind::cable) {
        healthy.reset(hardware.cable(midplane, fault->part));
      } else if (fault->kind <= Location::Kind::node) {
        healthy.reset(boards_in(hardware, *fault));
        // The link chips that carry a passage are on the boards, so a failed node leaves it open.
        if (fault->kind != Location::Kind::node) healthy.reset(hardware.passage(midplane));
      } else {
        const std::span<const IoLink> links = hardware.links(midplane);
        std::erase_if(live.try_emplace(midplane, links.begin(), links.end()).first->second,
                      [&](const IoLink& link) { return cuts(*fault, link); });
      }
    }
  }
  for (const auto& [midplane, links] : live) withdraw_services(hardware, midplane, links, healthy);
  return healthy;
}

}  // namespace tessera::hw::bgq
