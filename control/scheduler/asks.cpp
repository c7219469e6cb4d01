#include "control/scheduler/asks.h"

#include "control/protocol/failure.h"
#include "hw/text/words.h"

namespace tessera::scheduler {
namespace {

constexpr std::size_t kLongestRequest = 4 << 20;
constexpr std::ptrdiff_t kSpareAsks = 1024;

bool speaks_of_shapes(const partition::Request& request) {
  return request.bg_size != 0 || request.bg_shape || request.bg_connectivity || request.bg_rotate ||
         !request.corner.empty();
}

}  // namespace

Asks::Asks(const site::Site& site, std::deque<System>& systems) : site_(site), systems_(systems) {
  for (const site::Partition& partition : site.partitions) {
    try {
      const partition::Request midplane{.bg_shape = std::array{1, 1, 1, 1}};
      takes_shapes_.push_back(
          systems[partition.machine].engine.prepare(midplane, partition.view).refusal.empty());
    } catch (const BadInput&) {
      takes_shapes_.push_back(false);
    }
  }
}

std::shared_ptr<const Ask> Asks::get(const std::string& request) {
  if (const auto known = known_.find(request); known != known_.end()) return known->second;
  if (request.size() > kLongestRequest)
    throw BadInput("the request is longer than the limit of {} bytes", kLongestRequest);
  if (credit_ < 0) {
    std::erase_if(known_, [](const auto& entry) { return entry.second.use_count() == 1; });
    credit_ = std::ssize(known_) + kSpareAsks;
  }
  credit_ -= 1 + std::ssize(request) / 1024;
  return known_[request] = choose(partition::Request::parse(request));
}

std::shared_ptr<const Ask> Asks::get(const std::string& partition, const std::string& request) {
  return get(request + " --partition=" + shell_quoted(partition));
}

std::shared_ptr<const Ask> Asks::runnable(const std::string& request) {
  std::shared_ptr<const Ask> ask = get(request);
  if (ask->possible) return ask;
  partition::Engine& engine = ask->system->engine;
  const partition::Explanation why = engine.explain(ask->demand, engine.empty_state());
  std::string message = fmt::format("this can never run on {}: {}", ask->partition->name, why.reason);
  for (const partition::Request& other : why.alternatives) message += "\n  this would run: " + other.text();
  throw Refusal(kNever, "{}", message);
}

// Partitions that speak the request's own language come first: --bg-size means a Blue Gene if there is one,
// and -N means another machine if there is one. If none can run it, the first that understood it explains.
std::shared_ptr<const Ask> Asks::choose(const partition::Request& request) {
  std::shared_ptr<const Ask> understood;
  for (const std::string_view name : split(request.partition, ",")) {
    std::shared_ptr<const Ask> ask = prepare(request, site_.partition(std::string(name)));
    if (!understood || (ask->possible && !understood->possible)) understood = std::move(ask);
  }
  if (understood) return understood;
  std::string problem;
  for (const bool native : {true, false}) {
    for (std::size_t i = 0; i < site_.partitions.size(); ++i) {
      if ((takes_shapes_[i] == speaks_of_shapes(request)) != native) continue;
      try {
        std::shared_ptr<const Ask> ask = prepare(request, site_.partitions[i]);
        if (ask->possible) return ask;
        if (!understood) understood = std::move(ask);
      } catch (const BadInput& objection) {
        if (problem.empty()) problem = objection.what();
      }
    }
    if (understood) return understood;
  }
  throw BadInput("{}", problem);
}

std::shared_ptr<const Ask> Asks::prepare(const partition::Request& request,
                                         const site::Partition& partition) {
  partition::Request whole = partition.defaults;
  whole.overlay(request);
  whole.overlay(partition.forced);
  whole.partition.clear();
  System& system = systems_[partition.machine];
  Ask ask{&partition, &system, system.engine.prepare(whole, partition.view), whole.text()};
  ask.possible = system.engine.possible(ask.demand);
  return std::make_shared<const Ask>(std::move(ask));
}

}  // namespace tessera::scheduler
