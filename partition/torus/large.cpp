// The order of the search: neighbouring members before members with gaps, and within that tier by tier, until
// a tier has a place. Only that tier's places are scored, and only the winner is written out as a claim.

#include "partition/torus/large.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "partition/quota_bound.h"
#include "partition/torus/menu.h"
#include "partition/torus/room.h"
#include "partition/torus/walk.h"

namespace tessera::partition::torus {
namespace {

// Finding members with gaps is finding a biclique, so long rings need a bound. No machine that IBM built
// reaches it.
constexpr std::int64_t kMostSteps = 4'000'000;
constexpr std::int64_t kStepsPerClaim = 16;
// Once so many places have been scored, the tier's later forms are not tried.
constexpr int kEnoughScored = 48;

// The parts of Cost::room, each below the next.
constexpr std::int64_t kPerSlack = std::int64_t{1} << 10;
constexpr std::int64_t kLargestLost = std::int64_t{1} << 40;
constexpr std::int64_t kWithGaps = std::int64_t{1} << 32;  // in Cost::locality

template <class Word>
class WordWide final : public LargeBlocks {
 public:
  WordWide(const Hardware& hardware, const SmallBlocks& small)
      : hardware_(hardware), small_(small), grid_(hardware) {}

  void propose(const Search& search, const Plan& plan, Proposals& proposals) override {
    grid_.read(search.usable);
    if (grid_.free_count() * kMidplaneNodes < static_cast<int>(search.count)) return;
    begin(search, plan, proposals);
    const std::span<const Form> forms = plan.size(search.count).forms;
    if (proposals.goal() == Proposals::Goal::every_shape) {
      place_each(forms);
    } else if (!place_best_tier(forms, false) && plan.gaps) {
      place_best_tier(forms, true);
    }
    if (budget_ < 0 && !beyond_quota_) proposals.give_up();
  }

 private:
  struct Place {
    Block block;
    Cost cost;
  };

  void begin(const Search& search, const Plan& plan, Proposals& proposals) {
    search_ = &search;
    plan_ = &plan;
    proposals_ = &proposals;
    budget_ = kMostSteps;
    surveyed_ = refused_ = beyond_quota_ = false;
    broken_rings_ = grid_.broken_rings();
    required_ = {};
    for (const hw::Run run : search.demand.required.runs()) {
      for (auto midplane = static_cast<int>(run.first / kBoards); Hardware::board(midplane) < run.end();
           ++midplane) {
        required_.add_member(hardware_.coordinates_of(midplane));
      }
    }
  }

  bool place_best_tier(std::span<const Form> forms, bool gaps) {
    for (auto first = forms.begin(); first != forms.end() && budget_ >= 0;) {
      const auto end =
          std::find_if(first, forms.end(), [&](const Form& form) { return form.tier != first->tier; });
      if (first->detours != 0 && broken_rings_ == 0) break;
      if (place({first, end}, gaps)) return true;
      first = end;
    }
    return false;
  }

  void place_each(std::span<const Form> forms) {
    std::vector<Coordinates> served;
    for (const Form& form : forms) {
      if (form.detours != 0 && std::ranges::count(served, lengths_of(form.block)) != 0) continue;
      if (place({&form, 1}, false) || (plan_->gaps && place({&form, 1}, true)))
        served.push_back(lengths_of(form.block));
    }
  }

  bool worth_walking(const Form& form, bool gaps) const {
    if ((form.detours & ~broken_rings_) != 0) return false;
    const auto can_skip = [](const Wiring& wiring, int ring) {
      return wiring.members != 1 && wiring.length() < ring;
    };
    return !gaps || !std::ranges::equal(form.block, hardware_.lengths(), std::not_fn(can_skip));
  }

  // The engine nearly always takes the best place. Once it has refused one, each new best is put to it at
  // once.
  bool place(std::span<const Form> forms, bool gaps) {
    score(forms, gaps);
    if (!best_ || refused_ || offer(*best_)) return best_.has_value();
    refused_ = true;
    beyond_quota_ = !quota_bound_.allows(*search_, search_->count / kBoardNodes);
    if (beyond_quota_) budget_ = -1;
    if (!beyond_quota_) score(forms, gaps);
    return !beyond_quota_ && best_;
  }

  void score(std::span<const Form> forms, bool gaps) {
    best_.reset();
    scored_ = 0;
    for (const Form& form : forms) {
      if (!worth_walking(form, gaps)) continue;
      const Cost base{form.tier + (gaps ? kWithGaps : 0), form.rank};
      const auto visit = [&](const Block& block, Word corners) {
        consider(block, corners, base);
        return budget_ >= 0 && !(best_ && (goal() == Proposals::Goal::any || (gaps && scored_enough())));
      };
      if (!Walk(grid_, form.block, gaps, budget_, visit).run(plan_->midplane) || (best_ && scored_enough()))
        return;
    }
  }

  Proposals::Goal goal() const { return proposals_->goal(); }
  bool least_blocking() const { return search_->demand.request.method == Method::least_blocking; }
  bool scored_enough() const { return scored_ >= kEnoughScored && !least_blocking(); }

  void consider(Block block, Word corners, Cost base) {
    if (goal() == Proposals::Goal::any) {
      for (; corners != 0 && !best_; corners &= corners - 1) weigh(block, lowest_bit(corners), base);
      return;
    }
    if (!std::exchange(surveyed_, true))
      least_blocking() ? menu_.find_idle(search_->count / kMidplaneNodes) : largest_.find();
    scored_ += count_bits(corners);
    cells_.aim(block);
    for (const bool by_cells = !least_blocking(); corners != 0; corners &= corners - 1) {
      const int corner = lowest_bit(corners);
      const Cost cost{base.locality, base.room + (by_cells ? cells_.slack(corner) * kPerSlack : 0)};
      if (!best_ || cost.room < best_->cost.room) weigh(block, corner, cost);
    }
  }

  // Adds the dearer parts of the cost, and keeps the place if it is still the best.
  void weigh(Block& block, int corner, Cost cost) {
    grid_.move(block, corner);
    const Footprint taken(block, hardware_.lengths());
    --budget_;
    if (!taken.contains(required_)) return;
    if (surveyed_ && least_blocking()) cost.room += menu_.blocked_by(taken) * kPerSlack;
    if (surveyed_ && !least_blocking() && !largest_.one_survives(taken)) cost.room += kLargestLost;
    if (best_ && cost >= best_->cost) return;
    if (!refused_ || offer({block, cost})) best_ = {block, cost};
  }

  bool offer(const Place& place) {
    budget_ -= kStepsPerClaim;
    if (search_->count < kMidplaneNodes) {
      const Block& block = place.block;
      const int midplane =
          hardware_.midplane_at({block[0].start, block[1].start, block[2].start, block[3].start});
      return small_.propose_in(midplane, *search_, place.cost, *proposals_);
    }
    claim_large(hardware_, place.block, proposals_->draft());
    return proposals_->submit(place.cost);
  }

  const Hardware& hardware_;
  const SmallBlocks& small_;
  Grid<Word> grid_;
  LargestFree<Word> largest_{grid_};
  Cells<Word> cells_{grid_};
  Menu<Word> menu_{grid_};
  QuotaBound quota_bound_{Hardware::board(hardware_.midplanes())};

  // Of one search.
  const Search* search_ = nullptr;
  const Plan* plan_ = nullptr;
  Proposals* proposals_ = nullptr;
  Footprint required_;
  unsigned broken_rings_ = 0;
  std::int64_t budget_ = 0;
  bool surveyed_ = false;  // `largest_` or `menu_` is of this state
  bool refused_ = false;   // the engine has turned a place down
  bool beyond_quota_ = false;
  std::optional<Place> best_;
  int scored_ = 0;
};

}  // namespace

std::unique_ptr<LargeBlocks> LargeBlocks::make(const Hardware& hardware, const SmallBlocks& small) {
  if (hardware.stride(hardware.nesting()[kOuter]) <= 64)
    return std::make_unique<WordWide<std::uint64_t>>(hardware, small);
  return std::make_unique<WordWide<WideWord>>(hardware, small);
}

}  // namespace tessera::partition::torus
