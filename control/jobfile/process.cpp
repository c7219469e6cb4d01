#include "control/jobfile/process.h"

#include <algorithm>

#include "control/jobfile/dialect.h"
#include "hw/text/words.h"

namespace tessera::jobfile {
namespace {

// Reads #! as the kernel would, so that the state folder may lie on a file system that executes nothing.
std::vector<std::string> interpreter_of(const protocol::Launch& launch) {
  const std::string_view script = launch.script();
  const std::string_view line = script.starts_with("#!") ? trim(script.substr(2, script.find('\n') - 2)) : "";
  if (line.empty()) {
    const std::string shell = setting(launch, kShell);
    return {shell.empty() ? "/bin/sh" : shell};
  }
  const std::size_t blank = std::min(line.find_first_of(kBlanks), line.size());
  std::vector<std::string> words{std::string(line.substr(0, blank))};
  if (blank < line.size()) words.emplace_back(trim(line.substr(blank)));
  return words;
}

// "#!/bin/bash -l", as many sites advise.
bool is_login_shell(const std::vector<std::string>& interpreter) {
  if (interpreter.size() != 2) return false;
  const std::string_view name = std::string_view(interpreter[0]).substr(interpreter[0].rfind('/') + 1);
  const std::string& option = interpreter[1];
  const bool login = option == "--login" || (option.starts_with('-') && !option.starts_with("--") &&
                                             option.find('l') != std::string::npos);
  return login && std::ranges::count(split("sh bash dash ksh zsh"), name) != 0;
}

}  // namespace

std::string setting(const protocol::Launch& launch, const char* key) {
  const auto found = launch.settings().find(key);
  return found == launch.settings().end() ? "" : found->second;
}

Process process_of(const protocol::Launch& launch, const Occasion& occasion) {
  Process process{.command = {launch.command().begin(), launch.command().end()},
                  .directory = launch.directory(),
                  .input = launch.input(),
                  .output = launch.output(),
                  .error = launch.error(),
                  .append = launch.settings().contains(kAppend) || occasion.job.attempt() > 1};
  define(process, "HOME", occasion.home);
  define(process, "USER", occasion.job.user());
  define(process, "LOGNAME", occasion.job.user());
  define(process, "PATH", "/usr/local/bin:/usr/bin:/bin");
  process.environment.insert(process.environment.end(), launch.environment().begin(),
                             launch.environment().end());

  switch (launch.dialect()) {
    case protocol::Launch::LOADLEVELER: loadleveler::adapt(process, launch, occasion); break;
    case protocol::Launch::SLURM: slurm::adapt(process, occasion); break;
    default: slurm::expand_file_names(process, occasion);
  }
  define(process, "PWD", process.directory);

  if (!launch.script().empty()) {
    std::vector<std::string> start = interpreter_of(launch);
    // Its profile may set PATH afresh, as Debian's does.
    if (is_login_shell(start)) start.insert(start.end(), {"-c", R"(PATH="$TESSERA_PATH:$PATH"; . "$0")"});
    start.push_back(occasion.script);
    process.command.insert(process.command.begin(), start.begin(), start.end());
  }
  return process;
}

}  // namespace tessera::jobfile
