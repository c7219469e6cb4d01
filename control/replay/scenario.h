#pragma once

#include <array>
#include <memory>
#include <string_view>
#include <vector>

#include "control/replay/trace.h"
#include "control/scheduler/planner/policy.h"
#include "control/site/site.h"

namespace tessera::replay {

// What --policy names: an order and a way to place jobs. All run on the daemon's scheduler and engine.
struct Contender {
  std::string_view name;
  std::string_view summary;
  scheduler::Policy::Order order;
  partition::Method method;
  bool flat = false;
};

inline constexpr std::array kContenders{
    Contender{"default", "Tessera's order, backfill and placement", scheduler::Policy::Order::tessera,
              partition::Method::best},
    Contender{"first-fit",
              "order of arrival, EASY backfill, and IBM's, Slurm's or the GHC plugin's placement",
              scheduler::Policy::Order::arrival, partition::Method::baseline},
    Contender{"wfp", "Cobalt's order, EASY backfill, and least-blocking placement",
              scheduler::Policy::Order::wfp, partition::Method::least_blocking},
    Contender{"flat", "Tessera's order and backfill, as if any nodes would do",
              scheduler::Policy::Order::tessera, partition::Method::best, true}};

// Throws BadInput.
const Contender& contender_named(std::string_view name);

// An option of the request grammar for the jobs of some sizes.
struct SizeRule {
  std::uint32_t least = 1;
  std::uint32_t most = kMostNodes;
  partition::Request request;

  // "[LEAST-[MOST]:]VALUE" for that option. Throws BadInput.
  static SizeRule parse(std::string_view option, std::string_view text);
};

// A unit goes down, or comes back.
struct Fault {
  db::Time time = 0;
  std::uint32_t unit = 0;  // index among those of the partition
  bool repair = false;
};

// All that a replay is made from, besides its policy.
struct Scenario {
  Trace trace;
  std::shared_ptr<const site::Site> site;  // of one machine and one partition
  std::vector<SizeRule> rules;             // later ones win
  std::vector<Fault> faults;               // in order of time
  scheduler::Policy tuning;

  const hw::Machine& machine() const { return *site->machines.front().hardware; }
  const hw::Topology& topology() const { return site->topology(site->partitions.front()); }
  std::uint32_t node_count() const { return topology().whole().units.size() * machine().nodes_per_unit(); }

  // What a job of this size asks for.
  partition::Request request_for(std::uint32_t nodes) const;
};

// An empty `partition` is the machine's first. Throws BadInput.
std::shared_ptr<const site::Site> replay_site(const std::string& machine, const std::string& partition,
                                              bool with_classes, db::Time boot_time);
// A machine with no topology, and a node for each unit of the scenario's.
std::shared_ptr<const site::Site> flat_site(const Scenario& scenario);

// Units fail at random, one every `interval` on average, for as long as the log's own jobs could be running.
std::vector<Fault> draw_faults(const Scenario& scenario, db::Time interval, db::Time repair_time,
                               std::uint64_t seed);

}  // namespace tessera::replay
