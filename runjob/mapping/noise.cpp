#include "runjob/mapping/noise.h"

#include <cmath>
#include <numbers>

#include "hw/text/error.h"
#include "runjob/mapping/score.h"
#include "runjob/mapping/support/random.h"

namespace tessera::mapping {
namespace {

struct NoiseModel {
  std::string_view name;
  bool normal;
  bool proportional;

  double draw(Random& random) const {
    if (!normal) return 2 * random.uniform() - 1;
    const double radius = std::sqrt(-2 * std::log(random.uniform()));
    return radius * std::cos(2 * std::numbers::pi * random.uniform());
  }
};

constexpr std::array<NoiseModel, 4> kNoiseModels{{{"M + M*N(0,k)", true, true},
                                                  {"M + N(0,k)", true, false},
                                                  {"M + M*U(-k,k)", false, true},
                                                  {"M + U(-k,k)", false, false}}};

// Scaled to a total at which rounding to whole bytes cannot hide the noise.
Traffic disturbed(const Traffic& traffic, const NoiseModel& model, double k, Random random) {
  const int ranks = traffic.ranks();
  const double total = static_cast<double>(std::max<Bytes>(1, traffic.total()));
  const double mean = 2 * total / ranks / std::max(1, ranks - 1), scale = 1e11 / total / (1 + k);
  Tally tally(ranks, Tally::Flow::both_ways);
  std::vector<Bytes> row(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    if (traffic.is_dense()) {
      traffic.row(rank, row);
    } else {
      std::ranges::fill(row, 0);
      for (const auto& [peer, bytes] : traffic.graph().edges(rank)) row[peer] = bytes;
    }
    for (int peer = 0; peer < rank; ++peer) {
      const auto bytes = static_cast<double>(row[peer]), unit = model.proportional ? bytes : mean;
      if (unit > 0)
        tally.add(rank, peer, std::round(scale * std::max(0.0, bytes + unit * k * model.draw(random))));
    }
  }
  return std::move(tally).finish();
}

}  // namespace

std::array<Robustness, 4> check_noise(const Traffic& traffic, const Target& target, const Mapping& mapping,
                                      double k, const Options& options) {
  if (k < 0 || k > 1000) throw BadInput("the noise must be from 0 to 1000, not {}", k);
  if (traffic.ranks() > kMostNoisyRanks)
    throw BadInput("the noise check takes up to {} ranks, and this job has {}", kMostNoisyRanks,
                   traffic.ranks());
  const auto ratio = [&](const Traffic& on, const Mapping& over, const Mapping& under) {
    const auto cost = [&](const Mapping& of) {
      return std::max<Bytes>(1, sum_com(on, target, of.node, options.threads));
    };
    return static_cast<double>(cost(over)) / static_cast<double>(cost(under));
  };
  std::array<Robustness, 4> results;
  for (std::size_t at = 0; at < results.size(); ++at) {
    const Traffic noisy = disturbed(traffic, kNoiseModels[at], k, Random(options.seed).fork(at));
    const Mapping remapped = map(noisy, target, options).mapping;
    results[at] = {kNoiseModels[at].name, ratio(noisy, mapping, remapped), ratio(traffic, remapped, mapping)};
  }
  return results;
}

}  // namespace tessera::mapping
