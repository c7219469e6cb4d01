#include "control/jobfile/submitter.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <filesystem>

namespace tessera::jobfile {
namespace {

constexpr std::string_view kOfEnclosingJob[] = {
    "LOADL_",         "SLURM_",          "SLURMD_",          "RUNJOB_BLOCK=", "TESSERA_JOB_ID=",
    "TESSERA_STEP=",  "TESSERA_BLOCK=",  "TESSERA_RANK=",    "TESSERA_SIZE=", "TESSERA_SHAPE=",
    "TESSERA_TORUS=", "TESSERA_COORDS=", "TESSERA_LOCATION="};

bool is_inherited(std::string_view entry) {
  return std::ranges::none_of(kOfEnclosingJob,
                              [&](std::string_view start) { return entry.starts_with(start); });
}

}  // namespace

Submitter Submitter::here() {
  Submitter submitter{std::filesystem::current_path(), {}, ::umask(0), std::time(nullptr)};
  ::umask(submitter.umask);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (is_inherited(*entry)) submitter.environment.emplace_back(*entry);
  }
  return submitter;
}

std::optional<std::string_view> Submitter::variable(std::string_view name) const {
  for (const std::string_view entry : environment) {
    if (entry.starts_with(name) && entry.substr(name.size()).starts_with('='))
      return entry.substr(name.size() + 1);
  }
  return std::nullopt;
}

std::string Submitter::absolute(std::string_view path) const {
  return path.empty() ? directory : (std::filesystem::path(directory) / path).string();
}

protocol::Launch Submitter::launch(protocol::Launch::Dialect dialect) const {
  protocol::Launch launch;
  launch.set_dialect(dialect);
  launch.set_directory(directory);
  launch.set_umask(umask);
  return launch;
}

void Submitter::copy_environment(protocol::Launch& launch) const {
  for (const std::string& entry : environment) launch.add_environment(entry);
}

void Submitter::copy_variable(std::string_view name, protocol::Launch& launch) const {
  if (const auto value = variable(name)) launch.add_environment(std::string(name).append("=").append(*value));
}

}  // namespace tessera::jobfile
