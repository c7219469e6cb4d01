#include "hw/ghc/hypercube.h"

#include <fmt/core.h>

#include <algorithm>

#include "hw/text/words.h"

namespace tessera::hw::ghc {
namespace {

Things things_of(Run run) {
  Things things;
  things.add(run.first, run.count);
  return things;
}

// "plane *,*,2,0"
std::string plane_title(const Grid& grid, Point first) {
  std::string title = grid.dimensions() > 2 ? "plane *,*" : "";
  for (int d = 2; d < grid.dimensions(); ++d) title += fmt::format(",{}", grid.coordinate(first, d));
  return title;
}

}  // namespace

Hypercube::Hypercube(const Names& nodes, Plan plan) : Fabric("default", nodes), plan_(std::move(plan)) {
  for (Point point = 0; point < grid().size(); ++point) points_.resize(nodes_at(point).end(), point);
}

Placement Hypercube::whole() const { return {things_of({0, plan_.first_node.back()})}; }

std::vector<Axis> Hypercube::axes() const {
  std::vector<Axis> axes;
  if (plan_.bus_speed > 0)
    axes.push_back({Axis::Kind::clique, static_cast<int>(nodes_at(0).count), 1, plan_.bus_speed});
  for (int d = 0; d < grid().dimensions(); ++d) {
    axes.push_back({Axis::Kind::clique, grid().extent(d), 1, network().dimension(d).speed});
  }
  const std::int64_t fastest = std::ranges::max(axes, {}, &Axis::speed).speed;
  for (Axis& axis : axes) {
    if (axis.speed > 0) axis.cost = static_cast<int>((fastest + axis.speed / 2) / axis.speed);
  }
  return axes;
}

Layout Hypercube::layout(const Placement& placement) const {
  Layout layout{axes()};
  for (const Thing node : placement.units) {
    const Point point = point_of(node);
    layout.nodes.emplace_back(nodes()[node]);
    if (plan_.bus_speed > 0) layout.coordinates.push_back(node - nodes_at(point).first);
    for (int d = 0; d < grid().dimensions(); ++d) layout.coordinates.push_back(grid().coordinate(point, d));
  }
  return layout;
}

Floor Hypercube::floor() const {
  const std::uint32_t plane = grid().stride(std::min(2, grid().dimensions()));
  const int width = grid().extent(0);
  Floor floor;
  for (Point point = 0; point < grid().size(); ++point) {
    const int place = static_cast<int>(point % plane);
    if (place == 0) floor.panels.push_back({plane_title(grid(), point)});
    floor.panels.back().cells.push_back(
        {std::string(plan_.switches[point]), place / width, place % width, things_of(nodes_at(point))});
  }
  return floor;
}

Facts Hypercube::describe() const {
  std::vector<std::int64_t> extents;
  std::vector<std::int64_t> speeds;
  for (const Axis& axis : axes()) {
    extents.push_back(axis.extent);
    speeds.push_back(axis.speed);
  }
  Facts facts{{"nodes", std::int64_t{plan_.first_node.back()}},
              {plan_.switch_kind == "host" ? "hosts" : "switches", std::int64_t{grid().size()}},
              {"dimensions", extents}};
  if (speeds[0] > 0) facts.push_back({"speeds", speeds});
  if (network().has_fallback()) facts.push_back({"fallback_speed", network().fallback_speed()});
  return facts;
}

std::int64_t Hypercube::whole_lines(const Things& units) const {
  Mask taken(nodes().size());
  taken.set(units);
  std::int64_t lines = 0;
  for (int d = 0; d < grid().dimensions(); ++d) {
    grid().each_line(d, [&](Point first) {
      bool all = grid().extent(d) > 1;
      bool any = false;
      for (int value = 0; value < grid().extent(d) && all; ++value) {
        const Run members = nodes_at(grid().moved(first, d, value));
        all = taken.all(members);
        any |= members.count > 0;
      }
      lines += all && any ? 1 : 0;
    });
  }
  return lines;
}

Facts Hypercube::describe(const Placement& placement) const {
  std::int64_t hops = 0;
  for (int d = 0; d < grid().dimensions(); ++d) {
    std::vector<std::int64_t> alike(grid().extent(d));
    std::int64_t seen = 0;
    for (const Thing node : placement.units) hops += seen++ - alike[grid().coordinate(point_of(node), d)]++;
  }
  return {{"pair_hops", hops}, {"whole_lines", whole_lines(placement.units)}};
}

std::vector<std::string> Hypercube::listing() const {
  std::vector<std::string> sizes(grid().dimensions());
  for (int d = 0; d < grid().dimensions(); ++d)
    sizes[d] = fmt::format("Dimension {}: {}", d + 1, grid().extent(d));
  std::vector<std::string> lines{
      fmt::format("GHC NbSwitches: {} Dimensions: {}", grid().size(), grid().dimensions()), join(sizes, " ")};
  for (Point point = 0; point < grid().size(); ++point) {
    std::vector<Point> around;
    grid().each_neighbour(point, [&](Point other, int) { around.push_back(other); });
    std::ranges::sort(around);
    Things neighbours;
    for (const Point other : around) neighbours.add(other);
    lines.push_back(fmt::format("SwitchName={} NodeCount={} Nodes={} Switches={}", plan_.switches[point],
                                nodes_at(point).count, nodes().spell(things_of(nodes_at(point))),
                                plan_.switches.spell(neighbours)));
  }
  return lines;
}

Item Hypercube::item(Network::Part part) const {
  const auto link = [](std::string_view from, std::string_view to) {
    return Item{fmt::format("{}:{}", from, to), "link", std::string(from), std::string(to)};
  };
  if (part < grid().size()) {
    return {std::string(plan_.switches[part]), plan_.switch_kind, {}, {}, grid().position(part)};
  }
  if (part < network().uplink(0)) {
    const auto [a, b] = network().ends(part);
    return link(plan_.switches[a], plan_.switches[b]);
  }
  if (part < network().fallback()) return link(plan_.switches[part - network().uplink(0)], plan_.fallback);
  return {plan_.fallback, "switch"};
}

std::string Hypercube::thing_name(std::uint32_t index) const { return item(index).location; }

std::optional<Network::Part> Hypercube::find_switch(std::string_view name) const {
  if (network().has_fallback() && name == plan_.fallback) return network().fallback();
  return plan_.switches.find(name);
}

std::optional<Network::Part> Hypercube::link_between(Network::Part a, Network::Part b) const {
  if (a == b) return std::nullopt;
  if (std::max(a, b) >= grid().size()) return network().uplink(std::min(a, b));
  const int d = grid().dimension_between(a, b);
  if (grid().hops(a, b) != 1 || network().dimension(d).switched) return std::nullopt;
  return network().link(a, b, d);
}

std::optional<std::uint32_t> Hypercube::find_thing(std::string_view name) const {
  if (const auto found = find_switch(name)) return found;
  for (std::size_t at = 0; (at = name.find_first_of(":-", at)) != std::string_view::npos; ++at) {
    const auto a = find_switch(name.substr(0, at));
    const auto b = find_switch(name.substr(at + 1));
    if (const auto link = a && b ? link_between(*a, *b) : std::nullopt) return link;
  }
  return std::nullopt;
}

void Hypercube::situate(Thing node, Item& item) const {
  const Point point = point_of(node);
  item.parent = plan_.switches[point];
  item.position = grid().position(point);
  if (plan_.bus_speed > 0) item.position = fmt::format("{},{}", node - nodes_at(point).first, item.position);
}

void Hypercube::inventory(const std::function<void(const Item&)>& visit) const {
  for (Network::Part part = 0; part < thing_count(); ++part) visit(item(part));
}

std::optional<std::string> Hypercube::locate(std::string_view name) const {
  const auto part = find_thing(name);
  return part ? std::optional(thing_name(*part)) : std::nullopt;
}

void Hypercube::fail(std::span<const std::string> down, Mask& healthy) const {
  for (const std::string& location : down) {
    const auto part = find_thing(location);
    if (!part) continue;
    healthy.reset(first_thing() + *part);
    if (*part < grid().size()) healthy.reset(nodes_at(*part));
  }
}

std::optional<Things> Hypercube::call(std::string_view function, std::string_view name) const {
  std::optional<Point> point;
  if (function == "switch") point = plan_.switches.find(name);
  if (const auto node = nodes().find(name); node && function == "switchwith") point = point_of(*node);
  return point ? std::optional(things_of(nodes_at(*point))) : std::nullopt;
}

}  // namespace tessera::hw::ghc
