#include "control/protocol/state_folder.h"

#include <fcntl.h>

#include <cstdlib>
#include <filesystem>

#include "hw/text/reading.h"

namespace tessera {
namespace {

constexpr const char* kSystemFolder = "/var/lib/tessera";

}  // namespace

StateFolder::StateFolder(const std::string& path) : path_(std::filesystem::absolute(path)) {}

StateFolder StateFolder::own() {
  if (const std::string given = variable("TESSERA_STATE"); !given.empty()) return StateFolder(given);
  const std::string xdg = variable("XDG_STATE_HOME");
  return StateFolder((xdg.empty() ? variable("HOME") + "/.local/state" : xdg) + "/tessera");
}

StateFolder StateFolder::for_client() {
  StateFolder folder = own();
  const bool system = variable("TESSERA_STATE").empty() && ::access(folder.database().c_str(), F_OK) != 0 &&
                      ::access(kSystemFolder, F_OK) == 0;
  return system ? StateFolder(kSystemFolder) : folder;
}

StateFolder::Address StateFolder::address() const {
  Descriptor folder(::open(path_.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  std::string path = folder ? "/proc/self/fd/" + std::to_string(folder.get()) + "/socket" : "";
  return {std::move(folder), std::move(path)};
}

}  // namespace tessera
