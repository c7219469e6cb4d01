#include "runjob/mapping/methods/bisection.h"

#include <numeric>
#include <queue>

#include "runjob/mapping/methods/cut.h"
#include "runjob/mapping/support/indexes.h"
#include "runjob/mapping/support/parallel.h"

namespace tessera::mapping {
namespace {

// One round of cuts: every domain that has ranks and more than one node is a job.
class Round {
 public:
  Round(const Graph& graph, const Domains& domains, std::vector<int>& domain_of)
      : graph_(graph),
        domains_(domains),
        domain_of_(domain_of),
        job_of_(number_jobs()),
        members_(job_of_, jobs()),
        index_of_(graph.size()) {
    for (int job = 0; job < jobs(); ++job) {
      for (int index = 0; const int rank : members_[job]) index_of_[rank] = index++;
    }
  }

  int jobs() const { return static_cast<int>(job_domains_.size()); }

  void run(const Bisection& how, const Random& random) {
    constexpr std::size_t kRanksWorthThreads = 1024;
    const std::vector<int> wave_of = leans_ ? waves() : std::vector<int>(jobs());
    const int wave_count = *std::max_element(wave_of.begin(), wave_of.end()) + 1;
    const Buckets by_wave(wave_of, wave_count);
    for (int visit = 0; visit <= (leans_ && jobs() > 1 ? how.revisits : 0); ++visit) {
      for (int wave = 0; wave < wave_count; ++wave) {
        const std::span<const int> batch = by_wave[wave];
        const bool large = batch.size() * members_[batch[0]].size() * how.tries >= kRanksWorthThreads;
        in_parallel(large ? how.threads : 1, static_cast<int>(batch.size()), [&](int at) {
          cut(batch[at], visit > 0 ? 1 : how.tries, visit > 0,
              random.fork(job_domains_[batch[at]]).fork(visit));
        });
      }
    }
  }

 private:
  std::vector<int> number_jobs() {
    std::vector<int> job_of(graph_.size(), -1);
    std::vector<int> job_in(*std::max_element(domain_of_.begin(), domain_of_.end()) + 1, -1);
    for (int rank = 0; rank < graph_.size(); ++rank) {
      const int domain = domain_of_[rank];
      if (domains_[domain].lower == 0) continue;
      if (job_in[domain] < 0) job_in[domain] = jobs(), job_domains_.push_back(domain);
      job_of[rank] = job_in[domain];
    }
    return job_of;
  }

  // The job with most traffic to those already cut goes next: were two fronts to meet, they would disagree on
  // which way is up. The jobs of one wave are not neighbours, so they may run at the same time.
  std::vector<int> waves() const {
    const Graph between = graph_.merged(job_of_, jobs());
    std::vector<int> wave_of(jobs(), -1);
    std::vector<Bytes> settled(jobs());
    std::priority_queue<std::pair<Bytes, int>> next;
    for (int start = 0; start < jobs(); ++start) {
      for (next.emplace(0, start); !next.empty();) {
        const int job = next.top().second;
        next.pop();
        if (wave_of[job] >= 0) continue;
        wave_of[job] = 0;
        for (const auto& [other, bytes] : between.edges(job)) {
          wave_of[job] = std::max(wave_of[job], wave_of[other] + 1);
          if (wave_of[other] < 0) next.emplace(settled[other] += bytes, other);
        }
      }
    }
    return wave_of;
  }

  Piece piece_of(int job) const {
    const std::span<const int> ranks = members_[job];
    const int domain = job_domains_[job], size = static_cast<int>(ranks.size());
    const auto room = [&](int half) {
      return static_cast<int>(std::min<std::int64_t>(size, domains_[domains_[domain].lower + half].slots));
    };
    Piece piece{{}, std::vector<int>(size, 1), std::vector<Bytes>(size), size - room(1), room(0)};
    piece.graph.reserve(
        size, std::accumulate(ranks.begin(), ranks.end(), std::size_t{0},
                              [&](std::size_t sum, int rank) { return sum + graph_.edges(rank).size(); }));
    for (const int rank : ranks) {
      double lean = 0;
      for (const auto& [peer, bytes] : graph_.edges(rank)) {
        if (job_of_[peer] == job) {
          piece.graph.add(index_of_[peer], bytes);
        } else if (leans_) {
          lean += static_cast<double>(bytes) * domains_.lean(domain, domain_of_[peer]);
        }
      }
      piece.lean[index_of_[rank]] = static_cast<Bytes>(lean);
      piece.graph.close();
    }
    return piece;
  }

  void cut(int job, int tries, bool again, Random random) {
    const Piece piece = piece_of(job);
    const std::span<const int> ranks = members_[job];
    const int lower = domains_[job_domains_[job]].lower;
    std::vector<std::uint8_t> side(ranks.size(), piece.most < std::ssize(ranks) ? 1 : 0);
    for (std::size_t i = 0; i < ranks.size() && again; ++i) side[i] = domain_of_[ranks[i]] - lower;
    // Ranks that fit into one half stay together, unless their partners draw them apart.
    const bool fits = piece.least == 0 || piece.most == std::ssize(ranks);
    Cut best = again || fits ? improve_cut(piece, std::move(side)) : Cut{{}, INT64_MAX};
    if (Cut fresh = find_cut(piece, tries, random); fresh.cost < best.cost) best = std::move(fresh);
    if (leans_ && jobs() > 1) {
      if (Cut led = follow_leans(piece); led.cost < best.cost) best = std::move(led);
    }
    for (std::size_t i = 0; i < ranks.size(); ++i) domain_of_[ranks[i]] = lower + best.side[i];
  }

  const Graph& graph_;
  const Domains& domains_;
  const bool leans_ = domains_.ever_leans();
  std::vector<int>& domain_of_;
  std::vector<int> job_domains_;
  std::vector<int> job_of_;  // -1 for a rank that has its node
  Buckets members_;
  std::vector<int> index_of_;  // in its job
};

}  // namespace

std::vector<int> bisect(const Graph& graph, const Domains& domains, const Bisection& how,
                        const Random& random) {
  std::vector<int> place(graph.size());
  while (true) {
    Round round(graph, domains, place);
    if (round.jobs() == 0) break;
    round.run(how, random);
  }
  for (int& domain : place) domain = domains.nodes()[domains[domain].begin];
  return place;
}

}  // namespace tessera::mapping
