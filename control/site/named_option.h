#pragma once

#include <string>
#include <utility>

namespace tessera {

// Splits "NAME=VALUE", or VALUE alone. A path may hold '=', but a name holds no '/'.
inline std::pair<std::string, std::string> name_and_value(const std::string& option) {
  const std::size_t at = option.find_first_of("=/");
  if (at == std::string::npos || option[at] == '/') return {"", option};
  return {option.substr(0, at), option.substr(at + 1)};
}

}  // namespace tessera
