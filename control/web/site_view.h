#pragma once

#include <string>

#include "control/web/atlas.h"

namespace tessera::web {

// The site with the floor of `partition`, or of the first one if there is none by that name, as after a
// reload. The floor carries the load of `resource`, if that is one.
view::Site view_site(Questions& ask, Atlas& atlas, const std::string& partition, const std::string& resource);

}  // namespace tessera::web
