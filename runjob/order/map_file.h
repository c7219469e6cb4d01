#pragma once

#include <string>
#include <vector>

#include "hw/text/source.h"
#include "runjob/order/order.h"

namespace tessera::runjob {

inline constexpr std::size_t kLargestMapFile = std::size_t{256} << 20;

// Another program for some ranks, from #mpmdbegin, #mpmdcmd and #mpmdend.
struct Program {
  std::vector<std::string> command;
  std::vector<std::uint32_t> ranks;
};

struct Mapping {
  Slots slots;
  std::vector<Program> programs;
};

// Reads a line "A B C D E T" for each rank. Entries past `ranks` are checked and dropped. Throws BadInput.
Mapping parse_map_file(const Source& source, const Point& extents, std::size_t ranks);

}  // namespace tessera::runjob
