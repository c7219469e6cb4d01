#include <getopt.h>

#include <algorithm>

#include "control/jobfile/slurm/options.h"

namespace tessera::jobfile::slurm {
namespace {

constexpr int kFirstLong = 256;  // getopt's code for options[0], above every letter

// The options as getopt_long wants them.
struct Tables {
  explicit Tables(const Options& options) {
    for (const Option& known : options) {
      const int value = known.value == Option::Value::none       ? no_argument
                        : known.value == Option::Value::required ? required_argument
                                                                 : optional_argument;
      if (known.letter != 0) letters.append(1, known.letter).append(value, ':');
      const auto first = std::ranges::find(options, known.name, &Option::name) - options.begin();
      if (&options[first] == &known)
        names.push_back({known.name.data(), value, nullptr, kFirstLong + static_cast<int>(first)});
    }
    names.push_back({});
  }

  std::string letters = "+:";
  std::vector<option> names;
};

[[noreturn]] void refuse_word(const Options& options, std::string_view word) {
  if (!word.starts_with("--")) throw BadInput("unknown option -{}", static_cast<char>(optopt));
  const std::string_view name = word.substr(0, word.find('='));
  if (optopt != 0) throw BadInput("{} takes no value", name);
  std::string meanings;
  for (const Option& known : options) {
    if (known.name.starts_with(name.substr(2))) meanings.append(" --").append(known.name);
  }
  throw meanings.empty() ? BadInput("unknown option {}", name)
                         : BadInput("{} may be any of{}", name, meanings);
}

void take(const Options& options, int code, std::string_view word) {
  if (code == ':') throw BadInput("{} needs a value", word);
  if (code == '?') refuse_word(options, word);
  const Option& known =
      code >= kFirstLong ? options[code - kFirstLong] : *std::ranges::find(options, code, &Option::letter);
  known.take(optarg != nullptr ? optarg : "");
}

}  // namespace

std::size_t read_options(const Options& options, std::span<const std::string> words,
                         std::span<const Line> lines) {
  if (words.empty()) return 0;
  const Tables tables(options);
  std::vector<char*> argv{const_cast<char*>("")};
  for (const std::string& word : words) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  for (optind = 0;;) {  // 0 also makes getopt forget an earlier list
    const std::size_t at = std::max(optind, 1) - 1;
    const int code = ::getopt_long(static_cast<int>(words.size()) + 1, argv.data(), tables.letters.c_str(),
                                   tables.names.data(), nullptr);
    if (code == -1) return optind - 1;
    if (lines.empty()) {
      take(options, code, words[at]);
    } else {
      lines[at].blame([&] { take(options, code, words[at]); });
    }
  }
}

std::string options_help(const Options& options) {
  std::string text;
  for (const Option& known : options) {
    if (known.help.empty() || &*std::ranges::find(options, known.name, &Option::name) != &known) continue;
    std::string usage = known.letter != 0 ? fmt::format("-{},--{}", known.letter, known.name)
                                          : fmt::format("--{}", known.name);
    if (known.value == Option::Value::required) usage += fmt::format(" {}", known.placeholder);
    if (known.value == Option::Value::optional) usage += fmt::format("[={}]", known.placeholder);
    text += fmt::format("  {:<31} {}\n", usage, known.help);
  }
  return text;
}

}  // namespace tessera::jobfile::slurm
