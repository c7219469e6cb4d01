#include <algorithm>

#include "control/daemon/handlers/handlers.h"
#include "control/daemon/messages.h"
#include "control/scheduler/reasons/reasons.h"
#include "hw/text/duration.h"

namespace tessera::daemon {
namespace {

void write_reservation(const scheduler::Reservation& reservation, scheduler::Scheduler& scheduler,
                       protocol::Reservation& to) {
  const hw::Machine& machine = scheduler.system(scheduler.site->partition(reservation.partition)).machine();
  to.set_name(reservation.name);
  to.set_partition(reservation.partition);
  to.set_owner(reservation.owner.name);
  to.set_state(reservation.start_time <= scheduler.journal.now ? "active" : "waiting");
  to.set_start_time(reservation.start_time);
  to.set_end_time(reservation.end_time);
  to.set_request(reservation.request);
  to.set_node_count(reservation.hardware.units.size() * machine.nodes_per_unit());
  to.set_nodes(reservation.claim.nodes);
  to.mutable_users()->Assign(reservation.users.begin(), reservation.users.end());
  to.mutable_groups()->Assign(reservation.groups.begin(), reservation.groups.end());
  to.set_maintenance(reservation.maintenance);
}

void write_reason(const db::Job& job, const scheduler::Reason& reason, protocol::Reason& to) {
  to.set_id(job.id.number);
  to.set_step(job.id.step);
  *to.mutable_state() = name_of(job.state);
  to.set_reason(reason.text);
  to.set_expected_start(std::min<db::Time>(reason.expected_start, std::numeric_limits<std::uint32_t>::max()));
  to.set_promised(reason.promised);
  const auto list = [](const std::vector<std::string>& names, auto* field) {
    field->Assign(names.begin(), names.end());
  };
  list(reason.jobs, to.mutable_jobs());
  list(reason.blocks, to.mutable_blocks());
  list(reason.reservations, to.mutable_reservations());
  list(reason.failed, to.mutable_failed());
  list(reason.cables, to.mutable_cables());
  list(reason.resources, to.mutable_resources());
  for (const scheduler::Advice& advice : reason.advice) {
    protocol::Reason::Advice& added = *to.add_advice();
    added.set_request(advice.request);
    added.set_time_limit(advice.time_limit);
    added.set_text(fmt::format("This would start now: {}{}{}", advice.request,
                               advice.time_limit == 0 ? "" : " --time=" + duration_text(advice.time_limit),
                               job.reservation.empty() ? "" : " --reservation=" + job.reservation));
  }
}

}  // namespace

void reserve(Daemon& daemon, Call& call) {
  call.need_operator("make a reservation");
  const protocol::Reserve& asked = call.request.reserve();
  scheduler::Scheduler& scheduler = daemon.scheduler();
  const scheduler::Reservation& made =
      scheduler.reservations.book({asked.name(), asked.request(), asked.start_time(), asked.duration(),
                                   strings(asked.users()), strings(asked.groups()), asked.maintenance()},
                                  call.caller());
  write_reservation(made, scheduler, *call.reply.mutable_reservations()->add_reservations());
}

void unreserve(Daemon& daemon, Call& call) {
  call.need_operator("remove a reservation");
  daemon.scheduler().reservations.cancel(call.request.unreserve().name(), call.caller());
}

void list_reservations(Daemon& daemon, const CallPtr& call) {
  scheduler::Scheduler& scheduler = daemon.scheduler();
  auto& listed = *call->reply.mutable_reservations()->mutable_reservations();
  for (const scheduler::System& system : scheduler.systems) {
    for (const auto& [name, reservation] : system.reservations)
      write_reservation(reservation, scheduler, *listed.Add());
  }
  std::stable_sort(listed.pointer_begin(), listed.pointer_end(),
                   [](const auto* a, const auto* b) { return a->start_time() < b->start_time(); });
  call->send();
}

void why(Daemon& daemon, const CallPtr& call) {
  scheduler::Reasons reasons(daemon.scheduler());
  protocol::Reasons& answer = *call->reply.mutable_reasons();
  for (const std::string& text : call->request.why().jobs()) {
    const db::JobId selector = db::JobId::parse(text);
    const std::vector<scheduler::Job*> steps = daemon.scheduler().jobs.select(selector);
    for (scheduler::Job* job : steps) write_reason(*job, reasons.of(*job), *answer.add_jobs());
    if (!steps.empty()) continue;
    const std::vector<db::Job> ended =
        daemon.store().jobs({.live = false, .ended = true, .selectors = {selector}});
    if (ended.empty()) throw BadInput("there is no job {}", selector.text());
    for (const db::Job& job : ended) {
      write_reason(job, {"it has ended" + (job.reason.empty() ? "" : ": " + job.reason)}, *answer.add_jobs());
    }
  }
  call->send();
}

}  // namespace tessera::daemon
