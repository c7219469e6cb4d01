#pragma once

#include <string>
#include <vector>

#include "control/kit/arguments.h"
#include "partition/request.h"
#include "runjob/mapping/target.h"

namespace tessera::map {

// The options that say where the ranks may go.
struct TargetOptions {
  std::string target;
  partition::Request request;  // the part of a machine
  std::string usable;
  std::string cores;
  int ranks_per_node = 0;
  int oversubscribe = 1;

  void offer(kit::Arguments& arguments);
};

// A target, and what users and launchers call its nodes. The target has them in the order in which a launcher
// would fill them, which on a machine need not be that of their indexes.
struct Destination {
  mapping::Target target;
  std::vector<int> indexes{};  // of each node, row-major
  bool is_one_host = false;    // the nodes are its cores
  bool is_slurm_job = false;

  std::string name(int node) const;
};

// Inside a Slurm allocation, a machine stands for the job's nodes on it, and Slurm's topology file is the
// default. Throws BadInput, or a Refusal if the request could never run.
Destination find_destination(const TargetOptions& options);

}  // namespace tessera::map
