#pragma once

#include <string>
#include <vector>

#include "hw/facts.h"
#include "hw/text/words.h"

namespace tessera::hw {

// "key=value key=value".
inline std::string facts_text(const Facts& facts) {
  std::vector<std::string> words;
  for (const Fact& fact : facts) words.push_back(fact.key + "=" + fact.text());
  return join(words, " ");
}

}  // namespace tessera::hw
