#pragma once

#include <initializer_list>
#include <map>
#include <set>
#include <string>
#include <tuple>

#include "control/scheduler/journal.h"
#include "control/site/site.h"
#include "partition/engine.h"

namespace tessera::scheduler {

class System;

// Every allocation is a block: an operator's, or the one made for a job.
struct Block : db::Block {
  System* system = nullptr;
  partition::Claim hardware;
  Time until = db::kForever;            // when it will be free, at the latest
  std::optional<std::uint32_t> tenant;  // the owner of its job
  std::set<std::uint32_t> runs;
};

// Hardware that is kept for a time, for some users' jobs or for none.
struct Reservation : db::Reservation {
  partition::Claim hardware;

  bool overlaps(Time start, Time end) const { return start < end_time && start_time < end; }
  // Keeps jobs off it. Under maintenance they may not pass through it either.
  void close(partition::State& state) const;
  hw::Mask outside(const hw::Machine& machine) const;  // the units that are not its own
};

// One machine at work: its engine, how it stands, and who holds what.
class System {
 public:
  using Statuses = std::map<std::string, db::ItemStatus>;  // by location; all but the available
  struct FreedSooner {
    bool operator()(const Block* a, const Block* b) const {
      return std::tie(a->until, a->name) < std::tie(b->until, b->name);
    }
  };

  explicit System(const site::Machine& machine);

  const std::string& name() const { return config.name; }
  const hw::Machine& machine() const { return *config.hardware; }
  const partition::State& state() const { return state_; }
  const std::set<const Block*, FreedSooner>& holders() const { return holders_; }
  std::uint32_t node_count() const { return node_count_; }
  std::uint32_t free_nodes() const { return free_nodes_; }  // not held, though perhaps shared or down
  const Statuses& statuses() const { return statuses_; }
  // What works. state().healthy is less: what new jobs may be given.
  const hw::Mask& working() const { return working_; }

  // A block's `until` must not change in between.
  void hold(const Block& block);
  void release(const Block& block);
  void set_statuses(Statuses statuses);

  // The things that are left by the items that are broken, and by those with any of the other statuses.
  hw::Mask health(const Statuses& statuses, std::initializer_list<db::Status> others) const;
  hw::Mask placeable(const Statuses& statuses) const {
    return health(statuses, {db::Status::drained, db::Status::failure});
  }
  // Whether the two hold anything in common.
  bool clash(const partition::Claim& a, const partition::Claim& b) const;

  db::Claim record(const partition::Claim& claim) const;
  // Throws BadInput if the machine lacks something that the claim holds.
  partition::Claim restore(const db::Claim& named) const;
  std::vector<std::string> names(const hw::Things& things) const;

  const site::Machine& config;
  partition::Engine engine;
  std::map<std::string, Reservation> reservations;
  std::uint64_t version = 1;  // goes up with every change that may let a job start, or delay one

 private:
  void count_free_nodes();

  std::uint32_t node_count_;
  std::uint32_t free_nodes_;
  partition::State state_;
  hw::Mask working_;
  Statuses statuses_;
  std::set<const Block*, FreedSooner> holders_;
};

// The placement of a job or block, from the names that it is stored by. Throws BadInput.
hw::Placement placement_of(const hw::Machine& machine, const auto& record) {
  return {machine.select(record.nodes), hw::Shape::from_text(record.shape, record.torus), record.segment};
}

}  // namespace tessera::scheduler
