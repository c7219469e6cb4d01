#include "control/cli/slurm/command.h"

#include <cstdlib>

#include "control/kit/program.h"
#include "hw/text/words.h"

namespace tessera::cli::slurm {
namespace {

using enum jobfile::slurm::Option::Value;

void add_items(std::vector<std::string>& values, std::string_view list) {
  for (const std::string_view item : split(list, ",")) values.emplace_back(item);
}

}  // namespace

void print_help(std::string_view usage, std::string_view summary, const Options& options,
                std::string_view example) {
  fmt::print("{}\nUsage: {}\n\nOptions:\n{}\nExample:\n  {}\n", summary, usage,
             jobfile::slurm::options_help(options), example);
  std::exit(kDone);
}

void print_version() {
  fmt::print("tessera {}\n", kit::version());
  std::exit(kDone);
}

CommandLine::CommandLine(std::string_view usage, std::string_view summary, std::string_view example)
    : options_{{"help", 0, none, "", "Print this help",
                [=, this](const std::string&) { print_help(usage, summary, options_, example); }},
               {"version", 'V', none, "", "Print the version", [](const std::string&) { print_version(); }},
               {"json", 0, none, "", "Print Tessera's JSON", [this](const std::string&) { json = true; }},
               {"state", 0, required, "DIR", "The daemon's state folder",
                [](const std::string& path) { ::setenv("TESSERA_STATE", path.c_str(), 1); }}} {}

CommandLine& CommandLine::flag(std::string_view name, char letter, bool& value, std::string_view help) {
  options_.push_back({name, letter, none, "", help, [&value](const std::string&) { value = true; }});
  return *this;
}

CommandLine& CommandLine::option(std::string_view name, char letter, std::string_view placeholder,
                                 std::string& value, std::string_view help) {
  options_.push_back(
      {name, letter, required, placeholder, help, [&value](const std::string& text) { value = text; }});
  return *this;
}

CommandLine& CommandLine::list(std::string_view name, char letter, std::string_view placeholder,
                               std::vector<std::string>& values, std::string_view help) {
  options_.push_back({name, letter, required, placeholder, help, [&values, name](const std::string& text) {
                        // An unset variable in "scancel -u $WHO" must not select every job.
                        if (split(text, ",").empty()) throw BadInput("--{} needs a value", name);
                        add_items(values, text);
                      }});
  return *this;
}

CommandLine& CommandLine::states(std::vector<std::string>& values, bool (*is_state)(std::string_view),
                                 std::string_view help) {
  auto& take = std::ranges::find(options_, "state", &jobfile::slurm::Option::name)->take;
  take = [&values, is_state, take_folder = take](const std::string& text) {
    if (is_state(text.substr(0, text.find(',')))) return add_items(values, text);
    take_folder(text);
  };
  return list("states", 't', "STATES", values, help);
}

CommandLine& CommandLine::moot(std::string_view name, char letter) {
  options_.push_back({name, letter, none, "", "", [](const std::string&) {}});
  return *this;
}

CommandLine& CommandLine::refuse(std::string_view name, char letter) {
  options_.push_back({name, letter, optional, "", "",
                      [name](const std::string&) { throw BadInput("--{} is not supported", name); }});
  return *this;
}

std::vector<std::string> CommandLine::parse(kit::Words words) {
  std::vector<std::string> operands;
  while (!words.empty()) {
    const std::size_t read =
        words.front().starts_with('-') ? jobfile::slurm::read_options(options_, words) : 0;
    if (read == 0) operands.push_back(words.front());
    words = words.subspan(std::max<std::size_t>(read, 1));
  }
  return operands;
}

}  // namespace tessera::cli::slurm
