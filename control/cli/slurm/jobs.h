#pragma once

#include "control/cli/slurm/command.h"

// Jobs in Slurm's words.
namespace tessera::cli::slurm {

struct JobState {
  std::string_view own;   // Tessera's
  std::string_view code;  // "PD"
  std::string_view name;  // "PENDING"
};

const JobState& state_of(const protocol::Job& job);
// "42", or "42_3" for a task of an array.
std::string job_id(const protocol::Job& job);
// "JobHeldUser", "Dependency", "Resources" and so on.
std::string_view reason_of(const protocol::Job& job);
std::string date_text(std::int64_t time, std::string_view otherwise);
inline std::string or_null(const std::string& text) { return text.empty() ? "(null)" : text; }

// The options by which squeue and scancel choose jobs.
struct Selection {
  std::vector<std::string> ids, users, partitions, states, names, reservations;
  std::string nodes;
  bool mine = false;

  void offer(CommandLine& line);
  bool filters() const;  // by anything but ids
  protocol::Jobs list(protocol::Client& client) const;
};

}  // namespace tessera::cli::slurm
