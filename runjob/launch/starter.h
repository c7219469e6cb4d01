#pragma once

#include <optional>
#include <string>

#include "hw/descriptor.h"
#include "runjob/launch/job.h"

namespace tessera::launch {

// The mpirun or srun that starts a job's keepers, and through which its MPI ranks find each other. It is sent
// SIGTERM if it outlives the caller.
class Starter {
 public:
  Starter(const Job& job, const std::string& ticket);
  Starter(const Starter&) = delete;
  ~Starter();

  // Call it after SIGCHLD.
  void check();
  // As a shell reports it; nothing while it runs.
  std::optional<int> status() const { return status_; }
  // What it has printed, without the advice that follows each of mpirun's messages.
  std::string complaint() const;

 private:
  Descriptor log_;
  Descriptor hosts_;
  std::string folder_;  // for mpirun's files: two that share a folder race to make and remove it
  pid_t process_ = 0;
  std::optional<int> status_;
};

}  // namespace tessera::launch
