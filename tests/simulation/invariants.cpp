#include "tests/simulation/invariants.h"

#include <algorithm>

namespace tessera::simulation {
namespace {

using scheduler::Block;
using scheduler::Scheduler;
using scheduler::System;

template <class Memory, class Stored>
bool same_records(const Memory& memory, const Stored& stored) {
  return std::ranges::equal(memory, stored, [](const auto& live, const auto& kept) {
    return static_cast<const typename Stored::mapped_type&>(live.second) == kept.second;
  });
}

void nothing_is_only_in_memory(Scheduler& scheduler, const Books& books) {
  require(same_records(scheduler.jobs.all(), books.jobs), "a change to a job was not stored");
  require(same_records(scheduler.blocks.all(), books.blocks), "a change to a block was not stored");
  require(scheduler.blocks.runs() == books.runs, "a change to a run was not stored");
  require(scheduler.maintenance.services() == books.services, "a service action was not stored");
}

void nothing_is_held_twice(Scheduler& scheduler, const System& system) {
  hw::Mask held(system.machine().thing_count());
  std::vector<std::int64_t> used(system.state().used.size());
  hw::Mask shared = held;
  for (const auto& [name, block] : scheduler.blocks.all()) {
    if (block.system != &system || block.state == db::BlockState::free) continue;
    const partition::Claim& claim = block.hardware;
    for (const hw::Things* things : {&claim.units, &claim.wires, &claim.fenced}) {
      const bool shares = claim.shared && things == &claim.units;
      require(!held.any(*things) && (shares || !shared.any(*things)), "{} holds what another has", name);
      (shares ? shared : held).set(*things);
    }
    for (const partition::Charge& charge : claim.charges) used[charge.counter] += charge.amount;
  }
  require(held == system.state().held && used == system.state().used, "{} has leaked or lost hardware",
          system.name());
}

void health_follows_the_statuses(const System& system, const Books& books) {
  std::vector<std::string> unusable;
  for (const auto& [place, item] : books.statuses) {
    if (item.machine == system.name()) unusable.push_back(item.location);
  }
  require(system.machine().health(unusable) == system.state().healthy, "the health of {} is stale",
          system.name());
}

void running_jobs_are_sound(Scheduler& scheduler, const scheduler::Job& job) {
  if (job.state != db::JobState::running || job.stopping || job.partition.empty()) return;
  const Block& block = scheduler.blocks.named(job.block);
  require(block.job == job.id && block.state == db::BlockState::initialized, "job {} has no block",
          job.id.text());
  require(block.system->engine.works(block.hardware, block.system->working()),
          "job {} runs on failed hardware", job.id.text());
  constexpr db::Time kLongestBoot = 20;
  require(job.time_limit == 0 || scheduler.journal.now <= job.start_time + kLongestBoot + job.time_limit,
          "job {} runs past its limit", job.id.text());
}

void a_start_is_lawful(Scheduler& scheduler, const Books& books, const db::Job& job) {
  if (job.partition.empty() || scheduler.blocks.named(job.block).booked) return;
  const Block& block = scheduler.blocks.named(job.block);
  const System& system = *block.system;
  require(block.hardware.works(system.state().healthy), "job {} starts on drained hardware", job.id.text());
  for (const partition::Charge& charge : block.hardware.charges) {
    const auto own = books.counts.find({system.name(), system.engine.counter_name(charge.counter)});
    require(own == books.counts.end() || system.state().used[charge.counter] <= own->second.count,
            "job {} overdraws an operator's count", job.id.text());
  }
  for (const auto& [name, reservation] : books.reservations) {
    const bool meet = &scheduler.system(scheduler.site->partition(reservation.partition)) == &system &&
                      reservation.start_time < block.until && name != job.reservation;
    require(!meet || !system.clash(system.restore(reservation.claim), block.hardware),
            "job {} starts across the reservation {}", job.id.text(), name);
  }
}

}  // namespace

void check_invariants(Scheduler& scheduler, const Books& books, std::span<const db::JobId> started) {
  nothing_is_only_in_memory(scheduler, books);
  for (const System& system : scheduler.systems) {
    nothing_is_held_twice(scheduler, system);
    health_follows_the_statuses(system, books);
  }
  for (const auto& [id, job] : scheduler.jobs.all()) running_jobs_are_sound(scheduler, job);
  for (const db::JobId id : started) a_start_is_lawful(scheduler, books, books.jobs.at(id));
}

}  // namespace tessera::simulation
