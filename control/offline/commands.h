#pragma once

#include "control/kit/arguments.h"

// The commands that need the engine but no daemon.
namespace tessera::offline {

int place(kit::Words words);
int show(kit::Words words);
int check(kit::Words words);

}  // namespace tessera::offline
