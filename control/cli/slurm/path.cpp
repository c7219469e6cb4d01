#include "control/cli/commands.h"
#include "control/jobfile/process.h"

namespace tessera::cli {

int slurm_path(Words words) {
  kit::Arguments("tessera slurm-path",
                 "Print the folder that holds Tessera's sbatch, srun, squeue, scancel, sinfo and scontrol.",
                 "export PATH=$(tessera slurm-path):$PATH")
      .state()
      .parse(words);
  fmt::print("{}\n", kit::installed(jobfile::kSlurmFolder));
  return kDone;
}

}  // namespace tessera::cli
