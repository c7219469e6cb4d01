#pragma once

#include <memory>

#include "partition/family.h"
#include "partition/torus/small.h"

namespace tessera::partition::torus {

// Chooses whole midplanes: for a large block, or for a small one to split.
class LargeBlocks {
 public:
  static std::unique_ptr<LargeBlocks> make(const Hardware& hardware, const SmallBlocks& small);

  virtual ~LargeBlocks() = default;
  virtual void propose(const Search& search, const Plan& plan, Proposals& proposals) = 0;
};

}  // namespace tessera::partition::torus
