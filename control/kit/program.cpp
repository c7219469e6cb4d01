#include "control/kit/program.h"

#include <google/protobuf/stubs/logging.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <vector>

#include "hw/text/error.h"
#include "hw/text/words.h"

namespace tessera::kit {
namespace {

int complain(std::string_view name, std::string_view message, int status) {
  std::fflush(stdout);
  std::string text = fmt::format("{}: ", name);
  for (const std::string_view line : split(message, "\n")) text += printable(line) + '\n';
  std::fputs(text.c_str(), stderr);
  return status;
}

std::string usage(std::string_view prefix, std::span<const Command> commands, std::string_view example) {
  std::string text =
      fmt::format("Usage: {} COMMAND [OPTIONS]\n\nCommands, each with its own --help:\n", prefix);
  for (const Command& command : commands) text += fmt::format("  {:<11} {}\n", command.name, command.summary);
  return text + fmt::format("\nExample:\n  {}\n", example);
}

}  // namespace

std::string_view version() { return TESSERA_VERSION; }

int run_program(std::string_view name, int argc, char** argv, int (*run)(Words)) {
  google::protobuf::SetLogHandler(nullptr);  // whatever it would log also fails a call
  try {
    const int status = run(std::vector<std::string>(argv + 1, argv + argc));
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
    return complain(name, fmt::format("standard output: {}", std::strerror(errno)), kFailed);
  } catch (const BadInput& problem) {
    return complain(name, problem.what(), kBadInput);
  } catch (const Refusal& refusal) {
    return complain(name, refusal.what(), refusal.status);
  } catch (const std::exception& problem) {
    return complain(name, problem.what(), kFailed);
  }
}

std::string_view called_as(char** argv) {
  const std::string_view path = argv[0];
  return path.substr(path.rfind('/') + 1);
}

int dispatch(std::string_view prefix, std::span<const Command> commands, std::string_view example,
             Words words) {
  if (words.empty()) throw BadInput("which command?\n{}", usage(prefix, commands, example));
  const std::string& name = words.front();
  if (name == "help" && words.size() > 1) {
    std::vector<std::string> asked(words.begin() + 1, words.end());
    asked.emplace_back("--help");
    return dispatch(prefix, commands, example, asked);
  }
  if (name == "--help" || name == "-h" || name == "help") {
    fmt::print("{}", usage(prefix, commands, example));
    return kDone;
  }
  if (name == "--version") {
    fmt::print("tessera {}\n", version());
    return kDone;
  }
  if (name.starts_with("--state")) {
    const std::size_t taken = std::min<std::size_t>(name == "--state" ? 2 : 1, words.size());
    Arguments(std::string(prefix), "", "").state().parse(words.first(taken));
    return dispatch(prefix, commands, example, words.subspan(taken));
  }
  const auto command = std::ranges::find(commands, name, &Command::name);
  if (command == commands.end()) throw BadInput("unknown command '{}'; see '{} --help'", name, prefix);
  if (command->run == nullptr) exec(installed("libexec/tessera/tessera-" + name), words.subspan(1));
  return command->run(words.subspan(1));
}

std::string installed(std::string_view path) {
  static const std::filesystem::path top = [] {
    const std::filesystem::path above =
        std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
    return above.filename() == "libexec" ? above.parent_path() : above;
  }();
  return top / path;
}

void exec(const std::string& program, Words words) {
  std::vector<char*> argv{const_cast<char*>(program.c_str())};
  for (const std::string& word : words) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  std::fflush(stdout);
  ::execv(program.c_str(), argv.data());
  throw Refusal(kFailed, "{}: {}", program, std::strerror(errno));
}

}  // namespace tessera::kit
