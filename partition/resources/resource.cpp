#include "partition/resources/resource.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "hw/lists.h"
#include "hw/text/words.h"
#include "hw/text/yaml.h"

namespace tessera::partition {
namespace {

constexpr std::size_t kMostResources = 256;
constexpr std::size_t kMostMemberships = std::size_t{1} << 24;  // units, added up over all layers

// A name must be one that a request can spell, and must not pass for an amount.
std::string read_name(const Yaml& yaml, std::string_view what) {
  std::string name(trim(yaml.text()));
  if (name.empty() || to_integer(name) || name.find_first_of(" \t,:=@") != std::string::npos ||
      name != printable(name)) {
    yaml.line().fail("'{}' cannot name {}: it must be no number, and free of blanks and ,:=@", name, what);
  }
  return name;
}

Resource::Mode read_mode(const Yaml& yaml) {
  const std::string word = lower(trim(yaml.text()));
  const auto number = to_integer(std::string_view(word).substr(word.starts_with("mode_") ? 5 : 0));
  if (!number || *number < 1 || *number > 3) {
    yaml.line().fail("mode must be MODE_1, MODE_2 or MODE_3, not '{}'", yaml.text());
  }
  return static_cast<Resource::Mode>(*number);
}

std::vector<Resource::Variable> read_variables(const Yaml& list) {
  std::vector<Resource::Variable> variables;
  std::set<std::string> names;
  for (const Yaml& item : list.items()) {
    item.allow({"name", "value"});
    variables.push_back({read_name(item.required("name"), "a variable"),
                         item.required("value").integer(0, Resource::kLargestAmount)});
    if (!names.insert(lower(variables.back().name)).second) {
      item.line().fail("variable {} is defined twice", variables.back().name);
    }
  }
  return variables;
}

std::int64_t read_base(const Yaml& list) {
  std::int64_t base = 0;
  for (const Yaml& load : list.items()) {
    load.allow({"name", "value"});
    base += load.required("value").integer(0, Resource::kLargestAmount);
  }
  return base;
}

class ResourceReader {
 public:
  explicit ResourceReader(const hw::Machine& machine) : machine_(machine) {}

  Resource read(const Yaml& yaml) {
    yaml.allow({"resource", "mode", "layers", "variables", "topology"});
    Resource resource{read_name(yaml.required("resource"), "a resource"), read_mode(yaml.required("mode")),
                      read_variables(yaml["variables"])};
    if (same_word(resource.name, "cores"))
      yaml.line().fail("the name cores is taken by the nodes' own cores");
    if (!names_.insert(lower(resource.name)).second) {
      yaml.line().fail("resource {} is defined twice", resource.name);
    }
    read_layers(yaml.required("layers"), resource);
    if (resource.mode == Resource::Mode::every_node) nest(resource.layers);
    check_bases(resource.layers);
    return resource;
  }

 private:
  void read_layers(const Yaml& list, Resource& resource) {
    std::map<std::string, std::size_t> seen;  // the line of each set of nodes
    lines_.clear();
    for (const Yaml& item : list.items()) {
      item.allow({"nodes", "count", "base"});
      resource.layers.push_back(
          {read_units(item.required("nodes")),
           item.required("count").integer(Resource::kUnlimited, Resource::kLargestCount),
           read_base(item["base"])});
      lines_.push_back(item.line());
      const auto [first, fresh] =
          seen.emplace(machine_.spell(resource.layers.back().units), item.line().number);
      if (!fresh)
        item.line().fail("the layer on line {} has the same nodes, {}", first->second, first->first);
    }
    if (resource.layers.empty()) list.line().fail("resource {} has no layers", resource.name);
  }

  hw::Things read_units(const Yaml& yaml) {
    hw::Things units;
    for (const std::string& list : yaml.texts()) {
      const hw::Things named = yaml.line().blame([&] { return machine_.select(list); });
      memberships_ += named.size();
      if (memberships_ > kMostMemberships) {
        yaml.line().fail("the layers list more than {} nodes in all", kMostMemberships);
      }
      units.add(named);
    }
    if (units.empty()) yaml.line().fail("a layer needs at least one node");
    return hw::ascending(units);
  }

  // Orders the layers from the largest down, which puts parents first, and links them.
  void nest(std::vector<Resource::Layer>& layers) {
    supply_root(layers);
    sort_largest_first(layers);
    std::vector<Quota::Layer> deepest(machine_.unit_count(), Quota::kNone);
    for (Quota::Layer i = 0; i < layers.size(); ++i) {
      const Quota::Layer parent = layers[i].parent = deepest[layers[i].units.front()];
      for (const hw::Thing unit : layers[i].units) {
        const Quota::Layer around = std::exchange(deepest[unit], i);
        if (around == parent) continue;
        lines_[i].fail("mode 3 layers must nest, but this one lies partly inside the one on line {}",
                       lines_[std::max(around, parent)].number);
      }
    }
    for (std::size_t i = layers.size(); i-- > 1;) {
      layers[layers[i].parent].base += layers[i].base;
      layers[layers[i].parent].leaf = false;
    }
  }

  // Slurm insists on one layer that holds all others. Where there is none, an unlimited one means the same.
  void supply_root(std::vector<Resource::Layer>& layers) {
    hw::Things all;
    for (const Resource::Layer& layer : layers) all.add(layer.units);
    all = hw::ascending(all);
    if (std::ranges::find(layers, all, &Resource::Layer::units) != layers.end()) return;
    layers.push_back({all, Resource::kUnlimited});
    lines_.push_back(lines_.front());
  }

  void sort_largest_first(std::vector<Resource::Layer>& layers) {
    std::vector<std::size_t> order(layers.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return layers[i].units.size(); });
    std::vector<Resource::Layer> sorted;
    std::vector<Line> lines;
    for (const std::size_t i : order) {
      sorted.push_back(std::move(layers[i]));
      lines.push_back(lines_[i]);
    }
    layers = std::move(sorted);
    lines_ = std::move(lines);
  }

  void check_bases(const std::vector<Resource::Layer>& layers) const {
    for (std::size_t i = 0; i < layers.size(); ++i) {
      const Resource::Layer& layer = layers[i];
      // A count of 0 closes a layer on purpose, whatever stands in it.
      if (layer.count <= 0 || layer.base <= layer.count) continue;
      lines_[i].fail("the base load{} is {}, more than the count of {}",
                     layer.leaf ? "" : ", with that of the layers below,", layer.base, layer.count);
    }
  }

  const hw::Machine& machine_;
  std::set<std::string> names_;
  std::vector<Line> lines_;  // of the current resource's layers
  std::size_t memberships_ = 0;
};

}  // namespace

std::vector<Resource> read_resources(const hw::Machine& machine, const Source& source) {
  if (source.text.empty()) return {};
  const Yaml file = Yaml::parse(source);
  if (file.is_map() && file["resource"]) {
    file.line().fail("the file must be a list of resources: start each with '- resource:'");
  }
  const Yaml list = file.is_map() ? file["resources"] : file;
  if (list.items().size() > kMostResources) list.line().fail("more than {} resources", kMostResources);
  ResourceReader reader(machine);
  std::vector<Resource> resources;
  for (const Yaml& item : list.items()) resources.push_back(reader.read(item));
  return resources;
}

}  // namespace tessera::partition
