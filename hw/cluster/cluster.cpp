#include "hw/cluster/cluster.h"

#include <algorithm>

#include "hw/hostlist.h"
#include "hw/lists.h"
#include "hw/text/error.h"
#include "hw/text/words.h"

namespace tessera::hw {
namespace {

std::string function_hint(std::span<const Fabric* const> fabrics, std::string_view name) {
  for (const Fabric* fabric : fabrics) {
    for (const std::string_view function : {"block", "ring", "torus", "switch"}) {
      if (fabric->call(function, name)) return fmt::format("; {}{{{}}} stands for its nodes", function, name);
    }
  }
  return {};
}

}  // namespace

void Cluster::add(std::unique_ptr<Fabric> fabric) {
  fabric->offset_ = fabric_things_;
  fabric_things_ += fabric->thing_count();
  fabrics_.push_back(fabric.get());
  Machine::add(std::move(fabric));
}

std::string Cluster::name_of(Thing thing) const {
  if (thing < nodes_.size()) return std::string(nodes_[thing]);
  const Fabric* owner = *std::ranges::find_if(
      fabrics_, [&](const Fabric* fabric) { return thing < fabric->first_thing() + fabric->thing_count(); });
  return owner->thing_name(thing - owner->first_thing());
}

std::optional<Thing> Cluster::find(std::string_view name) const {
  if (const auto node = nodes_.find(name)) return node;
  for (const Fabric* fabric : fabrics_) {
    if (const auto index = fabric->find_thing(name)) return fabric->first_thing() + *index;
  }
  return std::nullopt;
}

Things Cluster::call(std::string_view function, std::string_view name) const {
  for (const Fabric* fabric : fabrics_) {
    if (auto nodes = fabric->call(function, name)) return *std::move(nodes);
  }
  throw BadInput("{}{{{}}} names nothing on {}", printable(function), name, this->name());
}

void Cluster::each_name(std::string_view list, const std::function<void(std::string_view)>& visit) const {
  std::size_t names = 0;
  const std::function<void(std::string_view)> counted_visit = [&](std::string_view name) {
    if (++names > kMostHosts) throw BadInput("the list has more names than the limit of {}", kMostHosts);
    visit(name);
  };
  for (const std::string_view item : hostlist_items(list)) {
    const std::size_t brace = item.find('{');
    if (brace == std::string_view::npos || !item.ends_with('}')) {
      each_host(item, counted_visit);
      continue;
    }
    const std::string function = lower(item.substr(0, brace));
    each_host(item.substr(brace + 1, item.size() - brace - 2), [&](std::string_view name) {
      for (const Thing node : call(function, name)) counted_visit(nodes_[node]);
    });
  }
}

Things Cluster::select(std::string_view list) const {
  Things units;
  each_name(list, [&](std::string_view name) {
    const auto node = nodes_.find(name);
    if (!node)
      throw BadInput("{} has no node named '{}'{}", this->name(), name, function_hint(fabrics_, name));
    units.add(*node);
  });
  return distinct(units);
}

std::optional<std::string> Cluster::location_of(std::string_view name,
                                                std::span<const Fabric* const> among) const {
  if (nodes_.find(name)) return std::string(name);
  for (const Fabric* fabric : among) {
    if (auto location = fabric->locate(name)) return location;
  }
  return std::nullopt;
}

void Cluster::inventory(const std::function<void(const Item&)>& visit) const {
  for (std::size_t i = 0; i < fabrics_.size(); ++i) {
    fabrics_[i]->inventory([&](const Item& item) {
      if (!location_of(item.location, std::span(fabrics_).first(i))) visit(item);
    });
  }
  for (Thing node = 0; node < nodes_.size(); ++node) {
    Item item{std::string(nodes_[node]), "node"};
    for (const Fabric* fabric : fabrics_) {
      if (item.parent.empty()) fabric->situate(node, item);
    }
    if (nodes_.find(item.parent)) item.parent.clear();
    visit(item);
  }
}

std::vector<std::string> Cluster::locate(std::string_view list) const {
  std::vector<std::string> locations;
  each_name(list, [&](std::string_view name) {
    auto location = location_of(name, fabrics_);
    if (!location) throw BadInput("{} has no hardware named '{}'", this->name(), name);
    locations.push_back(*std::move(location));
  });
  return locations;
}

Mask Cluster::health(std::span<const std::string> down) const {
  Mask healthy(thing_count(), true);
  std::vector<std::string> others;
  for (const std::string& location : down) {
    if (const auto node = nodes_.find(location)) {
      healthy.reset(*node);
    } else {
      others.push_back(location);
    }
  }
  for (const Fabric* fabric : fabrics_) fabric->fail(others, healthy);
  return healthy;
}

}  // namespace tessera::hw
