#include "control/offline/scene.h"

#include <algorithm>

#include "control/jobfile/dialect.h"
#include "hw/hostlist.h"
#include "hw/text/words.h"

namespace tessera::offline {

using Kind = hw::Mark::Kind;

std::shared_ptr<const site::Site> site_of(const SiteOptions& options) {
  return site::load_site({options.machines, options.resources, options.config});
}

void SceneOptions::offer(kit::Arguments& arguments) {
  SiteOptions::offer(arguments);
  arguments.option("--down", "HARDWARE", down, "Locations or a hostlist that do not work; repeatable")
      .option("--after", "'REQUEST'", after, "A job that runs already; repeatable, and placed in order")
      .option("--sinfo", "FILE", sinfo, "Take the nodes' states from Slurm's sinfo; - is standard input")
      .option("--squeue", "FILE", squeue, "Take the jobs from Slurm's squeue; - is standard input");
}

SlurmReport::SlurmReport(const SceneOptions& options) {
  const bool together = options.sinfo == options.squeue;
  if (!options.sinfo.empty()) sinfo = jobfile::with_plain_blanks(read_source(options.sinfo));
  if (!options.squeue.empty() && !together) squeue = jobfile::with_plain_blanks(read_source(options.squeue));
  const std::vector<Line> lines = lines_of(sinfo);
  const std::size_t end = together ? start_of_squeue(lines) : lines.size();
  nodes = read_sinfo(std::span(lines).first(end));
  jobs = together ? read_squeue(std::span(lines).subspan(end)) : read_squeue(lines_of(squeue));
  if (!options.sinfo.empty() && nodes.empty()) throw BadInput("{}: sinfo lists no nodes", sinfo.name);
}

partition::Request SlurmReport::request_of(std::string_view id) const {
  const auto job = std::ranges::find_if(jobs, [&](const SlurmJob& one) {
    return one.id == id || one.id.starts_with(fmt::format("{}_[", id));  // the waiting tasks of an array
  });
  if (job == jobs.end()) throw BadInput("--job: the output given with --squeue has no job {}", id);
  if (!job->nodes.empty()) throw BadInput("--job: {} does not wait; it has {}", id, job->nodes);
  partition::Request request;
  for (const auto& option : job->options) job->line.blame([&] { request.set(option.first, option.second); });
  if (request.nodes.empty()) job->line.fail("--job needs squeue's NODES column, %D");
  // Of several partitions the first, and none where only sinfo could say which nodes it has.
  const bool known = !nodes.empty() && !nodes.front().partition.empty();
  request.partition.resize(known ? std::min(request.partition.find(','), request.partition.size()) : 0);
  return request;
}

partition::Engine engine_of(const site::Site& site, std::size_t machine) {
  std::vector<partition::View> views;
  for (const site::Partition& partition : site.partitions) {
    if (partition.machine == machine) views.push_back(partition.view);
  }
  return partition::Engine(site.machines[machine].hardware, site.machines[machine].resources, views);
}

partition::Request settled(const partition::Request& request, const site::Partition& partition) {
  partition::Request result = partition.defaults;
  result.overlay(request);
  result.overlay(partition.forced);
  return result;
}

Scene::Scene(const SceneOptions& options, const SlurmReport& slurm, const std::string& partition)
    : site_(site_of(options)),
      partition_(&find_partition(partition, slurm)),
      engine_(engine_of(*site_, partition_->machine)),
      state_(engine_.empty_state()),
      slurm_states_(machine().unit_count(), slurm.nodes.empty() ? Kind::free : Kind::down) {
  take_slurm_nodes(slurm);
  take_slurm_jobs(slurm);
  outside_ = outside(partition);
  take_down(options.down);
  for (std::size_t i = 0; i < options.after.size(); ++i) run_first(options.after[i], i + 1);
}

const site::Partition& Scene::find_partition(const std::string& name, const SlurmReport& slurm) const {
  try {
    return name.empty() ? site_->partitions.front() : site_->partition(name);
  } catch (const BadInput&) {
    if (std::ranges::count(slurm.nodes, name, &SlurmNodes::partition) == 0) throw;
    return site_->partitions.front();
  }
}

// Slurm also has nodes that its topology file leaves out, such as those for logins.
hw::Things Scene::known_units(const Line& line, const std::string& hostlist,
                              std::vector<std::string>& unknown) const {
  hw::Things units;
  line.blame([&] {
    hw::each_host(hostlist, [&](std::string_view name) {
      const hw::Thing unit = machine().find(name).value_or(machine().unit_count());
      if (unit < machine().unit_count()) return units.add(unit);
      if (unknown.empty()) unknown.emplace_back(name);
    });
  });
  return units;
}

void Scene::take_slurm_nodes(const SlurmReport& slurm) {
  std::vector<std::string> unknown;
  bool any_known = false;
  for (const SlurmNodes& listed : slurm.nodes) {
    const hw::Things units = known_units(listed.line, listed.nodes, unknown);
    for (const hw::Thing unit : units) slurm_states_[unit] = listed.state;
    any_known |= !units.empty();
    if (listed.partition.empty()) continue;
    slurm_partitions_.try_emplace(listed.partition, machine().unit_count()).first->second.set(units);
  }
  if (!any_known && !unknown.empty()) {
    slurm.nodes.front().line.fail("{} has none of the nodes that sinfo lists, such as {}", machine().name(),
                                  unknown[0]);
  }
  for (hw::Thing unit = 0; unit < machine().unit_count(); ++unit) {
    const Kind kind = slurm_states_[unit];
    if (kind == Kind::down || kind == Kind::drained) down_.push_back(machine().name_of(unit));
    if (kind == Kind::busy || kind == Kind::blocked || kind == Kind::reserved) state_.held.set(unit);
  }
}

void Scene::take_slurm_jobs(const SlurmReport& slurm) {
  std::vector<std::string> unknown;
  for (const SlurmJob& job : slurm.jobs) {
    Occupant occupant{job.id, std::string(trim(job.name + (job.user.empty() ? "" : " (" + job.user + ")")))};
    occupant.claim.units = known_units(job.line, job.nodes, unknown);
    if (occupant.claim.units.empty()) continue;
    engine_.take(occupant.claim, state_);
    occupants_.push_back(std::move(occupant));
  }
  if (occupants_.empty() && !unknown.empty() && slurm.nodes.empty()) {
    fmt::print(stderr, "warning: {} has none of the nodes that squeue lists, such as {}\n",
               printable(machine().name()), printable(unknown[0]));
  }
}

void Scene::take_down(const std::vector<std::string>& lists) {
  for (const std::string& list : lists) std::ranges::move(machine().locate(list), std::back_inserter(down_));
  state_.healthy &= machine().health(down_);
}

void Scene::run_first(const std::string& text, std::size_t number) {
  try {
    const partition::Demand demand = prepare(partition::Request::parse(text));
    const partition::Claim* claim = engine_.find(demand, state_);
    if (!claim) throw BadInput("it cannot be placed: {}", engine_.explain(demand, state_).reason);
    engine_.take(*claim, state_);
    occupants_.push_back({fmt::format("after-{}", number), text, *claim});
  } catch (const BadInput& problem) {
    throw BadInput("--after '{}': {}", text, problem.what());
  }
}

hw::Things Scene::outside(const std::string& slurm_partition) const {
  hw::Things units;
  const auto members = slurm_partitions_.find(slurm_partition);
  if (members == slurm_partitions_.end()) return units;
  for (hw::Thing unit = 0; unit < machine().unit_count(); ++unit) {
    if (!members->second.test(unit)) units.add(unit);
  }
  return units;
}

partition::State Scene::within_partition(partition::State state) const {
  state.healthy.reset(outside_);
  return state;
}

partition::Demand Scene::prepare(const partition::Request& request) const {
  const bool slurms = slurm_partitions_.contains(request.partition);
  const site::Partition& chosen =
      slurms || request.partition.empty() ? *partition_ : site_->partition(request.partition);
  if (chosen.machine != partition_->machine)
    throw BadInput("partition {} is on another machine", chosen.name);
  partition::Request whole = settled(request, chosen);
  if (slurms) {
    hw::Things excluded = machine().select(whole.exclude);
    for (const hw::Thing unit : outside(request.partition)) excluded.add(unit);
    whole.exclude = machine().spell(excluded);
  }
  return engine_.prepare(whole, chosen.view);
}

std::vector<std::string> Scene::in_the_way(const partition::Explanation& explanation) const {
  hw::Mask wanted(machine().thing_count());
  wanted.set(explanation.held);
  const auto needed = [&](const partition::Charge& charge) {
    return std::ranges::count(explanation.counters, charge.counter) != 0;
  };
  std::vector<std::string> ids;
  for (const auto& [id, description, claim] : occupants_) {
    if (wanted.any(claim.units) || wanted.any(claim.wires) || wanted.any(claim.fenced) ||
        std::ranges::any_of(claim.charges, needed)) {
      ids.push_back(id);
    }
  }
  return ids;
}

std::vector<hw::Mark> Scene::marks() const {
  std::vector<hw::Mark> marks(machine().unit_count());
  for (hw::Thing unit = 0; unit < marks.size(); ++unit) {
    const Kind slurms = slurm_states_[unit];
    const Kind own = !state_.healthy.test(unit) ? Kind::down
                     : state_.held.test(unit)   ? Kind::blocked
                                                : Kind::free;
    // The owner past the last stands for jobs that squeue did not name.
    marks[unit] = {own == Kind::down && slurms != Kind::drained ? own
                   : slurms != Kind::free                       ? slurms
                                                                : own,
                   static_cast<std::uint32_t>(slurms == Kind::busy ? occupants_.size() : 0)};
  }
  for (const hw::Thing unit : outside_) {
    if (marks[unit].kind == Kind::free) marks[unit].kind = Kind::reserved;
  }
  for (std::uint32_t owner = 0; owner < occupants_.size(); ++owner) {
    for (const hw::Thing unit : occupants_[owner].claim.units) {
      if (marks[unit].kind != Kind::down) marks[unit] = {Kind::busy, owner};
    }
  }
  return marks;
}

}  // namespace tessera::offline
