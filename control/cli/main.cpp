// `tessera`, the everyday client. It stays lean so that it starts fast, and execs a sibling program for
// each command that needs the engine or the mapper.
#include <algorithm>
#include <array>

#include "control/cli/commands.h"
#include "control/cli/fronts.h"

namespace tessera::cli {
namespace {

constexpr std::array kCommands{
    kit::Command{"up", "Start the daemon", up},
    kit::Command{"down", "Stop the daemon", down},
    kit::Command{"submit", "Queue a job file or a command", submit},
    kit::Command{"queue", "List the jobs that wait or run", queue},
    kit::Command{"history", "List the jobs that have ended", history},
    kit::Command{"wait", "Wait for a job, and exit with its status", wait},
    kit::Command{"cancel", "End jobs", cancel},
    kit::Command{"hold", "Keep jobs from starting", hold},
    kit::Command{"release", "Let held jobs start", release},
    kit::Command{"why", "Say why a job waits, and what would start now", why},
    kit::Command{"show", "Draw the machines, and say what is free", show},
    kit::Command{"block", "Book, boot and free blocks", block},
    kit::Command{"reserve", "Book hardware for a later time", reserve},
    kit::Command{"hw", "List hardware, and set its status", hardware},
    kit::Command{"service", "Take hardware out for repair, and back", service},
    kit::Command{"events", "Print or follow the event log", events},
    kit::Command{"web", "Serve a live page and metrics on this host", nullptr},
    kit::Command{"reload", "Change the machines or the configuration while jobs run", reload},
    kit::Command{"audit", "Check the stored state against the rules", nullptr},
    kit::Command{"backup", "Copy the stored state", nullptr},
    kit::Command{"slurm-path", "Print the folder of sbatch, srun, squeue and the like", slurm_path},
    kit::Command{"place", "Decide one request on a machine, with no daemon", nullptr},
    kit::Command{"check", "Say what a machine, site, resources or job file means", nullptr},
    kit::Command{"map", "Map ranks by their traffic", nullptr},
    kit::Command{"replay", "Run a workload log through the scheduler", nullptr},
};

// The other names that the program answers to; CMakeLists.txt makes the links.
constexpr std::array kFronts{
    kit::Command{"llsubmit", "", llsubmit},     kit::Command{"llq", "", llq},
    kit::Command{"llcancel", "", llcancel},     kit::Command{"llhold", "", llhold},
    kit::Command{"llbgstatus", "", llbgstatus}, kit::Command{"bg_console", "", bg_console},
    kit::Command{"sbatch", "", sbatch},         kit::Command{"squeue", "", squeue},
    kit::Command{"scancel", "", scancel},       kit::Command{"sinfo", "", sinfo},
    kit::Command{"scontrol", "", scontrol},     kit::Command{"llmkres", "", llmkres},
    kit::Command{"llqres", "", llqres},         kit::Command{"llbind", "", llbind},
    kit::Command{"llrmres", "", llrmres},
};

int run(kit::Words words) { return kit::dispatch("tessera", kCommands, "tessera up && tessera show", words); }

}  // namespace
}  // namespace tessera::cli

// Protobuf parses the descriptor of each .proto before main(), which was half of all that a command executed.
// The linker puts this in its place. Only --json needs descriptors, and protobuf adds them on first use.
extern "C" void leave_descriptors() {}

int main(int argc, char** argv) {
  using namespace tessera;
  const auto* front = std::ranges::find(cli::kFronts, kit::called_as(argv), &kit::Command::name);
  if (front != cli::kFronts.end()) return kit::run_program(front->name, argc, argv, front->run);
  return kit::run_program("tessera", argc, argv, cli::run);
}
