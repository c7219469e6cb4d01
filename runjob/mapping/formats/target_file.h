#pragma once

#include <optional>
#include <string_view>

#include "hw/text/source.h"
#include "runjob/mapping/target.h"

// Targets that are no machine of Tessera's. Each node has one slot unless the file weighs it. All throw
// BadInput.
namespace tessera::mapping {

// KIND:LENGTHS[:wrap=BITS][:costs=LIST | :speeds=LIST], where KIND is torus, mesh, ghc, or tree with its
// arities from the root down. Nothing if `spec` does not start so.
std::optional<Target> formula_target(std::string_view spec);

// Scotch's .tgt file, if the text starts as one. Nodes keep Scotch's numbers.
std::optional<Target> scotch_target(const Source& source);
// Scotch's .grf file, whose edge weights are costs and whose vertex weights are slots.
Target scotch_graph(const Source& source);

// A line "A B [COST]" for each link. Names on a line that starts with "switches:" take no ranks.
Target edge_list(const Source& source);

}  // namespace tessera::mapping
