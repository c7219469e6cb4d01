#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "control/protocol/tessera.pb.h"

namespace tessera::jobfile {

// Where and when a job is submitted. The readers take it as an argument, so that tests can make one up.
struct Submitter {
  std::string directory;
  std::vector<std::string> environment;  // NAME=value
  std::uint32_t umask = 077;
  std::int64_t now = 0;

  // This process. What describes an enclosing job is left out of the environment: the new job has its own.
  static Submitter here();

  std::optional<std::string_view> variable(std::string_view name) const;
  std::string absolute(std::string_view path) const;

  // In this directory and with this umask, but with no environment yet.
  protocol::Launch launch(protocol::Launch::Dialect dialect) const;
  void copy_environment(protocol::Launch& launch) const;
  void copy_variable(std::string_view name, protocol::Launch& launch) const;  // if it is set
};

}  // namespace tessera::jobfile
