#pragma once

#include <map>
#include <stdexcept>

#include "control/scheduler/journal.h"

namespace tessera::simulation {

// Not a runtime_error, which is how the scheduler turns a request down.
struct Violation : std::logic_error {
  using std::logic_error::logic_error;
};

template <class... Args>
void require(bool holds, fmt::format_string<Args...> otherwise, Args&&... args) {
  if (!holds) throw Violation(fmt::format(otherwise, std::forward<Args>(args)...));
}

// What has been committed, kept the slow and obvious way from the scheduler's changes alone. Both the
// scheduler's memory and the database must agree with it.
struct Books {
  using Place = std::pair<std::string, std::string>;  // a machine, and a location or counter in it

  static Books of(const db::Snapshot& stored);
  // Throws at a change that may not follow from what is here.
  void enter(const scheduler::Changes& changes, db::Time now);

  std::uint32_t last_job = 0;
  std::map<db::JobId, db::Job> jobs;
  std::map<std::string, db::Block> blocks;
  std::map<std::uint32_t, db::Run> runs;
  std::map<std::string, db::Reservation> reservations;
  std::map<Place, db::ItemStatus> statuses;
  std::map<std::uint32_t, db::ServiceAction> services;
  std::map<Place, db::Count> counts;

  bool operator==(const Books&) const = default;

 private:
  void put(const db::Batch& records);
};

}  // namespace tessera::simulation
