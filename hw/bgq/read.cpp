#include "hw/bgq/read.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "hw/text/words.h"

namespace tessera::hw::bgq {
namespace {

// The boards of each midplane that are cabled to each drawer.
using DrawerBoards = std::array<std::vector<int>, kDrawers>;

// A list, or words in one text.
std::vector<std::string> words_of(const Yaml& value) {
  std::vector<std::string> words;
  for (const std::string& text : value.texts()) {
    for (const std::string_view word : split(text, ", \t\n")) words.emplace_back(word);
  }
  return words;
}

template <std::size_t N>
std::array<int, N> read_lengths(const Yaml& value, std::string_view form, int most) {
  const std::string& text = value.text();
  const std::vector<int> given = value.line().blame([&] { return parse_lengths(text, value.key()); });
  if (given.size() != N || std::ranges::max(given) > most) {
    value.line().fail("{} must be {}, each at most {}, not '{}'", value.key(), form, most, text);
  }
  std::array<int, N> lengths{};
  std::ranges::copy(given, lengths.begin());
  return lengths;
}

void limit_size(const Yaml& value, int midplanes) {
  if (midplanes > kMostMidplanes) {
    value.line().fail("{} midplanes are more than the limit of {}", midplanes, kMostMidplanes);
  }
}

FloorPlan read_floor(const Yaml& value) {
  const auto [rows, columns] = read_lengths<2>(value, "ROWSxCOLUMNS of racks", kFloorSide);
  return {rows, columns};
}

Coordinates read_midplanes(const Yaml& value) {
  const Coordinates lengths = read_lengths<kDimensions>(value, "AxBxCxD", kLongestRing);
  limit_size(value, volume(lengths));
  return lengths;
}

std::vector<Slot> read_ring(const Yaml& value) {
  if (!value) return {Slot{}};
  std::vector<Slot> ring;
  for (const std::string& word : words_of(value)) {
    const std::optional<Location> place = Location::parse(word);
    if (!place || place->kind > Location::Kind::midplane) {
      value.line().fail("'{}' is not a rack or midplane, such as R20 or R20-M0", word);
    }
    ring.push_back(place->slot);
  }
  if (ring.empty() || ring.front() != Slot{}) value.line().fail("ring {} must start at R00-M0", value.key());
  if (ring.size() > kLongestRing) value.line().fail("a ring has at most {} midplanes", kLongestRing);
  return ring;
}

Rings read_rings(const Yaml& description) {
  if (const Yaml given = description["rings"]) {
    given.allow({"A", "B", "C", "D"});
    Rings rings{read_ring(given["A"]), read_ring(given["B"]), read_ring(given["C"]), read_ring(given["D"])};
    limit_size(given,
               static_cast<int>(rings[0].size() * rings[1].size() * rings[2].size() * rings[3].size()));
    return rings;
  }
  const Yaml floor = description["floor"];
  const Yaml midplanes = description["midplanes"];
  if (!floor && !midplanes) description.line().fail("bgq needs 'floor', 'midplanes' or 'rings'");
  const FloorPlan racks = floor ? read_floor(floor) : FloorPlan{};
  const Coordinates lengths = midplanes ? read_midplanes(midplanes) : Coordinates{};
  if (!midplanes) limit_size(floor, 2 * racks.rows * racks.columns);
  return (midplanes ? midplanes : floor).line().blame([&] {
    return stock_rings(floor ? racks : stock_floor(lengths), midplanes ? lengths : stock_lengths(racks));
  });
}

// Beside `rings`, the floor and the size say nothing new, and so they catch a slip in a ring.
void compare_totals(const Yaml& description, const Hardware& hardware) {
  if (const Yaml floor = description["floor"]; floor && read_floor(floor) != hardware.floor()) {
    floor.line().fail("the rings span {}x{} racks, not {}", hardware.floor().rows, hardware.floor().columns,
                      floor.text());
  }
  if (const Yaml size = description["midplanes"]; size && read_midplanes(size) != hardware.lengths()) {
    size.line().fail("the rings join {} midplanes, not {}", lengths_text(hardware.lengths()), size.text());
  }
}

// An I/O node has two ports. Links get a node each if the drawer has enough; otherwise a board's two share
// one.
RackIo cable_drawers(const DrawerBoards& drawers, int smallest_block) {
  RackIo io{.smallest_block = smallest_block};
  for (int drawer = 0; drawer < kDrawers; ++drawer) {
    const int ports_used =
        drawers[drawer].size() * io.links.size() * kLinkCards.size() > kDrawerNodes ? 2 : 1;
    int port = 0;
    for (std::vector<IoLink>& links : io.links) {
      for (const int board : drawers[drawer]) {
        for (const int card : kLinkCards) links.push_back({board, card, drawer, port++ / ports_used});
      }
    }
  }
  for (std::vector<IoLink>& links : io.links) std::ranges::stable_sort(links, {}, &IoLink::board);
  return io;
}

DrawerBoards read_drawers(const Yaml& value) {
  constexpr std::size_t kMostBoards = kDrawerNodes / 2;
  if (!value) return {{{}, {0, 4, 8, 12}}};  // IBM's cabling for one drawer
  value.allow({"IC", "ID", "IE", "IF"});
  DrawerBoards drawers;
  unsigned cabled = 0;
  for (const Yaml& entry : value.entries()) {
    std::vector<int>& boards = drawers[upper(entry.key())[1] - 'C'];
    for (const std::string& word : words_of(entry)) {
      const std::optional<Location> place = Location::parse("R00-M0-" + word);
      if (!place || place->kind != Location::Kind::node_board)
        entry.line().fail("'{}' is not N00 to N15", word);
      if ((cabled >> place->part & 1) != 0) entry.line().fail("{} is cabled twice", word);
      cabled |= 1U << place->part;
      boards.push_back(place->part);
    }
    if (boards.size() > kMostBoards)
      entry.line().fail("a drawer serves at most {} boards of a midplane", kMostBoards);
  }
  if (cabled == 0) value.line().fail("no block can run without an I/O link");
  return drawers;
}

int read_smallest_block(const Yaml& value) {
  if (!value) return kBoardNodes;
  const auto nodes = static_cast<unsigned>(value.integer(kBoardNodes, kMidplaneNodes));
  if (!std::has_single_bit(nodes)) value.line().fail("smallest_block must be 32, 64, 128, 256 or 512");
  return static_cast<int>(nodes);
}

std::vector<Slot> read_racks(const Yaml& value, const Hardware& hardware) {
  std::vector<Slot> racks;
  for (const std::string& word : words_of(value)) {
    const std::optional<Location> place = Location::parse(word);
    if (!place || place->kind != Location::Kind::rack || !hardware.has(*place)) {
      value.line().fail("this machine has no rack '{}'", word);
    }
    racks.push_back(place->slot);
  }
  return racks;
}

}  // namespace

Hardware read_hardware(const Yaml& description) {
  description.allow({"floor", "midplanes", "rings", "pass_through", "drawers", "smallest_block", "except"});
  const Rings rings = read_rings(description);
  const bool pass_through = !description["pass_through"] || description["pass_through"].boolean();
  const auto io_of = [&](const Yaml& racks) {
    const auto value = [&](std::string_view key) { return racks[key] ? racks[key] : description[key]; };
    return cable_drawers(read_drawers(value("drawers")), read_smallest_block(value("smallest_block")));
  };
  RackIo io = io_of(description);
  Hardware hardware =
      description["rings"].line().blame([&] { return Hardware(rings, pass_through, std::move(io)); });
  compare_totals(description, hardware);
  const Yaml exceptions = description["except"];
  for (const Yaml& racks : exceptions.items()) {
    racks.allow({"racks", "drawers", "smallest_block"});
    hardware.set_io(read_racks(racks.required("racks"), hardware), io_of(racks));
  }
  return hardware;
}

}  // namespace tessera::hw::bgq
