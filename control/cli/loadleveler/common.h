#pragma once

#include <string>
#include <vector>

#include "control/cli/requests.h"

namespace tessera::cli {

// In LoadLeveler a list runs on to the next option, as in "-u alice bob". Moves the operands that are no job
// ids to the end of `list`, if that option was given.
void continue_list(std::vector<std::string>& operands, std::vector<std::string>& list);

// The partition of that name, or the first that has midplanes.
protocol::Partition blue_gene(protocol::Client& client, const std::string& name);

// The machine's items of these kinds.
protocol::Hardware items_of(protocol::Client& client, const protocol::Partition& partition,
                            const std::vector<std::string>& kinds, const std::string& prefix = "");

std::string capitalized(std::string word);

}  // namespace tessera::cli
