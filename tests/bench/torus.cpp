// The time of one decision on a Blue Gene that is half full and fragmented. Each machine has 64 such states,
// made by filling it with jobs of mixed sizes and wirings at random corners. Every request is put to every
// state, and the decisions that place a block are counted apart from those that must wait.

#include "hw/bgq/torus.h"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "hw/load.h"
#include "partition/engine.h"
#include "tests/support/latency.h"

namespace tessera::partition {
namespace {

constexpr int kStates = 64;

State half_full(Engine& engine, std::mt19937& random) {
  constexpr std::array kSizes{128, 256, 512, 512, 512, 1024, 1024, 1536, 2048, 2048, 4096, 8192};
  const hw::Machine& machine = engine.machine();
  State state = engine.empty_state();
  while (state.held.count(hw::Run{0, machine.unit_count()}) < machine.unit_count() / 2) {
    const Request request = Request::parse(fmt::format(
        "--bg-size {} --bg-connectivity {} --corner {}", kSizes[random() % kSizes.size()],
        random() % 4 == 0 ? "Torus" : "Mesh", machine.name_of(random() % machine.unit_count()).substr(0, 6)));
    if (const Claim* claim = engine.find(engine.prepare(request), state)) engine.take(*claim, state);
  }
  return state;
}

// Every size that a block can have, as a mesh and as a torus. Those of up to an eighth of the machine, which
// may well fit, are asked for by shape as well.
std::vector<Demand> requests(const Engine& engine) {
  std::set<std::string> texts{"--bg-size 32", "--bg-size 64", "--bg-size 128", "--bg-size 256"};
  const auto& hardware = dynamic_cast<const hw::bgq::Torus&>(*engine.machine().topologies()[0]).hardware();
  hw::bgq::each_point(hardware.lengths(), [&](hw::bgq::Coordinates lengths) {
    for (int& length : lengths) ++length;
    std::ranges::sort(lengths);
    for (const char* wiring : {"Mesh", "Torus"}) {
      texts.insert(fmt::format("--bg-size {} --bg-connectivity {}", hw::bgq::volume(lengths) * 512, wiring));
      if (hw::bgq::volume(lengths) * 8 > hardware.midplanes()) continue;
      texts.insert(fmt::format("--bg-shape {} --bg-connectivity {}", hw::bgq::lengths_text(lengths), wiring));
    }
  });
  std::vector<Demand> demands;
  demands.reserve(texts.size());
  for (const std::string& text : texts) demands.push_back(engine.prepare(Request::parse(text)));
  return demands;
}

void decide(benchmark::State& timer, const char* machine) {
  Engine engine(hw::load_machine(machine));
  std::mt19937 random(1);
  std::vector<State> states(kStates);
  std::ranges::generate(states, [&] { return half_full(engine, random); });
  const std::vector<Demand> demands = requests(engine);
  std::vector<bool> placed(states.size() * demands.size());
  const std::vector<double> times = time_each(timer, placed.size(), [&](std::size_t i) {
    placed[i] = engine.decide(demands[i % demands.size()], states[i / demands.size()]).claim != nullptr;
  });
  std::map<std::string, std::vector<double>> by_verdict;
  for (std::size_t i = 0; i < times.size(); ++i)
    by_verdict[placed[i] ? "placed" : "wait"].push_back(times[i]);
  for (const auto& [verdict, its_times] : by_verdict) {
    timer.counters[verdict] = static_cast<double>(its_times.size());
    report_latency(timer, its_times, verdict + "_");
  }
}
BENCHMARK_CAPTURE(decide, mira, "mira")->Iterations(5)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(decide, sequoia, "sequoia")->Iterations(5)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(decide, 512_midplanes, "bgq:4x8x4x4")->Iterations(5)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(decide, 512_midplanes_long_rings, "bgq:8x8x4x2")
    ->Iterations(5)
    ->Unit(benchmark::kMillisecond);

void load_sequoia(benchmark::State& timer) {
  for ([[maybe_unused]] const auto round : timer) benchmark::DoNotOptimize(hw::load_machine("sequoia"));
}
BENCHMARK(load_sequoia)->Unit(benchmark::kMicrosecond);

void lay_out_sequoia(benchmark::State& timer) {
  const auto machine = hw::load_machine("sequoia");
  const hw::Topology& torus = *machine->topologies()[0];
  for ([[maybe_unused]] const auto round : timer) benchmark::DoNotOptimize(torus.layout(torus.whole()));
}
BENCHMARK(lay_out_sequoia)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace tessera::partition
