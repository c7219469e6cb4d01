#include "hw/mask.h"
#include "hw/lists.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace tessera::hw {
namespace {

TEST(Mask, AgreesWithAVectorOfBools) {
  EXPECT_TRUE(rc::check([] {
    const auto size = *rc::gen::inRange<std::uint32_t>(1, 300);
    Mask mask(size);
    std::vector<bool> model(size);
    for (int step = 0; step < 20; ++step) {
      const auto first = *rc::gen::inRange<std::uint32_t>(0, size);
      const hw::Run run{first, *rc::gen::inRange<std::uint32_t>(0, size - first + 1)};
      const auto from = model.begin() + run.first;
      const auto ones = static_cast<std::uint32_t>(std::count(from, from + run.count, true));
      RC_ASSERT(mask.count(run) == ones);
      RC_ASSERT(mask.any(run) == (ones > 0));
      RC_ASSERT(mask.all(run) == (ones == run.count));
      RC_ASSERT(mask.next(first) == std::find(from, model.end(), true) - model.begin());
      const bool value = *rc::gen::arbitrary<bool>();
      value ? mask.set(run) : mask.reset(run);
      std::fill_n(from, run.count, value);
    }
  }));
}

TEST(Things, KeepTheirOrderAndMergeNeighbours) {
  Things things;
  things.add(7, 2);
  things.add(9);
  things.add(2);
  EXPECT_EQ(std::vector<Thing>(things.begin(), things.end()), (std::vector<Thing>{7, 8, 9, 2}));
  EXPECT_EQ(things.runs().size(), 2);
}

TEST(Things, LoseTheirRepeats) {
  const auto listed = [](const Things& things) { return std::vector<Thing>(things.begin(), things.end()); };
  Things things;
  for (const Thing thing : {7, 8, 2, 8, 64, 7}) things.add(thing);
  EXPECT_EQ(listed(distinct(things)), (std::vector<Thing>{7, 8, 2, 64}));
  EXPECT_EQ(listed(ascending(things)), (std::vector<Thing>{2, 7, 8, 64}));
}

}  // namespace
}  // namespace tessera::hw
