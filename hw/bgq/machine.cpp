#include "hw/bgq/machine.h"

#include <unordered_set>
#include <utility>

#include "hw/bgq/health.h"
#include "hw/bgq/inventory.h"
#include "hw/bgq/read.h"
#include "hw/bgq/torus.h"
#include "hw/lists.h"
#include "hw/text/words.h"

namespace tessera::hw::bgq {
namespace {

class BlueGene final : public Machine {
 public:
  BlueGene(std::string name, Hardware hardware) : Machine(std::move(name)), hardware_(std::move(hardware)) {
    add(std::make_unique<Torus>(this->name(), hardware_));
  }

  std::uint32_t thing_count() const override { return hardware_.thing_count(); }
  std::uint32_t unit_count() const override { return Hardware::board(hardware_.midplanes()); }
  std::uint32_t nodes_per_unit() const override { return kBoardNodes; }

  std::string name_of(Thing thing) const override {
    if (thing < unit_count()) return board_location(thing).text();
    if (thing >= hardware_.passage(hardware_.midplanes())) return service_name(thing);
    const Location midplane = hardware_.location_of(static_cast<int>(thing % hardware_.midplanes()));
    if (thing >= hardware_.passage(0)) return midplane.text() + "/pass-through";
    int d = kDimensions - 1;
    while (thing < hardware_.cable(0, d)) --d;
    return Location{Kind::cable, midplane.slot, d}.text();
  }

  std::optional<Thing> find(std::string_view name) const override {
    const std::optional<Location> place = Location::parse(name.substr(0, name.find('/')));
    if (!place || !hardware_.has(*place)) return std::nullopt;
    const int midplane = *hardware_.midplane_in(place->slot);
    std::vector<Thing> here{Hardware::board(midplane, place->part), hardware_.passage(midplane)};
    if (place->kind == Kind::cable) here = {hardware_.cable(midplane, place->part)};
    for (int boards = 1; boards <= kBoards; boards *= 2) {
      here.push_back(hardware_.io_service(midplane, place->part, boards));
    }
    const auto found =
        std::ranges::find_if(here, [&](Thing thing) { return same_word(name_of(thing), name); });
    return found == here.end() ? std::nullopt : std::optional(*found);
  }

  Things select(std::string_view list) const override {
    Things units;
    for (const Location& place : locations(list)) {
      if (place.kind > Kind::node) throw BadInput("{} has no compute nodes", place.text());
      units.add(boards_in(hardware_, place));
    }
    return distinct(units);
  }

  std::string spell(const Things& units) const override {
    return join(block_locations(hardware_, units), ",");
  }

  void inventory(const std::function<void(const Item&)>& visit) const override {
    each_item(hardware_, visit);
  }

  std::vector<std::string> locate(std::string_view list) const override {
    std::vector<std::string> names;
    std::unordered_set<std::string> seen;
    for (const Location& place : locations(list)) {
      if (seen.insert(place.text()).second) names.push_back(place.text());
    }
    return names;
  }

  Mask health(std::span<const std::string> down) const override { return health_without(hardware_, down); }

 private:
  using Kind = Location::Kind;

  Location board_location(Thing board) const {
    return {Kind::node_board, hardware_.location_of(static_cast<int>(board / kBoards)).slot,
            static_cast<int>(board % kBoards)};
  }

  // "R00-M0/io" for a whole midplane, and "R00-M0-N04/io128" for the 128 nodes that start at that board.
  std::string service_name(Thing service) const {
    int boards = kBoards;
    while (service < hardware_.io_service(0, 0, boards)) boards /= 2;
    const Location first = board_location((service - hardware_.io_service(0, 0, boards)) * boards);
    if (boards == kBoards) return first.as(Kind::midplane).text() + "/io";
    return fmt::format("{}/io{}", first.text(), boards * kBoardNodes);
  }

  std::vector<Location> locations(std::string_view list) const {
    std::vector<Location> places;
    for (const std::string_view word : split(list, ", \t\r\n")) {
      const std::optional<Location> place = Location::parse(word);
      if (!place) {
        throw BadInput(
            "'{}' is not a location, such as R00, R00-M0, R00-M0-N07, R00-M0-N07-J21, B_R00-M0 or R00-ID",
            printable(word));
      }
      if (!hardware_.has(*place)) throw BadInput("{} has no {}", name(), place->text());
      places.push_back(*place);
    }
    return places;
  }

  Hardware hardware_;
};

}  // namespace

std::shared_ptr<const Machine> read_machine(std::string name, const Yaml& description) {
  return std::make_shared<const BlueGene>(std::move(name), read_hardware(description));
}

}  // namespace tessera::hw::bgq
