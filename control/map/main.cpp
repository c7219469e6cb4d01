// One program under two names, since each would otherwise carry its own copy of the mapper.

#include "control/kit/program.h"
#include "control/map/commands.h"

int main(int argc, char** argv) {
  using namespace tessera;
  if (kit::called_as(argv) == "tessera-prefer")
    return kit::run_program("tessera submit", argc, argv, map::prefer);
  return kit::run_program("tessera map", argc, argv, map::map);
}
