#include "partition/ghc/check.h"

#include <fmt/core.h>

#include <vector>

namespace tessera::partition::ghc {
namespace {

// By part: the switches that traffic from one of them can get to.
std::vector<bool> flood(const hw::ghc::Hypercube& cube, hw::ghc::Point start, const hw::Mask& healthy) {
  const hw::ghc::Network& network = cube.network();
  std::vector<bool> reached(network.part_count());
  std::vector<hw::ghc::Network::Part> queue{start};
  const auto cross = [&](hw::ghc::Network::Part link, hw::ghc::Network::Part to) {
    if (reached[to] || !healthy.test(cube.first_thing() + link) || !healthy.test(cube.first_thing() + to))
      return;
    reached[to] = true;
    queue.push_back(to);
  };
  reached[start] = true;
  while (!queue.empty()) {
    const auto from = queue.back();
    queue.pop_back();
    if (from >= cube.grid().size()) {
      for (hw::ghc::Point point = 0; point < cube.grid().size(); ++point) cross(network.uplink(point), point);
      continue;
    }
    if (network.has_fallback()) cross(network.uplink(from), network.fallback());
    cube.grid().each_neighbour(from, [&](hw::ghc::Point to, int d) {
      if (!reached[to] && !network.dimension(d).switched) cross(network.link(from, to, d), to);
    });
  }
  return reached;
}

}  // namespace

std::optional<std::string> check_form(const hw::ghc::Hypercube& cube, const Claim& claim) {
  if (!claim.wires.empty() || !claim.fenced.empty())
    return "a job on a hypercube holds nothing but its nodes";
  if (claim.shape != hw::Shape{} || claim.segment != 0)
    return "a job on a hypercube has no shape or segments";
  hw::Mask needs(cube.first_thing() + cube.thing_count());
  needs.set(claim.needs);
  for (const hw::Thing node : claim.units) {
    if (needs.test(cube.first_thing() + cube.point_of(node))) continue;
    return fmt::format("{} needs {}, and the claim does not say so", cube.nodes()[node],
                       cube.thing_name(cube.point_of(node)));
  }
  return std::nullopt;
}

std::optional<std::string> check_reach(const hw::ghc::Hypercube& cube, const Claim& claim,
                                       const hw::Mask& healthy) {
  const hw::Thing first = claim.units.front();
  const std::vector<bool> reached = flood(cube, cube.point_of(first), healthy);
  for (const hw::Thing node : claim.units) {
    if (reached[cube.point_of(node)]) continue;
    return fmt::format("{} cannot reach {}", cube.nodes()[first], cube.nodes()[node]);
  }
  return std::nullopt;
}

}  // namespace tessera::partition::ghc
