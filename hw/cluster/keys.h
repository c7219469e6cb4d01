#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "hw/text/yaml.h"

namespace tessera::hw {

// Slurm passes over unknown keys, so sites' files carry notes of their own, and must load unedited.
// This refuses only a key that seems meant to do something: a near miss of a key that the map lacks, or one
// that belongs at another depth.
void refuse_mistaken_keys(const Yaml& map, std::initializer_list<std::string_view> keys);

// One hostlist, or a list of them.
std::string hostlist_in(const Yaml& value);

}  // namespace tessera::hw
