#include "hw/cluster/read.h"

#include <algorithm>
#include <array>
#include <deque>

#include "hw/cluster/blocks.h"
#include "hw/cluster/cluster.h"
#include "hw/cluster/conf.h"
#include "hw/cluster/flat.h"
#include "hw/cluster/keys.h"
#include "hw/cluster/rings.h"
#include "hw/cluster/toruses.h"
#include "hw/cluster/tree.h"
#include "hw/ghc/read.h"
#include "hw/lists.h"
#include "hw/text/words.h"

namespace tessera::hw {
namespace {

constexpr std::size_t kMostTopologies = 64;
constexpr std::string_view kSoleTopology = "default";

std::shared_ptr<const Machine> with_nodes(std::shared_ptr<Cluster> cluster, const Line& line) {
  if (cluster->unit_count() == 0)
    line.fail("the file names no node (a flat topology lists them as 'flat: {{nodes: LIST}}')");
  return cluster;
}

// The entries of a YAML list, in the form that topology.conf has.
class YamlRecords {
 public:
  YamlRecords(const Yaml& list, std::string_view name_key) {
    for (const Yaml& entry : list.items()) {
      if (name_key == "switch") {
        refuse_mistaken_keys(entry, {name_key, "nodes", "children"});
      } else {
        refuse_mistaken_keys(entry, {name_key, "nodes"});
      }
      records_.push_back({entry.line(), keep(entry.required(name_key).text()),
                          keep(hostlist_in(entry["nodes"])), keep(hostlist_in(entry["children"]))});
    }
  }

  std::span<const Record> all() const { return records_; }

 private:
  std::string_view keep(std::string text) { return texts_.emplace_back(std::move(text)); }

  std::deque<std::string> texts_;
  std::vector<Record> records_;
};

std::unique_ptr<Fabric> read_blocks(std::string name, Names& nodes, const Yaml& body) {
  refuse_mistaken_keys(body, {"block_sizes", "blocks"});
  const Yaml sizes = body["block_sizes"];
  return std::make_unique<Blocks>(std::move(name), nodes, YamlRecords(body.required("blocks"), "block").all(),
                                  parse_block_sizes(sizes.line(), join(sizes.texts(), ",")));
}

std::unique_ptr<Fabric> read_tree(std::string name, Names& nodes, const Yaml& body) {
  refuse_mistaken_keys(body, {"switches"});
  return std::make_unique<Tree>(std::move(name), nodes,
                                YamlRecords(body.required("switches"), "switch").all());
}

std::unique_ptr<Fabric> read_rings(std::string name, Names& nodes, const Yaml& body) {
  refuse_mistaken_keys(body, {"rings"});
  return std::make_unique<Rings>(std::move(name), nodes, YamlRecords(body.required("rings"), "ring").all());
}

std::unique_ptr<Fabric> read_toruses(std::string name, Names& nodes, const Yaml& body) {
  refuse_mistaken_keys(body, {"toruses"});
  return std::make_unique<Toruses>(std::move(name), nodes, body.required("toruses"));
}

// The distinct nodes of a hostlist, which join the cluster.
Things enroll(Names& nodes, const Yaml& list) {
  const std::string hostlist = hostlist_in(list);
  return distinct(list.line().blame([&] { return nodes.add_list(hostlist); }));
}

std::unique_ptr<Fabric> read_flat(std::string name, Names& nodes, const Yaml& body) {
  if (!body.is_map()) return std::make_unique<Flat>(std::move(name), nodes, Things(), false);
  refuse_mistaken_keys(body, {"nodes", "alpha_step_rank"});
  const Yaml by_name = body["alpha_step_rank"];
  return std::make_unique<Flat>(std::move(name), nodes, enroll(nodes, body["nodes"]),
                                by_name && by_name.boolean());
}

struct FabricKind {
  std::string_view key;
  std::unique_ptr<Fabric> (*read)(std::string, Names&, const Yaml&);

  // `flat: false` may stand beside another kind.
  bool chosen_in(const Yaml& map) const {
    return map[key] && (key != "flat" || map[key].is_map() || map[key].boolean());
  }
};

constexpr std::array kFabricKinds{
    FabricKind{"block", read_blocks},    FabricKind{"tree", read_tree}, FabricKind{"ring", read_rings},
    FabricKind{"torus3d", read_toruses}, FabricKind{"flat", read_flat},
};

void add_topology(Cluster& cluster, std::string_view name, const Yaml& map) {
  const FabricKind* chosen = nullptr;
  for (const FabricKind& kind : kFabricKinds) {
    if (!kind.chosen_in(map)) continue;
    if (chosen)
      map[kind.key].line().fail("a topology is of one kind, not both {} and {}", chosen->key, kind.key);
    chosen = &kind;
  }
  if (!chosen)
    map.line().fail("topology {} needs one of block, tree, ring, torus3d and flat", printable(name));
  cluster.add(chosen->read(std::string(name), cluster.nodes(), map[chosen->key]));
}

void add_topologies(Cluster& cluster, const Yaml& list) {
  std::vector<Yaml> entries = list.items();
  if (entries.empty() || entries.size() > kMostTopologies)
    list.line().fail("list from 1 to {} topologies", kMostTopologies);
  Names names;
  for (const Yaml& entry : entries) {
    refuse_mistaken_keys(entry, {"topology", "cluster_default", "block", "tree", "ring", "torus3d", "flat"});
    declare(names, entry.line(), entry.required("topology").text(), "topology");
  }
  const auto marked = std::ranges::find_if(entries, [](const Yaml& entry) {
    return entry["cluster_default"] && entry["cluster_default"].boolean();
  });
  if (marked != entries.end()) std::rotate(entries.begin(), marked, marked + 1);
  for (const Yaml& entry : entries) add_topology(cluster, entry["topology"].text(), entry);
}

std::unique_ptr<Fabric> conf_fabric(const Conf& conf, Names& nodes) {
  const std::string name(kSoleTopology);
  switch (conf.kind) {
    case Conf::Kind::block: return std::make_unique<Blocks>(name, nodes, conf.records, conf.block_sizes);
    case Conf::Kind::ring: return std::make_unique<Rings>(name, nodes, conf.records);
    default: return std::make_unique<Tree>(name, nodes, conf.records);
  }
}

}  // namespace

std::shared_ptr<const Machine> read_topology_conf(std::string name, const Source& source) {
  const Conf conf = parse_conf(source);
  if (conf.kind == Conf::Kind::ghc) return ghc::read_switches(std::move(name), conf.records);
  auto cluster = std::make_shared<Cluster>(std::move(name));
  cluster->add(conf_fabric(conf, cluster->nodes()));
  return with_nodes(std::move(cluster), conf.records.front().line);
}

std::shared_ptr<const Machine> read_topologies(std::string name, const Yaml& list) {
  auto cluster = std::make_shared<Cluster>(std::move(name));
  add_topologies(*cluster, list);
  return with_nodes(std::move(cluster), list.line());
}

std::shared_ptr<const Machine> read_sole_topology(std::string name, const Yaml& entry) {
  const FabricKind& kind = *std::ranges::find(kFabricKinds, lower(entry.key()), &FabricKind::key);
  auto cluster = std::make_shared<Cluster>(std::move(name));
  cluster->add(kind.read(std::string(kSoleTopology), cluster->nodes(), entry));
  return with_nodes(std::move(cluster), entry.line());
}

}  // namespace tessera::hw
