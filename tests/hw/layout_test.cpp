#include "hw/layout.h"

#include <gtest/gtest.h>

#include <random>

namespace tessera::hw {
namespace {

TEST(Layout, MeanDistanceAgreesWithEveryPair) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    Layout layout;
    for (int d = 0; d < 4; ++d) {
      layout.axes.push_back({static_cast<Axis::Kind>(random() % 4), static_cast<int>(1 + random() % 5),
                             static_cast<int>(1 + random() % 3)});
    }
    layout.nodes.resize(2 + random() % 20);
    for (std::size_t node = 0; node < layout.nodes.size(); ++node) {
      for (const Axis& axis : layout.axes) layout.coordinates.push_back(random() % axis.extent);
    }
    double total = 0;
    double pairs = 0;
    for (std::size_t a = 0; a < layout.nodes.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b, ++pairs) total += layout.distance(a, b);
    }
    EXPECT_NEAR(layout.mean_distance(), total / pairs, 1e-9);
  }
}

}  // namespace
}  // namespace tessera::hw
