#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tessera::partition {
struct Request;
}

namespace tessera::kit {

using Words = std::span<const std::string>;

// The options of one command. It is a facade over CLI11, whose header takes too long to compile to be
// included by every command. Names are as CLI11 takes them: "-u,--user". The last value of an option wins.
class Arguments {
 public:
  // `example` is one or more command lines, shown by --help.
  Arguments(const std::string& command, const std::string& summary, const std::string& example);
  ~Arguments();

  Arguments& flag(const std::string& names, bool& value, const std::string& help);
  Arguments& option(const std::string& names, std::string_view placeholder, std::string& value,
                    const std::string& help);
  // Repeatable; each use adds one value.
  Arguments& option(const std::string& names, std::string_view placeholder, std::vector<std::string>& values,
                    const std::string& help);
  // Calls `take` for each use. With an empty placeholder the value is optional, and needs "=".
  Arguments& option(const std::string& names, std::string_view placeholder,
                    std::function<void(const std::string&)> take, const std::string& help);
  // Repeatable, and each use may be a list with commas.
  Arguments& list(const std::string& names, std::string_view placeholder, std::vector<std::string>& values,
                  const std::string& help);
  Arguments& number(const std::string& names, int& value, const std::string& help, int least = 0);

  enum Need : bool { kOptional, kRequired };
  Arguments& operand(const std::string& name, std::string& value, const std::string& help,
                     Need need = kRequired);
  Arguments& operands(const std::string& name, std::vector<std::string>& values, const std::string& help,
                      Need need = kOptional);
  // The first operand ends the options, as for a command to run.
  Arguments& options_first();

  Arguments& request(partition::Request& request);  // the whole REQUEST grammar
  Arguments& json(bool& wanted);
  Arguments& state();  // --state, which sets TESSERA_STATE

  // Throws BadInput. For --help it prints the help and exits.
  void parse(Words words);

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace tessera::kit
