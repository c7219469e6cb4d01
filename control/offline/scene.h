#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "control/kit/site_options.h"
#include "control/offline/slurm_output.h"
#include "control/site/site.h"
#include "hw/draw.h"
#include "partition/engine.h"

namespace tessera::offline {

using kit::SiteOptions;

// The site, and how its machine stands.
struct SceneOptions : SiteOptions {
  std::vector<std::string> down;
  std::vector<std::string> after;
  std::string sinfo;
  std::string squeue;

  void offer(kit::Arguments& arguments);
};

// What sinfo and squeue said. The records point into the texts.
struct SlurmReport {
  explicit SlurmReport(const SceneOptions& options);
  SlurmReport(const SlurmReport&) = delete;

  // The request of a waiting job, as far as squeue shows it. Throws BadInput.
  partition::Request request_of(std::string_view id) const;

  Source sinfo;
  Source squeue;
  std::vector<SlurmNodes> nodes;
  std::vector<SlurmJob> jobs;
};

// One machine and what is on it, put together from the command line and Slurm's output: all that a daemon
// would know, for one question.
class Scene {
 public:
  struct Occupant {
    std::string id;
    std::string description;
    partition::Claim claim;
  };

  // `partition` picks the machine. It is the site's, or else Slurm's; empty for the first. Throws BadInput.
  Scene(const SceneOptions& options, const SlurmReport& slurm, const std::string& partition);

  const site::Site& site() const { return *site_; }
  const site::Partition& partition() const { return *partition_; }
  const hw::Machine& machine() const { return engine_.machine(); }
  partition::Engine& engine() { return engine_; }
  const partition::State& state() const { return state_; }
  const std::vector<std::string>& down() const { return down_; }  // locations
  const std::vector<Occupant>& occupants() const { return occupants_; }

  // With the settings of the partition that it names, or else of the scene's.
  partition::Demand prepare(const partition::Request& request) const;
  // The same state with nothing usable outside the scene's partition, if that is one of Slurm's.
  partition::State within_partition(partition::State state) const;
  // The ids of the occupants that have what an explanation names.
  std::vector<std::string> in_the_way(const partition::Explanation& explanation) const;
  // By unit. An owner is an index into occupants().
  std::vector<hw::Mark> marks() const;

 private:
  const site::Partition& find_partition(const std::string& name, const SlurmReport& slurm) const;
  hw::Things known_units(const Line& line, const std::string& hostlist,
                         std::vector<std::string>& unknown) const;
  hw::Things outside(const std::string& slurm_partition) const;
  void take_slurm_nodes(const SlurmReport& slurm);
  void take_slurm_jobs(const SlurmReport& slurm);
  void take_down(const std::vector<std::string>& lists);
  void run_first(const std::string& text, std::size_t number);

  std::shared_ptr<const site::Site> site_;
  const site::Partition* partition_;
  partition::Engine engine_;
  partition::State state_;
  std::vector<std::string> down_;
  std::vector<Occupant> occupants_;
  std::vector<hw::Mark::Kind> slurm_states_;  // by unit
  std::map<std::string, hw::Mask> slurm_partitions_;
  hw::Things outside_;  // the units that the scene's partition lacks, if that is one of Slurm's
};

// Throws BadInput.
std::shared_ptr<const site::Site> site_of(const SiteOptions& options);

// The engine for one of a site's machines.
partition::Engine engine_of(const site::Site& site, std::size_t machine);

// A job's request under the settings of its partition.
partition::Request settled(const partition::Request& request, const site::Partition& partition);

}  // namespace tessera::offline
