// What the engine adds to a family's search: masks, resources, ranges, the checker and reasons.
// The machine has 1,024 blocks of 18 nodes. In three quarters of them 6 to 18 nodes are busy.

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <random>

#include "tests/support/rig.h"

namespace tessera::partition {
namespace {

constexpr int kBlocks = 1024;
constexpr int kBlockNodes = 18;

std::string nodes_of(int first_block, int blocks) {
  return fmt::format("n[{:05}-{:05}]", first_block * kBlockNodes, (first_block + blocks) * kBlockNodes - 1);
}

std::string topology() {
  std::string text = "BlockSizes=18,36,72,144,288,576,1152\n";
  for (int block = 0; block < kBlocks; ++block)
    text += fmt::format("BlockName=b{} Nodes={}\n", block, nodes_of(block, 1));
  return text;
}

// A layer for each run of so many blocks, which holds `count` for each block in it.
std::string layers(int blocks, int count) {
  std::string text;
  for (int first = 0; first < kBlocks; first += blocks) {
    text += fmt::format("  - {{nodes: '{}', count: {}}}\n", nodes_of(first, blocks), count * blocks);
  }
  return text;
}

Rig& half_full() {
  static Rig rig = [] {
    Rig made(topology(), "- resource: power\n  mode: MODE_3\n  layers:\n" + layers(kBlocks, 1600) +
                             layers(16, 1700) + layers(1, 1800) +
                             "- resource: sharp\n  mode: MODE_2\n  layers:\n" + layers(kBlocks, 1) +
                             layers(1, 2) + "- resource: scratch\n  mode: MODE_1\n  layers:\n" +
                             layers(1, 2) + layers(64, 1));
    std::mt19937 random(1);
    for (int block = 0; block < kBlocks * 3 / 4; ++block) {
      made.start(fmt::format("-N{} -w {} -L power:100,sharp,scratch", 6 + random() % 13, nodes_of(block, 1)));
    }
    return made;
  }();
  return rig;
}

void decide(benchmark::State& timer, const char* request) {
  Rig& rig = half_full();
  const Demand demand = rig.prepare(request);
  while (timer.KeepRunning()) benchmark::DoNotOptimize(rig.engine.decide(demand, rig.state));
  timer.SetLabel(
      fmt::format("{}: {}", request, rig.verdict(request) == Verdict::placed ? "placed" : "waits"));
}
BENCHMARK_CAPTURE(decide, plain, "-N18");
BENCHMARK_CAPTURE(decide, three_resources, "-N18 -L power:100,sharp,scratch");
BENCHMARK_CAPTURE(decide, spent_layers, "-N18 -L power:100,sharp:2,scratch:2");
BENCHMARK_CAPTURE(decide, binding_power, "-N72 --segment=12 -L power:130,sharp,scratch");
BENCHMARK_CAPTURE(decide, small_segments, "-N288 --segment=2 -L power:100,sharp,scratch");
BENCHMARK_CAPTURE(decide, must_wait, "-N6912 --segment=12 -L power:100,sharp,scratch");
BENCHMARK_CAPTURE(decide, range, "-N1-18432");
BENCHMARK_CAPTURE(decide, range_with_resources, "-N1-18432 -L power:130,sharp,scratch");

void check(benchmark::State& timer, const char* request) {
  Rig& rig = half_full();
  const Demand demand = rig.prepare(request);
  const Claim claim = rig.find(request);
  while (timer.KeepRunning()) benchmark::DoNotOptimize(rig.engine.check(demand, claim, rig.state));
}
BENCHMARK_CAPTURE(check, plain, "-N18");
BENCHMARK_CAPTURE(check, three_resources, "-N18 -L power:100,sharp,scratch");

void explain(benchmark::State& timer, const char* request) {
  Rig& rig = half_full();
  const Demand demand = rig.prepare(request);
  while (timer.KeepRunning()) benchmark::DoNotOptimize(rig.engine.explain(demand, rig.state));
}
BENCHMARK_CAPTURE(explain, one_group, "-N72 -x n[13824-18431]");
BENCHMARK_CAPTURE(explain, many_segments, "-N6912 --segment=12");

constexpr const char* kTypicalRequest = "-p gpu -N 16 --segment=4 --resources=power:100";

void parse(benchmark::State& timer) {
  while (timer.KeepRunning()) benchmark::DoNotOptimize(Request::parse(kTypicalRequest));
}
BENCHMARK(parse);

void write(benchmark::State& timer) {
  const Request request = Request::parse(kTypicalRequest);
  while (timer.KeepRunning()) benchmark::DoNotOptimize(request.text());
}
BENCHMARK(write);

void prepare(benchmark::State& timer) {
  const Rig& rig = half_full();
  const Request request = Request::parse(kTypicalRequest);
  while (timer.KeepRunning()) benchmark::DoNotOptimize(rig.engine.prepare(request));
}
BENCHMARK(prepare);

}  // namespace
}  // namespace tessera::partition
