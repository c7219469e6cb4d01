#pragma once

#include <string>
#include <vector>

#include "hw/text/source.h"

namespace tessera::jobfile::slurm {

// The directives of a batch script as one list of sbatch's arguments.
struct Header {
  std::vector<std::string> words;
  std::vector<Line> lines;         // of each word
  std::vector<std::string> notes;  // about lines that look like directives, and are none
};

// With `pbs`, #PBS lines are translated and come first, so that #SBATCH wins.
Header header_of(const Source& script, bool pbs);

}  // namespace tessera::jobfile::slurm
