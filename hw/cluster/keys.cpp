#include "hw/cluster/keys.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "hw/text/words.h"

namespace tessera::hw {
namespace {

constexpr auto kStructuralKeys = std::to_array<std::string_view>(
    {"block", "blocks", "block_sizes", "children", "cluster_default", "default", "dims", "nodes",
     "placements", "regions", "ring", "rings", "switch", "switches", "topology", "toruses"});

bool within_edits(std::string_view a, std::string_view b, int edits) {
  while (!a.empty() && !b.empty() && a[0] == b[0]) {
    a.remove_prefix(1);
    b.remove_prefix(1);
  }
  if (a.empty() || b.empty()) return std::ssize(a) + std::ssize(b) <= edits;
  return edits > 0 && (within_edits(a.substr(1), b, edits - 1) || within_edits(a, b.substr(1), edits - 1) ||
                       within_edits(a.substr(1), b.substr(1), edits - 1));
}

}  // namespace

void refuse_mistaken_keys(const Yaml& map, std::initializer_list<std::string_view> keys) {
  for (const Yaml& entry : map.entries()) {
    const std::string key = lower(entry.key());
    if (std::ranges::count(keys, key) > 0) continue;
    const auto meant = [&](std::string_view known) { return within_edits(key, known, 2) && !map[known]; };
    if (std::ranges::any_of(keys, meant) || std::ranges::count(kStructuralKeys, key) > 0) {
      entry.line().fail("unknown key '{}'; the keys here are {}", printable(entry.key()),
                        fmt::join(keys, ", "));
    }
  }
}

std::string hostlist_in(const Yaml& value) { return join(value.texts(), ","); }

}  // namespace tessera::hw
