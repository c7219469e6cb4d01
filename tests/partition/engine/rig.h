#pragma once

#include <string>

#include "hw/load.h"
#include "partition/engine.h"

namespace tessera::partition {

// Sixteen nodes, n01 to n16.
inline constexpr const char* kFourBlocks =
    "BlockName=b1 Nodes=n[01-04]\nBlockName=b2 Nodes=n[05-08]\n"
    "BlockName=b3 Nodes=n[09-12]\nBlockName=b4 Nodes=n[13-16]\nBlockSizes=4,8,16\n";
inline constexpr const char* kOneSwitch = "SwitchName=s Nodes=n[01-16]\n";

// An engine and a state, driven by texts.
struct Rig {
  // `machine` is a topology.conf, or a machine's name.
  explicit Rig(const std::string& machine, const std::string& resources = "", View through = {})
      : view(through),
        engine(machine.find('\n') == std::string::npos ? hw::load_machine(machine)
                                                       : hw::parse_machine({"topology.conf", machine}),
               {"resources.yaml", resources}, {&view, 1}),
        state(engine.empty_state()) {}

  Demand prepare(const std::string& request) const { return engine.prepare(Request::parse(request), view); }
  Verdict verdict(const std::string& request) { return engine.decide(prepare(request), state).verdict; }
  Explanation explain(const std::string& request) { return engine.explain(prepare(request), state); }
  std::string spell(const hw::Things& units) const { return engine.machine().spell(units); }
  void fail(const std::string& list) {
    state.healthy &= engine.machine().health(engine.machine().locate(list));
  }

  Claim find(const std::string& request) {
    const Claim* claim = engine.find(prepare(request), state);
    if (!claim) throw BadInput("'{}' is not placed: {}", request, explain(request).reason);
    return *claim;
  }

  Claim start(const std::string& request) {
    Claim claim = find(request);
    if (const auto broken = engine.check(prepare(request), claim, state)) throw BadInput("{}", *broken);
    engine.take(claim, state);
    return claim;
  }

  View view;
  Engine engine;
  State state;
};

// The message of the BadInput that `act` throws; empty if it throws none.
std::string complaint(auto&& act) {
  try {
    act();
    return "";
  } catch (const BadInput& problem) {
    return problem.what();
  }
}

}  // namespace tessera::partition

#define EXPECT_MENTIONS(text, part) EXPECT_PRED_FORMAT2(::testing::IsSubstring, part, std::string(text))
