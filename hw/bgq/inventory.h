#pragma once

#include <functional>
#include <string>
#include <vector>

#include "hw/bgq/hardware.h"
#include "hw/machine.h"

// Between locations and the numbers of things. A location must be one that the hardware has.
namespace tessera::hw::bgq {

// Its own midplane, or both for what belongs to a rack.
std::vector<int> midplanes_in(const Hardware& hardware, const Location& location);
// Of a rack, midplane, node board or node.
Things boards_in(const Hardware& hardware, const Location& location);
// Whole midplanes by their own names, and other boards one by one, in order.
std::vector<std::string> block_locations(const Hardware& hardware, const Things& boards);

Location link_location(Slot slot, const IoLink& link);
std::string position_text(std::span<const int> coordinates);

// Rack by rack; an item comes after its parent.
void each_item(const Hardware& hardware, const std::function<void(const Item&)>& visit);

}  // namespace tessera::hw::bgq
