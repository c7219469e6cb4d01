#pragma once

#include "control/kit/program.h"

// The commands that `tessera` becomes when it is called by their names.
namespace tessera::cli {

using kit::Words;

int llsubmit(Words words);
int llq(Words words);
int llcancel(Words words);
int llhold(Words words);
int llbgstatus(Words words);
int llmkres(Words words);
int llqres(Words words);
int llbind(Words words);
int llrmres(Words words);
int bg_console(Words words);

int sbatch(Words words);
int squeue(Words words);
int scancel(Words words);
int sinfo(Words words);
int scontrol(Words words);

}  // namespace tessera::cli
