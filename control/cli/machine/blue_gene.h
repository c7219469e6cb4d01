#pragma once

#include <string>
#include <vector>

#include "control/cli/requests.h"

// What llbgstatus and bg_console ask about a Blue Gene.
namespace tessera::cli {

// The partition of that name, or the first that has midplanes.
protocol::Partition blue_gene(protocol::Client& client, const std::string& name);

// The machine's items of these kinds.
protocol::Hardware items_of(protocol::Client& client, const protocol::Partition& partition,
                            const std::vector<std::string>& kinds);

// What is out of service in a Blue Gene, where a location starts with those of all that contains it.
class Faults {
 public:
  Faults(protocol::Client& client, const protocol::Partition& partition)
      : items_(list_faults(client, partition.machine())) {}

  // Its own, or that of what contains it; for a link, also that of its I/O node.
  std::string status_of(const protocol::Item& item) const;
  const protocol::Hardware& all() const { return items_; }

 private:
  protocol::Hardware items_;
};

}  // namespace tessera::cli
