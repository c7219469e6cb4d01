#include "partition/resources/ledger.h"

#include <algorithm>
#include <utility>

#include "hw/lists.h"
#include "hw/text/words.h"

namespace tessera::partition {
namespace {

constexpr std::string_view kCoresName = "cores";

std::int64_t capacity_of(const Resource::Layer& layer) {
  if (layer.count == Resource::kUnlimited) return Ledger::kBoundless;
  return std::max<std::int64_t>(layer.count - layer.base, 0);
}

}  // namespace

Ledger::Ledger(const hw::Machine& machine, std::vector<Resource> resources)
    : machine_(machine), nodes_per_unit_(machine.nodes_per_unit()), resources_(std::move(resources)) {
  for (const Resource& resource : resources_) open_account(resource);
  reach_.resize(layer_count());
}

void Ledger::open_account(const Resource& resource) {
  Account account{layer_count(), Cover(resource, machine_.unit_count(), machine_.thing_count())};
  const bool nested = resource.mode == Resource::Mode::every_node;
  if (nested) account.leaf.assign(machine_.unit_count(), Quota::kNone);
  for (Quota::Layer i = 0; i < resource.layers.size(); ++i) {
    const Resource::Layer& layer = resource.layers[i];
    places_.push_back({static_cast<std::uint32_t>(accounts_.size()), i, machine_.spell(layer.units)});
    capacity_.push_back(capacity_of(layer));
    layer_names_.emplace(name_of(account.first + i), account.first + i);
    account.parent.push_back(layer.parent);
    if (!nested || !layer.leaf) continue;
    for (const hw::Thing unit : layer.units) account.leaf[unit] = i;
  }
  account.left.resize(resource.layers.size());
  accounts_.push_back(std::move(account));
}

void Ledger::share(const hw::Things& units, std::uint32_t cores) {
  capacity_.resize(layer_count() + machine_.unit_count());
  for (const hw::Thing unit : units) {
    capacity_[cores_of(unit)] = std::max<std::int64_t>(capacity_[cores_of(unit)], cores);
  }
}

Quota Ledger::narrow(const Demand& demand, const State& state, hw::Mask& usable) noexcept {
  Quota quota;
  for (const Demand::Amount& asked : demand.amounts) {
    const Resource::Mode mode = resources_[asked.resource].mode;
    const Cover& cover = accounts_[asked.resource].cover;
    usable -= cover.outside();
    if (mode == Resource::Mode::every_node) {
      quota = fill_quota(asked, state, usable);
    } else if (mode == Resource::Mode::every_layer || cover.disjoint()) {
      keep_every_layer(asked, state, usable);
    } else {
      keep_some_layer(asked, state, usable);
    }
  }
  if (demand.cores != 0) keep_cores(demand.cores, state, usable);
  return quota;
}

Ledger::Balances Ledger::balances(std::uint32_t resource, const State& state) const {
  return {capacity_.data() + first_counter(resource), state.used.data() + first_counter(resource)};
}

void Ledger::keep_some_layer(Demand::Amount asked, const State& state, hw::Mask& usable) const {
  const Balances spare = balances(asked.resource, state);
  accounts_[asked.resource].cover.keep_served([=](Quota::Layer i) { return spare[i] >= asked.amount; },
                                              usable);
}

void Ledger::keep_every_layer(Demand::Amount asked, const State& state, hw::Mask& usable) const {
  const Balances spare = balances(asked.resource, state);
  const std::span layers = resources_[asked.resource].layers;
  for (Quota::Layer i = 0; i < layers.size(); ++i) {
    if (spare[i] < asked.amount) usable.reset(layers[i].units);
  }
}

Quota Ledger::fill_quota(Demand::Amount asked, const State& state, hw::Mask& usable) {
  Account& account = accounts_[asked.resource];
  const Quota quota{account.leaf, account.parent, account.left};
  const Balances spare = balances(asked.resource, state);
  const std::span layers = resources_[asked.resource].layers;
  // Dividing doubles is several times faster, and the whole part is exact because counts are below 2^52.
  const auto per_unit = static_cast<double>(asked.amount * nodes_per_unit_);
  for (Quota::Layer i = 0; i < layers.size(); ++i) {
    const auto units = static_cast<std::int64_t>(static_cast<double>(spare[i]) / per_unit);
    quota.left[i] = std::clamp<std::int64_t>(units, 0, Quota::kUnlimited);
    if (units <= 0) usable.reset(layers[i].units);
  }
  return quota;
}

void Ledger::keep_cores(std::uint32_t cores, const State& state, hw::Mask& usable) const {
  const hw::Mask& shared = state.shared;
  for (hw::Thing unit = shared.next(0); unit < shared.size(); unit = shared.next(unit + 1)) {
    if (left(cores_of(unit), state) < cores) usable.reset(unit);
  }
}

const Demand::Amount* Ledger::per_node_amount(const Demand& demand) const {
  for (const Demand::Amount& asked : demand.amounts) {
    if (resources_[asked.resource].mode == Resource::Mode::every_node) return &asked;
  }
  return nullptr;
}

std::uint32_t Ledger::most_units(const Demand& demand, const hw::Mask& usable) noexcept {
  const Demand::Amount* asked = per_node_amount(demand);
  if (!asked) return usable.count(hw::Run{0, machine_.unit_count()});
  const Account& account = accounts_[asked->resource];
  const std::vector<Resource::Layer>& layers = resources_[asked->resource].layers;
  std::fill_n(reach_.begin(), layers.size(), 0);
  for (std::size_t i = layers.size(); i-- > 0;) {
    const std::int64_t offered = layers[i].leaf ? usable.count(layers[i].units) : reach_[i];
    reach_[i] = std::min<std::int64_t>(offered, account.left[i]);
    if (i > 0) reach_[account.parent[i]] += reach_[i];
  }
  return reach_[0];
}

bool Ledger::overdraws(const Demand& demand, const State& state, const hw::Things& units) noexcept {
  const Demand::Amount* asked = per_node_amount(demand);
  if (!asked) return false;
  Account& account = accounts_[asked->resource];
  return std::ranges::any_of(account.cover.overlaps(units), [&](const Cover::Overlap& overlap) {
    return asked->amount * nodes_per_unit_ * overlap.units > left(account.first + overlap.layer, state);
  });
}

void Ledger::charge(const Demand& demand, const State& state, Claim& claim) noexcept {
  claim.charges.clear();
  for (const Demand::Amount& asked : demand.amounts) charge_layers(asked, state, claim);
  claim.shared = demand.cores != 0;
  if (!claim.shared) return;
  for (const hw::Thing unit : claim.units) claim.charges.push_back({cores_of(unit), demand.cores});
}

void Ledger::charge_layers(const Demand::Amount& asked, const State& state, Claim& claim) {
  const Resource::Mode mode = resources_[asked.resource].mode;
  Account& account = accounts_[asked.resource];
  Counter first_with_enough = layer_count();
  for (const auto [layer, units] : account.cover.overlaps(claim.units)) {
    const Counter counter = account.first + layer;
    if (mode != Resource::Mode::some_layer) {
      const std::int64_t times = mode == Resource::Mode::every_node ? units * nodes_per_unit_ : 1;
      claim.charges.push_back({counter, asked.amount * times});
    } else if (left(counter, state) >= asked.amount) {
      first_with_enough = std::min(first_with_enough, counter);
    }
  }
  if (first_with_enough < layer_count()) claim.charges.push_back({first_with_enough, asked.amount});
}

std::vector<Layer> Ledger::layers() const {
  std::vector<Layer> all;
  for (const Place& place : places_) {
    const Resource& resource = resources_[place.resource];
    const Resource::Layer& layer = resource.layers[place.layer];
    all.push_back({static_cast<Counter>(all.size()), resource.name, static_cast<int>(resource.mode),
                   place.nodes, layer.count, layer.base});
  }
  return all;
}

void Ledger::set_count(Counter counter, std::int64_t count) {
  if (counter >= layer_count()) throw BadInput("only a resource layer has a count that can be set");
  if (count < Resource::kUnlimited || count > Resource::kLargestCount) {
    throw BadInput("a count is -1 for unlimited, or from 0 to {}, not {}", Resource::kLargestCount, count);
  }
  Resource::Layer& layer = resources_[places_[counter].resource].layers[places_[counter].layer];
  layer.count = count;
  capacity_[counter] = capacity_of(layer);
}

std::string Ledger::name_of(Counter counter) const {
  if (counter >= layer_count())
    return fmt::format("{}@{}", kCoresName, machine_.name_of(counter - layer_count()));
  return resources_[places_[counter].resource].name + '@' + places_[counter].nodes;
}

std::optional<Counter> Ledger::find(std::string_view name) const {
  if (const auto exact = layer_names_.find(name); exact != layer_names_.end()) return exact->second;
  const std::string_view resource = name.substr(0, name.find('@'));
  const std::string_view nodes = name.substr(std::min(resource.size() + 1, name.size()));
  if (resource == kCoresName) {
    const auto unit = machine_.find(nodes);
    return has_cores() && unit && *unit < machine_.unit_count() ? std::optional(cores_of(*unit))
                                                                : std::nullopt;
  }
  try {
    const std::string spelled = machine_.spell(hw::ascending(machine_.select(nodes)));
    for (Counter counter = 0; counter < layer_count(); ++counter) {
      const Place& place = places_[counter];
      if (place.nodes == spelled && same_word(resources_[place.resource].name, resource)) return counter;
    }
    return std::nullopt;
  } catch (const BadInput&) {
    return std::nullopt;  // a reload has taken some of the nodes away
  }
}

}  // namespace tessera::partition
