#pragma once

#include <string>
#include <vector>

#include "hw/things.h"

namespace tessera::hw {

// How a topology wants to be drawn: panels of labelled cells, each cell a few units. The terminal and the
// live page draw the same floor.
struct Floor {
  struct Cell {
    std::string label;  // a midplane, a block, a leaf switch
    int row = 0;
    int column = 0;
    Things units;
  };
  struct Panel {
    std::string title;  // a row of racks, a group of blocks, a plane
    std::vector<Cell> cells;
  };

  std::vector<Panel> panels;
};

}  // namespace tessera::hw
