#pragma once

#include <cstdio>
#include <optional>
#include <span>
#include <vector>

#include "control/map/destination.h"
#include "runjob/mapping/collective.h"
#include "runjob/mapping/mapper.h"
#include "runjob/mapping/noise.h"
#include "runjob/mapping/score.h"

namespace tessera::map {

// What a mapping is worth, beside the one that it replaces.
struct Report {
  const mapping::Traffic& traffic;
  const Destination& destination;
  mapping::Result result{};
  mapping::Score before{}, after{};
  std::vector<mapping::Robustness> noise{};
  std::vector<int> renumbering{};

  // `verbose` adds what each method achieved.
  void print(std::FILE* out, bool verbose) const;
  void print_json() const;
};

// A step of a program that computes and then sums, for the speed-up that goes with a global sum's time.
struct Step {
  double compute = 0;  // seconds on one node; 0 if unknown
  double serial = 0;   // the share of them that no more nodes can shorten
};
void print_estimate(std::span<const mapping::CollectiveTime> times, const Step& step, bool json);

}  // namespace tessera::map
