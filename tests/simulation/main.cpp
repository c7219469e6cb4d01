// simulate FIRST COUNT: plays the worlds with those seeds. With one seed, it prints all that happens.
#include <unistd.h>

#include <filesystem>

#include "hw/text/words.h"
#include "tests/simulation/world.h"

namespace {

constexpr int kEventsOfAWorld = 2000;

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
  for (std::int64_t seed = first; seed < first + count; ++seed) {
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
