#pragma once

#include <string>
#include <utility>
#include <vector>

#include "hw/draw.h"
#include "hw/text/source.h"

// Reads what Slurm's sinfo and squeue print. The heading line tells the columns apart, so any format serves
// that has the needed ones, with blanks or '|' between them. Without headings the default formats are known,
// and two columns of "%N %T" or "%i %N". The readers throw BadInput.
namespace tessera::offline {

struct SlurmNodes {
  Line line;
  std::string nodes;      // a hostlist
  std::string partition;  // empty if not shown
  hw::Mark::Kind state = hw::Mark::Kind::free;
};

struct SlurmJob {
  Line line;
  std::string id;
  std::string name;
  std::string user;
  std::string nodes;  // a hostlist; empty unless the job holds nodes
  // As much of its request as the columns show, by the options' long names.
  std::vector<std::pair<std::string_view, std::string>> options;
};

std::vector<SlurmNodes> read_sinfo(std::span<const Line> lines);
std::vector<SlurmJob> read_squeue(std::span<const Line> lines);

// Where squeue's output starts, in a text that has sinfo's first.
std::size_t start_of_squeue(std::span<const Line> lines);

}  // namespace tessera::offline
