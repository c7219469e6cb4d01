#pragma once

#include <string>

#include "hw/descriptor.h"

namespace tessera {

// Where a daemon keeps its database, socket and running jobs.
class StateFolder {
 public:
  // TESSERA_STATE, which --state sets, or else the XDG state folder.
  static StateFolder own();
  // The same; but if none was given and the XDG one holds no state, that of the system's daemon.
  static StateFolder for_client();

  explicit StateFolder(const std::string& path);

  const std::string& path() const { return path_; }  // absolute
  std::string database() const { return path_ + "/tessera.db"; }
  std::string socket() const { return path_ + "/socket"; }
  std::string pid_file() const { return path_ + "/tesserad.pid"; }
  std::string log() const { return path_ + "/tesserad.log"; }
  std::string attempts() const { return path_ + "/attempts"; }

  // A socket's address holds only 107 bytes, so it is reached through the open folder.
  struct Address {
    Descriptor folder;
    std::string path;
  };
  Address address() const;

 private:
  std::string path_;
};

}  // namespace tessera
