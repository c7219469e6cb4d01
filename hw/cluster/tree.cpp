#include "hw/cluster/tree.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "hw/cluster/groups.h"
#include "hw/lists.h"

namespace tessera::hw {

std::vector<std::uint32_t> Tree::path_to(Thing node) const {
  std::vector<std::uint32_t> path;
  for (std::uint32_t branch = leaf_of(node); branch != kNone; branch = branches_[branch].parent)
    path.push_back(branch);
  std::ranges::reverse(path);
  return path;
}

void Tree::descend(std::uint32_t id, Mask& seen, const std::function<void(const Switch&)>& visit) const {
  if (seen.test(id)) return;
  seen.set(id);
  visit(switches_[id]);
  for (const std::uint32_t child : switches_[id].children) descend(child, seen, visit);
}

Things Tree::nodes_below(std::uint32_t id) const {
  Things below;
  Mask seen(switches_.size());
  descend(id, seen, [&](const Switch& found) { below.add(found.nodes); });
  return distinct(below);
}

Placement Tree::whole() const {
  Placement placement;
  for (std::uint32_t branch = 0; branch < branches_.size(); ++branch) {
    for (const Thing node : branches_[branch].nodes) {
      if (leaves_[node] == branch) placement.units.add(node);
    }
  }
  return placement;
}

// Each level that two nodes climb costs a link up and a link down. A shallow leaf of a ragged tree counts
// as if it hung at the depth of the deepest.
Layout Tree::layout(const Placement& placement) const {
  const std::size_t top =
      !branches_.empty() && branches_[0].end == branches_.size() ? 1 : 0;  // a sole root tells nothing apart
  std::size_t depth = 1;
  for (const Thing node : placement.units) depth = std::max(depth, path_to(node).size());
  Layout layout;
  layout.axes.assign(depth - top + 1, {Axis::Kind::level, 1, 2});
  std::map<std::uint32_t, int> seated;  // by leaf
  for (const Thing node : placement.units) {
    layout.nodes.emplace_back(nodes()[node]);
    const std::vector<std::uint32_t> path = path_to(node);
    for (std::size_t level = top; level <= depth; ++level) {
      int value = level < path.size() ? static_cast<int>(branches_[path[level]].rank) : 0;
      if (level == depth) value = seated[leaf_of(node)]++;
      layout.coordinates.push_back(value);
      layout.axes[level - top].extent = std::max(layout.axes[level - top].extent, value + 1);
    }
  }
  return layout;
}

// A panel for each switch that has leaves.
Floor Tree::floor() const {
  std::map<std::uint32_t, Floor::Panel> panels;
  for (std::uint32_t index = 0; index < branches_.size(); ++index) {
    const Branch& leaf = branches_[index];
    Things units;
    for (const Thing node : leaf.nodes) units.add(node, leaves_[node] == index ? 1 : 0);
    if (units.empty()) continue;
    panels[leaf.parent].title = leaf.parent == kNone ? "leaves" : names_[branches_[leaf.parent].id];
    add_cell(panels[leaf.parent], names_[leaf.id], std::move(units));
  }
  Floor floor;
  for (auto& [parent, panel] : panels) floor.panels.push_back(std::move(panel));
  return floor;
}

Facts Tree::describe() const {
  int levels = 0;
  std::vector<std::string> roots;
  for (std::uint32_t id = 0; id < switches_.size(); ++id) {
    levels = std::max(levels, switches_[id].level + 1);
    if (switches_[id].parent == kNone) roots.emplace_back(names_[id]);
  }
  return {{"nodes", std::int64_t{whole().units.size()}},
          {"switches", std::ssize(switches_)},
          {"levels", std::int64_t{levels}},
          {"roots", std::move(roots)}};
}

Facts Tree::describe(const Placement& placement) const {
  if (placement.units.empty()) return {};
  std::vector<std::string> leaves;
  Mask seen(branches_.size());
  for (const Thing node : placement.units) {
    const std::uint32_t leaf = leaf_of(node);
    if (leaf == kNone || seen.test(leaf)) continue;
    seen.set(leaf);
    leaves.emplace_back(names_[branches_[leaf].id]);
  }
  std::string address;
  std::string pattern;
  for (const std::uint32_t branch : path_to(placement.units.front())) {
    address.append(names_[branches_[branch].id]).append(".");
    pattern += "switch.";
  }
  return {{"leaf_switches", std::move(leaves)},
          {"topology_addr", address.append(nodes()[placement.units.front()])},
          {"topology_addr_pattern", pattern + "node"}};
}

std::vector<std::string> Tree::listing() const {
  std::vector<std::string> lines(switches_.size());
  for (std::uint32_t id = 0; id < switches_.size(); ++id) {
    const Switch& self = switches_[id];
    lines[id] = fmt::format("SwitchName={} Level={} LinkSpeed={} Nodes={}", names_[id], self.level,
                            std::max<std::int64_t>(self.link_speed, 1), nodes().spell(nodes_below(id)));
    if (!self.children.empty()) lines[id] += " Switches=" + names_.spell(self.children);
  }
  return lines;
}

void Tree::situate(Thing node, Item& item) const {
  if (leaf_of(node) != kNone) item.parent = names_[branches_[leaf_of(node)].id];
}

void Tree::inventory(const std::function<void(const Item&)>& visit) const {
  std::vector<std::uint32_t> ids(switches_.size());
  std::iota(ids.begin(), ids.end(), 0);
  std::ranges::stable_sort(ids, std::greater(), [&](std::uint32_t id) { return switches_[id].level; });
  for (const std::uint32_t id : ids) {
    const std::uint32_t parent = switches_[id].parent;
    visit({std::string(names_[id]), "switch", std::string(parent == kNone ? "" : names_[parent])});
  }
}

std::optional<std::string> Tree::locate(std::string_view name) const {
  return names_.find(name) ? std::optional(std::string(name)) : std::nullopt;
}

void Tree::fail(std::span<const std::string> down, Mask& healthy) const {
  Mask closed(switches_.size());
  for (const std::string& location : down) {
    if (const auto id = names_.find(location)) closed.set(*id);
  }
  if (closed.next(0) == closed.size()) return;
  Mask cut_off(healthy.size());
  cut_off.set(whole().units);
  for (std::uint32_t id = 0; id < switches_.size(); ++id) {
    if (switches_[id].parent == kNone)
      descend(id, closed, [&](const Switch& reached) { cut_off.reset(reached.nodes); });
  }
  healthy -= cut_off;
}

std::optional<Things> Tree::call(std::string_view function, std::string_view name) const {
  if (const auto id = names_.find(name); id && function == "switch") return nodes_below(*id);
  const auto node = nodes().find(name);
  if (node && function == "switchwith" && leaf_of(*node) != kNone)
    return nodes_below(branches_[leaf_of(*node)].id);
  return std::nullopt;
}

}  // namespace tessera::hw
