#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace tessera::hw {

// Something that a topology says in its own terms, for commands to print without understanding it.
struct Fact {
  std::string key;  // snake_case, as --json prints it
  std::variant<std::int64_t, bool, std::string, std::vector<std::int64_t>, std::vector<std::string>> value;

  // The value as text, with commas in a list.
  std::string text() const;
};

using Facts = std::vector<Fact>;

}  // namespace tessera::hw
