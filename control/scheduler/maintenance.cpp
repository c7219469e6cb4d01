#include "control/scheduler/maintenance.h"

#include <algorithm>

#include "control/protocol/failure.h"
#include "hw/text/words.h"

namespace tessera::scheduler {
namespace {

std::uint32_t nodes_in(const hw::Machine& machine, const hw::Mask& mask) {
  return mask.count(hw::Run{0, machine.unit_count()}) * machine.nodes_per_unit();
}

std::vector<std::string> broken_blocks(const System& system, const hw::Mask& working) {
  std::vector<std::string> names;
  for (const Block* block : system.holders()) {
    if (!system.engine.works(block->hardware, working)) names.push_back(block->name);
  }
  std::ranges::sort(names);
  return names;
}

// The event need not name the block's own hardware: it may be of many items, or of one further off.
std::string with_loss(const std::string& event, const System& system, const Block& block) {
  for (const hw::Things* things : {&block.hardware.units, &block.hardware.wires, &block.hardware.needs}) {
    for (const hw::Thing thing : *things) {
      if (system.working().test(thing)) continue;
      const std::string name = system.machine().name_of(thing);
      return event.starts_with(name) ? event : fmt::format("{}, which stopped {}", event, name);
    }
  }
  return event;
}

bool same_units(const hw::Machine& machine, const std::string& a, const std::string& b) {
  hw::Mask first(machine.unit_count());
  hw::Mask second = first;
  first.set(machine.select(a));
  second.set(machine.select(b));
  return first == second;
}

}  // namespace

System* Maintenance::system_named(const std::string& name) {
  const auto found = std::ranges::find(systems_, name, &System::name);
  return found == systems_.end() ? nullptr : &*found;
}

// Records of hardware that a reload has removed are passed over.
void Maintenance::restore(db::Snapshot& snapshot) {
  for (System& system : systems_) {
    System::Statuses statuses;
    for (const db::ItemStatus& item : snapshot.statuses) {
      if (item.machine == system.name()) statuses[item.location] = item;
    }
    if (!statuses.empty()) system.set_statuses(std::move(statuses));
    for (const db::Count& count : snapshot.counts) {
      const auto counter =
          count.machine == system.name() ? system.engine.find_counter(count.counter) : std::nullopt;
      if (counter) system.engine.set_count(*counter, count.count);
    }
  }
  last_service_ = snapshot.last_service;
  for (const db::ServiceAction& action : snapshot.services) services_[action.id] = action;
}

Impact Maintenance::set_status(System& system, const std::vector<std::string>& locations, db::Status status,
                               const std::string& reason, bool dry_run) {
  System::Statuses statuses = system.statuses();
  for (const std::string& location : locations) {
    statuses.erase(location);
    if (status != db::Status::available) statuses[location] = {system.name(), location, status, reason};
  }
  Impact impact{.items = locations,
                .working = system.health(statuses, {}),
                .usable_nodes_before = nodes_in(system.machine(), system.state().healthy),
                .usable_nodes_after = nodes_in(system.machine(), system.placeable(statuses))};
  preview(system, impact);
  if (dry_run || locations.empty()) return impact;

  const std::string text = fmt::format("{}{}{}", name_of(status), reason.empty() ? "" : ": ", reason);
  for (const std::string& location : locations) {
    journal_.changes.records.statuses.push_back({system.name(), location, status, reason});
    journal_.note("hardware", location, "{}", text);
  }
  system.set_statuses(std::move(statuses));
  const std::string items = locations.size() > 1 ? counted(std::ssize(locations), "item") : locations.front();
  end_what_is_broken(system, fmt::format("{} went to status {}", items, text));
  return impact;
}

void Maintenance::preview(const System& system, Impact& impact) {
  for (const auto& [name, reservation] : system.reservations) {
    if (!reservation.maintenance && !reservation.hardware.works(impact.working))
      impact.reservations.push_back(name);
  }
  for (const std::string& name : broken_blocks(system, impact.working)) {
    const Block& block = blocks_.named(name);
    if (!block.transient) impact.blocks.push_back(name);
    const Job* job = jobs_.find(block.job);
    if (job != nullptr && !job->stopping) (job->requeue ? impact.requeued : impact.failed).push_back(job->id);
  }
}

void Maintenance::end_what_is_broken(System& system, const std::string& cause) {
  for (const std::string& name : broken_blocks(system, system.working())) {
    Block& block = blocks_.named(name);
    const std::string reason = with_loss(cause, system, block);
    Job* job = jobs_.find(block.job);
    if (job != nullptr && !job->stopping) {
      jobs_.stop(*job, job->requeue ? db::JobState::queued : db::JobState::node_fail, reason);
    }
    if (!block.transient) blocks_.terminate(block, reason);
  }
}

std::string Maintenance::set_count(System& system, const std::string& resource, const std::string& nodes,
                                   std::int64_t count) {
  std::vector<partition::Layer> layers = system.engine.layers();
  std::erase_if(layers, [&](const partition::Layer& layer) { return layer.resource != resource; });
  if (layers.empty()) throw BadInput("{} has no resource '{}'", system.name(), resource);
  const auto layer = std::ranges::find_if(layers, [&](const partition::Layer& each) {
    return nodes.empty() ? layers.size() == 1 : same_units(system.machine(), each.nodes, nodes);
  });
  if (layer == layers.end()) {
    throw BadInput("name the nodes of one layer of {}, such as {}; 'tessera hw resources' lists them",
                   resource, layers.back().nodes);
  }
  if (count < -1) throw BadInput("a count is 0 or more, or -1 for no limit, not {}", count);
  system.engine.set_count(layer->counter, count);
  ++system.version;
  asks_.forget();
  std::string name = system.engine.counter_name(layer->counter);
  journal_.changes.records.counts.push_back({system.name(), name, count});
  journal_.note("resource", name, "count changed from {} to {}", layer->count, count);
  return name;
}

db::ServiceAction Maintenance::open_service(const System& system, const std::string& location,
                                            const std::string& reason, const Caller& caller) {
  for (const auto& [id, other] : services_) {
    if (other.machine == system.name() && other.location == location) {
      throw Refusal(kFailed, "service action {} on {} is not closed yet", id, location);
    }
  }
  const db::ServiceAction action{++last_service_,   system.name(), location,    db::ServiceState::open,
                                 caller.owner.name, reason,        journal_.now};
  journal_.changes.records.services.push_back(action);
  journal_.note("service", location, "action {} opened by {}", action.id, action.owner);
  return services_[action.id] = action;
}

std::pair<db::ServiceAction, Impact> Maintenance::advance_service(std::uint32_t id, db::ServiceState to,
                                                                  bool dry_run) {
  using enum db::ServiceState;
  const auto found = services_.find(id);
  if (found == services_.end()) throw BadInput("there is no open service action {}", id);
  db::ServiceAction action = found->second;
  const bool in_turn =
      to == closed ? action.state != prepared : action.state == (to == prepared ? open : prepared);
  if (!in_turn) {
    throw Refusal(kFailed,
                  "service action {} is {}, so it cannot be {}; the order is open, prepare, end, close", id,
                  name_of(action.state), name_of(to));
  }
  Impact impact;
  if (System* system = system_named(action.machine); system != nullptr && to != closed) {
    impact = to == prepared ? set_status(*system, {action.location}, db::Status::service,
                                         fmt::format("service action {}", id), dry_run)
                            : set_status(*system, {action.location}, db::Status::available, "", dry_run);
  }
  if (dry_run) return {action, impact};
  action.state = found->second.state = to;
  if (to == closed) services_.erase(found);
  journal_.changes.records.services.push_back(action);
  journal_.note("service", action.location, "action {} {}", id, name_of(to));
  return {action, impact};
}

}  // namespace tessera::scheduler
