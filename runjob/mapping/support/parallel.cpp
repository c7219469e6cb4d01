#include "runjob/mapping/support/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <future>
#include <vector>

namespace tessera::mapping {
namespace {

thread_local bool sharing_cores = false;

// Not hardware_concurrency(): an MPI rank or a batch job is often bound to a few of the host's cores.
int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : CPU_SETSIZE;
}

}  // namespace

void in_parallel(int threads, int count, const std::function<void(int)>& task) {
  std::atomic<int> next = 0;
  const auto work = [&] {
    for (int index = next++; index < count; index = next++) task(index);
  };
  const int workers =
      sharing_cores || count < 2 ? 1 : std::min(count, threads > 0 ? threads : usable_cores());
  if (workers == 1) return work();
  std::vector<std::future<void>> running(workers);
  for (auto& worker : running) {
    worker = std::async(std::launch::async, [&] {
      sharing_cores = true;
      work();
    });
  }
  for (auto& worker : running) worker.get();
}

void in_ranges(int threads, int items, const std::function<void(int, int, int)>& task) {
  constexpr int kLeastItems = 512;  // fewer are not worth starting a thread
  const int ranges = std::clamp(items / kLeastItems, 1, kRanges);
  const auto bound = [&](int range) { return static_cast<int>(std::int64_t{items} * range / ranges); };
  in_parallel(threads, ranges, [&](int range) { task(range, bound(range), bound(range + 1)); });
}

}  // namespace tessera::mapping
