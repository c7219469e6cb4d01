// Decisions on half-full machines of 18-node racks: in the first three quarters of the racks, 6 to 18 nodes
// are busy, and the rest is free. The argument is the number of racks. A round puts the request to 100 such
// states, and the counters are for one decision.

#include <benchmark/benchmark.h>

#include <map>
#include <random>
#include <string>
#include <utility>

#include "hw/load.h"
#include "partition/engine.h"
#include "tests/support/latency.h"

namespace tessera::partition {
namespace {

constexpr int kRackNodes = 18;
constexpr int kRowRacks = 16;

constexpr int kHallStates = 100;

enum class Fabric : std::uint8_t { blocks, tree, flat, ring, torus3d };

class Hall {
 public:
  Hall(Fabric fabric, int racks)
      : racks_(racks),
        engine_(hw::parse_machine(machine(fabric)), resources()),
        states_(kHallStates, engine_.empty_state()) {
    std::mt19937 random(1);
    for (State& state : states_) {
      for (hw::Thing first = 0; std::cmp_less(first, racks * 3 / 4 * kRackNodes); first += kRackNodes) {
        state.held.set(hw::Run{first, 6 + static_cast<std::uint32_t>(random() % 13)});
      }
    }
  }

  // FREE stands for the free quarter, and MOST for three eighths of the machine.
  void measure(benchmark::State& run, std::string request, Verdict expected) {
    replace(request, "FREE", nodes(racks_ * 3 / 4, racks_ / 4));
    replace(request, "MOST", std::to_string(racks_ * kRackNodes * 3 / 8));
    const Demand demand = engine_.prepare(Request::parse(request));
    bool as_expected = true;
    const auto decide = [&](std::size_t i) {
      as_expected &= engine_.decide(demand, states_[i]).verdict == expected;
    };
    report_latency(run, time_each(run, states_.size(), decide));
    if (!as_expected) run.SkipWithError("unexpected verdict");
  }

 private:
  static void replace(std::string& text, std::string_view word, const std::string& value) {
    if (const std::size_t at = text.find(word); at != std::string::npos) text.replace(at, word.size(), value);
  }
  static std::string nodes(int first_rack, int racks) {
    return fmt::format("n[{}-{}]", first_rack * kRackNodes + 1, (first_rack + racks) * kRackNodes);
  }

  Source machine(Fabric fabric) const {
    if (fabric == Fabric::flat) return {"flat", fmt::format("flat: {{nodes: '{}'}}", nodes(0, racks_))};
    if (fabric == Fabric::ring) {
      return {"rings", fmt::format("RingName=r[1-{}] Nodes={}", 2 * racks_, nodes(0, racks_))};
    }
    if (fabric == Fabric::torus3d) return toruses();
    if (fabric == Fabric::blocks) {
      return {"blocks", fmt::format("BlockName=r[1-{}] Nodes={}\nBlockSizes=18,36,72,144,288,576,1152",
                                    racks_, nodes(0, racks_))};
    }
    std::string text = fmt::format("SwitchName=core Switches=row[1-{}]\n", racks_ / kRowRacks);
    for (int row = 0; row < racks_ / kRowRacks; ++row) {
      text += fmt::format("SwitchName=row{} Switches=r[{}-{}]\n", row + 1, row * kRowRacks + 1,
                          (row + 1) * kRowRacks);
    }
    for (int rack = 0; rack < racks_; ++rack)
      text += fmt::format("SwitchName=r{} Nodes={}\n", rack + 1, nodes(rack, 1));
    return {"tree", text};
  }

  // Each row of racks is one.
  Source toruses() const {
    std::string text = "torus3d:\n  toruses:\n";
    for (int rack = 0; rack < racks_; rack += kRowRacks) {
      text += fmt::format("  - name: t{}\n    nodes: {}\n", rack, nodes(rack, kRowRacks));
      text += R"(    dims: {x: 6, y: 6, z: 8}
    placements: [dims: {x: 2, y: 2, z: 1}, dims: {x: 3, y: 3, z: 2}, dims: {x: 6, y: 6, z: 2}]
)";
    }
    return {"toruses", text};
  }

  // One resource of each mode, each with layers for the hall, its rows and its racks.
  Source resources() const {
    std::string text;
    for (const auto& [name, mode] : {std::pair("scratch", 1), {"sharp", 2}, {"power", 3}}) {
      text += fmt::format("- resource: {}\n  mode: MODE_{}\n  layers:\n", name, mode);
      for (const int width : {racks_, kRowRacks, 1}) {
        const int count = width == 1 ? 1800 : 1600 * width;
        for (int rack = 0; rack < racks_; rack += width) {
          text += fmt::format("  - {{nodes: '{}', count: {}}}\n", nodes(rack, width), count);
        }
      }
    }
    return {"resources", text};
  }

  int racks_;
  Engine engine_;
  std::vector<State> states_;
};

void add(Fabric fabric, const std::string& name, const std::string& request, Verdict expected) {
  const auto measure = [=](benchmark::State& run, const std::string& options) {
    static std::map<std::pair<Fabric, int>, Hall> halls;
    const int racks = static_cast<int>(run.range(0));
    halls.try_emplace({fabric, racks}, fabric, racks).first->second.measure(run, request + options, expected);
  };
  for (const auto& [suffix, options] :
       {std::pair("", ""), {"+resources", " --resources=scratch,sharp,power:100"}}) {
    benchmark::RegisterBenchmark((name + suffix).c_str(), measure, options)
        ->Arg(1024)
        ->Arg(10240)
        ->Iterations(5)
        ->Unit(benchmark::kMillisecond);
  }
}

[[maybe_unused]] const bool kRegistered = [] {
  using enum Fabric;
  using enum Verdict;
  add(blocks, "blocks/N1", "-N1", placed);
  add(blocks, "blocks/N18", "-N18", placed);
  add(blocks, "blocks/N72", "-N72", placed);
  add(blocks, "blocks/N288_segment18", "-N288 --segment=18", placed);
  add(blocks, "blocks/N288_segment2", "-N288 --segment=2", placed);
  add(blocks, "blocks/range", "-N10-1000000 -x FREE", placed);
  add(blocks, "blocks/N72_waits", "-N72 -x FREE", wait);
  add(blocks, "blocks/segment12_waits", "-NMOST --segment=12", wait);
  add(tree, "tree/N1", "-N1", placed);
  add(tree, "tree/N18", "-N18", placed);
  add(tree, "tree/N1000", "-N1000", placed);
  add(tree, "tree/N72_switches4_waits", "-N72 --switches=4 -x FREE", wait);
  add(flat, "flat/N18", "-N18", placed);
  add(ring, "ring/N4", "-N4", placed);
  add(ring, "ring/N288_segment4", "-N288 --segment=4", placed);
  add(torus3d, "torus3d/N4", "-N4", placed);
  add(torus3d, "torus3d/N288_segment4", "-N288 --segment=4", placed);
  add(torus3d, "torus3d/N72_waits", "-N72 -x FREE", wait);
  return true;
}();

}  // namespace
}  // namespace tessera::partition
