#include "control/site/difference.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "hw/difference.h"
#include "hw/text/duration.h"
#include "hw/text/words.h"

namespace tessera::site {
namespace {

using Settings = std::map<std::string, std::string>;

std::string text_of(const JobClass& limits) {
  const auto time = [](std::int64_t seconds) { return seconds == 0 ? "unlimited" : duration_text(seconds); };
  return fmt::format(
      "{} to {} nodes, {} at most, {} by default, priority {}{}{}", limits.min_nodes, limits.max_nodes,
      time(limits.max_time), time(limits.default_time), limits.priority, limits.by_name ? ", by name" : "",
      limits.torus_nodes.empty() ? "" : fmt::format(", tori of {}", fmt::join(limits.torus_nodes, " ")));
}

void add_partition(const Site& site, const Partition& partition, Settings& settings) {
  const std::string name = "partition " + partition.name;
  settings[name] =
      fmt::format("{} on {}", site.topology(partition).name(), site.machines[partition.machine].name);
  const auto add = [&](std::string_view key, const auto& value, const auto& usual) {
    if (value != usual) settings[fmt::format("{}: {}", name, key)] = fmt::format("{}", value);
  };
  add("cores_per_node", partition.view.cores_per_node, 0U);
  add("share_nodes", partition.view.share_nodes, false);
  add("defaults", partition.defaults.text(), "");
  add("force", partition.forced.text(), "");
  add("boot_time", partition.boot_time, 0);
  add("real_hosts", partition.real_hosts, false);
  add("ssh", partition.ssh, Partition().ssh);
}

// All but the hardware itself, flattened so that two sites compare key by key.
Settings settings_of(const Site& site) {
  Settings settings{{"operators", site.operators.empty() ? "no group" : site.operators},
                    {"max_ranks", std::to_string(site.max_ranks)},
                    {"max_jobs", std::to_string(site.max_jobs)},
                    {"front_end_slots", std::to_string(site.front_end_slots)},
                    {"kill_wait", std::to_string(site.kill_wait)}};
  for (const Partition& partition : site.partitions) add_partition(site, partition, settings);
  for (const Machine& machine : site.machines) {
    for (const JobClass& limits : machine.classes)
      settings[machine.name + ": class " + limits.name] = text_of(limits);
    if (machine.resources.text.empty()) continue;
    for (const partition::Layer& layer : partition::Engine(machine.hardware, machine.resources).layers()) {
      settings[fmt::format("{}: {} on {}", machine.name, layer.resource, layer.nodes)] =
          fmt::format("mode {}, count {}, base {}", layer.mode, layer.count, layer.base);
    }
  }
  return settings;
}

std::string size_of(const Machine& machine) {
  return counted(machine.hardware->unit_count() * machine.hardware->nodes_per_unit(), "node");
}

}  // namespace

std::vector<std::string> difference(const Site& before, const Site& after) {
  std::vector<std::string> lines;
  for (const Machine& old : before.machines) {
    const auto same = std::ranges::find(after.machines, old.name, &Machine::name);
    if (same == after.machines.end()) {
      lines.push_back(fmt::format("machine {} removed: {}", old.name, size_of(old)));
    } else if (same->source.text != old.source.text) {
      for (const std::string& line : hw::difference(*old.hardware, *same->hardware))
        lines.push_back(old.name + ": " + line);
    }
  }
  for (const Machine& fresh : after.machines) {
    if (std::ranges::count(before.machines, fresh.name, &Machine::name) != 0) continue;
    lines.push_back(fmt::format("machine {} added: {}", fresh.name, size_of(fresh)));
  }
  Settings old = settings_of(before);
  for (const auto& [key, value] : settings_of(after)) {
    const auto was = old.extract(key);
    if (!was) lines.push_back(fmt::format("{} added: {}", key, value));
    if (was && was.mapped() != value)
      lines.push_back(fmt::format("{} changed from {} to {}", key, was.mapped(), value));
  }
  for (const auto& [key, value] : old) lines.push_back(key + " removed");
  return lines;
}

}  // namespace tessera::site
