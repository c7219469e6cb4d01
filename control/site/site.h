#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "control/site/classes.h"
#include "db/records.h"
#include "hw/machine.h"
#include "partition/engine.h"

namespace tessera::site {

struct Machine {
  std::string name;
  Source source;
  std::shared_ptr<const hw::Machine> hardware;
  Source resources;
  std::vector<JobClass> classes;
  std::vector<partition::View> sharing;  // of the partitions that share its nodes
};

// A named way into a machine, through one of its topologies.
struct Partition {
  std::string name;
  std::size_t machine = 0;
  partition::View view;
  partition::Request defaults;  // for what a job leaves unsaid
  partition::Request forced;    // whatever it says
  std::int64_t boot_time = 0;   // modelled
  bool real_hosts = false;
  std::string ssh = "ssh";
};

// All that an operator configures. It never changes: a reload makes another.
struct Site {
  db::SiteFiles files;
  std::vector<Machine> machines;
  std::vector<Partition> partitions;
  std::string operators;  // a group, besides root and the daemon's owner
  std::uint32_t max_ranks = 256;
  std::uint32_t max_jobs = 1'000'000;  // steps that have not ended
  std::uint32_t front_end_slots = 64;
  std::uint32_t kill_wait = 5;  // seconds from SIGTERM to SIGKILL

  // These throw BadInput, naming those that exist. A partition's name also stands for its machine.
  const Partition& partition(std::string_view name) const;
  const Machine& machine(std::string_view name) const;
  const hw::Topology& topology(const Partition& of) const {
    return *machines[of.machine].hardware->topologies()[of.view.topology];
  }
};

// Builds a site from its options. A file that `files` does not hold yet is read from disk, and kept there.
// With no machine at all, the site is Fermi. Throws BadInput.
std::shared_ptr<const Site> load_site(db::SiteFiles files);

// The options that `given` names, and the others as they were in `before`; "none" drops one.
// It holds no file, so load_site() reads them all again.
db::SiteFiles amended(const db::SiteFiles& before, const db::SiteFiles& given);

}  // namespace tessera::site
