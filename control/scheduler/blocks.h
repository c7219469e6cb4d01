#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "control/scheduler/asks.h"

namespace tessera::scheduler {

// Blocks through their states, and the runs inside them:
//
//   free -> allocated -> booting -> initialized -> terminating -> free
//
// A block holds its hardware in every state but `free`, and is terminating until its job and its last run
// are gone, so hardware is never handed on while a process still uses it. Booting is modelled: it only takes
// the partition's boot time. Calls that are turned down throw, and change nothing.
class Blocks {
 public:
  Blocks(const site::Site& site, std::deque<System>& systems, Journal& journal)
      : site_(site), systems_(systems), journal_(journal) {}

  void restore(db::Snapshot& snapshot);

  const std::map<std::string, Block>& all() const { return blocks_; }
  const std::map<std::uint32_t, db::Run>& runs() const { return runs_; }
  Block& named(const std::string& name);
  // The same, if the caller may run in it.
  Block& usable(const std::string& name, const Caller& caller);
  // The same, if the caller may run in it now.
  Block& ready(const std::string& name, const Caller& caller);

  // For operators.
  Block& create(const std::string& name, const Ask& ask, const Caller& caller,
                std::vector<std::string> users);
  Block& copy(const std::string& name, const Block& original, const Caller& caller);
  void allocate(Block& block);
  void boot(Block& block);
  void erase(Block& block);
  // Kills its runs. The caller sees to its job.
  void terminate(Block& block, std::string_view why);

  // For jobs: a block is made or entered at the start, and left at the end.
  Block& make_for(const db::Job& job, const Ask& ask, const partition::Claim& claim);
  void enter(Block& block, const db::Job& job);
  void leave(Block& block);

  const db::Run& begin_run(db::Run run, const Caller& caller);
  void end_run(std::uint32_t id, std::optional<int> exit_status);
  // Throws unless it is running, and the caller's or the caller an operator.
  const db::Run& run(std::uint32_t id, const Caller& caller) const;

  void finish_boots();
  Time next_boot() const;
  void write_changes();

 private:
  Block& define(Block block);
  void move(Block& block, db::BlockState state);
  void free_if_idle(Block& block);
  void clear_software_failures(const Block& block);
  void refuse_failed_nodes(const Block& block, const db::Run& run) const;

  const site::Site& site_;
  std::deque<System>& systems_;
  Journal& journal_;
  std::map<std::string, Block> blocks_;
  std::set<std::string> booting_;
  std::set<std::string> changed_;
  std::map<std::uint32_t, db::Run> runs_;
  std::uint32_t last_run_ = 0;
};

}  // namespace tessera::scheduler
