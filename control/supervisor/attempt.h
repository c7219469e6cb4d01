#pragma once

#include <optional>
#include <string>

#include "control/protocol/state_folder.h"
#include "db/records.h"
#include "hw/descriptor.h"

namespace tessera::supervisor {

// How an attempt ended, as its supervisor saw it.
struct Outcome {
  enum class Cause : char { itself = 'e', stopped = 's', timeout = 't' };

  Cause cause = Cause::itself;
  int status = 0;
  db::Time time = 0;
  std::string reason;  // why it could not start
};

// The one file through which a supervisor and any later daemon agree on what became of one attempt.
//
//   locked             its supervisor lives, and the lock names it
//   empty              nothing has run, so a supervisor may be started, even if one is on its way already
//   an outcome         it has ended
//   anything else      its supervisor died
//
// Only the daemon creates and removes the file, and a supervisor runs the job only if it locks it while it is
// empty. So no job starts twice, however the two are killed or delayed.
class Attempt {
 public:
  Attempt(const StateFolder& folder, db::JobId job, std::uint32_t number);

  const std::string& path() const { return path_; }
  std::string script() const { return path_ + ".script"; }

  // For the daemon.
  struct Finding {
    int supervisor = 0;
    bool begun = false;
    std::optional<Outcome> outcome;
  };
  Finding look() const;  // creates the file if need be
  void remove() const;

  // For the supervisor.
  bool claim();
  bool record(const Outcome& outcome) const;  // false while the disk is full

 private:
  std::string path_;
  Descriptor claimed_;
};

}  // namespace tessera::supervisor
