#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hw/machine.h"
#include "partition/claim.h"
#include "partition/demand.h"
#include "partition/quota.h"

namespace tessera::partition {

// One question to a family: `count` nodes for this demand, out of what is usable.
struct Search {
  const Demand& demand;
  std::uint32_t count;
  // Healthy and not held. A unit is also in this view, allowed by -w and -x, and passed by the resources.
  const hw::Mask& usable;
  const State& state;
  Quota quota;
};

// What a proposal would cost; less is better, and locality counts first.
struct Cost {
  std::int64_t locality = 0;
  std::int64_t room = 0;  // lost to later jobs

  auto operator<=>(const Cost&) const = default;
};

// Takes a family's proposals and keeps the cheapest; of equals, the first. The engine implements it.
//
//   if (proposals.wants(cost)) { fill(proposals.draft()); proposals.submit(cost); }
//   if (proposals.done()) return;
class Proposals {
 public:
  enum class Goal : std::uint8_t {
    any,          // only whether it fits, so scoring is wasted
    best,         // scoring may be bounded
    every_shape,  // the best of each shape and wiring; families without shapes treat it as `best`
  };

  virtual Goal goal() const = 0;
  // False if a proposal at this cost would lose, so that it need not be built.
  virtual bool wants(Cost cost) const = 0;
  // An empty claim with room for the whole machine. The family leaves `charges` and `shared` alone.
  virtual Claim& draft() = 0;
  // False if the draft lacks a required unit or overdraws a resource. A complete search then goes on.
  virtual bool submit(Cost cost) = 0;
  virtual bool found() const = 0;
  // Says that the search hit its bound, so that finding nothing proves nothing.
  virtual void give_up() = 0;

  bool done() const { return goal() == Goal::any && found(); }

 protected:
  ~Proposals() = default;
};

// The placements that one topology allows. A family keeps its own scratch room, sized when it is built.
class Family {
 public:
  virtual ~Family() = default;

  // Completes a demand: rounds `counts`, and sets `plan` or `refusal`. The engine has filled `counts` from
  // -N, -n, -w or --bg-size, and left it empty if none was given. Throws BadInput for an option that means
  // nothing here and cannot be ignored.
  virtual void prepare(Demand& demand) const = 0;

  // The fast path: no I/O, clock, lock, exception or allocation. Proposes at least one claim that is
  // accepted if any legal one exists, or else calls give_up().
  virtual void propose(const Search& search, Proposals& proposals) = 0;

  // A count that no placement of up to `search.count` nodes exceeds. It lets a range pass over many counts
  // at once, where trying each would take long.
  virtual std::uint32_t ceiling(const Search& search) { return search.count; }

  // Proposes `old` again with spares in place of the units that are no longer usable, where the topology
  // has spares.
  virtual void mend(const Search& /*search*/, const Claim& /*old*/, Proposals& /*proposals*/) {}

  // Whether a claim's units still reach each other. Where a network has several ways round, failures can
  // together cut what none of them cuts alone, and so a claim cannot list them.
  virtual bool joined(const Claim& /*claim*/, const hw::Mask& /*healthy*/) { return true; }

  // The rest is off the fast path.

  // The rule that a claim breaks, or nothing. Slow and obvious, and sharing no code with propose().
  virtual std::optional<std::string> check(const Demand& demand, const Claim& claim) const = 0;
  // The same for a rule that depends on what works, beyond the things that the claim names.
  virtual std::optional<std::string> check_health(const Claim& /*claim*/, const hw::Mask& /*healthy*/) const {
    return std::nullopt;
  }
  // One clause on why propose() found nothing, in the topology's terms.
  virtual std::string shortfall(const Search& search) = 0;
  // Requests near this one, nearest first. The engine keeps those that would run.
  virtual std::vector<Request> alternatives(const Search& search) = 0;
  // The most nodes that a plain request could get.
  virtual std::uint32_t largest(const Search& search) = 0;
};

// The one place that knows every family.
std::unique_ptr<Family> make_family(const hw::Machine& machine, const hw::Topology& topology);

}  // namespace tessera::partition
