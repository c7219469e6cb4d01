#pragma once

#include <string_view>

#include "hw/text/error.h"
#include "partition/request.h"

namespace tessera::partition::bins {

// --bg-size is just a count here, and wiring is harmless, but a shape or a place on a torus cannot be had.
inline void refuse_boxes(const Request& request, std::string_view kind) {
  const std::string_view option = request.bg_shape              ? "--bg-shape"
                                  : !request.corner.empty()     ? "--corner"
                                  : !request.bg_pattern.empty() ? "--bg-pattern"
                                                                : "";
  if (!option.empty())
    throw BadInput("{} has no meaning on a {} topology; ask for nodes with -N or -w", option, kind);
}

}  // namespace tessera::partition::bins
