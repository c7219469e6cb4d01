#include "runjob/mapping/mapper.h"

#include <array>

#include "hw/text/error.h"
#include "hw/text/words.h"
#include "runjob/mapping/methods/cores.h"
#include "runjob/mapping/methods/dense.h"
#include "runjob/mapping/methods/exact.h"
#include "runjob/mapping/methods/orders.h"
#include "runjob/mapping/score.h"
#include "runjob/mapping/search.h"

namespace tessera::mapping {
namespace {

// The search may see a thinned graph. Here every placement is scored on all of the traffic, so the result is
// never worse than the plain orders.
class Mapper {
 public:
  Mapper(const Traffic& traffic, const Target& target, const Options& options)
      : traffic_(traffic), target_(target), options_(options) {
    if (options.exact && traffic.ranks() > kMostExactRanks)
      throw BadInput("the exact search takes up to {} ranks, and this job has {}", kMostExactRanks,
                     traffic.ranks());
    if (options.sparse_factor < 0 || options.sparse_factor >= 1)
      throw BadInput("the sparse factor must be at least 0 and below 1, not {}", options.sparse_factor);
  }

  Result run(const Mapping* placed) && {
    offer("identity", identity(traffic_.ranks(), target_).node);
    if (placed != nullptr) offer("the present placement", placed->node);
    try_orders();
    if (result_.sum_com > 0) traffic_.is_dense() ? search_dense() : search_sparse();
    result_.optimal = result_.sum_com == 0;
    if (options_.exact && !result_.optimal) prove();
    result_.mapping = with_slots(std::move(best_), target_);
    if (target_.cores())
      announce("choosing cores"), choose_cores(traffic_, *target_.cores(), result_.mapping, options_.threads);
    return std::move(result_);
  }

 private:
  void announce(std::string_view stage) const {
    if (options_.progress) options_.progress(stage);
  }

  Bytes offer(const std::string& method, std::vector<int> node_of, std::optional<Bytes> known_cost = {}) {
    const Bytes cost = known_cost ? *known_cost : sum_com(traffic_, target_, node_of, options_.threads);
    if (result_.attempts.empty() || cost < result_.sum_com)
      result_.sum_com = cost, result_.method = method, best_ = std::move(node_of);
    result_.attempts.push_back({method, cost});
    return cost;
  }

  void try_orders() {
    announce("trying the plain orders");
    if (auto order = best_order(traffic_, target_, options_.threads))
      result_.best_order = {order->letters,
                            offer("order " + order->letters, std::move(order->node_of), order->cost)};
  }

  Bytes sparse_floor() const {
    return options_.sparse_factor > 0
               ? static_cast<Bytes>(options_.sparse_factor * static_cast<double>(heaviest_pair(traffic_)))
               : 0;
  }

  std::vector<Candidate> search_from_best(const Graph& graph, const Options& options) const {
    std::vector<Candidate> found = search(graph, target_, {{result_.method, best_}}, options);
    std::erase_if(found, [&](const Candidate& candidate) { return candidate.method == result_.method; });
    return found;
  }

  void search_sparse() {
    const double share = options_.effort == Effort::best ? 0.005 : 0.02;
    const std::optional<Graph> thinned = options_.sparse_factor > 0
                                             ? traffic_.graph().heavier(sparse_floor() + 1)
                                             : without_noise(traffic_.graph(), target_, share);
    for (Candidate& found : search_from_best(thinned ? *thinned : traffic_.graph(), options_))
      offer(found.method, std::move(found.node_of), thinned ? std::nullopt : std::optional(found.cost));
  }

  // The heaviest partners give the outline, which deserves effort only if they carry much of the traffic.
  void search_dense() {
    const int level = static_cast<int>(options_.effort);
    announce("finding each rank's heaviest partners");
    const Graph outline = heaviest_partners(traffic_, 12 << level / 2, sparse_floor(), options_.threads);
    Options options = options_;
    if (Traffic(outline).total() < traffic_.total() / 8) options.effort = Effort::fast;
    std::vector<Candidate> found = search_from_best(outline, options);
    if (!found.empty()) offer(found[0].method + " on the heaviest partners", std::move(found[0].node_of));
    if (options_.sparse_factor > 0) return;
    announce("swapping ranks");
    std::vector<int> node_of = best_;
    constexpr std::array kVisits{0, 1 << 14, 1 << 19};  // of ranks, at each effort
    const int sweeps = std::clamp(kVisits[level] / traffic_.ranks(), 1, 64);
    if (swap_dense(traffic_, target_, sweeps, node_of)) offer("dense swaps", std::move(node_of));
  }

  void prove() {
    announce("searching all mappings");
    const Graph listed =
        traffic_.is_dense() ? heaviest_partners(traffic_, traffic_.ranks(), 0, 1) : traffic_.graph();
    std::vector<int> node_of = best_;
    result_.optimal = search_exactly(listed, target_, node_of);
    offer("exact search", std::move(node_of));
  }

  const Traffic& traffic_;
  const Target& target_;
  const Options& options_;
  Result result_;
  std::vector<int> best_;
};

}  // namespace

Effort parse_effort(std::string_view word) {
  if (same_word(word, "fast")) return Effort::fast;
  if (same_word(word, "normal")) return Effort::normal;
  if (same_word(word, "best")) return Effort::best;
  throw BadInput("effort '{}' is none of fast, normal and best", printable(word));
}

Result map(const Traffic& traffic, const Target& target, const Options& options) {
  return Mapper(traffic, target, options).run(nullptr);
}

Result remap(const Traffic& traffic, const Target& target, const Mapping& placed, const Options& options) {
  return Mapper(traffic, occupied(target, placed), options).run(&placed);
}

}  // namespace tessera::mapping
