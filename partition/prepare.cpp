// From a request to a demand: everything that needs names, memory or exceptions happens here, once.

#include <algorithm>
#include <functional>
#include <limits>
#include <utility>

#include "hw/lists.h"
#include "hw/text/words.h"
#include "partition/parts.h"

namespace tessera::partition {
namespace {

std::uint32_t divided_up(std::uint32_t total, std::uint32_t each) { return (total + each - 1) / each; }

class Preparation {
 public:
  Preparation(const hw::Machine& machine, const hw::Mask& in_view, std::uint32_t nodes, Demand& demand)
      : machine_(machine), in_view_(in_view), nodes_(nodes), demand_(demand), request_(demand.request) {}

  void before_family() {
    listed_ = select(request_.nodelist, "-w");
    demand_.excluded = select(request_.exclude, "-x");
    refuse_listed_and_excluded();
    list_counts();
    sort_out_list();
  }

  // The family has rounded the counts, which may change what -w means.
  void after_family() {
    if (demand_.counts.empty()) demand_.counts = {machine_.nodes_per_unit()};
    sort_out_list();
    share_cores();
    if (demand_.refusal.empty()) demand_.refusal = broken_rule();
  }

 private:
  hw::Things select(const std::string& list, std::string_view option) const {
    try {
      return list.empty() ? hw::Things() : hw::ascending(machine_.select(list));
    } catch (const BadInput& problem) {
      throw BadInput("{}: {}", option, problem.what());
    }
  }

  void refuse_listed_and_excluded() const {
    if (listed_.empty() || demand_.excluded.empty()) return;
    hw::Mask excluded(machine_.unit_count());
    excluded.set(demand_.excluded);
    for (const hw::Thing unit : listed_) {
      if (excluded.test(unit)) throw BadInput("{} is in both -w and -x", machine_.name_of(unit));
    }
  }

  std::uint32_t listed_nodes() const { return listed_.size() * machine_.nodes_per_unit(); }
  std::uint32_t cores_per_task() const { return std::max(request_.cores_per_task, 1U); }

  // The most tasks that a node can take; 0 if nothing says.
  std::uint32_t tasks_that_fit() const {
    if (request_.tasks_per_node != 0 || demand_.cores_per_node == 0) return request_.tasks_per_node;
    return std::max(demand_.cores_per_node / cores_per_task(), 1U);
  }

  void list_counts() {
    if (request_.bg_size != 0) {
      demand_.counts = {request_.bg_size};
    } else if (!request_.nodes.empty()) {
      list_ranges();
      fit_tasks();
    } else if (!request_.bg_shape) {
      const bool on_the_list = tasks_that_fit() == 0 && !listed_.empty();
      const std::uint32_t for_tasks =
          on_the_list ? 0 : divided_up(request_.tasks, std::max(tasks_that_fit(), 1U));
      if (for_tasks != 0 || !listed_.empty()) demand_.counts = {std::max(for_tasks, listed_nodes())};
    }
  }

  // Only the counts that the machine has, so that -N 1-1000000000 costs no more than the machine's size.
  void list_ranges() {
    std::vector<std::uint32_t>& counts = demand_.counts;
    const std::uint32_t least = std::ranges::min(request_.nodes, {}, &Counts::least).least;
    const std::uint32_t most = std::min(std::ranges::max(request_.nodes, {}, &Counts::most).most, nodes_);
    if (least >= most) return counts.push_back(least);
    std::vector<bool> wanted(most - least + 1);
    for (const Counts& range : request_.nodes) {
      for (auto count = range.least; count <= std::min(range.most, most); count += std::max(range.step, 1U)) {
        wanted[count - least] = true;
      }
    }
    for (std::size_t i = wanted.size(); i-- > 0;) {
      if (wanted[i]) counts.push_back(least + i);
    }
  }

  // As in Slurm, a job gets no more nodes than it has tasks.
  void fit_tasks() {
    if (request_.tasks == 0) return;
    std::erase_if(demand_.counts, [&](std::uint32_t count) { return count > request_.tasks; });
    if (demand_.counts.empty()) demand_.counts = {request_.tasks};
    if (tasks_that_fit() != 0) drop_counts_below(divided_up(request_.tasks, tasks_that_fit()));
  }

  // Keeps the largest count in any case, so that the refusal can name it.
  void drop_counts_below(std::uint32_t least) {
    while (demand_.counts.size() > 1 && demand_.counts.back() < least) demand_.counts.pop_back();
  }

  void sort_out_list() {
    const bool pool = !demand_.counts.empty() && listed_nodes() > demand_.counts.front();
    (pool ? demand_.pool : demand_.required) = listed_;
    (pool ? demand_.required : demand_.pool).clear();
    if (!pool) drop_counts_below(listed_nodes());
  }

  std::uint64_t cores_on_each_node() const {
    const std::uint32_t spread = std::max(divided_up(request_.tasks, demand_.least_nodes()), 1U);
    const bool capped = request_.tasks_per_node != 0;
    const std::uint32_t tasks = !capped               ? spread
                                : request_.tasks == 0 ? request_.tasks_per_node
                                                      : std::min(request_.tasks_per_node, request_.tasks);
    return std::uint64_t{tasks} * cores_per_task();
  }

  void share_cores() {
    const bool shares = demand_.share_nodes && !request_.exclusive && !request_.exclusive_topo;
    if (shares && cores_on_each_node() < demand_.cores_per_node) demand_.cores = cores_on_each_node();
  }

  std::string broken_rule() const {
    const std::uint32_t most = demand_.counts.front();
    if (demand_.least_nodes() > nodes_) {
      return fmt::format("it asks for {}, and there are only {}", counted(demand_.least_nodes(), "node"),
                         nodes_);
    }
    if (request_.tasks_per_node != 0 && divided_up(request_.tasks, request_.tasks_per_node) > most) {
      return fmt::format("{} do not fit on {} at {} per node", counted(request_.tasks, "task"),
                         counted(most, "node"), request_.tasks_per_node);
    }
    if (demand_.cores_per_node != 0 && cores_on_each_node() > demand_.cores_per_node) {
      return fmt::format("it needs {} cores on a node, and a node has {}", cores_on_each_node(),
                         demand_.cores_per_node);
    }
    for (const hw::Thing unit : demand_.required) {
      if (in_view_.test(unit)) continue;
      return fmt::format("{} is not in topology {}", machine_.name_of(unit),
                         machine_.topologies()[demand_.topology]->name());
    }
    return {};
  }

  const hw::Machine& machine_;
  const hw::Mask& in_view_;
  std::uint32_t nodes_;  // in the view
  Demand& demand_;
  const Request& request_;
  hw::Things listed_;  // by -w
};

}  // namespace

Demand Engine::prepare(const Request& request, const View& view) const {
  request.validate();
  if (view.topology >= parts_->scopes.size()) {
    throw BadInput("{} has no topology number {}", machine().name(), view.topology);
  }
  const Parts::Scope& scope = parts_->scopes[view.topology];
  Demand demand{.request = request,
                .topology = view.topology,
                .cores_per_node = view.cores_per_node,
                .share_nodes = view.share_nodes && parts_->ledger.has_cores(),
                .amounts = read_amounts(parts_->ledger.resources(), request.resources)};
  Preparation preparation(machine(), scope.things, scope.nodes, demand);
  preparation.before_family();
  scope.family->prepare(demand);
  preparation.after_family();
  return demand;
}

}  // namespace tessera::partition
