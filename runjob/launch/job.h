#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace tessera::launch {

using Strings = std::vector<std::string>;

struct Rank {
  // Where the rank's standard output or error goes, and what stands before each line.
  struct Stream {
    int fd;
    std::string label;
  };

  Strings command;      // the program's path, which may be relative to the job's directory, and its arguments
  Strings environment;  // NAME=value, after the job's
  std::string host;
  bool reads_input = false;  // the caller's standard input; otherwise it reads end-of-file
  Stream output{STDOUT_FILENO};
  Stream error{STDERR_FILENO};
};

enum class Route : std::uint8_t {
  local,  // mpirun, with every rank on this host whatever its `host`
  ssh,    // mpirun, over ssh with a rankfile
  slurm,  // srun, inside the caller's allocation
};

// What one rank's end means for the others, and for the job's status.
enum class Manners : std::uint8_t {
  blue_gene,     // the first non-zero status; exit 1 sends the rest SIGTERM, and death by a signal SIGKILL
  slurm,         // the highest status; the rest go on
  slurm_strict,  // the first non-zero status, which kills the rest
};

struct Job {
  std::vector<Rank> ranks;
  Strings environment;  // NAME=value; of two with one name the later wins
  std::string directory;
  std::chrono::seconds timeout{0};  // of running; 0 is none
  Manners manners = Manners::blue_gene;

  Route route = Route::local;
  std::string agent;   // the command that reaches a host, for ssh; the path of srun, for slurm
  std::string keeper;  // a program whose main() is keep_rank(), at this path on every host
  bool verbose = false;
};

struct Outcome {
  int status = 0;  // as a shell reports it
  int signal = 0;  // if that is what the status stands for
  std::string message;
  Strings unreachable;  // hosts whose ranks never reported, or fell silent
};

}  // namespace tessera::launch
