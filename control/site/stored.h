#pragma once

#include "control/site/site.h"
#include "db/store.h"

namespace tessera::site {

// Within a transaction. It is inline so that only its callers link SQLite.
inline void store_site(db::Store& store, const Site& site) {
  if (store.site_files() == site.files) return;
  std::vector<db::Store::Machine> machines;
  machines.reserve(site.machines.size());
  for (const Machine& machine : site.machines)
    machines.push_back({machine.name, machine.source.text, *machine.hardware});
  std::vector<db::Store::Partition> partitions;
  partitions.reserve(site.partitions.size());
  for (const Partition& each : site.partitions) {
    partitions.push_back(
        {each.name, site.machines[each.machine].name, std::string(site.topology(each).kind())});
  }
  store.put_site(site.files, machines, partitions);
}

}  // namespace tessera::site
