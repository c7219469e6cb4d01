#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "partition/family.h"
#include "partition/resources/ledger.h"

namespace tessera::partition {

// The engine's side of a search: tests each proposal against what all topologies share, and keeps the
// cheapest. The draft and the best are two claims that change roles, so nothing is copied.
class Choice final : public Proposals {
 public:
  Choice(const hw::Machine& machine, Ledger& ledger);

  // Starts a question. It may be put to a family several times, with different counts.
  void begin(const Demand& demand, const State& state, Goal goal) noexcept;
  // The winner, with its charges, or null.
  const Claim* winner() noexcept;
  // For Goal::every_shape, best first.
  std::vector<Claim> winners();
  bool gave_up() const { return gave_up_; }

  Goal goal() const override { return goal_; }
  bool wants(Cost cost) const override { return !found_ || goal_ == Goal::every_shape || cost < cost_; }
  Claim& draft() override;
  bool submit(Cost cost) override;
  bool found() const override { return found_; }
  void give_up() override { gave_up_ = true; }

 private:
  bool has_required(const hw::Things& units);
  void keep_for_shape(Cost cost);

  Ledger& ledger_;
  const Demand* demand_ = nullptr;
  const State* state_ = nullptr;
  Goal goal_ = Goal::best;
  bool found_ = false;
  bool gave_up_ = false;
  Cost cost_;

  Claim claims_[2];
  std::size_t best_ = 0;  // the other is the draft
  hw::Mask marks_;        // scratch; clear between calls
  std::vector<std::pair<Cost, Claim>> shapes_;
};

}  // namespace tessera::partition
