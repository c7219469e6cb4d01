#pragma once

#include <cstdio>
#include <string>

#include "runjob/mapping/traffic.h"

namespace tessera::mapping {

// Traffic as a user names it:
//  - a Matrix Market file, or TopoMatch's dense text; "-" is standard input;
//  - Open MPI's monitoring files PREFIX.RANK.prof, by their prefix, their folder or any one of them;
//  - a pattern, such as "stencil:8x8x8:periodic" (patterns.h). One without a size takes `ranks`.
// Throws BadInput, with the file and line.
Traffic read_traffic(const std::string& spec, int ranks = 0);

// Row = sender. The first throws std::system_error if it cannot write, the second BadInput if it cannot
// create the file.
void write_matrix_market(const Traffic& traffic, std::FILE* file);
void write_matrix_market(const Traffic& traffic, const std::string& path);

}  // namespace tessera::mapping
