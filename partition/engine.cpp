// The fast path. A decision is a few passes over the masks to find what is usable, one call of the family
// for each count that could fit, and the charges of the winner. Preparing, checking and explaining have
// files of their own.

#include "partition/engine.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "partition/parts.h"

namespace tessera::partition {
namespace {

using Goal = Proposals::Goal;

Ledger open_ledger(const hw::Machine& machine, const Source& resources, std::span<const View> views) {
  Ledger ledger(machine, read_resources(machine, resources));
  for (const View& view : views) {
    // A unit of several nodes is booted for one job.
    if (!view.share_nodes || view.cores_per_node == 0 || machine.nodes_per_unit() > 1) continue;
    ledger.share(machine.topologies()[view.topology]->whole().units, view.cores_per_node);
  }
  return ledger;
}

// In one pass, since on a large machine this is most of the engine's own time.
void find_free(const hw::Mask& things, const State& state, hw::Mask& free) {
  const hw::Mask::Word* __restrict in_view = things.words().data();
  const hw::Mask::Word* __restrict healthy = state.healthy.words().data();
  const hw::Mask::Word* __restrict held = state.held.words().data();
  const std::span<hw::Mask::Word> words = free.words();
  for (std::size_t i = 0; i < words.size(); ++i) words[i] = in_view[i] & healthy[i] & ~held[i];
}

}  // namespace

Engine::Parts::Parts(std::shared_ptr<const hw::Machine> modelled, const Source& resources,
                     std::span<const View> views)
    : machine(std::move(modelled)),
      nodes_per_unit(machine->nodes_per_unit()),
      units{0, machine->unit_count()},
      ledger(open_ledger(*machine, resources, views)),
      choice(*machine, ledger),
      usable(machine->thing_count()),
      part(usable) {
  empty = {hw::Mask(usable.size(), true), usable, usable, std::vector<std::int64_t>(ledger.counter_count())};
  for (const auto& topology : machine->topologies()) {
    hw::Mask things = empty.healthy;
    things.reset(units);
    things.set(topology->whole().units);
    const std::uint32_t nodes = things.count(units) * nodes_per_unit;
    scopes.push_back({make_family(*machine, *topology), std::move(things), nodes});
  }
}

Search Engine::Parts::search(const Demand& demand, const State& state) noexcept {
  find_free(scopes[demand.topology].things, state, usable);
  if (demand.cores == 0 && ledger.has_cores()) usable -= state.shared;
  usable.reset(demand.excluded);
  if (!demand.pool.empty()) {
    part.clear();
    part.set(units);
    part.reset(demand.pool);
    usable -= part;
  }
  return {demand, demand.least_nodes(), usable, state, ledger.narrow(demand, state, usable)};
}

void Engine::Parts::choose(const Demand& demand, const State& state, Goal goal) noexcept {
  choice.begin(demand, state, goal);
  if (!demand.refusal.empty()) return;
  Search question = search(demand, state);
  if (!usable.all(demand.required)) return;
  auto count = demand.counts.begin();
  if (demand.counts.size() > 1) {
    const std::uint32_t most = ledger.most_units(demand, usable) * nodes_per_unit;
    count = std::ranges::lower_bound(demand.counts, most, std::greater());
  }
  while (count != demand.counts.end()) {
    question.count = *count;
    propose(question);
    if (choice.found() || ++count == demand.counts.end()) return;
    question.count = *count;
    count = std::lower_bound(count, demand.counts.end(), family(demand).ceiling(question), std::greater());
  }
}

void Engine::Parts::propose(const Search& search) noexcept {
  const Demand& demand = search.demand;
  // A job that shares goes first where others do, which keeps whole nodes for the jobs that need them.
  if (demand.cores != 0 && choice.goal() == Goal::best) {
    part = usable;
    part.reset(units);
    std::ranges::transform(search.state.shared.words(), part.words(), part.words().begin(), std::bit_or());
    part &= usable;
    if (part.count(units) >= search.count && part.all(demand.required)) {
      family(demand).propose({demand, search.count, part, search.state, search.quota}, choice);
      if (choice.found()) return;
    }
  }
  family(demand).propose(search, choice);
}

Engine::Engine(std::shared_ptr<const hw::Machine> machine, const Source& resources,
               std::span<const View> views)
    : parts_(std::make_unique<Parts>(std::move(machine), resources, views)) {}
Engine::Engine(Engine&&) noexcept = default;
Engine& Engine::operator=(Engine&&) noexcept = default;
Engine::~Engine() = default;

const hw::Machine& Engine::machine() const { return *parts_->machine; }
const State& Engine::empty_state() const { return parts_->empty; }

const Claim* Engine::find(const Demand& demand, const State& state) noexcept {
  parts_->choose(demand, state, Goal::best);
  return parts_->choice.winner();
}

const Claim* Engine::find_any(const Demand& demand, const State& state) noexcept {
  parts_->choose(demand, state, Goal::any);
  return parts_->choice.winner();
}

const Claim* Engine::find_again(const Demand& demand, const State& state, const Claim& old) noexcept {
  const std::uint32_t count = old.units.size() * parts_->nodes_per_unit;
  if (demand.refusal.empty() && std::ranges::binary_search(demand.counts, count, std::greater())) {
    parts_->choice.begin(demand, state, Goal::best);
    Search search = parts_->search(demand, state);
    search.count = count;
    parts_->family(demand).mend(search, old, parts_->choice);
    if (parts_->choice.found()) return parts_->choice.winner();
  }
  return find(demand, state);
}

bool Engine::possible(const Demand& demand) noexcept {
  parts_->choose(demand, parts_->empty, Goal::any);
  return parts_->choice.found() || parts_->choice.gave_up();
}

Engine::Decision Engine::decide(const Demand& demand, const State& state) noexcept {
  if (const Claim* claim = find(demand, state)) return {Verdict::placed, claim};
  return {possible(demand) ? Verdict::wait : Verdict::never, nullptr};
}

bool Engine::works(const Claim& claim, const hw::Mask& healthy) const noexcept {
  const auto joined = [&](const Parts::Scope& scope) { return scope.family->joined(claim, healthy); };
  return claim.works(healthy) && std::ranges::all_of(parts_->scopes, joined);
}

bool Engine::available(const Claim& claim, const State& state) const noexcept {
  const auto affordable = [&](const Charge& charge) {
    return charge.amount <= parts_->ledger.left(charge.counter, state);
  };
  return !state.held.any(claim.units) && !state.held.any(claim.wires) && !state.held.any(claim.fenced) &&
         (claim.shared || !state.shared.any(claim.units)) && !state.shared.any(claim.fenced) &&
         works(claim, state.healthy) && std::ranges::all_of(claim.charges, affordable);
}

void Engine::take(const Claim& claim, State& state) const noexcept {
  (claim.shared ? state.shared : state.held).set(claim.units);
  state.held.set(claim.wires);
  state.held.set(claim.fenced);
  for (const Charge& charge : claim.charges) state.used[charge.counter] += charge.amount;
}

void Engine::release(const Claim& claim, State& state) const noexcept {
  for (const Charge& charge : claim.charges) state.used[charge.counter] -= charge.amount;
  state.held.reset(claim.wires);
  state.held.reset(claim.fenced);
  if (!claim.shared) return state.held.reset(claim.units);
  const Ledger& ledger = parts_->ledger;
  for (const hw::Thing unit : claim.units) {
    if (!ledger.has_cores() || state.used[ledger.cores_of(unit)] == 0) state.shared.reset(unit);
  }
}

std::vector<Claim> Engine::every_shape(const Demand& demand, const State& state) {
  parts_->choose(demand, state, Goal::every_shape);
  return parts_->choice.winners();
}

std::uint32_t Engine::largest(const View& view, const State& state) {
  const Demand plain = prepare({.exclusive = true}, view);
  return parts_->family(plain).largest(parts_->search(plain, state));
}

std::vector<Layer> Engine::layers() const { return parts_->ledger.layers(); }
void Engine::set_count(Counter layer, std::int64_t count) { parts_->ledger.set_count(layer, count); }
std::string Engine::counter_name(Counter counter) const { return parts_->ledger.name_of(counter); }
std::optional<Counter> Engine::find_counter(std::string_view name) const { return parts_->ledger.find(name); }

}  // namespace tessera::partition
