#pragma once

#include <map>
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
struct Faults {
  Faults(protocol::Client& client, const protocol::Partition& partition);

  // Its own, or that of what contains it; for a link, also that of its I/O node.
  std::string status_of(const protocol::Item& item) const;

  std::map<std::string, std::string, std::less<>> statuses;  // by location
};

}  // namespace tessera::cli
