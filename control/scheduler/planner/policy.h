#pragma once

#include <cstdint>

#include "db/records.h"

namespace tessera::scheduler {

// How a planner orders and protects its jobs. The daemon runs the defaults; replay also runs the peers'.
struct Policy {
  enum class Order : std::uint8_t {
    tessera,
    // These two come with plain EASY backfill: one plan, made afresh in each pass, on a place that stays put.
    arrival,
    wfp,  // Cobalt's: (wait / limit)^3 x nodes
  };

  Order order = Order::tessera;

  // Tessera's score is (wait + head_start) / limit, times the weights of the job's size and of its user.
  db::Time head_start = 1800;
  db::Time shortest_limit = 300;   // a shorter one gains nothing more
  db::Time assumed_limit = 86400;  // of a job that has none
  double size_exponent = 0.5;      // the weight falls with this power of the job's part of the machine
  double wide_weight = 2;          // for a job of over half the machine

  // A user who has lately had the part p of the machine has the weight 1 / (1 + share_weight x p).
  double share_weight = 4;
  db::Time half_life = 86400;

  // After so long a job is overdue, and goes by arrival alone. This is what bounds every wait.
  db::Time patience = 132 * 3600;
  // A job without a limit is overdue after `assumed_limit`, and goes with all that came in the same stretch
  // of this length, the largest first. Nothing can fill a drain for such jobs, so they had better share it.
  db::Time batch_length = 120 * 3600;

  int depth = 4;  // plans that start soon, the head's among them
  // The part of the machine that may stand idle, on average, waiting for jobs without a limit to end.
  double drain_allowance = 0.005;

  bool easy() const { return order != Order::tessera; }
  db::Time limit_of(const db::Job& job) const { return job.time_limit == 0 ? assumed_limit : job.time_limit; }
};

}  // namespace tessera::scheduler
