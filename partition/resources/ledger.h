#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "partition/claim.h"
#include "partition/engine.h"
#include "partition/quota.h"
#include "partition/resources/cover.h"
#include "partition/resources/resource.h"

namespace tessera::partition {

// The counters of a machine: what each can hold, and what a job is charged. How much is used is in State.
// The layers come first, resource by resource, and then the cores of each unit if any view shares nodes.
//
// Modes 1 and 2 and the cores only decide whether a unit is usable, so they never reach a family. Mode 3
// limits sums of units, which families see as a Quota.
class Ledger {
 public:
  static constexpr std::int64_t kBoundless = std::numeric_limits<std::int64_t>::max() / 2;

  Ledger(const hw::Machine& machine, std::vector<Resource> resources);
  // Gives these units counters of cores. Only before any state is made.
  void share(const hw::Things& units, std::uint32_t cores);

  std::span<const Resource> resources() const { return resources_; }
  std::size_t counter_count() const { return capacity_.size(); }
  Counter first_counter(std::uint32_t resource) const { return accounts_[resource].first; }
  bool has_cores() const { return counter_count() > layer_count(); }
  Counter cores_of(hw::Thing unit) const { return layer_count() + unit; }
  // Negative where a count was lowered under running jobs.
  std::int64_t left(Counter counter, const State& state) const {
    return capacity_[counter] - state.used[counter];
  }

  // Removes the units that the demand's resources or cores rule out, and fills the quota.
  Quota narrow(const Demand& demand, const State& state, hw::Mask& usable) noexcept;
  // The most units that the last quota lets a job take from `usable`.
  std::uint32_t most_units(const Demand& demand, const hw::Mask& usable) noexcept;
  // Whether usable units, taken together, would overdraw a layer.
  bool overdraws(const Demand& demand, const State& state, const hw::Things& units) noexcept;
  // Sets the charges of a claim on usable units.
  void charge(const Demand& demand, const State& state, Claim& claim) noexcept;

  std::vector<Layer> layers() const;
  void set_count(Counter counter, std::int64_t count);
  std::string name_of(Counter counter) const;
  std::optional<Counter> find(std::string_view name) const;

 private:
  struct Account {
    Counter first = 0;
    Cover cover;
    // For mode 3, as Quota has them:
    std::vector<Quota::Layer> leaf;
    std::vector<Quota::Layer> parent;
    std::vector<std::int32_t> left;
  };
  // What is left in the layers of one resource. Loops keep it in registers, where they would read the
  // vectors again after each write to a mask.
  struct Balances {
    const std::int64_t* capacity;
    const std::int64_t* used;

    std::int64_t operator[](Quota::Layer layer) const { return capacity[layer] - used[layer]; }
  };
  struct Place {
    std::uint32_t resource;
    Quota::Layer layer;
    std::string nodes;
  };

  std::uint32_t layer_count() const { return places_.size(); }
  const Demand::Amount* per_node_amount(const Demand& demand) const;
  void open_account(const Resource& resource);
  Balances balances(std::uint32_t resource, const State& state) const;
  void keep_some_layer(Demand::Amount asked, const State& state, hw::Mask& usable) const;
  void keep_every_layer(Demand::Amount asked, const State& state, hw::Mask& usable) const;
  Quota fill_quota(Demand::Amount asked, const State& state, hw::Mask& usable);
  void keep_cores(std::uint32_t cores, const State& state, hw::Mask& usable) const;
  void charge_layers(const Demand::Amount& asked, const State& state, Claim& claim);

  const hw::Machine& machine_;
  std::uint32_t nodes_per_unit_;
  std::vector<Resource> resources_;
  std::vector<Account> accounts_;       // by resource
  std::vector<Place> places_;           // by counter, for the layers
  std::vector<std::int64_t> capacity_;  // by counter: the count less the base
  std::map<std::string, Counter, std::less<>> layer_names_;

  std::vector<std::int64_t> reach_;  // scratch, by layer
};

}  // namespace tessera::partition
