#include "hw/bgq/inventory.h"

#include <fmt/format.h>

#include <utility>

namespace tessera::hw::bgq {
namespace {

class Stocktaker {
 public:
  Stocktaker(const Hardware& hardware, const std::function<void(const Item&)>& visit)
      : hardware_(hardware), visit_(visit) {
    each_point(kMidplaneShape, [&](const NodeCoordinates& at) { nodes_[board_at(at)][card_at(at)] = at; });
  }

  void rack(const Location& rack) const {
    list(rack, "");
    for (int number = 0; number < kDrawers; ++number) {
      const Location drawer{Kind::io_drawer, rack.slot, number};
      if (!hardware_.has(drawer)) continue;
      list(drawer, rack.text());
      for (int card = 0; card < kDrawerNodes; ++card)
        list({Kind::io_node, rack.slot, number, card}, drawer.text());
    }
    for (const int number : midplanes_in(hardware_, rack)) midplane(number);
  }

 private:
  using Kind = Location::Kind;

  void list(const Location& place, std::string parent, std::string peer = {},
            std::string position = {}) const {
    visit_({place.text(), place.kind_name(), std::move(parent), std::move(peer), std::move(position)});
  }

  void midplane(int number) const {
    const Location place = hardware_.location_of(number);
    const Coordinates at = hardware_.coordinates_of(number);
    list(place, place.as(Kind::rack).text(), "", position_text(at));
    for (int board = 0; board < kBoards; ++board) node_board({Kind::node_board, place.slot, board}, at);
    for (int d = 0; d < kDimensions; ++d) {
      const Location cable{Kind::cable, place.slot, d};
      if (!hardware_.has(cable)) continue;
      list(cable, place.text(), hardware_.location_of(hardware_.next(number, d)).text(), position_text(at));
    }
    for (const IoLink& link : hardware_.links(number)) {
      const Location start = link_location(place.slot, link);
      list(start, start.as(Kind::node).text(),
           Location{Kind::io_node, place.slot, link.drawer, link.io_node}.text());
    }
  }

  // Boards and nodes have their coordinates in the whole machine, in nodes.
  void node_board(const Location& board, const Coordinates& midplane_at) const {
    const auto position = [&](NodeCoordinates at) {
      for (int d = 0; d < kDimensions; ++d) at[d] += kMidplaneShape[d] * midplane_at[d];
      return position_text(at);
    };
    const std::string name = board.text();
    list(board, board.as(Kind::midplane).text(), "", position(corner_of(board.part)));
    for (int card = 0; card < kBoardNodes; ++card) {
      list({Kind::node, board.slot, board.part, card}, name, "", position(nodes_[board.part][card]));
    }
  }

  const Hardware& hardware_;
  const std::function<void(const Item&)>& visit_;
  std::array<std::array<NodeCoordinates, kBoardNodes>, kBoards> nodes_{};
};

}  // namespace

std::vector<int> midplanes_in(const Hardware& hardware, const Location& location) {
  using Kind = Location::Kind;
  std::vector<int> midplanes{*hardware.midplane_in(location.slot)};
  if (location.kind == Kind::rack || location.kind == Kind::io_drawer || location.kind == Kind::io_node) {
    if (const auto top = hardware.midplane_in({location.slot.row, location.slot.column, 1}))
      midplanes.push_back(*top);
  }
  return midplanes;
}

Things boards_in(const Hardware& hardware, const Location& location) {
  Things boards;
  for (const int midplane : midplanes_in(hardware, location)) {
    boards.add(Hardware::board(midplane, location.part),
               location.kind <= Location::Kind::midplane ? kBoards : 1);
  }
  return boards;
}

std::vector<std::string> block_locations(const Hardware& hardware, const Things& boards) {
  std::vector<std::string> names;
  for (const Run run : boards.runs()) {
    for (Thing board = run.first; board < run.end();) {
      Location place = hardware.location_of(static_cast<int>(board / kBoards));
      place.part = static_cast<int>(board % kBoards);
      const bool whole = place.part == 0 && run.end() - board >= kBoards;
      names.push_back(place.as(whole ? Location::Kind::midplane : Location::Kind::node_board).text());
      board += whole ? kBoards : 1;
    }
  }
  return names;
}

Location link_location(Slot slot, const IoLink& link) {
  return {Location::Kind::io_link, slot, link.board, link.card};
}

std::string position_text(std::span<const int> coordinates) {
  return fmt::to_string(fmt::join(coordinates, ","));
}

void each_item(const Hardware& hardware, const std::function<void(const Item&)>& visit) {
  const Stocktaker stocktaker(hardware, visit);
  each_point(std::array{hardware.floor().rows, hardware.floor().columns}, [&](const std::array<int, 2>& at) {
    const Location rack{Location::Kind::rack, {at[0], at[1]}};
    if (hardware.has(rack)) stocktaker.rack(rack);
  });
}

}  // namespace tessera::hw::bgq
