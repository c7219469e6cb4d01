#include "tests/simulation/world.h"

#include <algorithm>

#include "control/scheduler/audit.h"
#include "control/site/stored.h"
#include "tests/simulation/invariants.h"
#include "tests/simulation/sites.h"

namespace tessera::simulation {

World::World(std::uint64_t seed, std::string database, bool verbose)
    : seed_(seed), database_(std::move(database)), verbose_(verbose), dice_(seed), store_(database_) {
  install(site_for(seed_, edition_));
}

void World::step() {
  scheduler_->advance(now_);
  try {
    dice_.one_in(1500) ? reload() : dice_.one_in(400) ? restart() : random_event();
  } catch (const std::runtime_error& refusal) {
    say("refused: {}", refusal.what());
  }
  if (!dice_.one_in(3)) commit();
}

void World::commit() {
  scheduler_->advance(now_);
  const scheduler::Changes changes = scheduler_->settle();
  for (const db::Event& event : changes.records.events)
    say("  {} {} {}", event.kind, event.subject, event.text);
  for (const db::Job& job : changes.records.jobs) {
    require(!job.reason.starts_with("the checker refused") || older_blocks_.contains(job.booked_block),
            "job {}: {}", job.id.text(), job.reason);
  }
  store_->commit(changes.records);
  books_.enter(changes, now_);
  check_invariants(*scheduler_, books_, changes.starts);
  jobs_started += changes.starts.size();
}

void World::install(std::shared_ptr<const site::Site> site) {
  store_->transact([&] {
    site::store_site(*store_, *site);
    scheduler_ = std::make_unique<scheduler::Scheduler>(site, store_->snapshot(), now_);
  });
  locations_.clear();
  for (const site::Machine& machine : site->machines) {
    auto& by_kind = locations_[machine.name];
    machine.hardware->inventory(
        [&](const hw::Item& item) { by_kind[std::string(item.kind)].push_back(item.location); });
  }
}

// The events since the last commit are lost, as in a crash or a failed commit.
void World::restart() {
  say("restart");
  store_.emplace(database_);
  audit_store();
  try {
    scheduler_ = std::make_unique<scheduler::Scheduler>(site::load_site(store_->site_files()),
                                                        store_->snapshot(), now_);
  } catch (const std::runtime_error& problem) {
    require(false, "the restart failed: {}", problem.what());
  }
}

void World::reload() {
  commit();
  const int edition = dice_.below(3);
  say("reload edition {}", edition);
  install(site_for(seed_, edition));
  if (std::exchange(edition_, edition) != edition) {
    for (const auto& [name, block] : books_.blocks) older_blocks_.insert(name);
  }
  const auto is_gone = [&](const auto& entry) {
    const auto machine = locations_.find(entry.first.first);
    return machine == locations_.end() || std::ranges::none_of(machine->second, [&](const auto& kind) {
             return std::ranges::count(kind.second, entry.first.second) != 0;
           });
  };
  std::erase_if(books_.statuses, is_gone);
  std::erase_if(books_.counts, [&](const auto& count) { return !locations_.contains(count.first.first); });
}

void World::audit_store() {
  const db::Snapshot stored = store_->snapshot();
  require(Books::of(stored) == books_, "the database differs from what was committed");
  for (const std::string& fault : scheduler::audit(*scheduler_->site, stored)) {
    const auto excuses = [&](const std::string& name) {
      return fault.starts_with(fmt::format("the block {} breaks a rule", name));
    };
    require(std::ranges::any_of(older_blocks_, excuses), "the audit says: {}", fault);
  }
}

void World::wind_down() {
  commit();
  scheduler::Scheduler& scheduler = *scheduler_;
  const scheduler::Caller root{.owner = {0, "root"}, .is_operator = true};
  for (const auto& [place, item] : books_.statuses) {
    scheduler.maintenance.set_status(scheduler.system(scheduler.site->machine(item.machine)), {item.location},
                                     db::Status::available, "");
  }
  for (const auto& [name, reservation] : books_.reservations) scheduler.reservations.cancel(name, root);
  for (const auto& [id, run] : books_.runs) scheduler.blocks.end_run(id, 0);
  for (const auto& [name, block] : books_.blocks) {
    if (block.booked) scheduler.free_block(scheduler.blocks.named(name), true, root);
  }
  commit();
  const auto can_run = [&](const scheduler::Job& job) {
    if (!job.ask) return job.partition.empty();
    partition::Engine& engine = job.ask->system->engine;
    return job.booked_block.empty()
               ? engine.find_any(job.ask->demand, engine.empty_state()) != nullptr
               : engine.available(scheduler.blocks.named(job.booked_block).hardware, engine.empty_state());
  };
  for (int idle = 0; !books_.jobs.empty(); now_ += 1000) {
    const std::size_t before = books_.jobs.size();
    for (const auto& [id, record] : books_.jobs) {
      scheduler::Job& job = *scheduler.jobs.find(id);
      if (job.state == db::JobState::running) {
        scheduler.jobs.exited(id, {.status = 0});
      } else if (!can_run(job)) {
        scheduler.jobs.stop(job, db::JobState::cancelled, "it can no longer run");
      } else {
        for (const bool by_operator : {false, true}) scheduler.jobs.hold(job, by_operator, false);
      }
    }
    commit();
    idle = books_.jobs.size() < before ? 0 : idle + 1;
    if (idle > 3) require(false, "job {} never starts on an idle machine", books_.jobs.begin()->first.text());
  }
  for (const scheduler::System& system : scheduler.systems)
    require(system.state() == system.engine.empty_state(), "{} is not as it was at first", system.name());
  audit_store();
  for (const std::string& fault : store_->faults()) require(false, "the store says: {}", fault);
}

}  // namespace tessera::simulation
