#include "control/kit/program.h"
#include "control/runjob/runjob.h"

int main(int argc, char** argv) {
  return tessera::kit::run_program("runjob", argc, argv, tessera::runjob::runjob);
}
