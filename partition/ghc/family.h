#pragma once

#include <memory>

#include "hw/ghc/hypercube.h"
#include "partition/family.h"

// On a generalized hypercube any nodes that reach each other are legal, and a quota's layers nest, so taking
// nodes as they come settles whether a job fits. All the rest is quality: the least total distance over
// pairs. That is a hard problem, met by three searches in turn: every switch and line, which is optimal for
// most small jobs; local search; and branch and bound where few switches are in question.
namespace tessera::partition::ghc {

std::unique_ptr<Family> make_family(const hw::ghc::Hypercube& cube);

}  // namespace tessera::partition::ghc
