#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "hw/load.h"
#include "partition/engine.h"

namespace tessera::partition {

// An engine and a state, driven by requests as users type them.
struct Rig {
  explicit Rig(std::shared_ptr<const hw::Machine> model, const std::string& resources = "", View through = {})
      : view(through),
        engine(std::move(model), {"resources.yaml", resources}, {&view, 1}),
        machine(engine.machine()),
        state(engine.empty_state()) {}
  // From a machine's name, or the text of its file.
  explicit Rig(const std::string& text, const std::string& resources = "", View through = {})
      : Rig(text.find(' ') == std::string::npos ? hw::load_machine(text)
                                                : hw::parse_machine({"topology.conf", text}),
            resources, through) {}

  Demand prepare(const std::string& request) const { return engine.prepare(Request::parse(request), view); }
  Verdict verdict(const std::string& request) { return engine.decide(prepare(request), state).verdict; }
  Explanation explain(const std::string& request) { return engine.explain(prepare(request), state); }
  std::string why(const std::string& request) { return explain(request).reason; }
  std::string instead(const std::string& request) { return explain(request).alternatives.at(0).text(); }
  std::string spell(const hw::Things& units) const { return machine.spell(units); }

  // Just this hardware is down; or this as well.
  void down(const std::string& list) { state.healthy = machine.health(machine.locate(list)); }
  void fail(const std::string& list) { state.healthy &= machine.health(machine.locate(list)); }

  // Both throw if it does not fit now.
  Claim find(const std::string& request) {
    const Claim* claim = engine.find(prepare(request), state);
    if (!claim) throw BadInput("'{}' is not placed: {}", request, why(request));
    return *claim;
  }
  Claim start(const std::string& request) { return take(request, find(request)); }

  // The nodes that it takes, or "wait" or "never".
  std::string run(const std::string& request) {
    const auto [outcome, claim] = engine.decide(prepare(request), state);
    if (!claim) return outcome == Verdict::wait ? "wait" : "never";
    return spell(take(request, *claim).units);
  }

  // Throws if the checker objects.
  const Claim& take(const std::string& request, const Claim& claim) {
    last = claim;
    if (const auto broken = engine.check(prepare(request), last, state))
      throw std::logic_error(request + ": " + *broken);
    engine.take(last, state);
    return last;
  }

  View view;
  Engine engine;
  const hw::Machine& machine;
  State state;
  Claim last;  // the latest that was taken
};

}  // namespace tessera::partition
