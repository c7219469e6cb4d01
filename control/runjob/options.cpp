// IBM's grammar is beyond CLI11 and getopt: an option may take several words, the first of which may look
// like another option, and a lone colon starts the command.
#include "control/runjob/options.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "hw/text/words.h"

namespace tessera::runjob {
namespace {

using Text = const std::string&;

constexpr std::size_t kLongestPath = 512;
constexpr std::size_t kLongestCommand = 4096;
constexpr std::size_t kLongestEnvironment = 8192;
constexpr std::size_t kLongestBlock = 32;
constexpr std::string_view kLevels[] = {"off", "fatal", "error", "warn", "info", "debug", "trace", "all"};
constexpr int kInfo = 4;

Text at_most(std::size_t limit, std::string_view option, Text text) {
  if (text.size() > limit) throw BadInput("{} is longer than the limit of {} characters", option, limit);
  return text;
}

bool is_on(std::string_view option, Text text) { return text.empty() || parse_bool(text, option); }

void add_variable(Options& options, Text text) {
  if (text.find('=') == std::string::npos) throw BadInput("--envs takes NAME=VALUE, not '{}'", text);
  if (text.find_first_of("= \t0123456789") == 0)
    throw BadInput("--envs: '{}' does not start with a name", text);
  options.environment.push_back(text);
}

void export_variable(Options& options, Text name) {
  const char* value = std::getenv(name.c_str());
  if (value == nullptr) throw BadInput("--exp-env: the variable '{}' is not set", name);
  options.exported.push_back(name + '=' + value);
}

void set_directory(Options& options, Text path) {
  if (!path.starts_with('/')) throw BadInput("--cwd must be an absolute path, not '{}'", path);
  options.directory = at_most(kLongestPath, "--cwd", path);
}

void set_label(Options& options, Text text) {
  const std::string word = lower(text);
  if (!word.empty() && word != "none" && word != "short" && word != "long") {
    throw BadInput("--label is none, short or long, not '{}'", text);
  }
  options.label = word == "none" ? Label::none : word == "short" ? Label::brief : Label::full;
}

void set_traced_rank(Options& options, Text text) {
  options.traced_rank.reset();
  if (!same_word(text, "none")) options.traced_rank = parse_integer(text, "--strace");
}

// "5", "debug", "D" or "ibm.runjob=debug".
void set_verbosity(Options& options, Text text) {
  const std::string word = text.empty() ? "debug" : lower(text.substr(text.find('=') + 1));
  const auto* named =
      std::ranges::find_if(kLevels, [&](std::string_view name) { return name.starts_with(word); });
  const std::int64_t level = to_integer(word).value_or(named - kLevels);
  if (level < 0 || level >= std::ssize(kLevels)) {
    throw BadInput("--verbose is 0 to 7 or a level such as debug, not '{}'", text);
  }
  options.verbose = level >= kInfo;
}

enum class Takes : std::uint8_t { nothing, maybe_one, one, several };

struct Option {
  std::string_view name;
  Takes takes;
  std::string_view placeholder;
  std::string_view help;
  void (*take)(Options&, Text);  // null if it is refused
};

// clang-format off
constexpr Option kOptions[] = {
    {"exe", Takes::one, "PATH", "The program",
     [](Options& o, Text text) { o.executable = text; }},
    {"args", Takes::several, "WORD...", "Its arguments; repeatable",
     [](Options& o, Text text) { o.arguments.push_back(text); }},
    {"envs", Takes::several, "NAME=VALUE...", "Variables for the ranks; repeatable", add_variable},
    {"exp-env", Takes::several, "NAME...", "Variables to copy; repeatable", export_variable},
    {"env-all", Takes::nothing, "", "Copy the whole environment (default: none of it)",
     [](Options& o, Text text) { o.export_all = is_on("--env-all", text); }},
    {"cwd", Takes::one, "DIR", "The ranks' directory (default: this one)", set_directory},
    {"timeout", Takes::one, "SECONDS", "Kill the job after so long",
     [](Options& o, Text text) { o.timeout = parse_integer(text, "--timeout", 1); }},
    {"block", Takes::one, "NAME", "An initialized block (default: the enclosing job's)",
     [](Options& o, Text text) { o.block = at_most(kLongestBlock, "--block", text); }},
    {"corner", Takes::one, "LOCATION", "The first node of a sub-block, or one core",
     [](Options& o, Text text) { o.placing.corner = text; }},
    {"shape", Takes::one, "AxBxCxDxE", "The sub-block's lengths, in nodes",
     [](Options& o, Text text) { o.placing.shape = text; }},
    {"ranks-per-node", Takes::one, "N", "Or -p (default: 1)",
     [](Options& o, Text text) { o.placing.ranks_per_node = parse_integer(text, "--ranks-per-node", 1); }},
    {"np", Takes::one, "N", "Or -n: the number of ranks (default: as many as fit)",
     [](Options& o, Text text) { o.placing.ranks = parse_integer(text, "--np", 1); }},
    {"mapping", Takes::one, "ORDER|FILE|auto", "Where each rank goes (default: ABCDET)",
     [](Options& o, Text text) { o.placing.mapping = at_most(kLongestPath, "--mapping", text); }},
    {"traffic", Takes::one, "FILE|PATTERN", "What --mapping auto maps by",
     [](Options& o, Text text) { o.traffic = text; }},
    {"effort", Takes::one, "fast|normal|best", "How hard it tries (default: normal)",
     [](Options& o, Text text) { o.effort = text; }},
    {"profile", Takes::one, "FILE", "Record the MPI traffic, for --traffic",
     [](Options& o, Text text) { o.profile = text; }},
    {"label", Takes::maybe_one, "[none|short|long]", "Put the rank before each line", set_label},
    {"stdinrank", Takes::one, "RANK", "The rank that reads standard input (default: 0)",
     [](Options& o, Text text) { o.input_rank = parse_integer(text, "--stdinrank"); }},
    {"strace", Takes::one, "RANK", "Trace this rank's system calls", set_traced_rank},
    {"raise", Takes::nothing, "", "Die by the job's signal instead of exiting with 128 + it",
     [](Options& o, Text text) { o.raise = is_on("--raise", text); }},
    {"dry-run", Takes::nothing, "", "Print the rank table and start nothing",
     [](Options& o, Text text) { o.dry_run = is_on("--dry-run", text); }},
    {"json", Takes::nothing, "", "Print that table as JSON",
     [](Options& o, Text text) { o.json = is_on("--json", text); }},
    {"state", Takes::one, "DIR", "The daemon's state folder (default: $TESSERA_STATE, or ~/.local/state/tessera)",
     [](Options&, Text text) { ::setenv("TESSERA_STATE", text.c_str(), 1); }},
    {"verbose", Takes::maybe_one, "[LEVEL]", "From 4 (info) up, show how the ranks are started", set_verbosity},
    {"properties", Takes::one, "FILE", "Has no effect: the daemon holds the configuration", [](Options&, Text) {}},
    {"help", Takes::nothing, "", "Or -h: print this help",
     [](Options& o, Text) { o.help = true; }},
    {"version", Takes::nothing, "", "Or -v: print the version",
     [](Options& o, Text) { o.version = true; }},
    {"start-tool", Takes::one}, {"tool-args", Takes::one}, {"tool-subset", Takes::one}};

constexpr std::pair<std::string_view, std::string_view> kSpellings[] = {
    {"--exp_env", "--exp-env"}, {"--env_all", "--env-all"}, {"-np", "--np"}, {"-n", "--np"},
    {"-p", "--ranks-per-node"}, {"-h", "--help"}, {"-v", "--version"}};
// clang-format on

void apply(const Option& option, Text value, Options& options) {
  if (!option.take) throw BadInput("--{} is not supported: there are no tool daemons", option.name);
  if (value.empty() && option.takes == Takes::one) throw BadInput("--{} needs a value", option.name);
  option.take(options, value);
}

void read_variable(const Option& option, Options& options) {
  std::string name = "RUNJOB_" + upper(option.name);
  std::ranges::replace(name, '-', '_');
  const char* value = std::getenv(name.c_str());
  if (value == nullptr || *value == '\0') return;
  try {
    for (Text word : option.takes == Takes::several ? shell_words(value) : std::vector<std::string>{value}) {
      apply(option, word, options);
    }
  } catch (const BadInput& problem) {
    throw BadInput("{}: {}", name, problem.what());
  }
}

// An option as it was typed, with the values that follow it.
struct Use {
  const Option* option;
  std::vector<std::string> values;
};

// "--np", "--np=4", "-n" or "-n4".
Use use_of(std::string_view word) {
  const std::size_t end =
      std::min(word.find_first_of(word.starts_with("--") ? "=" : "=0123456789"), word.size());
  std::string_view name = word.substr(0, end);
  for (const auto& [other, usual] : kSpellings) {
    if (name == other) name = usual;
  }
  const auto* option =
      std::ranges::find(kOptions, name.starts_with("--") ? name.substr(2) : "", &Option::name);
  if (option == std::end(kOptions)) {
    throw BadInput("{} '{}'; the program and its arguments go after a lone ':'; see 'runjob --help'",
                   word.starts_with('-') ? "unknown option" : "stray word", word);
  }
  if (end == word.size()) return {option};
  return {option, {std::string(word.substr(end + (word[end] == '=' ? 1 : 0)))}};
}

bool takes_word(const Use& use, Text word) {
  const Takes takes = use.option->takes;
  if (takes == Takes::nothing || (takes != Takes::several && !use.values.empty())) return false;
  if (use.values.empty() && use.option->name == "args") return true;
  return !word.starts_with('-') || word == "-" || to_integer(word);
}

std::vector<Use> uses_of(std::span<const std::string> words) {
  std::vector<Use> uses;
  for (Text word : words) {
    if (!uses.empty() && takes_word(uses.back(), word)) {
      uses.back().values.push_back(word);
    } else {
      uses.push_back(use_of(word));
    }
  }
  return uses;
}

bool has(const std::vector<Use>& uses, std::string_view name) {
  return std::ranges::any_of(uses, [&](const Use& use) { return use.option->name == name; });
}

void read_uses(const std::vector<Use>& uses, Options& options) {
  for (const Option& option : kOptions) {
    const bool overridden = option.takes != Takes::several && has(uses, option.name);
    // A site may well use RUNJOB_VERSION for something else.
    if (!overridden && option.name != "help" && option.name != "version") read_variable(option, options);
  }
  for (const auto& [option, values] : uses) {
    if (values.empty() && option->takes == Takes::several) throw BadInput("--{} needs a value", option->name);
    if (values.empty()) apply(*option, "", options);
    for (Text value : values) apply(*option, value, options);
  }
}

void validate(const Options& options) {
  if (options.executable.empty() && !options.dry_run) {
    throw BadInput("which program? Give --exe PATH, or ':' and a command; see 'runjob --help'");
  }
  at_most(kLongestPath, "the program's path", options.executable);
  at_most(kLongestCommand, "the command", options.executable + join(options.arguments, " "));
  at_most(kLongestEnvironment, "--envs", join(options.environment, " "));
  const bool automatic = options.placing.mapping == kAutomatic;
  if (automatic && options.traffic.empty()) throw BadInput("--mapping auto needs --traffic");
  if (!automatic && !options.traffic.empty()) throw BadInput("--traffic needs --mapping auto");
  if (options.json && !options.dry_run) throw BadInput("--json needs --dry-run");
}

}  // namespace

Options read_options(std::span<const std::string> words) {
  const auto colon = std::ranges::find(words, ":");
  const std::vector<Use> uses = uses_of({words.begin(), colon});
  Options options;
  read_uses(uses, options);
  if (options.help || options.version) return options;
  if (colon != words.end()) {
    if (has(uses, "exe") || has(uses, "args")) throw BadInput("':' excludes --exe and --args");
    if (colon + 1 == words.end()) throw BadInput("a program must follow ':'");
    options.executable = colon[1];
    options.arguments.insert(options.arguments.end(), colon + 2, words.end());
  }
  if (options.directory.empty()) options.directory = std::filesystem::current_path();
  validate(options);
  return options;
}

std::string options_help() {
  std::string text;
  for (const Option& option : kOptions) {
    if (!option.take) continue;
    text += fmt::format("  {:<29}{}\n", fmt::format("--{} {}", option.name, option.placeholder), option.help);
  }
  return text;
}

}  // namespace tessera::runjob
