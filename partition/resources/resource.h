#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hw/machine.h"
#include "hw/text/source.h"
#include "partition/demand.h"
#include "partition/quota.h"

namespace tessera::partition {

// One entry of a resources.yaml: something that is counted over layers of nodes.
struct Resource {
  static constexpr std::int64_t kUnlimited = -1;
  // With these, no sum of charges can overflow.
  static constexpr std::int64_t kLargestAmount = 0xFFFF'FFFF;
  static constexpr std::int64_t kLargestCount = 1'000'000'000'000'000;

  enum class Mode : std::uint8_t {
    some_layer = 1,  // each node needs some layer with the amount left, and one layer is charged
    every_layer,     // every layer that the job touches is charged once
    every_node,      // the layers form a tree, and each is charged for every node that the job has in it
  };
  struct Variable {
    std::string name;
    std::int64_t value = 0;
  };
  struct Layer {
    hw::Things units;  // ascending
    std::int64_t count = 0;
    std::int64_t base = 0;               // in mode 3, with that of the layers below
    Quota::Layer parent = Quota::kNone;  // in mode 3
    bool leaf = true;
  };

  std::string name;
  Mode mode = Mode::some_layer;
  std::vector<Variable> variables;
  std::vector<Layer> layers;  // in file order; in mode 3 the root first, and parents before their children
};

// Reads a resources.yaml, or the same list under the key `resources` of a machine's file. Throws BadInput.
std::vector<Resource> read_resources(const hw::Machine& machine, const Source& source);

// Reads the value of --resources: "power:1000,sharp". Gives one entry for each resource of which it asks
// more than nothing. Throws BadInput.
std::vector<Demand::Amount> read_amounts(std::span<const Resource> resources, std::string_view text);
std::string amounts_text(std::span<const Resource> resources, std::span<const Demand::Amount> amounts);

}  // namespace tessera::partition
