// The daemon never maps. It is given narrower requests, takes the first that is free, and otherwise the job's
// own.

#include <algorithm>
#include <map>

#include "control/map/commands.h"
#include "control/protocol/client.h"
#include "hw/load.h"
#include "hw/text/words.h"
#include "partition/engine.h"
#include "runjob/mapping/formats/traffic_file.h"
#include "runjob/mapping/mapper.h"

namespace tessera::map {
namespace {

using partition::Request;

constexpr std::size_t kMostPreferences = 64;  // that the daemon takes

// Where the daemon would send a request, and what is free there.
struct Standing {
  explicit Standing(const std::string& asked) {
    protocol::Client client;
    protocol::Request question;
    question.mutable_get_site()->set_request(asked);
    const protocol::Site site = client.call(question).site();
    const protocol::Site::Machine& own = site.machines(static_cast<int>(site.route().machine()));
    machine = hw::parse_machine({own.file(), own.text()});
    resources = {"resources", own.resources()};
    view = {site.route().topology(), site.route().cores_per_node()};
    request = Request::parse(site.route().request());
    question.mutable_survey()->set_partition(site.route().partition());
    const protocol::Reply reply = client.call(question);
    for (const protocol::Partition::Nodes& some : reply.overview().partitions(0).states()) {
      if (some.state() == "free") free = machine->select(some.nodes());
    }
  }

  std::shared_ptr<const hw::Machine> machine;
  Source resources;
  partition::View view;
  Request request;
  hw::Things free;
};

class Suitor {
 public:
  Suitor(const Standing& standing, const std::string& traffic)
      : view_(standing.view),
        free_(standing.free),
        engine_(standing.machine, standing.resources),
        topology_(*standing.machine->topologies()[view_.topology]),
        demand_(engine_.prepare(standing.request, view_)),
        nodes_(demand_.least_nodes()),
        ranks_per_node_(standing.request.tasks_per_node),
        traffic_(mapping::read_traffic(traffic, standing.request.tasks != 0
                                                    ? standing.request.tasks
                                                    : nodes_ * std::max(1, ranks_per_node_))) {
    if (demand_.counts.size() > 1) throw BadInput("--traffic needs a job of one size, not a range");
    if (ranks_per_node_ == 0) ranks_per_node_ = (traffic_.ranks() + nodes_ - 1) / nodes_;
  }

  // The worst are left out: the request itself does as well, and leaves the engine its choice.
  std::vector<std::string> preferences() && {
    engine_.machine().nodes_per_unit() > 1 ? try_shapes() : try_nodes();
    std::ranges::stable_sort(tried_, {}, &Trial::cost);
    std::vector<std::string> texts;
    for (const Trial& trial : tried_) {
      if (trial.cost < usual_ && texts.size() < kMostPreferences) texts.push_back(trial.request.text());
    }
    return texts;
  }

 private:
  struct Trial {
    Request request;
    mapping::Bytes cost;
  };

  mapping::Result mapped(hw::Layout layout) const {
    return mapping::map(traffic_, mapping::Target(std::move(layout), ranks_per_node_),
                        {.effort = mapping::Effort::fast});
  }

  // All that the machine has, since others will be free by the time that a waiting job starts.
  void try_shapes() {
    if (!demand_.request.bg_pattern.empty()) return;
    std::map<std::vector<std::pair<int, hw::Axis::Kind>>, mapping::Bytes> costs;  // rotations cost the same
    for (const partition::Claim& claim : engine_.every_shape(demand_, engine_.empty_state())) {
      hw::Layout layout = topology_.layout(claim);
      decltype(costs)::key_type sides;
      for (const hw::Axis& axis : layout.axes) sides.emplace_back(axis.extent, axis.kind);
      std::ranges::sort(sides);
      if (!costs.contains(sides)) costs[sides] = mapped(std::move(layout)).sum_com;
      usual_ = std::max(usual_, costs[sides]);
      if (claim.shape.lengths.back() != 0) continue;  // a small block has one shape
      tried_.push_back({of_shape(claim.shape), costs[sides]});
    }
  }

  Request of_shape(const hw::Shape& shape) const {
    using enum partition::Connectivity;
    Request narrower = demand_.request;
    narrower.bg_size = 0;
    narrower.nodes.clear();
    narrower.bg_rotate = false;
    narrower.bg_shape.emplace();
    for (std::size_t d = 0; d < narrower.bg_shape->size(); ++d) {
      (*narrower.bg_shape)[d] = shape.lengths[d];
      if (narrower.bg_connectivity && (*narrower.bg_connectivity)[d] == either)
        (*narrower.bg_connectivity)[d] = (shape.wraps >> d & 1) != 0 ? torus : mesh;
    }
    return narrower;
  }

  void try_nodes() {
    partition::State now = engine_.empty_state();
    now.held.set(topology_.whole().units);
    now.held.reset(free_);
    const partition::Claim* plain = engine_.find(demand_, now);
    const partition::State& state = plain != nullptr ? now : engine_.empty_state();
    if (plain == nullptr) plain = engine_.find(demand_, state);
    if (plain == nullptr) return;
    const mapping::Result usual = mapped(topology_.layout(*plain));
    usual_ = usual.sum_com;
    if (&state == &now && demand_.required.empty() && demand_.pool.empty())
      try_request(on_best_nodes(usual.mapping), now);
    for (int segment = 2; segment <= nodes_ && demand_.request.segment == 0; ++segment) {
      if (nodes_ % segment != 0) continue;
      Request narrower = demand_.request;
      narrower.segment = segment;
      try_request(narrower, state);
    }
  }

  // The ranks of each node stay together, and the mapper places those groups on any of the free nodes.
  Request on_best_nodes(const mapping::Mapping& usual) const {
    hw::Mask excluded(engine_.machine().unit_count());
    excluded.set(demand_.excluded);
    hw::Placement open;
    for (const hw::Thing unit : free_) open.units.add(unit, excluded.test(unit) ? 0 : 1);
    mapping::Tally between(nodes_);
    traffic_.each_sender([&](int rank, std::span<const mapping::Edge> sent) {
      for (const auto& [peer, bytes] : sent)
        between.add(usual.node[rank], usual.node[peer], static_cast<double>(bytes));
    });
    std::vector<int> chosen =
        mapping::map(std::move(between).finish(), mapping::Target(topology_.layout(open), 1)).mapping.node;
    std::ranges::sort(chosen);
    const std::vector<hw::Thing> units(open.units.begin(), open.units.end());
    hw::Things things;
    for (const int node : chosen) things.add(units[node]);
    Request narrower = demand_.request;
    narrower.nodelist = engine_.machine().spell(things);
    return narrower;
  }

  void try_request(const Request& narrower, const partition::State& state) {
    try {
      const partition::Demand demand = engine_.prepare(narrower, view_);
      const partition::Claim* claim = demand.counts == demand_.counts ? engine_.find(demand, state) : nullptr;
      if (claim != nullptr) tried_.push_back({narrower, mapped(topology_.layout(*claim)).sum_com});
    } catch (const BadInput&) {
      // This topology has no segments.
    }
  }

  partition::View view_;
  hw::Things free_;
  partition::Engine engine_;
  const hw::Topology& topology_;
  partition::Demand demand_;
  int nodes_;
  int ranks_per_node_;
  mapping::Traffic traffic_;
  std::vector<Trial> tried_;
  mapping::Bytes usual_ = 0;  // what the request alone may cost
};

}  // namespace

int prefer(kit::Words words) {
  if (words.size() != 2) throw BadInput("tessera-prefer takes the traffic and the request");
  for (const std::string& text : Suitor(Standing(words[1]), words[0]).preferences()) fmt::print("{}\n", text);
  return kDone;
}

}  // namespace tessera::map
