#include <gtest/gtest.h>

#include <map>

#include "hw/bgq/torus.h"
#include "hw/draw.h"
#include "hw/load.h"
#include "hw/text/words.h"
#include "tests/support/complaint.h"

namespace tessera::hw::bgq {
namespace {

using Record = std::map<std::string, std::string>;

std::vector<Record> table(const std::string& name) {
  const Source source = read_source(TESSERA_SOURCE_DIR "/tests/data/bgq/" + name);
  const std::vector<std::string_view> lines = split(source.text, "\n");
  const std::vector<std::string_view> keys = split(lines[0], ",");
  std::vector<Record> records(lines.size() - 1);
  for (std::size_t i = 0; i < records.size(); ++i) {
    for (std::size_t k = 0; k < keys.size(); ++k)
      records[i][std::string(keys[k])] = split(lines[i + 1], ",")[k];
  }
  return records;
}

std::string joined(const Record& record, const std::string& prefix, std::string_view axes,
                   std::string_view by) {
  std::vector<std::string> values;
  for (const char axis : axes) values.push_back(record.at(prefix + axis));
  return join(values, by);
}

std::shared_ptr<const Machine> blue_gene(const std::string& keys) {
  return parse_machine({"site.yaml", "name: site\nbgq:\n  " + keys + "\n"});
}

const Topology& torus(const Machine& machine) { return *machine.topologies().front(); }

std::string fact(const Facts& facts, std::string_view key) {
  return std::ranges::find(facts, key, &Fact::key)->text();
}

std::map<std::string, Item> items(const Machine& machine) {
  std::map<std::string, Item> all;
  machine.inventory([&](const Item& item) {
    EXPECT_TRUE(item.parent.empty() || all.contains(item.parent)) << item.location;
    EXPECT_TRUE(all.emplace(item.location, item).second) << item.location;
  });
  return all;
}

std::string position(const std::string& machine, std::string_view midplane) {
  const auto loaded = load_machine(machine);
  const Hardware& hardware = dynamic_cast<const Torus&>(torus(*loaded)).hardware();
  const Coordinates at = hardware.coordinates_of(*hardware.midplane_in(Location::parse(midplane)->slot));
  return fmt::format("{},{},{},{}", at[0], at[1], at[2], at[3]);
}

std::string failed(const std::string& name, const std::vector<std::string>& down) {
  const auto machine = load_machine(name);
  const Mask healthy = machine->health(down);
  std::vector<std::string> names;
  for (Thing thing = 0; thing < machine->thing_count(); ++thing) {
    if (!healthy.test(thing)) names.push_back(machine->name_of(thing));
  }
  return join(names, " ");
}

TEST(BlueGene, EverySystemHasItsListedSize) {
  const std::vector<Record> systems = table("system-configs.csv");
  ASSERT_EQ(systems.size(), 33U);
  for (const Record& system : systems) {
    const std::string lengths = joined(system, "midplanes_", "ABCD", "x");
    const std::string floor = fmt::format("floor: {}x{}", system.at("rows"), system.at("columns"));
    const auto from_floor = blue_gene(system.at("racks") == "0.5" ? floor + "\n  midplanes: 1x1x1x1" : floor);
    for (const auto& machine : {from_floor, load_machine("bgq:" + lengths)}) {
      const Facts facts = torus(*machine).describe();
      EXPECT_EQ(fact(facts, "shape"), lengths);
      EXPECT_EQ(fact(facts, "node_shape"), joined(system, "nodes_", "ABCDE", "x"));
      EXPECT_EQ(fact(facts, "cores"), system.at("cores"));
      EXPECT_EQ(std::to_string(machine->unit_count() * machine->nodes_per_unit()), system.at("nodes"));
    }
  }
}

TEST(BlueGene, AnySizeGetsAStockCabling) {
  each_point(Coordinates{4, 5, 4, 6}, [](const Coordinates& at) {
    const Coordinates lengths{at[0] + 1, at[1] + 1, at[2] + 1, at[3] + 1};
    EXPECT_EQ(load_machine("bgq:" + lengths_text(lengths))->unit_count(), volume(lengths) * 16U);
  });
  EXPECT_EQ(fact(torus(*blue_gene("floor: 16x16")).describe(), "shape"), "4x8x4x4");
}

TEST(BlueGene, RingsAreFolded) {
  EXPECT_EQ(position("fermi", "R10-M1"), "0,4,0,1");
  EXPECT_EQ(position("mira", "R1D-M0"), "1,1,1,3");
  EXPECT_EQ(position("juqueen", "R53-M1"), "1,4,1,1");
  EXPECT_EQ(position("sequoia", "R45-M1"), "3,1,3,2");
  for (const auto& [name, formula] : {std::pair{"fermi", "bgq:1x5x2x2"}, {"mira", "bgq:2x3x4x4"}}) {
    const auto site = load_machine(name);
    const auto stock = load_machine(formula);
    EXPECT_EQ(site->spell(torus(*site).whole().units), stock->spell(torus(*stock).whole().units));
  }
}

TEST(BlueGene, NodesHaveTheirListedCoordinates) {
  const auto machine = load_machine("bgq:1x1x1x1");
  const Layout layout = torus(*machine).layout(torus(*machine).whole());
  const std::map<std::string, Item> inventory = items(*machine);
  const std::vector<Record> nodes = table("node-coordinates.csv");
  ASSERT_EQ(nodes.size(), 512U);
  for (const Record& node : nodes) {
    const std::string name = fmt::format("R00-M0-{}-{}", node.at("node_board"), node.at("j_card"));
    const auto at = layout.coordinates_of(std::ranges::find(layout.nodes, name) - layout.nodes.begin());
    EXPECT_EQ(fmt::format("{},{},{},{},{}", at[0], at[1], at[2], at[3], at[4]),
              joined(node, "", "ABCDE", ","));
    EXPECT_EQ(inventory.at(name).position, joined(node, "", "ABCDE", ","));
  }
}

TEST(BlueGene, SmallBlockHasTheRanksOnTheSlides) {
  const auto fermi = load_machine("fermi");
  const Placement block{fermi->select("r11-m1-n14, R11-M1-N15"), small_shape(2)};
  const Layout layout = torus(*fermi).layout(block);
  const std::vector<Record> ranks = table("fermi-64-node-ranks.csv");
  ASSERT_EQ(layout.nodes.size(), 64U);
  ASSERT_EQ(ranks.size(), 14U);
  EXPECT_TRUE(layout.is_grid());
  for (const Record& rank : ranks) EXPECT_EQ(layout.nodes[std::stoi(rank.at("rank"))], rank.at("location"));
  EXPECT_EQ(block.shape.torus_text(), "00101");
  const Facts facts = torus(*fermi).describe(block);
  EXPECT_EQ(fact(facts, "node_shape"), "2x2x4x2x2");
  EXPECT_EQ(fact(facts, "midplanes"), "R11-M1");
  EXPECT_EQ(fact(facts, "node_boards"), "R11-M1-N14,R11-M1-N15");
  EXPECT_EQ(fact(facts, "io_links"), "IO_R11-M1-N14-J06,IO_R11-M1-N14-J11");
  EXPECT_EQ(fact(facts, "connectivity"), "");
}

TEST(BlueGene, LargeBlockCountsFromItsOwnCorner) {
  const auto fermi = load_machine("fermi");
  const Placement block{fermi->select("R10,R00"), Shape::from_text("1x2x1x2", "10111")};
  EXPECT_EQ(fermi->spell(block.units), "R10-M0,R10-M1,R00-M0,R00-M1");
  const Layout layout = torus(*fermi).layout(block);
  EXPECT_EQ(layout.nodes[0], "R10-M0-N00-J00");
  EXPECT_EQ(layout.nodes[4 * 2], "R10-M1-N00-J00");
  EXPECT_EQ(layout.nodes[4 * 4 * 8 * 2], "R00-M0-N00-J00");
  EXPECT_EQ(fact(torus(*fermi).describe(block), "connectivity"), "Torus Mesh Torus Torus");
  EXPECT_THROW(torus(*fermi).layout({block.units, Shape::from_text("1x1x1x2", "11111")}), BadInput);
}

TEST(BlueGene, EveryNameLeadsBack) {
  const auto fermi = load_machine("fermi");
  for (Thing thing = 0; thing < fermi->thing_count(); ++thing) {
    EXPECT_EQ(fermi->find(lower(fermi->name_of(thing))), thing) << fermi->name_of(thing);
  }
  std::map<std::string_view, int> kinds;
  for (const auto& [name, item] : items(*fermi)) {
    ++kinds[item.kind];
    EXPECT_EQ(fermi->locate(lower(name)), std::vector{name});
  }
  const std::map<std::string_view, int> expected{{"rack", 10},    {"midplane", 20}, {"node_board", 320},
                                                 {"node", 10240}, {"cable", 60},    {"io_drawer", 12},
                                                 {"io_node", 96}, {"io_link", 192}};
  EXPECT_EQ(kinds, expected);
  for (const char* name :
       {"R50", "A_R00-M0", "R00-IC", "R00-M2", "R00-M0-N16", "R00-ID-J08", "IO_R00-M0-N01-J06"}) {
    EXPECT_THROW(fermi->locate(name), BadInput) << name;
    EXPECT_FALSE(fermi->find(name)) << name;
  }
}

TEST(BlueGene, FaultsStopWhatDependsOnThem) {
  EXPECT_EQ(failed("mira", {"R06-M0-N03-J09", "nonsense"}), "R06-M0-N03");
  EXPECT_EQ(failed("mira", {"R06-M0-N03"}), "R06-M0-N03 R06-M0/pass-through");
  EXPECT_EQ(failed("mira", {"C_R06-M0"}), "C_R06-M0");
  EXPECT_EQ(failed("mira", {"IO_R00-M0-N04-J06"}), "");
  EXPECT_EQ(failed("mira", {"R00-ID-J01"}), "R00-M0-N04/io32 R00-M0-N04/io64 R00-M0-N04/io128");
  EXPECT_EQ(failed("fermi", {"R11-IC"}).find("M0/io"), std::string::npos);  // the other drawer serves it
  EXPECT_NE(failed("fermi", {"R11-IC"}).find("R11-M1-N08/io256"), std::string::npos);
  // Two links are left, but to one I/O node.
  EXPECT_TRUE(failed("mira", {"R00-ID-J00", "R00-ID-J01", "R00-ID-J02"}).ends_with(" R00-M0/io"));
}

TEST(BlueGene, BadFilesNameTheLineAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"floor: 17x16", "site.yaml:3: 544 midplanes are more than the limit of 512"},
      {"floor: 1x17", "site.yaml:3: 1x17 racks cannot be cabled in rings of at most 16 midplanes"},
      {"floor: 2x2\n  midplanes: 1x1x2x2", "site.yaml:4: 1x1x2x2 midplanes do not fill a floor of 2x2 racks"},
      {"rings: {B: [R00, R10], C: [R00, R10]}", "site.yaml:3: the rings reach R10-M0 twice"},
      {"rings: {B: [R10, R00]}", "site.yaml:3: ring B must start at R00-M0"},
      {"rings: {B: [R00, R20]}\n  floor: 2x1", "site.yaml:4: the rings span 3x1 racks, not 2x1"},
      {"floor: 1x1\n  drawers: {ID: [N00], IC: [n00]}", "site.yaml:4: n00 is cabled twice"},
      {"floor: 1x1\n  smallest_block: 96", "site.yaml:4: smallest_block must be 32, 64, 128, 256 or 512"},
      {"floor: 1x1\n  except: [{racks: R01}]", "site.yaml:4: this machine has no rack 'R01'"},
  };
  for (const auto& one : cases) EXPECT_EQ(complaint([&] { blue_gene(one.first); }), one.second);
  EXPECT_THROW(load_machine("bgq:2x2"), BadInput);
  EXPECT_THROW(load_machine("bgq:8x8x8x2"), BadInput);
  EXPECT_THROW(load_machine("fermy"), BadInput);
  EXPECT_THROW(parse_machine({"site.yaml", "name: site\n"}), BadInput);
}

TEST(Draw, RacksStandInRows) {
  const auto machine = load_machine("bgq:1x1x2x2");
  std::vector<Mark> marks(machine->unit_count());
  for (const Thing board : machine->select("R01-M1")) marks[board] = {Mark::Kind::busy, 1};
  marks[3].kind = Mark::Kind::down;
  EXPECT_EQ(draw(torus(*machine).floor(), marks, 80, false),
            "Row 0\n"
            "   R00              R01\n"
            "M1 ................ BBBBBBBBBBBBBBBB\n"
            "M0 ...#............ ................\n"
            "\n"
            ". free   A-z busy   # down\n");
}

TEST(Draw, LargeFloorsKeepTheWidthAndShowEveryFailure) {
  Floor blocks{{{"Blocks"}}};
  for (int block = 0; block < 1024; ++block) {
    blocks.panels[0].cells.push_back({fmt::format("b{}", block), block / 64, block % 64});
    blocks.panels[0].cells.back().units.add(block * 18, 18);
  }
  std::vector<Mark> marks(18432, {Mark::Kind::busy, 0});
  marks[77].kind = Mark::Kind::down;
  for (const Floor& floor :
       {blocks, torus(*load_machine("sequoia")).floor(), torus(*load_machine("mira")).floor()}) {
    for (const int width : {40, 80, 200}) {
      const std::string picture = draw(floor, marks, width, false);
      for (const std::string_view line : split(picture, "\n")) EXPECT_LE(std::ssize(line), width);
      EXPECT_EQ(std::ranges::count(picture, '#'), 2);  // one is in the key
      EXPECT_LE(std::ranges::count(picture, '\n'), std::max(66, 8000 / width));
    }
  }
}

}  // namespace
}  // namespace tessera::hw::bgq
