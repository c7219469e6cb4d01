#include "tests/simulation/books.h"

#include <algorithm>

namespace tessera::simulation {

Books Books::of(const db::Snapshot& stored) {
  Books books;
  books.put({.jobs = stored.jobs,
             .blocks = stored.blocks,
             .runs = stored.runs,
             .reservations = stored.reservations,
             .statuses = stored.statuses,
             .services = stored.services,
             .counts = stored.counts});
  books.last_job = stored.last_job;
  return books;
}

void Books::enter(const scheduler::Changes& changes, db::Time now) {
  for (const db::Job& job : changes.records.jobs) {
    const std::string id = job.id.text();
    const auto found = jobs.find(job.id);
    require(found != jobs.end() || job.id.number > last_job, "the id of job {} is used again", id);
    const db::Job before = found != jobs.end() ? found->second : db::Job();
    const auto starts = std::ranges::count(changes.starts, job.id);
    require(starts <= 1 && job.attempt == before.attempt + starts, "job {} starts other than once", id);
    require(starts == 0 ||
                (!job.user_hold && !job.system_hold && job.dependency.empty() && job.not_before <= now),
            "job {} starts before its time", id);
    require(!job.stopping || before.stopping || std::ranges::count(changes.stops, job.id) != 0,
            "job {} is stopping, but nobody is told", id);
  }
  put(changes.records);
}

void Books::put(const db::Batch& records) {
  const auto keep_if = [](bool live, auto& map, const auto& key, const auto& record) {
    live ? void(map.insert_or_assign(key, record)) : void(map.erase(key));
  };
  for (const db::Job& job : records.jobs) {
    keep_if(!db::has_ended(job.state), jobs, job.id, job);
    last_job = std::max(last_job, job.id.number);
  }
  for (const std::string& name : records.deleted_blocks) blocks.erase(name);
  for (const db::Block& block : records.blocks) blocks[block.name] = block;
  for (const db::Run& run : records.runs) keep_if(run.end_time == 0, runs, run.id, run);
  for (const std::string& name : records.deleted_reservations) reservations.erase(name);
  for (const db::Reservation& each : records.reservations) reservations[each.name] = each;
  for (const db::ItemStatus& item : records.statuses)
    keep_if(item.status != db::Status::available, statuses, Place(item.machine, item.location), item);
  for (const db::ServiceAction& action : records.services)
    keep_if(action.state != db::ServiceState::closed, services, action.id, action);
  for (const db::Count& count : records.counts) counts[{count.machine, count.counter}] = count;
}

}  // namespace tessera::simulation
