#include "control/survey/survey.h"

#include <algorithm>
#include <array>
#include <set>

#include "hw/text/words.h"

namespace tessera::survey {
namespace {

// By hw::Mark::Kind, and then the two kinds of busy that a picture does not tell apart.
constexpr std::array kMarkNames{"free",    "busy", "blocked", "reserved",
                                "drained", "down", "mixed",   "draining"};
constexpr std::size_t kMixed = 6;
constexpr std::size_t kDraining = 7;
constexpr std::size_t kMostFaultsListed = 16;
constexpr std::size_t kMostOwnersListed = 62;  // then the picture's characters repeat
constexpr std::uint32_t kWidestPicture = 1000;

std::size_t kind_of(const hw::Mark& mark) { return static_cast<std::size_t>(mark.kind); }

std::size_t state_of(const Standing& standing, hw::Thing unit) {
  const hw::Mark mark = standing.marks[unit];
  if (mark.kind != hw::Mark::Kind::busy) return kind_of(mark);
  return standing.draining.test(unit) ? kDraining : standing.mixed.test(unit) ? kMixed : kind_of(mark);
}

// The picture shows units only, and so not a failed cable, link or I/O drawer.
void add_faults(const hw::Machine& machine, const Standing& standing, protocol::Partition& report) {
  std::vector<std::string> names = standing.faults;
  std::erase_if(names, [&](const std::string& name) {
    return machine.find(name).value_or(machine.unit_count()) < machine.unit_count();
  });
  if (names.empty()) return;
  const std::size_t more = names.size() - std::min(names.size(), kMostFaultsListed);
  names.resize(names.size() - more);
  add_facts({{"not_available", join(names, " ") + (more != 0 ? fmt::format(" and {} more", more) : "")}},
            *report.mutable_facts());
}

void add_states(const hw::Machine& machine, const hw::Topology& topology, const Standing& standing,
                protocol::Partition& report) {
  std::array<hw::Things, kMarkNames.size()> units;
  const hw::Placement whole = topology.whole();
  for (const hw::Thing unit : whole.units) units[state_of(standing, unit)].add(unit);
  report.set_node_count(whole.units.size() * machine.nodes_per_unit());
  report.set_free_nodes(units.front().size() * machine.nodes_per_unit());
  for (std::size_t kind = 0; kind < units.size(); ++kind) {
    if (units[kind].empty()) continue;
    protocol::Partition::Nodes& nodes = *report.add_states();
    nodes.set_state(kMarkNames[kind]);
    nodes.set_count(units[kind].size() * machine.nodes_per_unit());
    nodes.set_nodes(machine.spell(units[kind]));
  }
}

void add_layers(const Standing& standing, protocol::Partition& report) {
  for (std::size_t i = 0; i < standing.layers.size(); ++i) {
    const partition::Layer& layer = standing.layers[i];
    protocol::Partition::Layer& added = *report.add_layers();
    added.set_resource(layer.resource);
    added.set_mode(layer.mode);
    added.set_nodes(layer.nodes);
    added.set_count(layer.count);
    added.set_base(layer.base);
    added.set_used(standing.used[i]);
  }
}

void add_floor(const hw::Machine& machine, const hw::Floor& floor, const Standing& standing,
               protocol::Partition& report) {
  for (const hw::Floor::Panel& panel : floor.panels) {
    protocol::Partition::Panel& added_panel = *report.add_floor();
    added_panel.set_title(panel.title);
    for (const hw::Floor::Cell& cell : panel.cells) {
      protocol::Partition::Cell& added = *added_panel.add_cells();
      added.set_label(cell.label);
      added.set_row(cell.row);
      added.set_column(cell.column);
      for (const hw::Thing unit : cell.units) {
        const hw::Mark mark = standing.marks[unit];
        const bool owned = mark.kind == hw::Mark::Kind::busy && mark.owner < standing.owners.size();
        added.add_units(machine.name_of(unit));
        added.add_states(kMarkNames[kind_of(mark)]);
        added.add_blocks(owned ? standing.owners[mark.owner].block : "");
      }
    }
  }
}

std::string picture_of(const hw::Topology& topology, const Standing& standing,
                       const protocol::Survey& wanted) {
  std::string text = hw::draw(topology.floor(), standing.marks,
                              std::min(wanted.picture_width(), kWidestPicture), wanted.colour());
  std::set<std::uint32_t> owners;  // not those of the machine's other partitions
  for (const hw::Thing unit : topology.whole().units) {
    const hw::Mark mark = standing.marks[unit];
    if (mark.kind == hw::Mark::Kind::busy && mark.owner < standing.owners.size()) owners.insert(mark.owner);
  }
  std::size_t listed = 0;
  for (const std::uint32_t owner : owners) {
    if (listed++ == kMostOwnersListed)
      return text + fmt::format("  and {} more\n", owners.size() - kMostOwnersListed);
    text += fmt::format("  {}  {}\n", hw::owner_glyph(owner), printable(standing.owners[owner].caption));
  }
  return text;
}

std::int64_t longest_time(const std::vector<site::JobClass>& classes) {
  if (classes.empty() || std::ranges::count(classes, 0, &site::JobClass::max_time) != 0) return 0;
  return std::ranges::max_element(classes, {}, &site::JobClass::max_time)->max_time;
}

}  // namespace

Standing::Standing(const site::Partition& of, partition::Engine& engine, const partition::State& state)
    : partition(of),
      largest_job(engine.largest(of.view, state)),
      layers(engine.layers()),
      mixed(engine.machine().unit_count()),
      draining(mixed) {
  for (const partition::Layer& layer : layers) used.push_back(state.used[layer.counter]);
}

void add_facts(const hw::Facts& facts, google::protobuf::RepeatedPtrField<protocol::Fact>& to) {
  for (const hw::Fact& fact : facts) {
    protocol::Fact& added = *to.Add();
    added.set_key(fact.key);
    added.set_value(fact.text());
  }
}

protocol::Partition write_up(const site::Site& site, const Standing& standing,
                             const protocol::Survey& wanted) {
  const site::Machine& machine = site.machines[standing.partition.machine];
  const hw::Topology& topology = site.topology(standing.partition);
  protocol::Partition report;
  report.set_name(standing.partition.name);
  report.set_machine(machine.name);
  report.set_kind(std::string(topology.kind()));
  report.set_largest_job(standing.largest_job);
  report.set_running_jobs(standing.running_jobs);
  report.set_waiting_jobs(standing.waiting_jobs);
  report.set_max_time(longest_time(machine.classes));
  add_facts(topology.describe(), *report.mutable_facts());
  add_faults(*machine.hardware, standing, report);
  add_states(*machine.hardware, topology, standing, report);
  add_layers(standing, report);
  if (wanted.floor()) add_floor(*machine.hardware, topology.floor(), standing, report);
  if (wanted.picture_width() != 0) report.set_picture(picture_of(topology, standing, wanted));
  if (wanted.listing()) {
    for (std::string& line : topology.listing()) report.add_listing(std::move(line));
  }
  return report;
}

}  // namespace tessera::survey
