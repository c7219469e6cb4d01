#include <algorithm>

#include "hw/cluster/cluster.h"
#include "hw/cluster/keys.h"
#include "hw/ghc/hypercube.h"
#include "hw/ghc/read.h"
#include "hw/hostlist.h"
#include "hw/text/words.h"

namespace tessera::hw::ghc {
namespace {

constexpr std::int64_t kFastest = 100'000'000;  // Mb/s
constexpr std::int64_t kWidestRatio = 1000;     // so that totals over pairs fit 64 bits

// The `dimensions` and the `fallback` of a file.
struct Wiring {
  std::vector<int> extents;
  std::vector<Dimension> dimensions;
  std::int64_t bus_size = 0;
  std::int64_t bus_speed = 0;
  std::int64_t fallback_speed = 0;

  void add(const Yaml& entry) {
    entry.allow({"size", "speed", "via"});
    const int size = entry.required("size").integer(1, kMostSwitches);
    const std::string via = entry["via"] ? lower(entry["via"].text()) : "links";
    if (via == "bus") return add_bus(entry, size);
    if (via != "links" && via != "fallback") {
      entry["via"].line().fail("via must be bus, links or fallback, not '{}'", entry["via"].text());
    }
    extents.push_back(size);
    dimensions.push_back(via == "fallback"
                             ? switched(entry)
                             : Dimension{entry["speed"] ? entry["speed"].integer(1, kFastest) : 0});
  }

  void add_bus(const Yaml& entry, int size) {
    if (bus_size > 0 || !extents.empty()) entry.line().fail("only the first dimension can be a bus");
    bus_size = size;
    bus_speed = entry.required("speed").integer(1, kFastest);
  }

  Dimension switched(const Yaml& entry) const {
    if (fallback_speed == 0)
      entry.line().fail("this dimension goes via the fallback switch, but there is no fallback:");
    if (entry["speed"])
      entry.line().fail("a dimension via the fallback switch has that switch's speed; leave out its own");
    return {fallback_speed, true};
  }

  void check_speeds(const Line& line) const {
    std::vector<std::int64_t> speeds(dimensions.size());
    std::ranges::transform(dimensions, speeds.begin(), &Dimension::speed);
    if (bus_speed > 0) speeds.push_back(bus_speed);
    if (bus_speed > 0 && bus_speed < std::ranges::max(speeds))
      line.fail("the bus must be the fastest dimension");
    if (fallback_speed > 0) speeds.push_back(fallback_speed);
    const auto [slowest, fastest] = std::ranges::minmax(speeds);
    if (slowest == 0 && fastest > 0) line.fail("once any speed is given, every dimension needs one");
    if (fastest > slowest * kWidestRatio)
      line.fail("speeds may differ by a factor of at most {}", kWidestRatio);
  }
};

Wiring wiring_of(const Yaml& dimensions, const Yaml& fallback) {
  Wiring wiring;
  fallback.allow({"name", "speed"});
  if (fallback) wiring.fallback_speed = fallback.required("speed").integer(1, kFastest);
  if (dimensions.is_list()) {
    for (const Yaml& entry : dimensions.items()) {
      if (entry.is_map()) {
        wiring.add(entry);
      } else {
        wiring.extents.push_back(entry.integer(1, kMostSwitches));
        wiring.dimensions.emplace_back();
      }
    }
  } else {
    const std::string& text = dimensions.text();
    wiring.extents = dimensions.line().blame([&] { return parse_lengths(text, "a hypercube's dimensions"); });
    wiring.dimensions.resize(wiring.extents.size());
  }
  if (wiring.extents.empty()) dimensions.line().fail("a hypercube needs a dimension that is not a bus");
  wiring.check_speeds(dimensions.line());
  return wiring;
}

// Adds the names that a key lists, which must be new. If it is absent, adds `count` numbered ones.
void add_names(Names& names, const Yaml& key, std::string_view prefix, std::int64_t count) {
  const std::string list = key ? hostlist_in(key) : fmt::format("{}[0-{}]", prefix, count - 1);
  key.line().blame([&] {
    each_host(list, [&](std::string_view name) {
      if (names.find(name)) throw BadInput("{} is named twice", name);
      names.add(name);
    });
  });
}

void name_switches(Hypercube::Plan& plan, const Yaml& ghc) {
  if (ghc["hosts"] && ghc["switches"]) ghc["hosts"].line().fail("give either hosts or switches, not both");
  const bool hosts = ghc["hosts"] || (plan.bus_speed > 0 && !ghc["switches"]);
  const Yaml key = ghc[hosts ? "hosts" : "switches"];
  const std::uint32_t count = plan.network.grid().size();
  if (hosts) plan.switch_kind = "host";
  add_names(plan.switches, key, hosts ? "host" : "sw", count);
  if (plan.switches.size() != count) {
    key.line().fail("the dimensions call for {} {}, not {}", count, key.key(), plan.switches.size());
  }
  if (!plan.network.has_fallback()) return;
  const Yaml name = ghc["fallback"]["name"];
  Names all = plan.switches;
  if (name) add_names(all, name, {}, 0);
  if (name && all.size() != count + 1) name.line().fail("the fallback switch must have one name");
  plan.fallback = name ? all[count] : "fallback";
}

// Deals the nodes out to the switches, in order and evenly.
void name_nodes(Hypercube::Plan& plan, Names& nodes, const Yaml& ghc, std::int64_t bus_size) {
  const std::int64_t switches = plan.network.grid().size();
  const Yaml per_switch = ghc["nodes_per_switch"];
  if (per_switch && bus_size > 0) per_switch.line().fail("the bus already gives the nodes of each host");
  std::int64_t each = per_switch ? per_switch.integer(1, Names::kMost) : bus_size;
  if (each * switches > Names::kMost) ghc.line().fail("more nodes than the limit of {}", Names::kMost);
  add_names(nodes, ghc["nodes"], "node", std::max<std::int64_t>(each, 1) * switches);
  if (each == 0) each = std::max<std::int64_t>(nodes.size() / switches, 1);
  if (nodes.size() != each * switches) {
    ghc["nodes"].line().fail("{} nodes are named, but {} on each of {} switches make {}", nodes.size(), each,
                             switches, each * switches);
  }
  for (std::int64_t point = 0; point <= switches; ++point) plan.first_node.push_back(point * each);
}

}  // namespace

std::shared_ptr<const Machine> read_yaml(std::string name, const Yaml& ghc) {
  ghc.allow({"dimensions", "fallback", "hosts", "switches", "nodes", "nodes_per_switch"});
  const Yaml dimensions = ghc.required("dimensions");
  Wiring wiring = wiring_of(dimensions, ghc["fallback"]);
  Grid grid = dimensions.line().blame([&] { return Grid(wiring.extents); });
  Hypercube::Plan plan{
      .network = Network(std::move(grid), std::move(wiring.dimensions), wiring.fallback_speed),
      .bus_speed = wiring.bus_speed};
  name_switches(plan, ghc);
  auto cluster = std::make_shared<Cluster>(std::move(name));
  name_nodes(plan, cluster->nodes(), ghc, wiring.bus_size);
  cluster->add(std::make_unique<Hypercube>(cluster->nodes(), std::move(plan)));
  return cluster;
}

}  // namespace tessera::hw::ghc
