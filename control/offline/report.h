#pragma once

#include <string>
#include <vector>

#include "hw/facts.h"

namespace tessera::offline {

// An answer whose keys depend on the topology or the file: facts, and perhaps one list of further facts.
struct Report {
  hw::Facts facts;
  std::string list_key;         // "steps"; empty if there is no list
  std::vector<hw::Facts> list;  // in JSON, an empty text in it is null
  bool keyed = false;           // in JSON the list is an object, by each item's first fact

  // Adds the facts whose keys are new.
  void add(const hw::Facts& more);
  void print(bool json) const;
};

}  // namespace tessera::offline
