#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hw/machine.h"
#include "hw/text/source.h"
#include "partition/claim.h"
#include "partition/demand.h"

namespace tessera::partition {

enum class Verdict : std::uint8_t {
  placed,
  wait,  // it fits the empty, healthy machine
  never,
};

// The part of a machine that a request is put to.
struct View {
  std::uint32_t topology = 0;
  std::uint32_t cores_per_node = 0;  // 0 if unknown; then -n counts nodes, unless --ntasks-per-node is given
  bool share_nodes = false;
};

struct Explanation {
  std::string reason;  // a sentence: the rule for `never`, what is in the way for `wait`
  // For `wait`, what stands in the way of a placement that is nearly free:
  hw::Things held;
  hw::Things failed;
  std::vector<Counter> counters;
  // The nearest requests that would start now (`wait`), or on the empty machine (`never`).
  std::vector<Request> alternatives;
};

// A resource layer, for reports.
struct Layer {
  Counter counter = 0;
  std::string resource;
  int mode = 0;
  std::string nodes;
  std::int64_t count = 0;  // -1 is unlimited
  std::int64_t base = 0;   // in mode 3, with that of the layers below
};

// Decides where jobs go on one machine. It keeps no state of the machine: callers own theirs.
//
// The calls marked noexcept are firmware: no I/O, clock, lock or allocation, the same answers to the same
// calls, and work bounded by the machine's size. They use scratch room, so an engine serves one thread.
class Engine {
 public:
  // `resources` is a resources.yaml. Each node of a view that has `share_nodes` gets a counter of that
  // view's cores; the other views need not be listed. Throws BadInput.
  explicit Engine(std::shared_ptr<const hw::Machine> machine, const Source& resources = {},
                  std::span<const View> views = {});
  Engine(Engine&&) noexcept;
  Engine& operator=(Engine&&) noexcept;
  ~Engine();

  const hw::Machine& machine() const;
  const State& empty_state() const;  // all healthy, nothing held

  // Throws BadInput for unknown names and contradictions. A request that is well formed but can never run
  // is prepared, and decide() says so.
  Demand prepare(const Request& request, const View& view = {}) const;

  // Finding changes nothing; take() is a second step. The claim is the engine's own, and lasts until its
  // next call. Null if there is no room now.
  const Claim* find(const Demand& demand, const State& state) noexcept;
  // The same question without scoring, so several times faster. The claim is legal but may be poor.
  const Claim* find_any(const Demand& demand, const State& state) noexcept;
  // As find(), but keeps the units of `old` that are still usable if the topology has spares for the rest.
  const Claim* find_again(const Demand& demand, const State& state, const Claim& old) noexcept;
  // Whether it fits the empty, healthy machine, or a bounded search could not tell.
  bool possible(const Demand& demand) noexcept;

  struct Decision {
    Verdict verdict;
    const Claim* claim;  // if placed
  };
  Decision decide(const Demand& demand, const State& state) noexcept;

  // Whether everything that the claim uses works, and its nodes reach each other.
  bool works(const Claim& claim, const hw::Mask& healthy) const noexcept;
  // Whether it works, and take() would conflict with nothing.
  bool available(const Claim& claim, const State& state) const noexcept;
  void take(const Claim& claim, State& state) const noexcept;
  void release(const Claim& claim, State& state) const noexcept;

  // The rest is off the fast path.

  // The independent checker: the rule that taking this claim would break, or nothing.
  std::optional<std::string> check(const Demand& demand, const Claim& claim, const State& state) const;
  Explanation explain(const Demand& demand, const State& state);
  // The best claim of each shape that is free, best first.
  std::vector<Claim> every_shape(const Demand& demand, const State& state);
  // The most nodes that a plain request could get now.
  std::uint32_t largest(const View& view, const State& state);

  std::vector<Layer> layers() const;
  // Takes effect at once. Jobs that already overdraw the new count keep what they have.
  void set_count(Counter layer, std::int64_t count);
  // "power@gb[001-018]" or "cores@gb007".
  std::string counter_name(Counter counter) const;
  // The nodes may be in any spelling.
  std::optional<Counter> find_counter(std::string_view name) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace tessera::partition
