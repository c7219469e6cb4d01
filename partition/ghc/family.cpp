#include "partition/ghc/family.h"

#include <algorithm>

#include "hw/text/error.h"
#include "hw/text/words.h"
#include "partition/ghc/check.h"
#include "partition/ghc/reach.h"
#include "partition/ghc/search/exact.h"
#include "partition/ghc/search/hilbert.h"
#include "partition/ghc/search/lines.h"
#include "partition/ghc/search/local.h"
#include "partition/options.h"

namespace tessera::partition::ghc {
namespace {

constexpr int kMostIslandsScored = 8;

// All that follows from the network's health, worked out again only when that changes.
class Condition {
 public:
  explicit Condition(const Hypercube& cube) : parts_(cube), reach_(cube, parts_), detours_(parts_) {}

  Condition& update(const hw::Mask& healthy) {
    if (!parts_.update(healthy)) return *this;
    reach_.update();
    detours_stale_ = true;
    return *this;
  }

  Reach& reach() { return reach_; }
  const Detours& detours() {
    if (std::exchange(detours_stale_, false)) detours_.update();
    return detours_;
  }

 private:
  Parts parts_;
  Reach reach_;
  Detours detours_;
  bool detours_stale_ = false;
};

class HypercubeFamily final : public Family {
 public:
  explicit HypercubeFamily(const Hypercube& cube)
      : cube_(cube),
        nodes_{0, cube.nodes().size()},
        intact_(cube),
        damaged_(cube),
        census_(cube.grid().size()),
        free_(nodes_.count),
        chosen_(nodes_.count),
        stock_(cube),
        selection_(stock_),
        judge_(stock_),
        lines_(stock_, selection_, judge_),
        local_(stock_, selection_, judge_),
        exact_(stock_, selection_, judge_),
        hilbert_(stock_, selection_, judge_) {}

  void prepare(Demand& demand) const override {
    refuse_boxes(demand.request, cube_.kind());
    refuse_grouping(demand.request, "a hypercube, which packs every job as tightly as it can");
  }

  void propose(const Search& search, Proposals& proposals) override {
    if (search.usable.count(nodes_) < search.count || search.demand.required.size() > search.count) return;
    take_census(search);
    int scored = 0;
    for (std::uint32_t island = 0; island < reach().islands() && scored < kMostIslandsScored; ++island) {
      if (census_[island] < search.count || !open(search, island)) continue;
      scored += propose_here(search, proposals) ? 1 : 0;
      for (const hw::Thing node : search.demand.required) search.quota.give_back(node);
      if (proposals.done()) return;
    }
  }

  bool joined(const Claim& claim, const hw::Mask& healthy) override {
    survey(healthy);
    const auto with_first = [&](hw::Thing node) { return island_of(node) == island_of(claim.units.front()); };
    return reach().islands() == 1 || std::ranges::all_of(claim.units, with_first);
  }

  std::optional<std::string> check(const Demand& /*demand*/, const Claim& claim) const override {
    return check_form(cube_, claim);
  }
  std::optional<std::string> check_health(const Claim& claim, const hw::Mask& healthy) const override {
    return check_reach(cube_, claim, healthy);
  }

  std::string shortfall(const Search& search) override {
    const hw::Things& required = search.demand.required;
    for (const hw::Thing node : required) {
      if (!search.usable.test(node))
        return fmt::format("it requires {}, which is not free", cube_.nodes()[node]);
    }
    const std::uint32_t most = largest(search);
    const std::uint32_t free = search.usable.count(nodes_);
    const std::string wanted = counted(search.count, "node");
    if (free < search.count) return fmt::format("it needs {}, and can have only {}", wanted, free);
    if (required.empty())
      return fmt::format("it needs {}, and at most {} of the {} free reach each other", wanted, most, free);
    const std::string_view first = cube_.nodes()[required.front()];
    for (const hw::Thing node : required) {
      if (island_of(node) != island_of(required.front()))
        return fmt::format("{} cannot reach {}", first, cube_.nodes()[node]);
    }
    return fmt::format("it needs {}, and {} is cut off with only {}", wanted, first,
                       census_[island_of(required.front())]);
  }

  // A request has nothing here but its size and its lists, and the engine varies those.
  std::vector<Request> alternatives(const Search& /*search*/) override { return {}; }

  std::uint32_t largest(const Search& search) override {
    take_census(search);
    return std::ranges::max(std::span(census_).first(reach().islands()));
  }

 private:
  Reach& reach() const { return condition_->reach(); }
  std::uint32_t island_of(hw::Thing node) const { return reach().island(cube_.point_of(node)); }

  // The nodes of a failed switch are never usable, but a caller's own state may forget to say so.
  void load_usable(const Search& search) {
    const auto words = free_.words();
    std::ranges::copy(search.usable.words().first(words.size()), words.begin());
    words.back() &= ~hw::Mask::Word{0} >> (-nodes_.count % hw::Mask::kWordBits);
    if (search.state.healthy.all(hw::Run{cube_.first_thing(), cube_.grid().size()})) return;
    for (Point point = 0; point < cube_.grid().size(); ++point) {
      if (!search.state.healthy.test(cube_.first_thing() + point)) free_.reset(cube_.nodes_at(point));
    }
  }

  void survey(const hw::Mask& healthy) {
    const bool intact = healthy.all(hw::Run{cube_.first_thing(), cube_.thing_count()});
    condition_ = intact ? &intact_ : &damaged_.update(healthy);
  }

  // Counts the usable nodes of each island.
  void take_census(const Search& search) {
    survey(search.state.healthy);
    load_usable(search);
    census_[0] = free_.count(nodes_);
    if (reach().islands() == 1) return;
    std::fill_n(census_.begin(), reach().islands(), 0);
    for (Point point = 0; point < cube_.grid().size(); ++point) {
      census_[reach().island(point)] += free_.count(cube_.nodes_at(point));
    }
  }

  // If the island has the required nodes, charges them to the quota and leaves its other nodes in `free_`.
  bool open(const Search& search, std::uint32_t island) {
    if (reach().islands() > 1) {
      load_usable(search);
      for (Point point = 0; point < cube_.grid().size(); ++point) {
        if (reach().island(point) != island) free_.reset(cube_.nodes_at(point));
      }
    }
    if (!free_.all(search.demand.required)) return false;
    free_.reset(search.demand.required);
    for (const hw::Thing node : search.demand.required) search.quota.take(node);
    return true;
  }

  bool propose_here(const Search& search, Proposals& proposals) {
    if (!choose_first(search)) return false;
    const bool choice =
        search.count > search.demand.required.size() && proposals.goal() != Proposals::Goal::any;
    const Cost cost = choice ? choose_best(search) : Cost{};
    if (!proposals.wants(cost)) return true;
    chosen_.set(search.demand.required);
    Claim& claim = proposals.draft();
    add_runs(chosen_, 0, claim.units);
    reach().list_needs(claim);
    return proposals.submit(cost);
  }

  // The first nodes that the quota allows. If they are too few, so is any other choice.
  bool choose_first(const Search& search) {
    const Quota& quota = search.quota;
    if (std::ranges::any_of(search.demand.required, [&](hw::Thing node) { return quota.room(node) < 0; }))
      return false;
    chosen_.clear();
    std::uint32_t lacking = search.count - search.demand.required.size();
    std::size_t word = 0;
    for (; !quota.binds() && word < free_.words().size() && lacking >= hw::Mask::kWordBits; ++word) {
      lacking -= std::popcount(chosen_.words()[word] = free_.words()[word]);
    }
    for (auto node = free_.next(word * hw::Mask::kWordBits); lacking > 0 && node < nodes_.count;
         node = free_.next(node + 1)) {
      if (quota.room(node) <= 0) continue;
      quota.take(node);
      chosen_.set(node);
      --lacking;
    }
    if (quota.binds()) {
      for (hw::Thing node = chosen_.next(0); node < nodes_.count; node = chosen_.next(node + 1))
        quota.give_back(node);
    }
    return lacking == 0;
  }

  Cost choose_best(const Search& search) {
    stock_.gather(free_, search.demand.required, search.count, search.quota);
    selection_.begin(condition_->detours());
    judge_.begin(search.state);
    if (search.demand.request.method == Method::baseline) {
      hilbert_.run();
    } else if (!lines_.run()) {
      local_.run();
      exact_.run();
    }
    chosen_.clear();
    for (const auto [site, count] : judge_.best()) {
      hw::Thing node = stock_.sites()[site].first;
      for (std::uint32_t i = 0; i < count; ++i, node = free_.next(node + 1)) chosen_.set(node);
    }
    return judge_.cost();
  }

  const Hypercube& cube_;
  hw::Run nodes_;
  // Two, since the engine asks about the healthy machine between questions about the real one.
  Condition intact_;
  Condition damaged_;
  Condition* condition_ = &intact_;
  std::vector<std::uint32_t> census_;  // by island
  hw::Mask free_;
  hw::Mask chosen_;

  Stock stock_;
  Selection selection_;
  Judge judge_;
  LineSearch lines_;
  LocalSearch local_;
  ExactSearch exact_;
  HilbertSearch hilbert_;
};

}  // namespace

std::unique_ptr<Family> make_family(const hw::ghc::Hypercube& cube) {
  return std::make_unique<HypercubeFamily>(cube);
}

}  // namespace tessera::partition::ghc
