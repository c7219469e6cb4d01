#pragma once

#include <span>
#include <vector>

#include "partition/engine.h"
#include "partition/resources/resource.h"

namespace tessera::partition {

// The few requests nearest to the demand's that would start in `state`; each has been tried. They come from
// what the family has `suggested`, and from changes that mean the same on every topology.
std::vector<Request> running_alternatives(Engine& engine, std::span<const Resource> resources,
                                          const Demand& demand, const State& state,
                                          const std::vector<Request>& suggested);

}  // namespace tessera::partition
