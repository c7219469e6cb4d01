// simulate FIRST COUNT: plays the worlds with those seeds. With one seed, it prints all that happens.
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "hw/text/words.h"
#include "tests/simulation/world.h"

namespace {

constexpr int kEventsOfAWorld = 2000;
constexpr int kSecondsOfAWorld = 120;  // it takes a twentieth of one

std::string hang_report;

void report_hang(int /*signal*/) {
  ::_exit(::write(STDOUT_FILENO, hang_report.data(), hang_report.size()) > 0 ? 1 : 2);
}

}  // namespace

int main(int argc, char** argv) try {
  using namespace tessera;
  if (argc != 3) throw std::invalid_argument("usage: simulate FIRST_SEED COUNT");
  const std::int64_t first = to_integer(argv[1]).value();
  const std::int64_t count = to_integer(argv[2]).value();
  const std::string database =
      std::filesystem::temp_directory_path() / fmt::format("simulate-{}.db", ::getpid());
  std::uint64_t starts = 0;
  int failures = 0;
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  std::signal(SIGALRM, report_hang);
  for (std::int64_t seed = first; seed < first + count; ++seed) {
    hang_report = fmt::format("violation: it hangs\n  replay it with: {} {} 1\n", argv[0], seed);
    ::alarm(kSecondsOfAWorld);
    try {
      simulation::World world(seed, database, count == 1);
      for (int event = 0; event < kEventsOfAWorld; ++event) world.step();
      world.wind_down();
      starts += world.jobs_started;
    } catch (const std::exception& problem) {
      fmt::print("violation: {}\n  replay it with: {} {} 1\n", problem.what(), argv[0], seed);
      ++failures;
    }
    for (const char* suffix : {"", "-wal", "-shm"}) std::filesystem::remove(database + suffix);
  }
  fmt::print("{} events, {} job starts, {} violations\n", count * kEventsOfAWorld, starts, failures);
  return failures == 0 ? 0 : 1;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 2;
}
