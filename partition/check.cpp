// The independent checker. It works from the resources as they were read, thing by thing, and shares no
// index, filter or arithmetic with the search, so that a bug there cannot hide itself here.

#include <algorithm>
#include <map>

#include "hw/text/words.h"
#include "partition/parts.h"

namespace tessera::partition {
namespace {

using Problem = std::optional<std::string>;

class Checker {
 public:
  Checker(const hw::Machine& machine, const Ledger& ledger, const Demand& demand, const Claim& claim,
          const State& state)
      : machine_(machine),
        ledger_(ledger),
        demand_(demand),
        claim_(claim),
        state_(state),
        taken_(machine.thing_count()) {}

  Problem run(const hw::Mask& in_view) {
    if (!demand_.refusal.empty()) return demand_.refusal;
    if (Problem problem = bounds()) return problem;
    if (Problem problem = units(in_view)) return problem;
    if (Problem problem = conflicts()) return problem;
    if (Problem problem = health()) return problem;
    if (Problem problem = count()) return problem;
    if (Problem problem = lists()) return problem;
    return charges();
  }

 private:
  std::string about(hw::Thing thing, std::string_view clause) const {
    return fmt::format("{} {}", machine_.name_of(thing), clause);
  }

  Problem bounds() const {
    const auto within = [](const hw::Things& things, std::uint32_t end) {
      return std::ranges::all_of(things.runs(), [&](hw::Run run) { return run.end() <= end; });
    };
    const auto known = [&](const Charge& charge) { return charge.counter < ledger_.counter_count(); };
    const std::uint32_t things = machine_.thing_count();
    if (within(claim_.units, machine_.unit_count()) && within(claim_.wires, things) &&
        within(claim_.fenced, things) && within(claim_.needs, things) &&
        std::ranges::all_of(claim_.charges, known)) {
      return std::nullopt;
    }
    return "the claim names something that the machine does not have";
  }

  Problem units(const hw::Mask& in_view) {
    for (const hw::Thing unit : claim_.units) {
      if (taken_.test(unit)) return about(unit, "is in the claim twice");
      if (!in_view.test(unit)) return about(unit, "is not in the job's topology");
      if (!claim_.shared && state_.shared.test(unit)) return about(unit, "is shared by other jobs");
      taken_.set(unit);
    }
    return std::nullopt;
  }

  Problem conflicts() const {
    for (const hw::Things* things : {&claim_.units, &claim_.wires, &claim_.fenced}) {
      for (const hw::Thing thing : *things) {
        if (state_.held.test(thing)) return about(thing, "is held already");
        if (things == &claim_.fenced && state_.shared.test(thing))
          return about(thing, "is shared by other jobs");
      }
    }
    return std::nullopt;
  }

  Problem health() const {
    for (const hw::Things* things : {&claim_.units, &claim_.wires, &claim_.needs}) {
      for (const hw::Thing thing : *things) {
        if (!state_.healthy.test(thing)) return about(thing, "does not work");
      }
    }
    return std::nullopt;
  }

  Problem count() const {
    const std::uint32_t nodes = claim_.units.size() * machine_.nodes_per_unit();
    if (std::ranges::count(demand_.counts, nodes) == 0) {
      return fmt::format("the job does not ask for {}", counted(nodes, "node"));
    }
    if (claim_.shared == (demand_.cores != 0)) return std::nullopt;
    return claim_.shared ? "the job needs whole nodes" : "the job needs only some cores of each node";
  }

  Problem lists() const {
    for (const hw::Thing unit : demand_.required) {
      if (!taken_.test(unit)) return about(unit, "is required by -w, but missing");
    }
    for (const hw::Thing unit : demand_.excluded) {
      if (taken_.test(unit)) return about(unit, "is excluded by -x");
    }
    if (demand_.pool.empty() || taken_.count(demand_.pool) == claim_.units.size()) return std::nullopt;
    return "the claim has nodes that -w does not list";
  }

  Problem charges() {
    for (const Demand::Amount& asked : demand_.amounts) {
      if (Problem problem = work_out(asked)) return problem;
    }
    if (demand_.cores != 0) {
      for (const hw::Thing unit : claim_.units) due_[ledger_.cores_of(unit)] = demand_.cores;
    }
    for (const auto& [counter, amount] : due_) {
      if (amount > ledger_.left(counter, state_)) return ledger_.name_of(counter) + " would be overdrawn";
    }
    for (const Charge& charge : claim_.charges) due_[charge.counter] -= charge.amount;
    for (const auto& [counter, amount] : due_) {
      if (amount != 0) return fmt::format("the charge to {} is off by {}", ledger_.name_of(counter), -amount);
    }
    return std::nullopt;
  }

  // Adds what one resource must be charged to `due_`, and sees that a layer serves each unit.
  Problem work_out(const Demand::Amount& asked) {
    const Resource& resource = ledger_.resources()[asked.resource];
    hw::Mask unserved = taken_;
    std::vector<Counter> able;  // in mode 1, the layers that could pay
    Counter counter = ledger_.first_counter(asked.resource);
    for (auto layer = resource.layers.begin(); layer != resource.layers.end(); ++layer, ++counter) {
      const std::int64_t nodes = std::int64_t{taken_.count(layer->units)} * machine_.nodes_per_unit();
      if (nodes == 0) continue;
      if (resource.mode != Resource::Mode::some_layer) {
        due_[counter] = asked.amount * (resource.mode == Resource::Mode::every_node ? nodes : 1);
      } else if (ledger_.left(counter, state_) >= asked.amount) {
        able.push_back(counter);
      } else {
        continue;
      }
      if (layer->leaf) unserved.reset(layer->units);
    }
    if (const hw::Thing unit = unserved.next(0); unit < unserved.size()) {
      return about(unit,
                   fmt::format("is in no layer that can give it {} of {}", asked.amount, resource.name));
    }
    if (!able.empty()) due_[payer(able)] = asked.amount;
    return std::nullopt;
  }

  // The first able layer pays. But a claim may have been planned on a busier machine, where that one was
  // spent, so any able layer that the claim charges will do.
  Counter payer(const std::vector<Counter>& able) const {
    for (const Charge& charge : claim_.charges) {
      if (std::ranges::binary_search(able, charge.counter)) return charge.counter;
    }
    return able.front();
  }

  const hw::Machine& machine_;
  const Ledger& ledger_;
  const Demand& demand_;
  const Claim& claim_;
  const State& state_;
  hw::Mask taken_;  // the claim's units
  std::map<Counter, std::int64_t> due_;
};

}  // namespace

std::optional<std::string> Engine::check(const Demand& demand, const Claim& claim, const State& state) const {
  Checker checker(machine(), parts_->ledger, demand, claim, state);
  if (Problem problem = checker.run(parts_->scopes[demand.topology].things)) return problem;
  if (Problem problem = parts_->family(demand).check(demand, claim)) return problem;
  return parts_->family(demand).check_health(claim, state.healthy);
}

}  // namespace tessera::partition
