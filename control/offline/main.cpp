// One program under three names, since each would otherwise carry its own copy of the engine.

#include "control/kit/program.h"
#include "control/offline/commands.h"

int main(int argc, char** argv) {
  using namespace tessera;
  const std::string_view name = kit::called_as(argv);
  if (name == "tessera-check") return kit::run_program("tessera check", argc, argv, offline::check);
  if (name == "tessera-show") return kit::run_program("tessera show", argc, argv, offline::show);
  return kit::run_program("tessera place", argc, argv, offline::place);
}
