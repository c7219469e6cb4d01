#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runjob/mapping/mapping.h"
#include "runjob/mapping/target.h"
#include "runjob/mapping/traffic.h"

namespace tessera::mapping {

// How much work the search may do. It is counted in steps and never by the clock.
enum class Effort : std::uint8_t { fast, normal, best };
Effort parse_effort(std::string_view word);

// What one method achieved.
struct Attempt {
  std::string method;
  Bytes sum_com = 0;
};

struct Options {
  Effort effort = Effort::normal;
  std::uint64_t seed = 1;
  int threads = 0;  // 0 for every core; the mapping is the same with any number
  // Goes on to search all mappings, for up to kMostExactRanks ranks.
  bool exact = false;
  // Above 0, the search sees only the pairs that exchange more than this share of the heaviest pair's bytes.
  double sparse_factor = 0;
  // Told what is about to be done. It is called on the thread that called map().
  std::function<void(std::string_view stage)> progress{};
};

inline constexpr int kMostExactRanks = 16;

struct Result {
  Mapping mapping;
  Bytes sum_com = 0;
  std::string method;                 // the one that won
  std::vector<Attempt> attempts;      // all of them, the identity first
  std::optional<Attempt> best_order;  // on a whole torus or mesh, with a name such as "ACDBET"
  bool optimal = false;               // proven so
};

// Places the ranks so that Sum-Com is low: never higher than that of the identity or of any ABCDET order.
// Throws BadInput if the ranks outnumber the slots. Threads may call it at the same time.
Result map(const Traffic& traffic, const Target& target, const Options& options = {});
// For ranks that already run: a mapping onto just the slots that they occupy, and no worse than theirs.
Result remap(const Traffic& traffic, const Target& target, const Mapping& placed,
             const Options& options = {});

}  // namespace tessera::mapping
