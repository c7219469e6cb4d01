#pragma once

#include <string>
#include <vector>

#include "control/protocol/tessera.pb.h"
#include "control/site/site.h"
#include "hw/draw.h"

namespace tessera::survey {

// How a partition stands at one moment, whether the daemon says so or Slurm's output does. It holds copies,
// so another thread can write it up.
struct Standing {
  struct Owner {
    std::string block;
    std::string caption;  // in the picture's list of jobs
  };

  Standing(const site::Partition& of, partition::Engine& engine, const partition::State& state);

  const site::Partition& partition;
  std::uint32_t largest_job;
  std::vector<partition::Layer> layers;
  std::vector<std::int64_t> used;  // by layer

  std::vector<hw::Mark> marks;      // by unit
  std::vector<Owner> owners;        // by Mark::owner
  hw::Mask mixed;                   // busy units that have cores to spare
  hw::Mask draining;                // busy units that will take no new job
  std::vector<std::string> faults;  // the locations that are not available
  std::uint32_t running_jobs = 0;
  std::uint32_t waiting_jobs = 0;
};

protocol::Partition write_up(const site::Site& site, const Standing& standing,
                             const protocol::Survey& wanted);

void add_facts(const hw::Facts& facts, google::protobuf::RepeatedPtrField<protocol::Fact>& to);

}  // namespace tessera::survey
