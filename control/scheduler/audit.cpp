#include "control/scheduler/audit.h"

#include <deque>
#include <map>

#include "control/scheduler/system.h"
#include "hw/text/words.h"

namespace tessera::scheduler {
namespace {

class Auditor {
 public:
  Auditor(const site::Site& site, const db::Snapshot& stored)
      : site_(site), stored_(stored), systems_(site.machines.begin(), site.machines.end()) {
    for (const db::Job& job : stored.jobs) jobs_[job.id] = &job;
    for (const db::Block& block : stored.blocks) blocks_[block.name] = &block;
    for (System& system : systems_) {
      System::Statuses statuses;
      for (const db::ItemStatus& item : stored.statuses) {
        if (item.machine == system.name()) statuses[item.location] = item;
      }
      system.set_statuses(std::move(statuses));
    }
  }

  std::vector<std::string> faults() && {
    for (const db::Block& block : stored_.blocks) {
      try {
        check_hardware(block);
      } catch (const BadInput& problem) {
        fault("the block {} is not on the machine: {}", block.name, problem.what());
      }
      check_tenant(block);
    }
    for (const db::Job& job : stored_.jobs) check_job(job);
    for (const db::Reservation& reservation : stored_.reservations) {
      try {
        check_reservation(reservation);
      } catch (const BadInput& problem) {
        fault("the reservation {} is not on the machine: {}", reservation.name, problem.what());
      }
    }
    for (const db::Run& run : stored_.runs) {
      const db::Block* block = find(blocks_, run.block);
      if (block == nullptr || block->state < db::BlockState::initialized)
        fault("run {} is in no booted block", run.id);
    }
    return std::move(faults_);
  }

 private:
  template <class... Args>
  void fault(fmt::format_string<Args...> format, Args&&... args) {
    faults_.push_back(fmt::format(format, std::forward<Args>(args)...));
  }

  template <class Map>
  static typename Map::mapped_type find(const Map& map, const typename Map::key_type& key) {
    const auto found = map.find(key);
    return found == map.end() ? nullptr : found->second;
  }

  void check_hardware(const db::Block& block) {
    const site::Partition& partition = site_.partition(block.partition);
    System& system = systems_[partition.machine];
    const partition::Claim claim = system.restore(block.claim);
    check_rules(block, partition, claim);
    if (block.state == db::BlockState::free) return;
    for (const hw::Things* things : {&claim.units, &claim.wires, &claim.fenced}) {
      for (const hw::Thing thing : *things) {
        const bool shares = claim.shared && things == &claim.units;
        const auto [holder, first] = holders_.try_emplace({&system, thing}, &block);
        if (first || (shares && holder->second->claim.shared)) continue;
        fault("{} is held by both {} and {}", system.machine().name_of(thing), holder->second->name,
              block.name);
      }
    }
    const db::Job* job = find(jobs_, block.job);
    const bool ending = block.state == db::BlockState::terminating || (job != nullptr && job->stopping);
    if (!ending && !system.engine.works(claim, system.working()))
      fault("the block {} stands on hardware that has failed", block.name);
  }

  // Resources are left out, since an operator may have lowered a count under a running job. A job's wishes,
  // for a shape or for few switches, may have been met or dropped.
  void check_rules(const db::Block& block, const site::Partition& partition, partition::Claim claim) {
    const partition::Engine& engine = systems_[partition.machine].engine;
    std::vector<std::string> requests{block.request};
    if (const db::Job* job = find(jobs_, block.job))
      requests.insert(requests.end(), job->preferences.begin(), job->preferences.end());
    std::erase_if(claim.charges, [&](const auto& charge) {
      return !engine.counter_name(charge.counter).starts_with("cores@");
    });
    std::optional<std::string> broken;
    for (const std::string& text : requests) {
      partition::Request request = partition::Request::parse(text);
      request.resources.clear();
      request.exclude.clear();  // a reload may have removed those nodes
      request.switches = 0;
      broken = engine.check(engine.prepare(request, partition.view), claim, engine.empty_state());
      if (!broken) return;
    }
    fault("the block {} breaks a rule of the machine as it is now: {}", block.name, *broken);
  }

  // A job that is not bound to it must be off its hardware before it begins.
  void check_reservation(const db::Reservation& record) {
    System& system = systems_[site_.partition(record.partition).machine];
    const Reservation& own = system.reservations[record.name] = {record, system.restore(record.claim)};
    for (const auto& [name, other] : system.reservations) {
      if (&other != &own && other.overlaps(own.start_time, own.end_time) &&
          system.clash(own.hardware, other.hardware))
        fault("the reservations {} and {} overlap", name, own.name);
    }
    for (const db::Job& job : stored_.jobs) {
      const db::Block* block = find(blocks_, job.block);
      if (job.state != db::JobState::running || block == nullptr || block->booked) continue;
      const site::Partition& partition = site_.partition(block->partition);
      const Time end = job.time_limit == 0 ? db::kForever : job.start_time + job.time_limit;
      if (job.reservation != own.name && &systems_[partition.machine] == &system &&
          own.overlaps(job.start_time, end) && system.clash(own.hardware, system.restore(block->claim)))
        fault("job {} runs into the reservation {}", job.id.text(), own.name);
    }
  }

  void check_tenant(const db::Block& block) {
    const db::Job* job = find(jobs_, block.job);
    if (block.job && (job == nullptr || job->state != db::JobState::running || job->block != block.name)) {
      fault("the block {} belongs to job {}, which is not running in it", block.name, block.job.text());
    }
    const bool kept = block.job || block.booked || block.state == db::BlockState::terminating;
    if (kept == (block.state == db::BlockState::free) || (block.transient && !kept)) {
      fault("the block {} is {}, but has {}", block.name, name_of(block.state),
            kept ? "a holder" : "no holder");
    }
  }

  void check_job(const db::Job& job) {
    const bool running = job.state == db::JobState::running;
    if (db::has_ended(job.state) || job.end_time != 0)
      fault("job {} has ended, but is still queued", job.id.text());
    if (running != (job.start_time != 0))
      fault("job {} is {}, but its start time says not", job.id.text(), name_of(job.state));
    if (running && job.start_time < job.submit_time)
      fault("job {} started before it was submitted", job.id.text());
    if (job.state == db::JobState::queued && (job.user_hold || job.system_hold))
      fault("job {} is queued despite a hold", job.id.text());
    if (!running || job.partition.empty()) return;
    const db::Block* block = find(blocks_, job.block);
    if (block == nullptr || block->job != job.id || block->claim.nodes != job.nodes) {
      fault("job {} is running, but no block holds its nodes", job.id.text());
    }
  }

  const site::Site& site_;
  const db::Snapshot& stored_;
  std::deque<System> systems_;
  std::map<JobId, const db::Job*> jobs_;
  std::map<std::string, const db::Block*> blocks_;
  std::map<std::pair<const System*, hw::Thing>, const db::Block*> holders_;
  std::vector<std::string> faults_;
};

}  // namespace

std::vector<std::string> audit(const site::Site& site, const db::Snapshot& stored) {
  return Auditor(site, stored).faults();
}

}  // namespace tessera::scheduler
