#include "control/replay/scenario.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "hw/load.h"
#include "hw/text/words.h"

namespace tessera::replay {

const Contender& contender_named(std::string_view name) {
  const auto* found =
      std::ranges::find_if(kContenders, [&](const auto& each) { return same_word(each.name, name); });
  if (found == kContenders.end()) {
    throw BadInput("the policies are default, first-fit, wfp, flat and all, not '{}'", printable(name));
  }
  return *found;
}

SizeRule SizeRule::parse(std::string_view option, std::string_view text) {
  SizeRule rule;
  if (const std::size_t colon = text.find(':'); colon != text.npos) {
    const std::string_view sizes = text.substr(0, colon);
    const std::size_t dash = sizes.find('-');
    rule.least = parse_integer(sizes.substr(0, dash), "the least size of a rule", 1, kMostNodes);
    if (dash == sizes.npos) {
      rule.most = rule.least;
    } else if (dash + 1 < sizes.size()) {
      rule.most = parse_integer(sizes.substr(dash + 1), "the largest size of a rule", rule.least, kMostNodes);
    }
    text.remove_prefix(colon + 1);
  }
  rule.request.set(option, text);
  return rule;
}

// Segments must divide a job, and a log's sizes were not chosen for that.
partition::Request Scenario::request_for(std::uint32_t nodes) const {
  partition::Request request{.nodes = {{nodes, nodes}}};
  for (const SizeRule& rule : rules) {
    if (rule.least <= nodes && nodes <= rule.most) request.overlay(rule.request);
  }
  request.segment = std::min(request.segment, nodes);
  while (request.segment != 0 && nodes % request.segment != 0) --request.segment;
  return request;
}

std::shared_ptr<const site::Site> replay_site(const std::string& machine, const std::string& partition,
                                              bool with_classes, db::Time boot_time) {
  site::Site site = *site::load_site({.machines = {machine}});
  site.partitions = {partition.empty() ? site.partitions.front() : site.partition(partition)};
  site.partitions.front().boot_time = boot_time;
  if (!with_classes) site.machines.front().classes.clear();
  site.max_jobs = std::numeric_limits<std::uint32_t>::max();
  return std::make_shared<const site::Site>(std::move(site));
}

std::shared_ptr<const site::Site> flat_site(const Scenario& scenario) {
  site::Site site = *scenario.site;
  site::Machine& machine = site.machines.front();
  const std::uint32_t per_unit = scenario.machine().nodes_per_unit();
  machine.hardware = hw::parse_machine(
      {"flat", fmt::format("name: flat\nflat:\n  nodes: n[1-{}]\n", scenario.node_count() / per_unit)});
  machine.resources = {};
  for (site::JobClass& each : machine.classes) {
    each.min_nodes = (each.min_nodes + per_unit - 1) / per_unit;
    each.max_nodes /= per_unit;
    each.torus_nodes.clear();
  }
  site.partitions.front().view = {};
  return std::make_shared<const site::Site>(std::move(site));
}

// The standard fixes the generator's numbers but not its distributions', so these are worked out here.
std::vector<Fault> draw_faults(const Scenario& scenario, db::Time interval, db::Time repair_time,
                               std::uint64_t seed) {
  constexpr db::Time kMostFaults = 1'000'000;
  const db::Time first = scenario.trace.jobs.front().submit;
  db::Time last = first;
  for (const LoggedJob& job : scenario.trace.jobs) last = std::max(last, job.submit + job.run_time);
  if ((last - first) / interval > kMostFaults) throw BadInput("that would be over {} failures", kMostFaults);

  std::mt19937_64 random(seed);
  const auto gap = [&] { return std::llround(-std::log1p(-std::ldexp(random() >> 11, -53)) * interval); };
  std::vector<db::Time> repaired(scenario.topology().whole().units.size(), -1);
  std::vector<Fault> faults;
  for (db::Time time = first + gap(); time < last; time += gap()) {
    const auto unit = static_cast<std::uint32_t>(random() % repaired.size());
    if (time <= repaired[unit]) continue;
    repaired[unit] = time + repair_time;
    faults.insert(faults.end(), {{time, unit}, {repaired[unit], unit, true}});
  }
  std::ranges::stable_sort(faults, {}, &Fault::time);
  return faults;
}

}  // namespace tessera::replay
