#include <algorithm>
#include <map>

#include "control/daemon/handlers/handlers.h"
#include "control/daemon/messages.h"
#include "hw/text/words.h"

namespace tessera::daemon {
namespace {

using scheduler::System;

// Also by the letters of IBM's database, and the words of Slurm's operators.
db::Status status_from(std::string_view text) {
  static const std::map<std::string, std::string_view, std::less<>> kOtherNames{
      {"a", "available"}, {"up", "available"}, {"resume", "available"}, {"m", "missing"},
      {"e", "error"},     {"down", "error"},   {"failed", "error"},     {"s", "service"},
      {"f", "failure"},   {"drain", "drained"}};
  const std::string word = lower(text);
  const auto other = kOtherNames.find(word);
  return parse_named<db::Status>(other == kOtherNames.end() ? word : other->second, "status");
}

db::ItemFilter filter_from(const site::Site& site, const protocol::ListHardware& asked) {
  db::ItemFilter filter{.machine = asked.machine().empty() ? "" : site.machine(asked.machine()).name,
                        .prefix = asked.prefix(),
                        .location = asked.location()};
  for (const std::string& kind : asked.kinds()) {
    std::ranges::replace(filter.kinds.emplace_back(lower(kind)), '-', '_');
  }
  for (const std::string& status : asked.statuses())
    filter.statuses.emplace_back(name_of(status_from(status)));
  return filter;
}

// A misspelt kind would otherwise pass for one that has no items.
std::vector<db::Item> items_of(const db::Reader& reader, const db::ItemFilter& filter) {
  std::vector<db::Item> items = reader.items(filter);
  if (!items.empty()) return items;
  if (!filter.location.empty()) throw BadInput("there is no hardware at '{}'", filter.location);
  const std::vector<std::string> known = filter.kinds.empty() ? filter.kinds : reader.item_kinds();
  for (const std::string& kind : filter.kinds) {
    if (std::ranges::count(known, kind) == 0)
      throw BadInput("there is no kind '{}'; the kinds are {}", kind, join(known, ", "));
  }
  return items;
}

// The one machine that has these locations.
std::pair<System*, std::vector<std::string>> locate(scheduler::Scheduler& scheduler,
                                                    const std::string& machine, const std::string& list) {
  if (!machine.empty()) {
    System& system = scheduler.system(scheduler.site->machine(machine));
    return {&system, system.machine().locate(list)};
  }
  std::vector<std::pair<System*, std::vector<std::string>>> found;
  std::string problem;
  for (System& system : scheduler.systems) {
    try {
      found.emplace_back(&system, system.machine().locate(list));
    } catch (const BadInput& unknown) {
      problem += fmt::format("{}{}", problem.empty() ? "" : "; ", unknown.what());
    }
  }
  if (found.empty()) throw BadInput("{}", problem);
  if (found.size() > 1) {
    throw BadInput("both {} and {} have {}; name the machine", found[0].first->name(), found[1].first->name(),
                   list);
  }
  return std::move(found.front());
}

// Of the whole site, whichever of its machines are then changed.
protocol::Impact no_impact(const scheduler::Scheduler& scheduler) {
  std::uint32_t usable = 0;
  for (const System& system : scheduler.systems) {
    const hw::Machine& machine = system.machine();
    usable += system.state().healthy.count(hw::Run{0, machine.unit_count()}) * machine.nodes_per_unit();
  }
  protocol::Impact impact;
  impact.set_usable_nodes_before(usable);
  impact.set_usable_nodes_after(usable);
  return impact;
}

void add_impact(const scheduler::Impact& impact, protocol::Impact& to) {
  for (const std::string& item : impact.items) to.add_items(item);
  for (const db::JobId job : impact.requeued) to.add_requeued(job.text());
  for (const db::JobId job : impact.failed) to.add_failed(job.text());
  for (const std::string& block : impact.blocks) to.add_blocks(block);
  for (const std::string& name : impact.reservations) to.add_reservations(name);
  to.set_usable_nodes_after(to.usable_nodes_after() + impact.usable_nodes_after - impact.usable_nodes_before);
}

void write_service(const db::ServiceAction& action, protocol::ServiceAction& to) {
  to.set_id(action.id);
  to.set_machine(action.machine);
  to.set_location(action.location);
  *to.mutable_state() = name_of(action.state);
  to.set_owner(action.owner);
  to.set_reason(action.reason);
  to.set_open_time(action.open_time);
}

const std::string& limited(const std::string& reason) {
  constexpr std::size_t kLongestReason = 1024;
  if (reason.size() > kLongestReason)
    throw BadInput("the reason is longer than the limit of {} bytes", kLongestReason);
  return reason;
}

}  // namespace

void set_status(Daemon& daemon, Call& call) {
  const protocol::SetStatus& asked = call.request.set_status();
  if (!asked.dry_run()) call.need_operator("change hardware");
  const db::Status status = status_from(asked.status());
  scheduler::Scheduler& scheduler = daemon.scheduler();
  std::map<std::string, std::vector<std::string>> by_machine;
  if (asked.locations().empty()) {
    const db::ItemFilter filter = filter_from(*scheduler.site, asked.filter());
    if (filter.kinds.empty() && filter.statuses.empty() && filter.prefix.empty() && filter.location.empty()) {
      throw BadInput("name some hardware, or filter it by kind, status or prefix");
    }
    for (const db::Item& item : items_of(daemon.store(), filter))
      by_machine[item.machine].push_back(item.location);
    if (by_machine.empty()) throw BadInput("no hardware matches the filter");
  }
  for (const std::string& list : asked.locations()) {
    const auto [system, locations] = locate(scheduler, asked.filter().machine(), list);
    std::ranges::copy(locations, std::back_inserter(by_machine[system->name()]));
  }
  *call.reply.mutable_impact() = no_impact(scheduler);
  for (const auto& [machine, locations] : by_machine) {
    System& system = scheduler.system(scheduler.site->machine(machine));
    add_impact(
        scheduler.maintenance.set_status(system, locations, status, limited(asked.reason()), asked.dry_run()),
        *call.reply.mutable_impact());
  }
}

void service(Daemon& daemon, Call& call) {
  call.need_operator("carry out a service action");
  const protocol::Service& asked = call.request.service();
  scheduler::Maintenance& maintenance = daemon.scheduler().maintenance;
  const protocol::Impact before = no_impact(daemon.scheduler());
  if (asked.action() != protocol::Service::OPEN) {
    if (!protocol::Service::Action_IsValid(asked.action())) throw BadInput("unknown action");
    // Each action is numbered as the state that it leads to.
    const auto [action, impact] = maintenance.advance_service(
        asked.id(), static_cast<db::ServiceState>(asked.action()), asked.dry_run());
    write_service(action, *call.reply.mutable_services()->add_actions());
    if (!impact.items.empty()) add_impact(impact, *call.reply.mutable_impact() = before);
    return;
  }
  const auto [system, locations] = locate(daemon.scheduler(), asked.machine(), asked.location());
  if (locations.size() != 1) throw BadInput("a service action is for one item, not {}", locations.size());
  if (asked.dry_run()) {
    return add_impact(maintenance.set_status(*system, locations, db::Status::service, "", true),
                      *call.reply.mutable_impact() = before);
  }
  write_service(maintenance.open_service(*system, locations.front(), limited(asked.reason()), call.caller()),
                *call.reply.mutable_services()->add_actions());
}

void set_count(Daemon& daemon, Call& call) {
  call.need_operator("change a resource's count");
  const protocol::SetCount& asked = call.request.set_count();
  scheduler::Scheduler& scheduler = daemon.scheduler();
  System* system =
      asked.machine().empty() ? nullptr : &scheduler.system(scheduler.site->machine(asked.machine()));
  for (System& other : scheduler.systems) {
    if (!asked.machine().empty() ||
        std::ranges::count(other.engine.layers(), asked.resource(), &partition::Layer::resource) == 0)
      continue;
    if (system != nullptr)
      throw BadInput("both {} and {} have {}; name the machine", system->name(), other.name(),
                     asked.resource());
    system = &other;
  }
  if (system == nullptr) throw BadInput("there is no resource '{}'", asked.resource());
  call.reply.mutable_lines()->add_lines(
      scheduler.maintenance.set_count(*system, asked.resource(), asked.nodes(), asked.count()));
}

void list_hardware(Daemon& daemon, const CallPtr& call) {
  daemon.report(call, [call, filter = filter_from(*daemon.scheduler().site, call->request.list_hardware())](
                          const db::Reader& reader) {
    protocol::Hardware& listed = *call->reply.mutable_hardware();
    for (db::Item& item : items_of(reader, filter)) {
      protocol::Item& added = *listed.add_items();
      added.set_machine(std::move(item.machine));
      added.set_location(std::move(item.location));
      added.set_kind(std::move(item.kind));
      *added.mutable_status() = name_of(item.status);
      added.set_reason(std::move(item.reason));
      added.set_parent(std::move(item.parent));
      added.set_peer(std::move(item.peer));
      added.set_position(std::move(item.position));
    }
  });
}

void list_services(Daemon& daemon, const CallPtr& call) {
  daemon.report(call, [call](const db::Reader& reader) {
    protocol::Services& listed = *call->reply.mutable_services();
    for (const db::ServiceAction& action : reader.services()) write_service(action, *listed.add_actions());
  });
}

}  // namespace tessera::daemon
