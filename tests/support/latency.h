#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <limits>
#include <string>
#include <vector>

namespace tessera {

// Times `run(i)` for each of so many cases, in microseconds, once in each round of the benchmark. A case
// keeps its best time, so that a busy host does not show as a slow case. The others run between two of its
// timings.
std::vector<double> time_each(benchmark::State& timer, std::size_t cases, auto&& run) {
  std::vector<double> best(cases, std::numeric_limits<double>::max());
  while (timer.KeepRunning()) {
    for (std::size_t i = 0; i < cases; ++i) {
      const auto start = std::chrono::steady_clock::now();
      run(i);
      const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
      best[i] = std::min(best[i], time.count());
    }
  }
  return best;
}

inline void report_latency(benchmark::State& timer, std::vector<double> times,
                           const std::string& prefix = "") {
  std::ranges::sort(times);
  timer.counters[prefix + "median_us"] = times.at(times.size() / 2);
  timer.counters[prefix + "p99_us"] = times.at(times.size() * 99 / 100);
}

}  // namespace tessera
