#pragma once

#include "control/kit/program.h"

// The commands of `tessera`. Each takes the words after its name, and returns the exit status.
namespace tessera::cli {

using kit::Words;

int up(kit::Words words);
int down(kit::Words words);
int reload(kit::Words words);

int submit(Words words);
int queue(Words words);
int history(Words words);
int wait(Words words);
int cancel(Words words);
int hold(Words words);
int release(Words words);
int why(Words words);

int block(Words words);
int reserve(Words words);
int hardware(Words words);
int service(Words words);
int events(Words words);
int show(Words words);
int slurm_path(Words words);

}  // namespace tessera::cli
