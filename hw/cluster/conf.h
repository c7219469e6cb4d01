#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "hw/text/source.h"

namespace tessera::hw {

// A switch, block or ring as a file declares it. The hostlists are unexpanded, and empty if not given.
struct Record {
  Line line;
  std::string_view name;
  std::string_view nodes;
  std::string_view switches;
  std::int64_t link_speed = 0;
};

struct BlockSizes {
  Line line;
  std::vector<std::int64_t> sizes;
};

BlockSizes parse_block_sizes(const Line& line, std::string_view list);

// What a topology.conf says. It points into the source.
struct Conf {
  enum class Kind : std::uint8_t { tree, ghc, block, ring };

  Kind kind = Kind::tree;
  std::vector<Record> records;  // never empty
  BlockSizes block_sizes;
  std::deque<std::string> joined;  // continued lines, which the source does not hold in one piece
};

// Checks the syntax only. Switches are a GHC if one has both Nodes= and Switches=. Throws BadInput.
Conf parse_conf(const Source& source);

}  // namespace tessera::hw
