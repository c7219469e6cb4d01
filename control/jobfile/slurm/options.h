#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "control/jobfile/job_file.h"

// The options of sbatch and srun. They are read by getopt_long, as Slurm reads them, since scripts rely on
// its unique prefixes. Each of Slurm's options is enforced, harmless with whole nodes, or refused by name.
namespace tessera::jobfile::slurm {

struct Option {
  using Value = partition::RequestOption::Value;

  std::string_view name;  // long, without dashes; a literal, since getopt needs its NUL
  char letter = 0;
  Value value = Value::required;
  std::string_view placeholder;
  std::string_view help;  // --help leaves out an option with none
  std::function<void(const std::string&)> take;
};

// Of two options with one name or letter the first counts, so a command puts its own before the shared ones.
using Options = std::vector<Option>;

// What the options that sbatch and srun share have said.
struct Settings {
  partition::Request request;
  protocol::Step step;  // its time limit, dependency, start time, hold and reservation
  std::string name;
  std::string comment;
  std::string directory;
  std::string input;
  std::string output;
  std::string error;
  std::string exported = "ALL";
  bool append = false;
  bool quiet = false;
  std::vector<std::string> harmless;  // the names of the options that had no effect

  // One line that names them; nothing if there are none, or with --quiet.
  std::optional<std::string> note() const;
  // Gives the launch what --export asks for.
  void export_to(protocol::Launch& launch, const Submitter& submitter) const;
};

// Adds the shared options, which write to `settings`. Relative start times count from `now`.
void add_shared_options(Options& options, Settings& settings, std::int64_t now);

// An option of Slurm's that is not enforced.
struct Foreign {
  std::string_view name;
  char letter = 0;
  Option::Value value = Option::Value::required;
};

// Using a harmless one adds its name to `used`; using a refused one throws BadInput.
void add_foreign_options(Options& options, std::span<const Foreign> harmless,
                         std::span<const Foreign> refused, std::vector<std::string>& used);

// Reads options up to the first other word, and returns that word's index. Throws BadInput, which names the
// word's line if `lines` has one for each word.
std::size_t read_options(const Options& options, std::span<const std::string> words,
                         std::span<const Line> lines = {});

// The list for --help.
std::string options_help(const Options& options);

// Slurm's "afterok:41:42,afterany:43" in the grammar of Step.dependency.
std::string dependency_of(std::string_view text);

}  // namespace tessera::jobfile::slurm
