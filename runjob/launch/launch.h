#pragma once

#include "runjob/launch/job.h"

namespace tessera::launch {

// Runs the ranks as one MPI_COMM_WORLD, and returns when all have ended and their output is written. No rank
// starts unless all can. Meanwhile SIGINT and SIGXCPU kill the job, and other signals are passed on to it;
// if the caller dies, so do the ranks. The caller must have no other thread.
Outcome run(const Job& job);

}  // namespace tessera::launch
