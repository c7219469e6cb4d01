#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "hw/ghc/grid.h"
#include "hw/text/source.h"

namespace tessera {

// A hypercube's topology.conf, open to miswiring. Its names and its order of lines say nothing.
struct HypercubeFile {
  HypercubeFile(const std::vector<int>& extents, std::uint32_t seed) : grid(extents) {
    std::mt19937 random(seed);
    order.resize(grid.size());
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), random);
    for (const hw::ghc::Point number : order) names.push_back(fmt::format("s{}", number));
    std::shuffle(order.begin(), order.end(), random);
    links.resize(grid.size());
    nodes.resize(grid.size(), 1);
    for (const hw::ghc::Point point : order) {
      grid.each_neighbour(point, [&](hw::ghc::Point other, int) { links[other].push_back(point); });
    }
  }

  // Makes `a` list `b` if it does not, and else stop.
  void toggle(hw::ghc::Point a, hw::ghc::Point b) {
    if (std::erase(links[a], b) == 0) links[a].push_back(b);
  }

  // The nodes of the switch at point 7 are p7n1, p7n2 and so on.
  Source source() const {
    std::string text;
    for (const hw::ghc::Point point : order) {
      text += "SwitchName=" + names[point];
      if (nodes[point] > 0) text += fmt::format(" Nodes=p{}n[1-{}]", point, nodes[point]);
      const char* before = " Switches=";
      for (const hw::ghc::Point other : links[point])
        text.append(std::exchange(before, ",")).append(names[other]);
      text += '\n';
    }
    return {"topology.conf", text};
  }

  hw::ghc::Grid grid;
  std::vector<hw::ghc::Point> order;  // of the lines
  // By point:
  std::vector<std::string> names;
  std::vector<std::vector<hw::ghc::Point>> links;
  std::vector<int> nodes;
};

}  // namespace tessera
