#pragma once

#include <memory>
#include <string>
#include <vector>

#include "control/site/site.h"
#include "db/records.h"

namespace tessera::scheduler {

// Every way in which stored records break the rules. It builds no scheduler and runs no search, so that it
// does not share their mistakes.
std::vector<std::string> audit(const site::Site& site, const db::Snapshot& stored);

}  // namespace tessera::scheduler
