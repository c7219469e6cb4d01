#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "partition/torus/plan.h"

namespace tessera::partition::torus {

using Connectivities = std::array<Connectivity, kDimensions>;

// Adds each way to wire a box of these lengths as asked; there is none if it does not fit the machine.
void add_forms(const Hardware& hardware, const Coordinates& lengths, const Connectivities& asked,
               std::vector<Form>& forms);
// Drops repeats, and puts the forms in the order in which they are to be tried.
void order_forms(const Hardware& hardware, const Request& request, std::vector<Form>& forms);

// The wiring that a pattern such as "T,M101,T1100," spells out. Throws BadInput.
Block read_pattern(std::string_view pattern, const std::optional<Coordinates>& lengths,
                   const Coordinates& rings);

}  // namespace tessera::partition::torus
