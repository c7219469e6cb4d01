#include <algorithm>
#include <map>

#include "control/daemon/handlers/handlers.h"
#include "control/survey/survey.h"
#include "hw/text/words.h"

namespace tessera::daemon {
namespace {

constexpr std::chrono::seconds kLongestQuery{5};

std::string caption_of(scheduler::Scheduler& scheduler, const scheduler::Block& block) {
  const std::uint32_t nodes = block.hardware.units.size() * block.system->machine().nodes_per_unit();
  const std::string size =
      counted(nodes, "node") + (block.claim.shape.empty() ? "" : ", " + block.claim.shape);
  const scheduler::Job* job = scheduler.jobs.find(block.job);
  if (job == nullptr)
    return fmt::format("block {} of {}: {}, {}", block.name, block.owner.name, size, name_of(block.state));
  const std::string id = job->steps == 1 ? std::to_string(job->id.number) : job->id.text();
  return fmt::format("job {}{}{} of {}: {}", id, job->name.empty() ? "" : " ", job->name, job->owner.name,
                     size);
}

void tell_busy_units_apart(scheduler::Scheduler& scheduler, const scheduler::System& system,
                           survey::Standing& standing) {
  std::map<hw::Thing, std::uint32_t> cores;  // taken, of the units that are shared
  for (const scheduler::Block* block : system.holders()) {
    const scheduler::Job* job = block->hardware.shared ? scheduler.jobs.find(block->job) : nullptr;
    for (const hw::Thing unit : block->hardware.units) {
      if (!system.state().healthy.test(unit)) standing.draining.set(unit);
      if (job != nullptr && job->ask) cores[unit] += job->ask->demand.cores;
    }
  }
  for (const auto& [unit, taken] : cores) {
    if (taken < standing.partition.view.cores_per_node) standing.mixed.set(unit);
  }
}

survey::Standing standing_of(scheduler::Scheduler& scheduler, const site::Partition& partition,
                             const protocol::Overview& tallied) {
  using Kind = hw::Mark::Kind;
  scheduler::System& system = scheduler.system(partition);
  survey::Standing standing(partition, system.engine,
                            scheduler.jobs.planner(system).forecast().at(scheduler.journal.now, 1));
  standing.marks.resize(system.machine().unit_count());
  for (hw::Thing unit = 0; unit < standing.marks.size(); ++unit) {
    if (system.state().held.test(unit))
      standing.marks[unit].kind = Kind::blocked;  // unless a block says more
    if (!system.state().healthy.test(unit)) standing.marks[unit].kind = Kind::drained;
  }
  for (const auto& [name, reservation] : system.reservations) {
    if (reservation.start_time > scheduler.journal.now) continue;
    for (const hw::Thing unit : reservation.hardware.units) standing.marks[unit].kind = Kind::reserved;
  }
  for (const scheduler::Block* block : system.holders()) {
    const auto owner = static_cast<std::uint32_t>(standing.owners.size());
    for (const hw::Thing unit : block->hardware.units) standing.marks[unit] = {Kind::busy, owner};
    standing.owners.push_back({block->name, caption_of(scheduler, *block)});
  }
  for (hw::Thing unit = 0; unit < standing.marks.size(); ++unit) {
    if (!system.working().test(unit)) standing.marks[unit] = {Kind::down};
  }
  tell_busy_units_apart(scheduler, system, standing);
  for (const auto& [location, item] : system.statuses()) standing.faults.push_back(location);
  for (const protocol::Tally& tally : tallied.tallies()) {
    if (tally.partition() != partition.name) continue;
    const bool running = tally.state() == name_of(db::JobState::running);
    (running ? standing.running_jobs : standing.waiting_jobs) += tally.jobs();
  }
  return standing;
}

void add_tallies(const scheduler::Jobs& jobs, protocol::Overview& to) {
  std::map<std::pair<db::JobState, std::string_view>, protocol::Tally*> tallies;
  for (const auto& [id, job] : jobs.all()) {
    protocol::Tally*& tally = tallies[{job.state, job.partition}];
    if (tally == nullptr) {
      tally = to.add_tallies();
      tally->set_partition(job.partition);
      *tally->mutable_state() = name_of(job.state);
      tally->set_oldest_submit_time(job.submit_time);  // ids rise with time
    }
    tally->set_jobs(tally->jobs() + 1);
    tally->set_nodes(tally->nodes() + job.node_count);
  }
}

// SQL can make any bytes at all, and a protocol's text must be UTF-8.
std::string as_text(std::string_view bytes) {
  std::string text = printable(bytes);
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (static_cast<unsigned char>(bytes[i]) < 0x80) text[i] = bytes[i];
  }
  return text;
}

void report_events(Daemon& daemon, const CallPtr& call) {
  daemon.report(call, [call](const db::Reader& reader) {
    const protocol::ListEvents& asked = call->request.list_events();
    protocol::Events& listed = *call->reply.mutable_events();
    for (db::Event& event : reader.events(asked.after(), asked.last())) {
      protocol::Event& added = *listed.add_events();
      added.set_id(*event.id);
      added.set_time(event.time);
      added.set_kind(std::move(event.kind));
      added.set_subject(as_text(event.subject));
      added.set_text(as_text(event.text));
    }
  });
}

}  // namespace

void take_survey(Daemon& daemon, const CallPtr& call) {
  scheduler::Scheduler& scheduler = daemon.scheduler();
  const std::string& only = call->request.survey().partition();
  add_tallies(scheduler.jobs, *call->reply.mutable_overview());
  std::vector<survey::Standing> standings;
  for (const site::Partition& partition : scheduler.site->partitions) {
    if (only.empty() || &scheduler.site->partition(only) == &partition)
      standings.push_back(standing_of(scheduler, partition, call->reply.overview()));
  }
  daemon.report(call, [call, site = scheduler.site, standings = std::move(standings)](const db::Reader&) {
    for (const survey::Standing& standing : standings) {
      *call->reply.mutable_overview()->add_partitions() =
          survey::write_up(*site, standing, call->request.survey());
    }
  });
}

void query(Daemon& daemon, const CallPtr& call) {
  const auto write = [call](const db::Reader& reader) {
    const db::QueryResult result = reader.query(call->request.query().sql(), kLongestQuery);
    protocol::Table& table = *call->reply.mutable_table();
    for (const std::string& column : result.columns) table.add_columns(as_text(column));
    for (std::size_t i = 0; i < result.values.size(); ++i) {
      if (i % result.columns.size() == 0) table.add_rows();
      protocol::Table::Value& added = *table.mutable_rows()->rbegin()->add_values();
      const auto& [text, is_number] = result.values[i];
      if (text) is_number ? added.set_number(*text) : added.set_text(as_text(*text));
    }
  };
  daemon.report(call, write, Loop::Lane::queries);
}

void list_events(Daemon& daemon, const CallPtr& call) {
  daemon.waits().add(call, Waits::events(), [&daemon](const CallPtr& waiting) {
    const protocol::ListEvents& asked = waiting->request.list_events();
    if (asked.wait() && daemon.store().events(asked.after(), 1).empty()) return false;
    report_events(daemon, waiting);
    return true;
  });
}

}  // namespace tessera::daemon
