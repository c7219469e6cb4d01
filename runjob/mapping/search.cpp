#include "runjob/mapping/search.h"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "runjob/mapping/methods/anneal.h"
#include "runjob/mapping/methods/bisection.h"
#include "runjob/mapping/methods/fold.h"
#include "runjob/mapping/methods/grouping.h"
#include "runjob/mapping/score.h"
#include "runjob/mapping/support/indexes.h"
#include "runjob/mapping/support/parallel.h"

namespace tessera::mapping {
namespace {

// How many times each method runs. It follows from the effort and the size of the problem alone.
struct Plan {
  int folds = 2;
  int bisections = 1;
  Bisection bisection{};
  std::int64_t annealing = 0;  // work, over all chains
  int rounds = 0;              // of annealing, after the pilots
};

// `work` is in the annealer's steps.
Plan plan_for(const Graph& graph, const Target& target, double work) {
  constexpr double kCutWork =
      25;  // for each edge end, and four times that for each rank, in each round of cuts
  if (work == 0) return {};
  const double ranks = graph.size(), size = 4 * ranks + static_cast<double>(graph.edges().size());
  const double rounds = std::log2(std::min<double>(ranks, target.nodes()) + 1);
  const double cuts =
      work / 2 / (kCutWork * size * rounds);  // plain bisections that half the budget would pay for
  const int tries = static_cast<int>(std::clamp(std::sqrt(cuts), 1.0, 6.0));
  return {.folds = work < 3e9 ? 4 : 16,
          .bisections = cuts < 1 ? 1 : 2 * static_cast<int>(std::clamp(cuts / tries / 3, 1.0, 32.0)),
          .bisection = {.tries = tries, .revisits = cuts < 2 ? 0 : std::min(tries, 4)},
          .annealing = static_cast<std::int64_t>(work * 0.6),
          .rounds = static_cast<int>(std::clamp(work / (ranks * ranks * 4e4), 1.0, 12.0))};
}

// A small job is solved long before the budget is spent. A large one gets more, up to a point.
double work_for(const Graph& graph, Effort effort) {
  const double ranks = graph.size();
  if (effort == Effort::fast) return 0;
  const double normal = std::min({ranks * ranks * 4e4, std::max(2.5e8, ranks * 8e4), 2.5e9});
  return effort == Effort::normal ? normal : std::min(24 * normal, 2e10);
}

// Takes up to 60% off each edge, the same at both its ends.
Graph jittered(const Graph& graph, const Random& random) {
  Graph result;
  result.reserve(graph.size(), graph.edges().size());
  for (int rank = 0; rank < graph.size(); ++rank) {
    for (const auto& [peer, bytes] : graph.edges(rank)) {
      const double luck =
          random.fork(std::int64_t{std::min(rank, peer)} * graph.size() + std::max(rank, peer)).uniform();
      result.add(peer, bytes - static_cast<Bytes>(0.6 * luck * static_cast<double>(bytes)));
    }
    result.close();
  }
  return result;
}

class Search {
 public:
  Search(const Graph& graph, const Target& target, double work, const Options& options)
      : graph_(graph),
        target_(target),
        options_(options),
        work_(work),
        plan_(plan_for(graph, target, work)),
        random_(options.seed) {
    plan_.bisection.threads = options.threads;
  }

  std::vector<Candidate> run(std::vector<Candidate> known) && {
    for (Candidate& candidate : known) keep(scored(std::move(candidate)));
    if (found_[0].cost == 0 || fold_grid()) return std::move(found_);
    construct();
    if (work_ > 0 && found_[0].cost > 0) regroup(), anneal();
    return std::move(found_);
  }

 private:
  using Task = std::function<Candidate(const Random&)>;  // one that fails returns no nodes

  Candidate scored(Candidate candidate) const {
    candidate.cost = candidate.node_of.empty() ? INT64_MAX : sum_com(graph_, target_, candidate.node_of);
    return candidate;
  }

  void keep(Candidate candidate) {
    const auto same = std::find_if(found_.begin(), found_.end(),
                                   [&](const Candidate& old) { return old.method == candidate.method; });
    if (candidate.node_of.empty() || (same != found_.end() && same->cost <= candidate.cost)) return;
    (same == found_.end() ? found_.emplace_back() : *same) = std::move(candidate);
    std::stable_sort(found_.begin(), found_.end(),
                     [](const Candidate& a, const Candidate& b) { return a.cost < b.cost; });
  }

  // Returns what each task's placement costs.
  std::vector<Bytes> run_all(std::string_view stage, const std::vector<Task>& tasks) {
    if (options_.progress) options_.progress(stage);
    const Random random(random_.next());
    std::vector<Candidate> results(tasks.size());
    in_parallel(options_.threads, static_cast<int>(tasks.size()),
                [&](int task) { results[task] = scored(tasks[task](random.fork(task))); });
    std::vector<Bytes> costs;
    for (Candidate& result : results) costs.push_back(result.cost), keep(std::move(result));
    return costs;
  }

  void add_folds(std::vector<Task>& tasks, const char* method, const Grid& grid, Code code, int count) const {
    tasks.insert(tasks.end(), count, [=, this, &grid](const Random& random) {
      return Candidate{method, fold(graph_, grid, code, box_, random)};
    });
  }

  // One fold in ten or so ends a little short of the best, so they go on until several agree. With mixed
  // radices even two may agree on a poor one. Returns whether that settles the matter.
  bool fold_grid() {
    constexpr int kMostBatches = 4, kRanksCutAtOnce = 512;
    const std::optional<Grid> grid = recognise_grid(graph_);
    if (!grid) return false;
    std::vector<Task> tasks;
    add_folds(tasks, "folded grid", *grid, Code::reflected, plan_.folds);
    std::vector<Bytes> costs;
    for (int batch = 0; batch < kMostBatches; ++batch) {
      std::ranges::copy(run_all("folding the grid", tasks), std::back_inserter(costs));
      const bool agreed = 2 * std::ranges::count(costs, std::ranges::min(costs)) > plan_.folds;
      if (agreed && (std::has_single_bit<unsigned>(graph_.size()) || costs[0] == INT64_MAX ||
                     is_seamless(found_[0].node_of)))
        break;
    }
    const bool cuts_are_dear = plan_.bisections == 1 && graph_.size() > kRanksCutAtOnce;
    return found_[0].cost == std::ranges::min(costs) && fills_nodes(found_[0].node_of) &&
           (cuts_are_dear || is_seamless(found_[0].node_of));
  }

  bool fills_nodes(std::span<const int> node_of) const {
    std::vector<int> free(target_.slots().begin(), target_.slots().end());
    for (const int node : node_of) --free[node];
    return std::all_of(node_of.begin(), node_of.end(), [&](int node) { return free[node] == 0; });
  }

  // Whether all partners are on the same node or the next.
  bool is_seamless(std::span<const int> node_of) const {
    for (int rank = 0; rank < graph_.size(); ++rank) {
      for (const Edge& edge : graph_.edges(rank)) {
        if (target_.distance(node_of[rank], node_of[edge.peer]) > target_.least_step()) return false;
      }
    }
    return true;
  }

  // Bisection is greedy, and would make the same early mistake every time. So later runs differ: in how they
  // cut the nodes, and in weights that are a little off.
  void construct() {
    const Domains compact(target_);
    const std::optional<Domains> slabs = plan_.bisections > 1 && compact.ever_leans()
                                             ? std::optional(Domains(target_, Domains::Form::slabs))
                                             : std::nullopt;
    const std::optional<Grid> strided = grid_by_strides(graph_),
                              transposed = recognise_transposed_rows(graph_);
    std::vector<Task> tasks;
    tasks.reserve(plan_.bisections);
    for (int run = 0; run < plan_.bisections; ++run) {
      tasks.emplace_back([&, run](const Random& random) {
        const Domains& domains = slabs && run % 2 == 1 ? *slabs : compact;
        return Candidate{"bisection", run < 2 ? bisect(graph_, domains, plan_.bisection, random)
                                              : bisect(jittered(graph_, random.fork(run)), domains,
                                                       plan_.bisection, random)};
      });
    }
    if (graph_.size() > kRanksWorthAllThreads && tasks.size() == 1)
      run_all("bisecting", std::exchange(tasks, {}));
    tasks.emplace_back([&](const Random&) {
      return Candidate{"grouping", group_upwards(graph_, target_, box_)};
    });
    const int folds = work_ > 0 ? plan_.folds : 1;
    if (strided) add_folds(tasks, "folded strides", *strided, Code::reflected, folds);
    if (strided) add_folds(tasks, "rank digits", *strided, Code::plain, folds);
    if (transposed) add_folds(tasks, "folded transpose", *transposed, Code::plain, 2 * folds);
    run_all("bisecting and grouping", tasks);
  }

  // Keeps the ranks of each node together, and maps those groups as a job of their own. Swaps of single ranks
  // could never carry a whole node's worth across the machine.
  Candidate with_nodes_moved(const Candidate& start, const Target& single, const Random& random) const {
    std::vector<int> used = start.node_of;
    std::sort(used.begin(), used.end());
    used.erase(std::unique(used.begin(), used.end()), used.end());
    const std::vector<int> group_at = positions_in(used, target_.nodes());
    const std::vector<int> group_of = picked(group_at, start.node_of);
    const Graph groups = graph_.merged(group_of, static_cast<int>(used.size()));
    const Options options{.seed = Random(random).next(), .threads = options_.threads};
    const double work = std::min(work_ * 0.15, work_for(groups, options_.effort));
    const std::vector<int> node_of = Search(groups, single, work, options).run({{"", used}})[0].node_of;
    return {start.method + ", nodes moved", picked(node_of, group_of)};
  }

  void regroup() {
    if (target_.most_slots() == 1 || box_.node_slots < target_.most_slots()) return;
    Target single = target_;
    std::vector<int> slots(target_.nodes());
    for (const int node : box_.nodes) slots[node] = 1;
    single.set_slots(std::move(slots));
    std::vector<Task> tasks;
    for (const Candidate& start :
         std::span(found_).first(std::min<std::size_t>(std::min(2, plan_.bisections), found_.size())))
      tasks.emplace_back([&](const Random& random) { return with_nodes_moved(start, single, random); });
    run_all("moving whole nodes", tasks);
  }

  // The right heat varies tenfold: a small job does best when it melts, and a large one never recovers from
  // that. So short pilots try several, and the long runs start near the one that did best, or the hottest of
  // equals.
  void anneal() {
    constexpr std::array kHeats{1.0, 0.55, 0.3, 0.15};
    constexpr std::int64_t kLeastPilotedWork = 16 * 1000;  // for each rank: a pilot must see it several times
    const Annealer annealer(graph_, target_);
    if (!annealer.fits()) return;
    const auto chain = [&](double heat, std::int64_t work) -> Task {
      return [=, this, &annealer](const Random& random) {
        return Candidate{"annealing",
                         annealer.run(found_[0].node_of, {heat, std::min(heat / 3, 0.08), work}, random)};
      };
    };
    if (plan_.annealing < kLeastPilotedWork * graph_.size()) {
      run_all("annealing", {chain(kHeats.back(), plan_.annealing)});
      return;
    }
    std::vector<Task> pilots;
    pilots.reserve(kHeats.size());
    for (const double heat : kHeats) pilots.push_back(chain(heat, plan_.annealing / 16));
    const std::vector<Bytes> costs = run_all("annealing: pilots", pilots);
    std::vector<int> ranking = first_numbers(kHeats.size());
    std::ranges::stable_sort(ranking, {}, [&](int pilot) { return costs[pilot]; });
    const double heat = kHeats[ranking[0]], between = std::sqrt(heat * kHeats[ranking[1]]);
    const std::int64_t work = plan_.annealing * 3 / 8 / plan_.rounds;
    for (int round = 1; round <= plan_.rounds; ++round)
      run_all(fmt::format("annealing: round {} of {}", round, plan_.rounds),
              {chain(heat, work), chain(round % 2 == 1 ? between : heat * 1.4, work)});
  }

  static constexpr int kRanksWorthAllThreads = 4096;

  const Graph& graph_;
  const Target& target_;
  const Options& options_;
  double work_;
  Plan plan_;
  Random random_;
  Box box_{target_};
  std::vector<Candidate> found_;
};

// What must leave the nodes under any mapping: all but each rank's heaviest few partners. Edges count twice.
double unavoidable_bytes(const Graph& graph, std::size_t node_mates) {
  double sum = 0;
  std::vector<Bytes> weights;
  for (int rank = 0; rank < graph.size(); ++rank) {
    if (graph.edges(rank).size() <= node_mates) continue;
    weights.clear();
    for (const Edge& edge : graph.edges(rank)) weights.push_back(edge.bytes);
    const auto lighter = weights.begin() + node_mates;
    if (node_mates > 0) std::nth_element(weights.begin(), lighter, weights.end(), std::greater());
    sum += static_cast<double>(std::accumulate(lighter, weights.end(), Bytes{0}));
  }
  return sum;
}

// Whether partners are so far apart in memory that every step would wait for the cache.
bool is_scattered(const Graph& graph) {
  constexpr int kRanksInCache = 1 << 14;
  std::int64_t apart = 0;
  for (int rank = 0; rank < graph.size() && graph.size() > kRanksInCache; ++rank) {
    for (const Edge& edge : graph.edges(rank)) apart += std::abs(edge.peer - rank);
  }
  return apart > std::ssize(graph.edges()) * (graph.size() / 4);
}

}  // namespace

std::vector<Candidate> search(const Graph& graph, const Target& target, std::vector<Candidate> known,
                              const Options& options) {
  const double work = work_for(graph, options.effort);
  if (!is_scattered(graph)) return Search(graph, target, work, options).run(std::move(known));
  const std::vector<int> order = graph.breadth_first(), number = positions_in(order, order.size());
  for (Candidate& candidate : known) candidate.node_of = picked(candidate.node_of, order);
  const Graph local = graph.merged(number, graph.size());
  std::vector<Candidate> found = Search(local, target, work, options).run(std::move(known));
  for (Candidate& candidate : found) candidate.node_of = picked(candidate.node_of, number);
  return found;
}

std::optional<Graph> without_noise(const Graph& graph, const Target& target, double share) {
  std::array<Bytes, 64> by_width{};
  for (const Edge& edge : graph.edges()) by_width[std::bit_width<std::uint64_t>(edge.bytes)] += edge.bytes;
  const double allowed = share * unavoidable_bytes(graph, target.most_slots() - 1) * target.least_step() /
                         std::max(1, target.diameter());
  Bytes dropped = 0;
  int width = 1;
  for (; width < 62 && static_cast<double>(dropped + by_width[width]) < allowed; ++width)
    dropped += by_width[width];
  return dropped > 0 ? std::optional(graph.heavier(Bytes{1} << (width - 1))) : std::nullopt;
}

}  // namespace tessera::mapping
