#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "runjob/order/rank_table.h"
#include "tests/support/complaint.h"

namespace tessera::runjob {
namespace {

using testing::HasSubstr;

// The rule as the manual states it.
Point point_of(std::size_t rank, std::string_view order, const Point& extents) {
  Point point{};
  for (std::size_t i = 0; i < order.size(); ++i) {
    std::size_t right = 1;
    for (const char letter : order.substr(i + 1)) right *= extents[kLetters.find(letter)];
    const std::size_t axis = kLetters.find(order[i]);
    point[axis] = rank / right % extents[axis];
  }
  return point;
}

// A torus whose nodes are named N0, N1, ...
hw::Layout grid(const Point& extents) {
  hw::Layout layout;
  for (std::size_t d = 0; d < kT; ++d) layout.axes.push_back({hw::Axis::Kind::torus, extents[d]});
  for (std::size_t node = 0; node < slot_count(extents); ++node) {
    const Point point = point_of(node, kLetters, extents);
    layout.nodes.push_back("N" + std::to_string(node));
    layout.coordinates.insert(layout.coordinates.end(), point.begin(), point.begin() + kT);
  }
  return layout;
}

std::vector<Order> all_orders() {
  std::vector<Order> orders;
  std::string letters(kLetters);
  do {
    orders.push_back(*Order::parse(letters));
  } while (std::ranges::next_permutation(letters).found);
  return orders;
}

Mapping parse(const std::string& text, std::size_t ranks) {
  Source source{"m", text};
  tidy(source);
  return parse_map_file(source, {2, 2, 2, 2, 2, 2}, ranks);
}

std::string printed(void (*print)(const RankTable&, std::FILE*), const RankTable& table) {
  testing::internal::CaptureStdout();
  print(table, stdout);
  return testing::internal::GetCapturedStdout();
}

TEST(Order, AllOrdersFollowTheRuleAndKeepTheirPrefix) {
  const Point extents{2, 3, 1, 4, 2, 5};
  std::set<std::string> seen;
  for (const Order& order : all_orders()) {
    const std::size_t ranks = slot_count(extents) - seen.size() % 2 * (seen.size() % 240);
    const Slots slots = order.slots(extents, ranks);
    ASSERT_EQ(slots.size(), ranks);
    for (std::size_t rank = 0; rank < ranks; ++rank) {
      ASSERT_EQ(slots[rank], slot_at(point_of(rank, order.text(), extents), extents)) << order.text();
    }
    seen.insert(Order::parse(order.text())->text());
  }
  EXPECT_EQ(seen.size(), 720);
}

TEST(Order, AnythingButSixCapitalsIsNoOrder) {
  for (const char* text : {"abcdet", "ABCDE", "ABCDEE", "ABCDETT", ""}) EXPECT_FALSE(Order::parse(text));
}

TEST(MapFile, ReadsFilesAsPeopleSaveThem) {
  const Slots expected{{31, 1}, {0, 0}};
  EXPECT_EQ(parse("1 1 1 1 1 1\n0 0 0 0 0 0\n", 2).slots, expected);
  EXPECT_EQ(parse("\xEF\xBB\xBF#mapping of mine\r\n \t\r\n  # note\r\n1\t1 1 1 1 1#x\r\n0 0 0 0 0 0 extra\r\n"
                  "0 0 0 0 0 1",
                  2)
                .slots,
            expected);
}

TEST(MapFile, DirectivesGiveAnOrderAndPrograms) {
  const Mapping mapping =
      parse("1 1 1 1 1 1\n#mapping TABCDE\n#mpmdbegin 0-9:2, 1\n#mpmdcmd ./io 'a b'\n#mpmdend\n", 3);
  EXPECT_EQ(mapping.slots, (Slots{{31, 1}, {1, 0}, {2, 0}}));
  ASSERT_EQ(mapping.programs.size(), 1);
  EXPECT_EQ(mapping.programs[0].ranks, (std::vector<std::uint32_t>{0, 2, 1}));
  EXPECT_EQ(mapping.programs[0].command, (std::vector<std::string>{"./io", "a b"}));
  EXPECT_EQ(parse("#mpmdbegin 1\n#mpmdcmd x\n#mpmdend\n", 2).slots, (Slots{{0, 0}, {0, 1}}));
}

TEST(MapFile, NamesTheLineAndTheCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"", "m:1: the file maps 0 ranks"},
      {"\n0 0 0 0 0\n", "m:2: T is missing"},
      {"0 0 x 0 0 0\n", "m:1: C must be a whole number"},
      {"0 -1 0 0 0 0\n", "m:1: B is negative"},
      {"64 0 0 0 0 0\n", "m:1: A is 64"},
      {"0 0 0 0 0 2\n", "m:1: T is 2, but --ranks-per-node is 2"},
      {"0 0 0 0 0 0\n", "give --np 1"},
      {"0 0 0 0 0 0\n0 0 0 0 0 1\n0 0 0 0 0 0\n", "m:3: these coordinates are already used on line 1"},
      {"0 0 0 0 0 1\n#mapping ABCDET\n", "m:2: ABCDET gives rank 1 the coordinates of line 1"},
      {"#mapping ABCDEE\n", "m:1: #mapping needs the letters"},
      {"#mapping ABCDET\n0 0 0 0 0 0\n", "m:2: this entry follows #mapping"},
      {"#mpmdbegin 0\n#mpmdcmd x\n", "m:1: #mpmdbegin has no #mpmdend"},
      {"#mpmdbegin 0\n#mpmdend\n", "m:2: no #mpmdcmd"},
      {"#mpmdbegin 0-1,1\n", "m:1: rank 1 already has a program"},
      {"#mpmdbegin 3-1\n", "m:1: the last rank"},
      {"#mpmdcmd x\n", "m:1: #mpmdcmd must follow"},
  };
  for (const auto& bad : cases) EXPECT_THAT(complaint([&] { parse(bad.first, 2); }), HasSubstr(bad.second));
}

TEST(Region, ASubBlockNeedsNoAlignmentAndWrapsOnlyAtFullLength) {
  const Region region = region_of(grid({4, 4, 4, 8, 2, 1}), "n10", "1x1x4x2x1");  // the corner is at D = 5
  EXPECT_EQ(region.nodes, (std::vector<std::uint32_t>{10, 12, 26, 28, 42, 44, 58, 60}));
  EXPECT_EQ(region.layout.nodes.back(), "N60");
  EXPECT_EQ(shape_text(region.layout), "1x1x4x2x1");
  EXPECT_EQ(torus_text(region.layout), "00100");
}

TEST(RankTable, RefusesWhatDoesNotFit) {
  const std::pair<Placing, const char*> cases[] = {
      {{.corner = "N6", .shape = "1x1x1x2x1"}, "from N6 the midplane has room for 1"},
      {{.corner = "N0", .shape = "1x3x1x1x1"}, "B must be 1, 2 or 4"},
      {{.corner = "N0", .shape = "1x1x1x1x4"}, "E must be 1 or 2"},
      {{.corner = "N0", .shape = "1x1x1x1"}, "AxBxCxDxE"},
      {{.corner = "N0"}, "--corner needs --shape"},
      {{.shape = "1x1x1x1x1"}, "--shape needs --corner"},
      {{.corner = "X", .shape = "1x1x1x1x1"}, "not a node of the block"},
      {{.corner = "N0-C16"}, "the core of --corner"},
      {{.corner = "N0-C03", .ranks = 2}, "--np 2 is more than the 1"},
      {{.mapping = "abcdet"}, "no such file"},
      {{.ranks_per_node = 3}, "1, 2, 4, 8, 16, 32 or 64"},
      {{.ranks = 1025}, "--np 1025 is more than the 1024"},
  };
  const hw::Layout block = grid({4, 4, 4, 8, 2, 1});
  for (const auto& bad : cases) {
    EXPECT_THAT(complaint([&] { place_ranks(block, bad.first); }), HasSubstr(bad.second));
  }
}

TEST(RankTable, ACoreRunsOneRankWhateverTheShape) {
  const RankTable table =
      place_ranks(grid({2, 2, 2, 2, 2, 1}), {.corner = "N7-C03", .shape = "2x2x2x2x2", .ranks_per_node = 16});
  EXPECT_EQ(table.region.core, 3);
  EXPECT_EQ(printed(print_rank_table, table), "rank A B C D E T location\n0 0 0 0 0 0 0 N7\n");
}

TEST(RankTable, OtherLayoutsAreFilledInOrderOrDealtWhenTLeads) {
  const hw::Layout tree{{{hw::Axis::Kind::level, 9}}, {"x", "y\""}, {8, 3}};
  EXPECT_EQ(
      printed(print_rank_table, place_ranks(tree, {.mapping = "ETABCD", .ranks_per_node = 3, .ranks = 4})),
      "rank x0 T location\n0 8 0 x\n1 8 1 x\n2 8 2 x\n3 3 0 y\"\n");
  EXPECT_EQ(printed(print_rank_table_json,
                    place_ranks(tree, {.mapping = "TEDCBA", .ranks_per_node = 3, .ranks = 2})),
            R"({"shape":"2","torus":"","node_count":2,"ranks_per_node":3,"ranks":[
{"rank":0,"coordinates":[8,0],"location":"x"},
{"rank":1,"coordinates":[3,0],"location":"y\""}
]}
)");
}

}  // namespace
}  // namespace tessera::runjob
