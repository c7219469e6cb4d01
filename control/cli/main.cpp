// `tessera`, the everyday client. It stays lean so that it starts fast, and execs a sibling program for
// each command that needs the engine or the mapper.
#include <array>

#include "control/kit/program.h"

namespace tessera::cli {
namespace {

constexpr std::array kCommands{
    kit::Command{"place", "Decide one request on a machine, with no daemon", nullptr},
    kit::Command{"check", "Read a machine, resources or job file", nullptr},
    kit::Command{"map", "Map ranks by their traffic", nullptr},
    kit::Command{"replay", "Run a workload log through the scheduler", nullptr},
};

int run(kit::Words words) { return kit::dispatch("tessera", kCommands, "tessera up && tessera show", words); }

}  // namespace
}  // namespace tessera::cli

int main(int argc, char** argv) {
  return tessera::kit::run_program("tessera", argc, argv, tessera::cli::run);
}
