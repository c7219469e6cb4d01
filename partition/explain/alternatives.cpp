#include "partition/explain/alternatives.h"

#include <algorithm>

namespace tessera::partition {
namespace {

constexpr std::size_t kMostSuggested = 3;  // so that the family leaves room for other kinds of change
constexpr std::size_t kMostAlternatives = 5;

class Adviser {
 public:
  Adviser(Engine& engine, const Demand& demand, const State& state)
      : engine_(engine), demand_(demand), state_(state) {}

  void try_suggested(const std::vector<Request>& suggested) {
    for (const Request& request : suggested) {
      if (kept_.size() < kMostSuggested) consider(request);
    }
  }

  void try_smaller_amounts(std::span<const Resource> resources) {
    for (std::size_t i = 0; i < demand_.amounts.size(); ++i) {
      std::vector<Demand::Amount> amounts = demand_.amounts;
      consider_most(amounts[i].amount, 0, [&](Request& request, std::int64_t amount) {
        amounts[i].amount = amount;
        request.resources = amounts_text(resources, amounts);
      });
    }
  }

  void try_fewer_cores() {
    if (demand_.cores_per_node == 0) return;
    consider_most(demand_.request.cores_per_task, 1,
                  [](Request& request, std::int64_t cores) { request.cores_per_task = cores; });
    consider_most(demand_.request.tasks_per_node, 1,
                  [](Request& request, std::int64_t tasks) { request.tasks_per_node = tasks; });
  }

  void try_other_nodes() {
    Request anywhere = demand_.request;
    anywhere.exclude.clear();
    consider(anywhere);
    anywhere = demand_.request;
    anywhere.nodelist.clear();
    if (anywhere.nodes.empty() && !anywhere.bg_shape && anywhere.bg_size == 0) {
      anywhere.nodes = {{demand_.least_nodes(), demand_.least_nodes()}};
    }
    if (!demand_.request.nodelist.empty()) consider(anywhere);
  }

  // A smaller job may fail where a larger one fits, so this asks for a range and does not bisect.
  void try_fewer_nodes() {
    const Request& asked = demand_.request;
    if (asked.bg_shape || demand_.least_nodes() <= 1) return;
    Request fewer = asked;
    fewer.bg_size = fewer.tasks = 0;
    fewer.nodes = {{1, demand_.least_nodes() - 1}};
    const Claim* claim = start(fewer);
    if (!claim) return;
    const std::uint32_t nodes = claim->units.size() * engine_.machine().nodes_per_unit();
    fewer.nodes = {{nodes, nodes}};
    if (asked.bg_size != 0) fewer.bg_size = nodes;
    if (asked.bg_size != 0 || (asked.nodes.empty() && asked.nodelist.empty())) fewer.nodes.clear();
    fewer.tasks = (std::uint64_t{asked.tasks} * nodes + demand_.least_nodes() - 1) / demand_.least_nodes();
    consider(fewer);
  }

  std::vector<Request> kept() && { return std::move(kept_); }

 private:
  const Claim* start(const Request& request) {
    try {
      const View view{demand_.topology, demand_.cores_per_node, demand_.share_nodes};
      return engine_.find_any(engine_.prepare(request, view), state_);
    } catch (const BadInput&) {
      return nullptr;  // the change contradicts another option
    }
  }

  void consider(const Request& request) {
    const bool fresh = request != demand_.request && std::ranges::find(kept_, request) == kept_.end();
    if (fresh && kept_.size() < kMostAlternatives && start(request)) kept_.push_back(request);
  }

  // Bisects for the most that would start, from `least` up to below `asked`.
  void consider_most(std::int64_t asked, std::int64_t least, const auto& set) {
    const auto with = [&](std::int64_t value) {
      Request request = demand_.request;
      set(request, value);
      return request;
    };
    if (asked <= least || !start(with(least))) return;
    while (asked - least > 1) {
      const std::int64_t middle = least + (asked - least) / 2;
      (start(with(middle)) ? least : asked) = middle;
    }
    consider(with(least));
  }

  Engine& engine_;
  const Demand& demand_;
  const State& state_;
  std::vector<Request> kept_;
};

}  // namespace

std::vector<Request> running_alternatives(Engine& engine, std::span<const Resource> resources,
                                          const Demand& demand, const State& state,
                                          const std::vector<Request>& suggested) {
  Adviser adviser(engine, demand, state);
  adviser.try_suggested(suggested);
  adviser.try_smaller_amounts(resources);
  adviser.try_fewer_cores();
  adviser.try_other_nodes();
  adviser.try_fewer_nodes();
  return std::move(adviser).kept();
}

}  // namespace tessera::partition
