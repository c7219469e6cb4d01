#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "control/jobfile/submitter.h"
#include "hw/text/source.h"
#include "partition/request.h"

namespace tessera::jobfile {

inline constexpr std::size_t kLargestScript = std::size_t{4} << 20;
inline constexpr int kMostSteps = 10'001;  // of a job, or tasks of an array

// What a job file means.
struct JobFile {
  // What a step's message does not say, for `tessera check` and for messages.
  struct Step {
    std::size_t line = 1;  // where it asks for its hardware
    std::string job_type;  // LoadLeveler's, in lower case
    partition::Request request;
  };

  protocol::Launch::Dialect dialect = protocol::Launch::PLAIN;
  std::string file;
  protocol::Submit submit;
  std::vector<Step> steps;         // parallel to submit.steps()
  std::vector<std::string> notes;  // for standard error: what was accepted and has no effect
  bool quiet = false;              // its user wants no such notes

  // Gives the step its request's text. Throws BadInput once the job outgrows what the daemon takes.
  void add(Step origin, protocol::Step step);

  // For one of several steps: moves its script and environment to `submit.common`, unless another
  // environment is there. A file has only one script.
  void share(protocol::Launch& launch);

  // "FILE:LINE: step NAME", to stand before a message about that step.
  std::string place_of(int step) const;
  // The step's output file, if this were that job of that host; empty if it has none.
  std::string output_of(int step, std::uint32_t id, const std::string& host) const;

 private:
  std::size_t bytes_ = 0;
};

// By its directives; nothing if it has none.
std::optional<protocol::Launch::Dialect> dialect_of(const Source& source);

// Reads a LoadLeveler file, an #SBATCH script, or a script with no directives. Throws BadInput.
JobFile read_job_file(const Source& source, const Submitter& submitter);

// A command that runs in the submitter's directory and environment.
JobFile command_job(std::span<const std::string> command, const Submitter& submitter);

}  // namespace tessera::jobfile
