// Says in one sentence why a demand does not start.

#include <algorithm>

#include "hw/lists.h"
#include "hw/text/words.h"
#include "partition/explain/alternatives.h"
#include "partition/explain/obstacles.h"
#include "partition/parts.h"

namespace tessera::partition {
namespace {

constexpr std::size_t kMostNamed = 3;
constexpr std::size_t kLongestList = 120;  // characters; the Explanation has the whole lists

// "a, b, c and 4 more".
std::string first_few(std::size_t count, const auto& describe) {
  std::vector<std::string> items;
  for (std::size_t i = 0; i < std::min(count, kMostNamed); ++i) items.push_back(describe(i));
  return join(items, ", ") + (count > kMostNamed ? fmt::format(" and {} more", count - kMostNamed) : "");
}

hw::Things those_in(const hw::Mask& mask, std::initializer_list<const hw::Things*> lists) {
  hw::Things found;
  for (const hw::Things* list : lists) {
    for (const hw::Thing thing : *list) {
      if (mask.test(thing)) found.add(thing);
    }
  }
  return hw::ascending(found);
}

class Explainer {
 public:
  Explainer(Engine& engine, const Ledger& ledger, const Demand& demand, const State& state,
            Explanation& result)
      : engine_(engine),
        machine_(engine.machine()),
        ledger_(ledger),
        demand_(demand),
        state_(state),
        result_(result) {}

  // What stands in the way of the placement that is nearest to being free, as clauses.
  std::vector<std::string> obstacles() {
    std::vector<std::string> clauses;
    const std::optional<Claim> claim = nearly_free(engine_, ledger_, demand_, state_);
    if (!claim) return clauses;
    note_failed(*claim);
    note_held(*claim);
    if (!result_.failed.empty()) clauses.push_back("down: " + names(result_.failed));
    if (!result_.held.empty()) clauses.push_back("in use: " + names(result_.held));
    if (const std::string lack = note_counters(*claim); !lack.empty()) clauses.push_back(lack);
    if (!result_.failed.empty()) return clauses;
    if (const std::optional<Claim> other = free_after_repair(engine_, ledger_, demand_, state_)) {
      note_failed(*other);
      clauses.push_back("it would start now with a repair of " + names(result_.failed));
    }
    return clauses;
  }

  // The layers that have too little for these units, or units that no layer serves.
  std::string note_counters(const Claim& claim) {
    hw::Mask units(machine_.thing_count());
    units.set(claim.units);
    std::string lack;
    for (const Demand::Amount& asked : demand_.amounts) note_layers(asked, units, lack);
    if (demand_.cores != 0) {
      for (const hw::Thing unit : claim.units) note_if_short({ledger_.cores_of(unit), demand_.cores});
    }
    if (short_.empty()) return lack;
    return first_few(short_.size(), [&](std::size_t i) { return shortage(short_[i]); });
  }

 private:
  void note_failed(const Claim& claim) {
    hw::Mask failed = engine_.empty_state().healthy;
    result_.failed = those_in(failed -= state_.healthy, {&claim.units, &claim.wires, &claim.needs});
  }

  void note_held(const Claim& claim) {
    hw::Mask busy = state_.held;
    if (!claim.shared) busy |= state_.shared;
    result_.held = those_in(busy, {&claim.units, &claim.wires, &claim.fenced});
  }

  void note_layers(const Demand::Amount& asked, const hw::Mask& units, std::string& lack) {
    const Resource& resource = ledger_.resources()[asked.resource];
    const Counter first = ledger_.first_counter(asked.resource);
    const bool one_is_enough = resource.mode == Resource::Mode::some_layer;
    hw::Mask unserved = units;
    for (Counter i = 0; i < resource.layers.size(); ++i) {
      const bool serves =
          one_is_enough ? ledger_.left(first + i, state_) >= asked.amount : resource.layers[i].leaf;
      if (serves) unserved.reset(resource.layers[i].units);
    }
    for (Counter i = 0; i < resource.layers.size(); ++i) {
      const std::int64_t nodes = (one_is_enough ? unserved : units).count(resource.layers[i].units) *
                                 std::int64_t{machine_.nodes_per_unit()};
      const std::int64_t times = resource.mode == Resource::Mode::every_node ? nodes : 1;
      const bool counts = !one_is_enough || resource.layers[i].count != 0;
      if (nodes != 0 && counts) note_if_short({first + i, asked.amount * times});
    }
    if (const hw::Thing unit = unserved.next(0); unit < unserved.size()) {
      lack = fmt::format("no layer of {} serves {}", resource.name, machine_.name_of(unit));
    }
  }

  void note_if_short(const Charge& charge) {
    if (ledger_.left(charge.counter, state_) >= charge.amount) return;
    short_.push_back(charge);
    result_.counters.push_back(charge.counter);
  }

  std::string shortage(const Charge& charge) const {
    const std::int64_t left = std::max<std::int64_t>(ledger_.left(charge.counter, state_), 0);
    return fmt::format("{} has {}{} of the {} needed", shortened(ledger_.name_of(charge.counter)), left,
                       state_.used[charge.counter] != 0 ? " left" : "", charge.amount);
  }

  static std::string shortened(const std::string& list) {
    if (list.size() <= kLongestList) return list;
    return list.substr(0, std::min(list.rfind(',', kLongestList), kLongestList)) + ",...";
  }

  std::string names(const hw::Things& things) const {
    hw::Things units;
    std::vector<hw::Thing> others;
    for (const hw::Thing thing : things)
      thing < machine_.unit_count() ? units.add(thing) : others.push_back(thing);
    std::string links = first_few(others.size(), [&](std::size_t i) { return machine_.name_of(others[i]); });
    if (units.empty()) return links;
    return shortened(machine_.spell(units)) + (others.empty() ? "" : " and " + links);
  }

  Engine& engine_;
  const hw::Machine& machine_;
  const Ledger& ledger_;
  const Demand& demand_;
  const State& state_;
  Explanation& result_;
  std::vector<Charge> short_;
};

}  // namespace

Explanation Engine::explain(const Demand& demand, const State& state) {
  if (find_any(demand, state)) return {"it fits now"};
  const bool cut_short = parts_->choice.gave_up();
  const bool never = !possible(demand);
  const State& judged = never ? empty_state() : state;
  Family& family = parts_->family(demand);

  Explanation result{demand.refusal};
  if (result.reason.empty()) {
    // The family speaks only of what the resources are not to blame for.
    Demand bare = demand;
    bare.amounts.clear();
    const Claim* found = find_any(bare, judged);
    const std::optional<Claim> unlimited = found ? std::optional(*found) : std::nullopt;
    std::vector<std::string> clauses{found ? "the resources do not suffice wherever it would fit"
                                           : family.shortfall(parts_->search(bare, judged))};
    Explainer explainer(*this, parts_->ledger, demand, judged, result);
    if (!never) std::ranges::move(explainer.obstacles(), std::back_inserter(clauses));
    if (unlimited && result.counters.empty()) {
      clauses.insert(clauses.begin() + 1, "for example, " + explainer.note_counters(*unlimited));
    }
    if (cut_short && !never) clauses.emplace_back("the search was cut short, so a placement may exist");
    result.reason = join(clauses, "; ");
  }
  result.alternatives = running_alternatives(*this, parts_->ledger.resources(), demand, judged,
                                             family.alternatives(parts_->search(demand, judged)));
  return result;
}

}  // namespace tessera::partition
