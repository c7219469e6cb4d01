#pragma once

#include <span>
#include <string>
#include <string_view>

#include "control/kit/arguments.h"
#include "control/protocol/failure.h"

namespace tessera::kit {

std::string_view version();

// The body of every main(): calls `run` with the words after the program's name, and turns an exception
// into "NAME: message" on standard error and an exit status. A failed write to standard output is a failure.
int run_program(std::string_view name, int argc, char** argv, int (*run)(Words));

// The name that the program was called by, for one that has several.
std::string_view called_as(char** argv);

struct Command {
  std::string_view name;
  std::string_view summary;
  int (*run)(Words);  // null for the sibling program libexec/tessera/tessera-NAME
};

// Runs the command that the first word names, or lists them for --help.
int dispatch(std::string_view prefix, std::span<const Command> commands, std::string_view example,
             Words words);

// A path in the tree that this program was built or installed in, such as "bin/runjob".
std::string installed(std::string_view path);

// Replaces this program.
[[noreturn]] void exec(const std::string& program, Words words);

}  // namespace tessera::kit
