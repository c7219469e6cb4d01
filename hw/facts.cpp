#include "hw/facts.h"

#include <fmt/format.h>

namespace tessera::hw {
namespace {

std::string spelled(const auto& single) { return fmt::format("{}", single); }

template <class T>
std::string spelled(const std::vector<T>& list) {
  return fmt::format("{}", fmt::join(list, ","));
}

}  // namespace

std::string Fact::text() const {
  return std::visit([](const auto& held) { return spelled(held); }, value);
}

}  // namespace tessera::hw
