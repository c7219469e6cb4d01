#include "control/kit/program.h"
#include "control/runjob/srun/srun.h"

int main(int argc, char** argv) { return tessera::kit::run_program("srun", argc, argv, tessera::srun::srun); }
