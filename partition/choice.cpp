#include "partition/choice.h"

#include <algorithm>

namespace tessera::partition {

Choice::Choice(const hw::Machine& machine, Ledger& ledger) : ledger_(ledger), marks_(machine.thing_count()) {
  for (Claim& claim : claims_) {
    claim.units.reserve(machine.unit_count());
    claim.wires.reserve(machine.thing_count());
    claim.fenced.reserve(machine.thing_count());
    claim.needs.reserve(machine.thing_count());
    claim.charges.reserve(ledger.counter_count());
  }
}

void Choice::begin(const Demand& demand, const State& state, Goal goal) noexcept {
  demand_ = &demand;
  state_ = &state;
  goal_ = goal;
  found_ = gave_up_ = false;
}

Claim& Choice::draft() {
  claims_[1 - best_].clear();
  return claims_[1 - best_];
}

bool Choice::submit(Cost cost) {
  const Claim& draft = claims_[1 - best_];
  if (!has_required(draft.units) || ledger_.overdraws(*demand_, *state_, draft.units)) return false;
  if (goal_ == Goal::every_shape) {
    keep_for_shape(cost);
  } else if (wants(cost)) {
    best_ = 1 - best_;
    cost_ = cost;
  }
  found_ = true;
  return true;
}

bool Choice::has_required(const hw::Things& units) {
  const hw::Things& required = demand_->required;
  if (required.empty()) return true;
  marks_.set(required);
  const bool all = marks_.count(units) == required.size();
  marks_.reset(required);
  return all;
}

void Choice::keep_for_shape(Cost cost) {
  const Claim& draft = claims_[1 - best_];
  const auto same = std::ranges::find_if(shapes_, [&](const auto& kept) {
    return kept.second.shape == draft.shape && kept.second.units.size() == draft.units.size();
  });
  if (same == shapes_.end()) {
    shapes_.emplace_back(cost, draft);
  } else if (cost < same->first) {
    *same = {cost, draft};
  }
}

const Claim* Choice::winner() noexcept {
  if (!found_) return nullptr;
  ledger_.charge(*demand_, *state_, claims_[best_]);
  return &claims_[best_];
}

std::vector<Claim> Choice::winners() {
  std::ranges::stable_sort(shapes_, {}, &std::pair<Cost, Claim>::first);
  std::vector<Claim> claims;
  for (auto& [cost, claim] : std::exchange(shapes_, {})) {
    ledger_.charge(*demand_, *state_, claim);
    claims.push_back(std::move(claim));
  }
  return claims;
}

}  // namespace tessera::partition
