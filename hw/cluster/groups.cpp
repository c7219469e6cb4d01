#include "hw/cluster/groups.h"

#include <algorithm>

#include "hw/hostlist.h"
#include "hw/text/words.h"

namespace tessera::hw {

std::vector<Things> cut_into(const Things& things, std::uint32_t size) {
  std::vector<Things> pieces;
  for (const Thing thing : things) {
    if (pieces.empty() || pieces.back().size() == size) pieces.emplace_back();
    pieces.back().add(thing);
  }
  return pieces;
}

std::uint32_t declare(Names& names, const Line& line, std::string_view name, std::string_view noun) {
  const std::vector<std::string> spelled = line.blame([&] { return expand_hostlist(name); });
  if (spelled.size() != 1 || spelled[0] != name)
    line.fail("'{}' is not the name of one {}", printable(name), noun);
  if (names.find(name)) line.fail("{} {} is declared twice", noun, name);
  return line.blame([&] { return names.add(name); });
}

void add_cell(Floor::Panel& panel, std::string_view label, Things units) {
  constexpr int kColumns = 4;
  const auto index = static_cast<int>(panel.cells.size());
  panel.cells.push_back({std::string(label), index / kColumns, index % kColumns, std::move(units)});
}

void Grouped::add_groups(Names& nodes, const Record& record) {
  const Things members = record.line.blame([&] { return nodes.add_list(record.nodes); });
  if (!record.name.ends_with(']')) return add_group(record.line, record.name, members);
  const std::vector<std::string> names = record.line.blame([&] { return expand_hostlist(record.name); });
  if (members.size() % names.size() != 0) {
    record.line.fail("{} {} cannot share {} equally", names.size(), plural_, counted(members.size(), "node"));
  }
  std::vector<Things> shares = cut_into(members, members.size() / names.size());
  shares.resize(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) add_group(record.line, names[i], shares[i]);
}

void Grouped::add_group(const Line& line, std::string_view name, const Things& members) {
  const std::uint32_t group = declare(names_, line, name, noun_);
  seats_.resize(nodes().size());
  std::uint32_t position = 0;
  for (const Thing node : members) {
    const std::uint32_t other = seats_[node].group;
    if (other == group) line.fail("{} {} lists node {} twice", noun_, name, nodes()[node]);
    if (other != kNoGroup)
      line.fail("node {} is in two {}: {} and {}", nodes()[node], plural_, names_[other], name);
    seats_[node] = {group, position++};
  }
  groups_.push_back(members);
}

Placement Grouped::whole() const {
  Placement placement;
  for (const Things& group : groups_) placement.units.add(group);
  return placement;
}

Floor Grouped::floor() const {
  Floor::Panel panel{std::string(plural_)};
  for (std::uint32_t group = 0; group < groups_.size(); ++group)
    add_cell(panel, names_[group], groups_[group]);
  return {{std::move(panel)}};
}

Facts Grouped::describe_groups(std::uint32_t node_count) const {
  std::vector<std::int64_t> sizes(groups_.size());
  std::ranges::transform(groups_, sizes.begin(), &Things::size);
  return {{"nodes", std::int64_t{node_count}},
          {std::string(plural_), std::ssize(groups_)},
          {fmt::format("nodes_per_{}", noun_), std::move(sizes)}};
}

std::string Grouped::spell_groups(Run groups) const {
  Things numbers;
  numbers.add(groups.first, groups.count);
  return names_.spell(numbers);
}

std::vector<std::uint32_t> Grouped::groups_used(const Things& units) const {
  std::vector<std::uint32_t> used;
  Mask seen(groups_.size());
  for (const Thing node : units) {
    const std::uint32_t group = group_of(node);
    if (group == kNoGroup || seen.test(group)) continue;
    seen.set(group);
    used.push_back(group);
  }
  return used;
}

Facts Grouped::describe(const Placement& placement) const {
  std::vector<std::string> segments;
  for (const Things& segment : cut_into(placement.units, placement.segment))
    segments.push_back(nodes().spell(segment));
  std::vector<std::string> used;
  for (const std::uint32_t group : groups_used(placement.units)) used.emplace_back(names_[group]);
  return {{"segments", std::move(segments)}, {std::string(plural_), std::move(used)}};
}

Layout Grouped::layout_by_group(const Things& units, std::vector<Axis> axes,
                                const std::function<void(Thing, std::vector<int>&)>& place) const {
  const bool several = groups_used(units).size() > 1;
  if (several) {
    // Leaving a group costs more than any way within one.
    int across = 1;
    for (const Axis& axis : axes) across += axis.extent / 2;
    axes.insert(axes.begin(), {Axis::Kind::level, static_cast<int>(groups_.size()), across});
  }
  Layout layout{std::move(axes)};
  for (const Thing node : units) {
    if (group_of(node) == kNoGroup) continue;  // a job that a reload left outside this view
    layout.nodes.emplace_back(nodes()[node]);
    if (several) layout.coordinates.push_back(static_cast<int>(group_of(node)));
    place(node, layout.coordinates);
  }
  return layout;
}

void Grouped::situate(Thing node, Item& item) const {
  if (group_of(node) == kNoGroup) return;
  item.parent = names_[group_of(node)];
  item.position = fmt::format("{},{}", group_of(node), position_of(node));
}

void Grouped::inventory(const std::function<void(const Item&)>& visit) const {
  for (std::uint32_t group = 0; group < groups_.size(); ++group) {
    visit({.location = std::string(names_[group]), .kind = noun_, .position = std::to_string(group)});
  }
}

std::optional<std::string> Grouped::locate(std::string_view name) const {
  return names_.find(name) ? std::optional(std::string(name)) : std::nullopt;
}

void Grouped::fail(std::span<const std::string> down, Mask& healthy) const {
  for (const std::string& location : down) {
    if (const auto group = names_.find(location)) healthy.reset(groups_[*group]);
  }
}

std::optional<Things> Grouped::call(std::string_view function, std::string_view name) const {
  std::uint32_t group = kNoGroup;
  if (function == noun_) {
    group = names_.find(name).value_or(kNoGroup);
  } else if (const auto node = nodes().find(name); node && function == fmt::format("{}with", noun_)) {
    group = group_of(*node);
  }
  return group == kNoGroup ? std::nullopt : std::optional(groups_[group]);
}

}  // namespace tessera::hw
