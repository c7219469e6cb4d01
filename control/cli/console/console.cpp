#include "control/cli/console/console.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <thread>

#include "control/cli/fronts.h"
#include "hw/text/words.h"

namespace tessera::cli {
namespace console {
namespace {

// IBM's commands for what Tessera does not model.
constexpr std::pair<std::string_view, std::string_view> kMeaningless[] = {
    {"gen_io_block", "I/O nodes need no block here: a link works while its hardware is available"},
    {"list_io_blocks", "I/O nodes need no block here; see list_io_links"},
    {"reboot_nodes", "nodes are modelled, and run no kernel"},
    {"redirect", "nodes are modelled, and have no console"},
    {"write_con", "nodes are modelled, and have no console"},
    {"sysrq", "nodes are modelled, and have no console"},
    {"dump_personality", "nodes are modelled, and run no kernel"},
    {"show_barrier", "the barrier network is not modelled"},
    {"sql", "use 'tessera hw query'"}};

std::array<std::span<const Verb>, 3> all_verbs() { return {defining_verbs(), block_verbs(), job_verbs()}; }

const Verb& verb_named(std::string_view name) {
  for (const std::span<const Verb> verbs : all_verbs()) {
    const auto verb = std::ranges::find(verbs, name, &Verb::name);
    if (verb != verbs.end()) return *verb;
  }
  for (const auto& [known, reason] : kMeaningless) {
    if (known == name) throw BadInput("{} is not supported: {}", name, reason);
  }
  throw BadInput("unknown command '{}'; try help", name);
}

void describe(const Verb& verb) { fmt::print("{} {}\n    {}\n", verb.name, verb.operands, verb.summary); }

void help(Session& session, Words names) {
  const Verb* wanted = names.empty() ? nullptr : &verb_named(lower(names.front()));
  session.succeed();
  if (wanted != nullptr) return describe(*wanted);
  for (const std::span<const Verb> verbs : all_verbs()) std::ranges::for_each(verbs, describe);
}

void execute(Session& session, Words words) {
  const std::string name = lower(words.front());
  const Words operands = words.subspan(1);
  if (name == "help" || name == "?") return help(session, operands);
  if (std::ranges::count(operands, "--help") + std::ranges::count(operands, "-h") != 0)
    return help(session, words);
  const Verb& verb = verb_named(name);
  if (operands.size() < verb.least || operands.size() > verb.most)
    throw BadInput("usage: {} {}", verb.name, verb.operands);
  verb.run(session, operands);
  session.succeed();
}

// Answers FAIL and the cause, as IBM's console does, and returns an exit status.
template <class Action>
int attempt(Session& session, const std::string& place, Action action) {
  const auto fail = [&](const std::exception& problem, int status) {
    fmt::print("FAIL\n");
    for (const std::string_view line : split(problem.what(), "\n"))
      fmt::print("{}{}\n", place, printable(line));
    return status;
  };
  session.answered = false;
  try {
    action();
    return kDone;
  } catch (const BadInput& problem) {
    return fail(problem, kBadInput);
  } catch (const Refusal& refusal) {
    return fail(refusal, kFailed);
  }
}

// Line by line, and not through read_source(): a driver may wait for each answer.
// `ending` ended the line before, so that CRLF counts once.
std::optional<std::string> next_line(int& ending) {
  constexpr std::size_t kLongestLine = 1 << 16;
  std::string line;
  int c = std::getchar();
  if (ending == '\r' && c == '\n') c = std::getchar();
  for (; c != '\n' && c != '\r'; c = std::getchar()) {
    if (c == EOF) return line.empty() ? std::nullopt : std::optional(line);
    if (line.size() == kLongestLine)
      throw BadInput("a line is longer than the limit of {} bytes", kLongestLine);
    line += static_cast<char>(c);
  }
  ending = c;
  return line;
}

int converse(Session& session) {
  const bool typed = ::isatty(STDIN_FILENO) != 0;
  int status = kDone;
  int ending = 0;
  for (std::size_t number = 1;; ++number) {
    if (typed) fmt::print("mmcs$ ");
    std::fflush(stdout);
    const auto read = next_line(ending);
    if (!read) break;
    Source line{"standard input", *read};
    tidy(line);
    const std::string_view text = trim(line.text);
    if (same_word(text, "quit") || same_word(text, "exit")) break;
    if (text.empty() || text.starts_with('#')) continue;
    const int own = attempt(session, typed ? "" : fmt::format("{}:{}: ", line.name, number),
                            [&] { execute(session, shell_words(text)); });
    if (status == kDone) status = own;
  }
  return typed ? kDone : status;
}

}  // namespace

bool await(std::chrono::seconds limit, const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (!condition()) {
    if (std::chrono::steady_clock::now() >= deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  return true;
}

void Session::succeed() {
  if (!std::exchange(answered, true)) fmt::print("OK\n");
}

const std::string& Session::block(Words words) const {
  if (words.empty() && selected.empty()) throw BadInput("no block is selected; use select_block or allocate");
  return words.empty() ? selected : words.front();
}

}  // namespace console

int bg_console(Words words) {
  std::vector<std::string> command;
  std::string partition;
  kit::Arguments(
      "bg_console", "The operator's console of a Blue Gene. Type or pipe commands; 'help' lists them.",
      "printf 'gen_small_block b64 R11-M1 64 N14\\nallocate b64\\n' | bg_console\nbg_console list_blocks")
      .operands("COMMAND", command, "One command to run instead")
      .options_first()
      .option("-p,--partition", "NAME", partition, "Which Blue Gene (default: the first)")
      .state()
      .parse(words);
  console::Session session{protocol::Client(), partition};
  if (command.empty()) return console::converse(session);
  return console::attempt(session, "", [&] { console::execute(session, command); });
}

}  // namespace tessera::cli
