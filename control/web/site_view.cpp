#include "control/web/site_view.h"

#include <algorithm>
#include <unordered_map>

namespace tessera::web {
namespace {

using protocol::Partition;

constexpr int kMostListed = 500;  // faults and blocks
constexpr int kMostLayers = 10;   // of each resource
constexpr int kLastEvents = 40;
constexpr float kNoLoad = -1;

// How full a layer is. One without a limit is never so, and one that holds nothing always.
float load_of(const Partition::Layer& layer) {
  if (layer.count() < 0) return 0;
  return layer.count() == 0 ? 1 : static_cast<float>((layer.base() + layer.used()) / layer.count());
}

// By unit. The narrowest layer tells: a wide one would paint the whole floor in one colour.
std::vector<float> loads_on(const hw::Machine& machine, const Partition& partition,
                            const std::string& resource) {
  std::vector<float> loads(machine.unit_count(), kNoLoad);
  std::vector<std::uint32_t> widths(loads.size(), machine.unit_count());
  for (const Partition::Layer& layer : partition.layers()) {
    if (layer.resource() != resource) continue;
    const hw::Things units = machine.select(layer.nodes());
    for (const hw::Thing unit : units) {
      if (units.size() > widths[unit]) continue;
      widths[unit] = units.size();
      loads[unit] = load_of(layer);
    }
  }
  return loads;
}

class FloorWriter {
 public:
  FloorWriter(const protocol::Blocks& blocks, view::Floor& floor) : floor_(floor) {
    for (const protocol::Block& block : blocks.blocks()) blocks_[block.name()] = &block;
  }

  void shade(const hw::Machine& machine, std::vector<float> loads) {
    machine_ = &machine;
    loads_ = std::move(loads);
  }

  void add(const Partition::Panel& panel) {
    view::Floor::Panel& added = *floor_.add_panels();
    added.set_title(panel.title());
    for (const Partition::Cell& cell : panel.cells()) add(cell, *added.add_cells());
  }

 private:
  void add(const Partition::Cell& cell, view::Floor::Cell& to) {
    to.set_label(cell.label());
    to.set_row(cell.row());
    to.set_column(cell.column());
    view::Floor::Run* run = nullptr;
    for (int i = 0; i < cell.units_size(); ++i) {
      to.mutable_units()->append(i == 0 ? "" : " ").append(cell.units(i));
      const float load = load_at(cell.units(i));
      if (i == 0 || cell.states(i) != run->state() || cell.blocks(i) != cell.blocks(i - 1) ||
          load != (run->has_load() ? run->load() : kNoLoad)) {
        run = to.add_runs();
        run->set_state(cell.states(i));
        if (!cell.blocks(i).empty()) run->set_owner(owner_of(cell.blocks(i)));
        if (load != kNoLoad) run->set_load(load);
      }
      run->set_count(run->count() + 1);
    }
  }

  float load_at(const std::string& name) const {
    const auto unit = machine_ == nullptr ? std::nullopt : machine_->find(name);
    return unit ? loads_.at(*unit) : kNoLoad;
  }

  std::uint32_t owner_of(const std::string& block) {
    const auto [known, is_new] = owners_.try_emplace(block, floor_.owners_size());
    if (is_new) {
      view::Floor::Owner& owner = *floor_.add_owners();
      owner.set_block(block);
      if (const protocol::Block* listed = blocks_[block]) {  // unless it was freed since the survey
        owner.set_job(listed->job());
        owner.set_user(listed->owner());
      }
    }
    return known->second;
  }

  view::Floor& floor_;
  std::unordered_map<std::string_view, const protocol::Block*> blocks_;
  std::unordered_map<std::string_view, std::uint32_t> owners_;
  const hw::Machine* machine_ = nullptr;
  std::vector<float> loads_;
};

void add_resources(const Partition& partition, view::Site& to) {
  std::map<std::string_view, std::vector<int>> layers;
  for (int i = 0; i < partition.layers_size(); ++i) layers[partition.layers(i).resource()].push_back(i);
  const auto load = [&](int index) { return load_of(partition.layers(index)); };
  for (auto& [name, indexes] : layers) {
    view::Resource& resource = *to.add_resources();
    resource.set_name(std::string(name));
    resource.set_layer_count(indexes.size());
    resource.set_full_layers(std::ranges::count_if(indexes, [&](int index) { return load(index) >= 1; }));
    if (indexes.size() > kMostLayers) {
      // The first stays, since it is the root where layers nest.
      std::ranges::stable_sort(indexes.begin() + 1, indexes.end(), std::greater(), load);
      indexes.resize(kMostLayers);
    }
    for (const int index : indexes) {
      view::Resource::Layer& added = *resource.add_layers();
      added.set_index(index);
      added.set_load(load(index));
      *added.mutable_layer() = partition.layers(index);
    }
  }
}

void add_faults(protocol::Hardware faults, view::Site& to) {
  auto& items = *faults.mutable_items();
  // What is broken comes first, and a cable before that: it alone does not show in the colour of a unit.
  std::stable_partition(items.pointer_begin(), items.pointer_end(),
                        [](const protocol::Item* item) { return item->status() != "drained"; });
  std::stable_partition(items.pointer_begin(), items.pointer_end(),
                        [](const protocol::Item* item) { return !item->peer().empty(); });
  to.set_fault_count(items.size());
  to.mutable_faults()->Add(items.begin(), items.begin() + std::min(items.size(), kMostListed));
}

void add_booked(const protocol::Blocks& blocks, view::Site& to) {
  for (const protocol::Block& block : blocks.blocks()) {
    if (block.transient() || block.partition() != to.partition()) continue;
    to.set_block_count(to.block_count() + 1);
    if (to.blocks_size() == kMostListed) continue;
    protocol::Block& added = *to.add_blocks();
    added.set_name(block.name());
    added.set_state(block.state());
    added.set_node_count(block.node_count());
  }
}

// Takes out what the view has in a shorter form.
void abridge(Partition& partition) {
  partition.clear_floor();
  partition.clear_layers();
  for (Partition::Nodes& nodes : *partition.mutable_states()) nodes.clear_nodes();
}

}  // namespace

view::Site view_site(Questions& ask, Atlas& atlas, const std::string& partition,
                     const std::string& resource) {
  protocol::Survey wanted;
  wanted.set_floor(true);
  view::Site site;
  *site.mutable_overview() = ask.survey(wanted);
  auto& partitions = *site.mutable_overview()->mutable_partitions();
  const auto named = std::ranges::find(partitions, partition, &Partition::name);
  const Partition& shown = named == partitions.end() ? partitions.at(0) : *named;
  site.set_partition(shown.name());

  const protocol::Blocks blocks = ask.blocks();
  FloorWriter floor(blocks, *site.mutable_floor());
  if (!resource.empty()) {
    const hw::Machine& machine = atlas.chart(ask, shown.machine()).machine();
    floor.shade(machine, loads_on(machine, shown, resource));
  }
  for (const Partition::Panel& panel : shown.floor()) floor.add(panel);

  add_resources(shown, site);
  add_faults(ask.faults(shown.machine()), site);
  add_booked(blocks, site);
  const protocol::Reservations booked = ask.reservations();
  for (const protocol::Reservation& reservation : booked.reservations()) {
    if (reservation.partition() == shown.name()) *site.add_reservations() = reservation;
  }
  *site.mutable_events() = ask.last_events(kLastEvents).events();
  std::ranges::for_each(partitions, abridge);
  return site;
}

}  // namespace tessera::web
