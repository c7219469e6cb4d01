#include "control/kit/arguments.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstdlib>

#include "hw/text/error.h"
#include "hw/text/words.h"
#include "partition/request.h"

namespace tessera::kit {
namespace {

constexpr int kMostOperands = 1 << 20;

// Shows any number of operands as "ID...", where CLI11 would print the limit.
struct HelpFormatter : CLI::Formatter {
  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_positional() ? "" : Formatter::make_option_opts(option);
  }
  std::string make_option_usage(const CLI::Option* option) const override {
    const std::string name = make_option_name(option, true) + (option->get_expected() > 1 ? "..." : "");
    return option->get_required() ? name : "[" + name + "]";
  }
};

}  // namespace

struct Arguments::Parser : CLI::App {
  using CLI::App::App;

  // CLI11's typed options cost start-up time for conversions that we do ourselves.
  CLI::Option* add(const std::string& names, const std::string& help,
                   std::function<void(const std::string&)> take) {
    const auto take_all = [take = std::move(take)](const CLI::results_t& values) {
      for (const std::string& value : values) take(value);
      return true;
    };
    return add_option(names, take_all, help)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
};

Arguments::Arguments(const std::string& command, const std::string& summary, const std::string& example)
    : parser_(std::make_unique<Parser>(summary, command)) {
  std::string footer = "Example:";
  for (const std::string_view line : split(example, "\n")) footer += fmt::format("\n  {}", line);
  parser_->footer(footer);
  parser_->formatter(std::make_shared<HelpFormatter>());
  parser_->get_formatter()->column_width(34);
}

Arguments::~Arguments() = default;

Arguments& Arguments::option(const std::string& names, std::string_view placeholder,
                             std::function<void(const std::string&)> take, const std::string& help) {
  if (placeholder.empty()) {
    // CLI11 gives a flag without a value as "true".
    const auto take_flag = [take = std::move(take)](const std::string& value) {
      take(value == "true" ? "" : value);
    };
    parser_->add(names, help, take_flag)->expected(0);
  } else {
    parser_->add(names, help, std::move(take))->type_name(std::string(placeholder));
  }
  return *this;
}

Arguments& Arguments::flag(const std::string& names, bool& value, const std::string& help) {
  return option(
      names, "",
      [&value, names](const std::string& text) { value = text.empty() || parse_bool(text, names); }, help);
}

Arguments& Arguments::option(const std::string& names, std::string_view placeholder, std::string& value,
                             const std::string& help) {
  return option(
      names, placeholder, [&value](const std::string& text) { value = text; }, help);
}

Arguments& Arguments::option(const std::string& names, std::string_view placeholder,
                             std::vector<std::string>& values, const std::string& help) {
  return option(
      names, placeholder, [&values](const std::string& text) { values.push_back(text); }, help);
}

Arguments& Arguments::list(const std::string& names, std::string_view placeholder,
                           std::vector<std::string>& values, const std::string& help) {
  const auto take = [&values](const std::string& text) {
    for (const std::string_view piece : split(text, ", ")) values.emplace_back(piece);
  };
  return option(names, placeholder, take, help);
}

Arguments& Arguments::number(const std::string& names, int& value, const std::string& help, int least) {
  const auto take = [&value, names, least](const std::string& text) {
    value = static_cast<int>(parse_integer(text, split(names, ",").back(), least));
  };
  return option(names, "N", take, help);
}

Arguments& Arguments::operand(const std::string& name, std::string& value, const std::string& help,
                              Need need) {
  parser_->add(name, help, [&value](const std::string& text) { value = text; })->required(need);
  return *this;
}

Arguments& Arguments::operands(const std::string& name, std::vector<std::string>& values,
                               const std::string& help, Need need) {
  // Not allow_extra_args(), with which CLI11 would read "[a,b]" as a list.
  const auto take = [&values](const CLI::results_t& words) {
    values = words;
    return true;
  };
  parser_->add_option(name, take, help)
      ->expected(kMostOperands, CLI::detail::expected_max_vector_size)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->required(need);
  return *this;
}

Arguments& Arguments::options_first() {
  parser_->positionals_at_end();
  return *this;
}

Arguments& Arguments::request(partition::Request& request) {
  parser_->option_defaults()->group("Request");
  for (const partition::RequestOption& known : partition::request_options()) {
    const bool valued = known.value == partition::RequestOption::Value::required;
    option(
        known.letter != 0 ? fmt::format("-{},--{}", known.letter, known.name)
                          : fmt::format("--{}", known.name),
        valued ? known.placeholder : "",
        [&request, name = known.name](const std::string& value) { request.set(name, value); },
        std::string(known.help));
  }
  parser_->option_defaults()->group("Options");
  return *this;
}

Arguments& Arguments::json(bool& wanted) { return flag("--json", wanted, "Print JSON"); }

Arguments& Arguments::state() {
  return option(
      "--state", "DIR", [](const std::string& path) { ::setenv("TESSERA_STATE", path.c_str(), 1); },
      "The daemon's state folder (default: $TESSERA_STATE, or ~/.local/state/tessera)");
}

void Arguments::parse(Words words) {
  try {
    parser_->parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", parser_->help());
    std::exit(0);
  } catch (const CLI::ParseError& problem) {
    throw BadInput("{}; see '{} --help'", problem.what(), parser_->get_name());
  }
}

}  // namespace tessera::kit
