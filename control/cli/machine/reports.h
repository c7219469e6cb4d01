#pragma once

#include <span>
#include <string>

#include "control/protocol/tessera.pb.h"

namespace tessera::cli {

// Those in any of the states, each given by its name or the start of it; all if there are none.
protocol::Blocks blocks_in(protocol::Blocks blocks, std::span<const std::string> states);
void print_block(const protocol::Block& block);

void print_impact(const protocol::Impact& impact, std::string_view status, bool dry_run);

}  // namespace tessera::cli
