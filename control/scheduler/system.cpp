#include "control/scheduler/system.h"

#include <algorithm>

#include "hw/text/words.h"

namespace tessera::scheduler {

void Reservation::close(partition::State& state) const {
  for (const hw::Things* things : {&hardware.units, &hardware.wires, &hardware.fenced})
    state.held.set(*things);
  if (maintenance) state.healthy.reset(hardware.units);
}

hw::Mask Reservation::outside(const hw::Machine& machine) const {
  hw::Mask units(machine.thing_count());
  units.set(hw::Run{0, machine.unit_count()});
  units.reset(hardware.units);
  return units;
}

System::System(const site::Machine& machine)
    : config(machine),
      engine(machine.hardware, machine.resources, machine.sharing),
      node_count_(machine.hardware->unit_count() * machine.hardware->nodes_per_unit()),
      free_nodes_(node_count_),
      state_(engine.empty_state()),
      working_(state_.healthy) {}

void System::hold(const Block& block) {
  engine.take(block.hardware, state_);
  holders_.insert(&block);
  count_free_nodes();
  ++version;
}

void System::release(const Block& block) {
  engine.release(block.hardware, state_);
  holders_.erase(&block);
  count_free_nodes();
  ++version;
}

void System::count_free_nodes() {
  free_nodes_ =
      node_count_ - state_.held.count(hw::Run{0, machine().unit_count()}) * machine().nodes_per_unit();
}

void System::set_statuses(Statuses statuses) {
  statuses_ = std::move(statuses);
  working_ = health(statuses_, {});
  state_.healthy = placeable(statuses_);
  ++version;
}

hw::Mask System::health(const Statuses& statuses, std::initializer_list<db::Status> others) const {
  using enum db::Status;
  std::vector<std::string> down;
  for (const auto& [location, item] : statuses) {
    const bool broken = item.status == missing || item.status == error || item.status == service;
    if (broken || std::ranges::count(others, item.status) != 0) down.push_back(location);
  }
  return machine().health(down);
}

bool System::clash(const partition::Claim& a, const partition::Claim& b) const {
  hw::Mask held(machine().thing_count());
  held.set(a.wires);
  held.set(a.fenced);
  if (held.any(b.units)) return true;
  held.set(a.units);
  return held.any(b.wires) || held.any(b.fenced) || (held.any(b.units) && !(a.shared && b.shared));
}

std::vector<std::string> System::names(const hw::Things& things) const {
  std::vector<std::string> result;
  result.reserve(things.size());
  for (const hw::Thing thing : things) result.push_back(machine().name_of(thing));
  return result;
}

db::Claim System::record(const partition::Claim& claim) const {
  db::Claim named{.nodes = machine().spell(claim.units),
                  .shape = claim.shape.lengths_text(),
                  .torus = claim.shape.torus_text(),
                  .segment = claim.segment,
                  .wires = join(names(claim.wires), ","),
                  .fenced = join(names(claim.fenced), ","),
                  .needs = join(names(claim.needs), ","),
                  .shared = claim.shared};
  for (const partition::Charge& charge : claim.charges) {
    named.charges.push_back(fmt::format("{}={}", engine.counter_name(charge.counter), charge.amount));
  }
  return named;
}

partition::Claim System::restore(const db::Claim& named) const {
  const auto things = [&](const std::string& list, bool vital) {
    hw::Things found;
    for (const std::string_view thing : split(list, ",")) {
      if (const auto place = machine().find(thing)) {
        found.add(*place);
      } else if (vital) {
        throw BadInput("{} has no {}", name(), thing);
      }
    }
    return found;
  };
  partition::Claim claim{placement_of(machine(), named), things(named.wires, true),
                         things(named.fenced, false), things(named.needs, true)};
  claim.shared = named.shared;
  for (const std::string_view charge : named.charges) {
    // A resource layer may be dropped under a running job. A node's cores may not: they are all that it
    // holds.
    const std::size_t equals = charge.rfind('=');
    if (const auto counter = engine.find_counter(charge.substr(0, equals))) {
      claim.charges.push_back({*counter, to_integer(charge.substr(equals + 1)).value_or(0)});
    }
  }
  if (claim.shared && config.sharing.empty()) throw BadInput("{} no longer shares nodes", name());
  return claim;
}

}  // namespace tessera::scheduler
