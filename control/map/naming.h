#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "control/map/destination.h"

namespace tessera::map {

// "4-7", or "4" alone.
struct NumberRange {
  // Throws BadInput unless both ends are from 0 to `most`.
  NumberRange(std::string_view text, std::string_view what, std::int64_t most = INT32_MAX);

  std::int64_t first;
  std::int64_t last;
};

// A destination's nodes by what users call them.
class NodeFinder {
 public:
  explicit NodeFinder(const Destination& destination);

  int at(std::int64_t index) const { return node_at_[index]; }
  // Empty if there is none, and several if they are the cores of one host.
  const std::vector<int>& named(std::string_view name);

 private:
  const Destination& destination_;
  std::vector<int> node_at_;
  std::unordered_map<std::string, std::vector<int>> named_;  // filled at the first question
};

}  // namespace tessera::map
