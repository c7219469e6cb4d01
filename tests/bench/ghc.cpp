// Decisions on hypercubes. A round puts the request to each state of a machine, and the counters are for one
// decision.

#include <benchmark/benchmark.h>

#include "hw/load.h"
#include "hw/text/words.h"
#include "partition/engine.h"
#include "tests/support/hypercube.h"
#include "tests/support/latency.h"

namespace tessera::partition {
namespace {

// A machine, and states in which the given percentage of its nodes, drawn at random, is busy.
struct Fragmented {
  Fragmented(const std::string& name, std::int64_t busy)
      : engine(hw::load_machine(name)), states(busy == 0 ? 1 : 100, engine.empty_state()) {
    std::mt19937 random(1);
    for (State& state : states) {
      for (hw::Thing node = 0; node < engine.machine().unit_count(); ++node) {
        if (std::cmp_less(random() % 100, busy)) state.held.set(node);
      }
    }
  }

  double pair_hops(const Request& request) {
    const Claim* claim = engine.find(engine.prepare(request), states.front());
    return std::get<std::int64_t>(engine.machine().topologies()[0]->describe(*claim)[0].value);
  }

  Engine engine;
  std::vector<State> states;
};

void ghc_place(benchmark::State& timer, const char* name, const char* asked) {
  Fragmented machine(name, timer.range(0));
  Request request = Request::parse(asked);
  const Demand demand = machine.engine.prepare(request);
  const auto find = [&](std::size_t i) { machine.engine.find(demand, machine.states[i]); };
  report_latency(timer, time_each(timer, machine.states.size(), find));
  const double hops = timer.counters["pair_hops"] = machine.pair_hops(request);
  request.method = Method::baseline;
  timer.counters["hilbert_over_ours"] = machine.pair_hops(request) / hops;
}

void ghc_fits(benchmark::State& timer, const char* name, const char* asked) {
  Fragmented machine(name, timer.range(0));
  const Demand demand = machine.engine.prepare(Request::parse(asked));
  const auto find = [&](std::size_t i) { machine.engine.find_any(demand, machine.states[i]); };
  report_latency(timer, time_each(timer, machine.states.size(), find));
}

void ghc_load(benchmark::State& timer, const char* extents) {
  const Source source = HypercubeFile(parse_lengths(extents, "extents"), 1).source();
  while (timer.KeepRunning()) benchmark::DoNotOptimize(hw::parse_machine(source));
  timer.counters["file_bytes"] = source.text.size();
}

void empty_and_busy(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgName("busy")->Arg(0)->Arg(35)->Iterations(3)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(ghc_place, 4_of_1350, "ghc:2x3x3x3x5x5", "-N4")->Apply(empty_and_busy);
BENCHMARK_CAPTURE(ghc_place, 40_of_1350, "ghc:2x3x3x3x5x5", "-N40")->Apply(empty_and_busy);
BENCHMARK_CAPTURE(ghc_place, 800_of_1350, "ghc:2x3x3x3x5x5", "-N800")->Apply(empty_and_busy);
BENCHMARK_CAPTURE(ghc_place, 1000_of_32x32x32, "ghc:32x32x32", "-N1000")->Apply(empty_and_busy);
BENCHMARK_CAPTURE(ghc_place, 1000_of_8x8x8x8x8, "ghc:8x8x8x8x8", "-N1000")->Apply(empty_and_busy);
BENCHMARK_CAPTURE(ghc_place, 1000_of_15_cube, "ghc:2x2x2x2x2x2x2x2x2x2x2x2x2x2x2", "-N1000")
    ->Apply(empty_and_busy);
BENCHMARK_CAPTURE(ghc_fits, 800_of_1350, "ghc:2x3x3x3x5x5", "-N800")->Apply(empty_and_busy);
BENCHMARK_CAPTURE(ghc_fits, 1000_of_32x32x32, "ghc:32x32x32", "-N1000")->Apply(empty_and_busy);
BENCHMARK_CAPTURE(ghc_load, 32x32x32, "32x32x32")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(ghc_load, 8x8x8x8x8, "8x8x8x8x8")->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace tessera::partition
