#pragma once

#include "control/kit/arguments.h"

// The verbs of `tessera hw` that have files of their own.
namespace tessera::cli {

int query_tables(kit::Words words);
int list_resources(kit::Words words);
int set_count(kit::Words words);

}  // namespace tessera::cli
