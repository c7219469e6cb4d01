#include "hw/culprits.h"

#include <algorithm>

namespace tessera::hw {
namespace {

// Each look at the health reads the whole machine, so a long list is cut off.
constexpr std::size_t kMostCulprits = 32;

// Moves one location that matters from `suspects` to `found`: the last of the shortest run of suspects which,
// with those found, stops more things than they do alone. Unlike a test of each suspect by itself, this also
// finds faults that only matter together, as two I/O links do.
void convict_one(const auto& working, std::vector<std::string>& suspects, std::vector<std::string>& found) {
  const std::uint32_t before = working(found);
  std::size_t harmless = 0;
  for (std::size_t harmful = suspects.size(); harmful - harmless > 1;) {
    const std::size_t middle = (harmless + harmful) / 2;
    std::vector<std::string> trial = found;
    trial.insert(trial.end(), suspects.begin(), suspects.begin() + middle);
    (working(trial) < before ? harmful : harmless) = middle;
  }
  found.push_back(std::move(suspects[harmless]));
  suspects.erase(suspects.begin() + harmless);
}

}  // namespace

std::vector<std::string> culprits(const Machine& machine, std::span<const std::string> down,
                                  const Things& stopped) {
  const auto working = [&](std::span<const std::string> locations) {
    return machine.health(locations).count(stopped);
  };
  const std::uint32_t in_the_end = working(down);
  std::vector<std::string> suspects(down.begin(), down.end());
  std::vector<std::string> found;
  while (found.size() < kMostCulprits && working(found) > in_the_end) convict_one(working, suspects, found);
  return found;
}

}  // namespace tessera::hw
