#pragma once

#include <string>
#include <vector>

#include "control/cli/requests.h"
#include "control/jobfile/slurm/options.h"
#include "control/kit/arguments.h"

namespace tessera::cli::slurm {

using jobfile::slurm::Options;

// Prints it and exits.
[[noreturn]] void print_help(std::string_view usage, std::string_view summary, const Options& options,
                             std::string_view example);
[[noreturn]] void print_version();

// The command line of squeue and its like, read as Slurm reads it: with unique prefixes, and -h for
// --noheader. It has --help, --version, --state and --json of its own.
class CommandLine {
 public:
  CommandLine(std::string_view usage, std::string_view summary, std::string_view example);
  CommandLine(const CommandLine&) = delete;
  CommandLine& operator=(const CommandLine&) = delete;

  CommandLine& flag(std::string_view name, char letter, bool& value, std::string_view help);
  CommandLine& option(std::string_view name, char letter, std::string_view placeholder, std::string& value,
                      std::string_view help);
  // Separated by commas.
  CommandLine& list(std::string_view name, char letter, std::string_view placeholder,
                    std::vector<std::string>& values, std::string_view help);
  // -t. Slurm's users also spell it --state, which gives the state folder only if `is_state` denies the
  // value.
  CommandLine& states(std::vector<std::string>& values, bool (*is_state)(std::string_view),
                      std::string_view help);
  // A flag that asks for what happens anyway.
  CommandLine& moot(std::string_view name, char letter);
  CommandLine& refuse(std::string_view name, char letter);

  // Returns the operands, which may stand between options.
  std::vector<std::string> parse(kit::Words words);

  bool json = false;

 private:
  Options options_;
};

}  // namespace tessera::cli::slurm
