#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hw/things.h"

namespace tessera::hw {

// Names, numbered from 0 in the order in which they were first added: a cluster's nodes, or the switches
// of a file. A large topology.conf looks up millions, hence one text and one open-addressed table.
class Names {
 public:
  static constexpr std::uint32_t kMost = 1 << 20;

  // The name's number, old or new. Throws BadInput past the limit.
  std::uint32_t add(std::string_view name);
  // Adds the names of a hostlist, and returns their numbers in its order, repeats included.
  Things add_list(std::string_view hostlist);

  std::optional<std::uint32_t> find(std::string_view name) const;
  std::uint32_t size() const { return starts_.size() - 1; }
  // Lasts until the next add().
  std::string_view operator[](std::uint32_t number) const {
    return {text_.data() + starts_[number], starts_[number + 1] - starts_[number]};
  }
  // As a hostlist, in the given order.
  std::string spell(const Things& numbers) const;

 private:
  static constexpr std::uint32_t kVacant = ~std::uint32_t{0};

  std::size_t slot_of(std::string_view name) const;

  std::string text_;
  std::vector<std::uint32_t> starts_{0};
  std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(16, kVacant);  // at most a quarter full
};

}  // namespace tessera::hw
