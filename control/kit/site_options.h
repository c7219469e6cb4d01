#pragma once

#include <string>
#include <vector>

#include "control/kit/arguments.h"

namespace tessera::kit {

// The options that describe a site. Paths come out absolute, since the daemon reads them again at a reload.
struct SiteOptions {
  std::vector<std::string> machines;
  std::string resources;
  std::string config;

  void offer(Arguments& arguments);
};

}  // namespace tessera::kit
