#pragma once

#include <span>
#include <string_view>

#include "control/web/atlas.h"
#include "control/web/server.h"
#include "hw/text/source.h"

namespace tessera {
// The files in control/web/page.
std::span<const Embedded> page_files();
}  // namespace tessera

namespace tessera::web {

// What is at a target. It throws nothing: bad input is 400, and a daemon that does not answer 503.
Response respond(Atlas& atlas, std::string_view target);

}  // namespace tessera::web
