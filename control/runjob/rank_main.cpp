// What mpirun or srun starts in place of each rank.
#include <vector>

#include "runjob/launch/keeper.h"

int main(int argc, char** argv) {
  return tessera::launch::keep_rank(std::vector<std::string>(argv + 1, argv + argc));
}
