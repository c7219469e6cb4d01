// Families only answer whether a demand fits, so the obstacles are found from outside: start from the empty
// machine, where it fits, and bring back as much of the real state as leaves it fitting. What cannot be
// brought back is in the way. Asking each family for its cheapest conflict was turned down, because it
// would be a second search in every one of them.

#include "partition/explain/obstacles.h"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

namespace tessera::partition {
namespace {

// Past this many searches the obstacles are still true, but may not be the fewest.
constexpr int kMostSearches = 192;
constexpr std::uint32_t kPiecesPerRound = 16;

class Restoration {
 public:
  Restoration(Engine& engine, const Ledger& ledger, const Demand& demand, const State& real)
      : engine_(engine), ledger_(ledger), demand_(demand), real_(real) {}

  bool start(State relaxed) {
    relaxed_ = std::move(relaxed);
    const Claim* claim = engine_.find_any(demand_, relaxed_);
    if (claim) witness_ = *claim;
    return claim != nullptr;
  }

  void restore_failures() {
    hw::Mask failed = engine_.empty_state().healthy;
    restore_each(failed -= real_.healthy, [](State& state, const hw::Mask& some) { state.healthy -= some; });
  }

  void restore_jobs() {
    hw::Mask busy = real_.held;
    restore_each(busy |= real_.shared, [&](State& state, const hw::Mask& some) {
      hw::Mask held = some;
      hw::Mask shared = some;
      state.held |= held &= real_.held;
      state.shared |= shared &= real_.shared;
      if (demand_.cores == 0) return;
      for (hw::Thing unit = shared.next(0); unit < shared.size(); unit = shared.next(unit + 1)) {
        state.used[ledger_.cores_of(unit)] = real_.used[ledger_.cores_of(unit)];
      }
    });
  }

  void restore_counters() {
    trial_ = relaxed_;
    trial_.used = real_.used;
    search();
  }

  const Claim& witness() const { return witness_; }

 private:
  using Restore = std::function<void(State&, const hw::Mask&)>;

  // All at once if that works, and else in ever smaller pieces. The fullest pieces go back first, which
  // leaves the witness where there is least in the way.
  void restore_each(hw::Mask waiting, const Restore& restore) {
    for (std::uint32_t length = waiting.size(); searches_ < kMostSearches;) {
      for (const hw::Run piece : fullest_first(waiting, length)) {
        hw::Mask some(waiting.size());
        some.set(piece);
        trial_ = relaxed_;
        restore(trial_, some &= waiting);
        if (accept()) waiting -= some;
        if (searches_ == kMostSearches) break;
      }
      if (length == 1) return;
      length = (length + kPiecesPerRound - 1) / kPiecesPerRound;
    }
  }

  static std::vector<hw::Run> fullest_first(const hw::Mask& waiting, std::uint32_t length) {
    std::vector<hw::Run> pieces;
    for (hw::Thing at = waiting.next(0); at < waiting.size(); at = waiting.next(pieces.back().end())) {
      const hw::Thing first = at / length * length;
      pieces.push_back({first, std::min(length, waiting.size() - first)});
    }
    std::ranges::stable_sort(pieces, std::greater(), [&](hw::Run piece) { return waiting.count(piece); });
    return pieces;
  }

  bool accept() {
    if (!engine_.available(witness_, trial_)) return search();
    std::swap(relaxed_, trial_);
    return true;
  }

  bool search() {
    ++searches_;
    const Claim* claim = engine_.find_any(demand_, trial_);
    if (!claim) return false;
    witness_ = *claim;
    std::swap(relaxed_, trial_);
    return true;
  }

  Engine& engine_;
  const Ledger& ledger_;
  const Demand& demand_;
  const State& real_;
  State relaxed_;  // the witness fits it
  State trial_;
  Claim witness_;
  int searches_ = 0;
};

}  // namespace

std::optional<Claim> nearly_free(Engine& engine, const Ledger& ledger, const Demand& demand,
                                 const State& state) {
  Restoration restoration(engine, ledger, demand, state);
  if (!restoration.start(engine.empty_state())) return std::nullopt;
  restoration.restore_failures();
  restoration.restore_jobs();
  restoration.restore_counters();
  return restoration.witness();
}

std::optional<Claim> free_after_repair(Engine& engine, const Ledger& ledger, const Demand& demand,
                                       const State& state) {
  State repaired = state;
  repaired.healthy = engine.empty_state().healthy;
  Restoration restoration(engine, ledger, demand, state);
  if (repaired == state || !restoration.start(std::move(repaired))) return std::nullopt;
  restoration.restore_failures();
  return restoration.witness();
}

}  // namespace tessera::partition
