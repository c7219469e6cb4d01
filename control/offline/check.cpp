// tessera check: what a file means, or where it is wrong. The text tells what kind of file it is.

#include <algorithm>

#include "control/jobfile/job_file.h"
#include "control/kit/output.h"
#include "control/offline/check_job.h"
#include "control/offline/commands.h"
#include "control/offline/report.h"
#include "control/site/difference.h"
#include "hw/hostlist.h"
#include "hw/load.h"
#include "hw/text/reading.h"
#include "hw/text/words.h"
#include "hw/text/yaml.h"

namespace tessera::offline {
namespace {

enum class FileKind : std::uint8_t { machine, resources, site, job };

FileKind kind_of_yaml(const Yaml& file) {
  if (file.is_list()) {
    const auto is_resource = [](const Yaml& item) {
      return item.is_map() && (item["resource"] || item["layers"]);
    };
    return std::ranges::any_of(file.items(), is_resource) ? FileKind::resources : FileKind::machine;
  }
  if (!file.is_map()) return FileKind::machine;
  if (file["machines"] || file["partitions"] || file["operators"]) return FileKind::site;
  return file["layers"] || (file["resources"] && file.entries().size() == 1) ? FileKind::resources
                                                                             : FileKind::machine;
}

FileKind kind_of(const Source& source) {
  if (trim(source.text).empty()) throw BadInput("{} is empty", source.name);
  if (source.text.starts_with("#!") || jobfile::dialect_of(source)) return FileKind::job;
  for (const Line& line : lines_of(source)) {
    const std::string_view words = uncommented(line.text);
    if (words.find('=') < words.find(':')) return FileKind::machine;  // topology.conf, which is no YAML
    if (!words.empty()) break;
  }
  return kind_of_yaml(Yaml::parse(source));
}

hw::Facts topology_facts(const hw::Machine& machine, const hw::Topology& topology) {
  Report report{{{"kind", std::string(topology.kind())},
                 {"nodes", std::int64_t{topology.whole().units.size()} * machine.nodes_per_unit()}}};
  report.add(topology.describe());
  return report.facts;
}

std::vector<hw::Facts> layer_facts(const partition::Engine& engine) {
  std::vector<hw::Facts> all;
  for (const partition::Layer& layer : engine.layers()) {
    all.push_back({{"resource", layer.resource},
                   {"mode", std::int64_t{layer.mode}},
                   {"nodes", layer.nodes},
                   {"count", layer.count},
                   {"base", layer.base}});
  }
  return all;
}

std::vector<std::string> resource_names(const partition::Engine& engine) {
  std::vector<std::string> names;
  for (const partition::Layer& layer : engine.layers()) {
    if (names.empty() || names.back() != layer.resource) names.push_back(layer.resource);
  }
  return names;
}

// A file that has been read, once only since it may be a pipe.
struct Given {
  explicit Given(const std::string& name)
      : path(name), source(hw::read_machine(name)), kind(kind_of(source)) {}

  // The site of the options, with this file in its part. A site also reads the classes and the resources
  // that a machine's file may carry. `naming` is "NAME=" for a machine, or empty.
  std::shared_ptr<const site::Site> site(const SiteOptions& options, const std::string& naming = "") const {
    db::SiteFiles files{
        options.machines, options.resources, options.config, {{path, source.name, source.text}}};
    if (kind == FileKind::machine) files = {{naming + path}, options.resources, "", std::move(files.files)};
    if (kind == FileKind::resources) files.resources = path;
    if (kind == FileKind::site) files.config = path;
    return site::load_site(std::move(files));
  }

  std::string path;
  Source source;
  FileKind kind;
};

void check_machine(const Given& file, const SiteOptions& options, bool json) {
  const auto site = file.site(options);
  const hw::Machine& machine = *site->machines.front().hardware;
  const hw::Topology& first = *machine.topologies().front();
  Report report{{{"name", machine.name()}}, "others", {}, true};
  report.add(topology_facts(machine, first));
  if (json || machine.topologies().size() > 1) report.add({{"default", first.name()}});
  if (json) report.add({{"node_list", machine.spell(first.whole().units)}});
  std::vector<std::string> classes;
  for (const site::JobClass& each : site->machines.front().classes) classes.push_back(each.name);
  report.add({{"classes", std::move(classes)}, {"resources", resource_names(engine_of(*site, 0))}});
  for (const auto& other : machine.topologies().subspan(1)) {
    Report item{{{"topology", other->name()}}};
    item.add(topology_facts(machine, *other));
    report.list.push_back(std::move(item.facts));
  }
  report.print(json);
}

// With no machine to look the names up in, the file is checked against the nodes that it names itself.
std::shared_ptr<const hw::Machine> machine_named_by(const Source& resources) {
  const Yaml file = Yaml::parse(resources);
  const Yaml list = file.is_map() ? file["resources"] : file;
  std::vector<std::string> names;
  for (const Yaml& resource : list.items()) {
    const Yaml layers = resource["layers"];
    for (const Yaml& layer : layers.items()) {
      for (const std::string& hosts : layer["nodes"].texts()) {
        layer.line().blame(
            [&] { hw::each_host(hosts, [&](std::string_view name) { names.emplace_back(name); }); });
        if (names.size() > hw::kMostHosts) layer.line().fail("a file this large needs --machine");
      }
    }
  }
  std::ranges::sort(names, hw::natural_less);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return hw::parse_machine(
      {resources.name, "SwitchName=* Nodes=" + (names.empty() ? "none" : hw::fold_hostlist(names))});
}

void check_resources(const Source& source, const SiteOptions& options, bool json) {
  const bool has_machine = !options.machines.empty() || !options.config.empty();
  const partition::Engine engine(
      has_machine ? site_of(options)->machines.front().hardware : machine_named_by(source), source);
  const Report report{{{"kind", std::string("resources")}, {"resources", resource_names(engine)}},
                      "layers",
                      layer_facts(engine)};
  if (json) return report.print(json);
  kit::Table table({"RESOURCE", ">MODE", ">COUNT", ">BASE", "NODES"});
  for (const partition::Layer& layer : engine.layers()) {
    table.add({layer.resource, std::to_string(layer.mode),
               layer.count < 0 ? "unlimited" : std::to_string(layer.count), std::to_string(layer.base),
               layer.nodes});
  }
  table.print();
}

void check_site(const Given& file, const SiteOptions& options, bool json) {
  const auto site = file.site(options);
  for (std::size_t i = 0; i < site->machines.size(); ++i) engine_of(*site, i);  // reads the resources
  Report report{{{"kind", std::string("site")}}, "partitions"};
  for (const site::Partition& partition : site->partitions) {
    const site::Machine& machine = site->machines[partition.machine];
    Report item{{{"partition", partition.name}, {"machine", machine.name}}};
    item.add(topology_facts(*machine.hardware, site->topology(partition)));
    item.add({{"defaults", partition.defaults.text()}, {"force", partition.forced.text()}});
    report.list.push_back(std::move(item.facts));
  }
  report.print(json);
}

std::vector<std::string> changes_between(const Given& before, const Given& after,
                                         const SiteOptions& options) {
  if (before.kind != after.kind || before.kind == FileKind::job) {
    throw BadInput("{} and {} must both be machines, sites or resources", before.source.name,
                   after.source.name);
  }
  if (before.kind == FileKind::resources && options.machines.empty() && options.config.empty()) {
    throw BadInput("comparing resources needs --machine or --config");
  }
  // Under one name two machines are compared, where otherwise one would go and the other come.
  const auto old_site = before.site(options, "it=");
  std::vector<std::string> lines = site::difference(*old_site, *after.site(options, "it="));
  if (before.kind != FileKind::machine) return lines;
  constexpr std::string_view kPrefix = "it: ";
  std::erase_if(lines, [&](const std::string& line) { return !line.starts_with(kPrefix); });
  for (std::string& line : lines) line.erase(0, kPrefix.size());
  return lines;
}

void print_changes(const std::vector<std::string>& changes, bool json) {
  if (json) return Report{{{"kind", std::string("difference")}, {"changes", changes}}}.print(json);
  for (const std::string& change : changes) fmt::print("{}\n", printable(change));
  if (changes.empty()) fmt::print("no change\n");
}

}  // namespace

int check(kit::Words words) {
  SiteOptions options;
  std::string path;
  std::string newer;
  bool json = false;
  kit::Arguments arguments(
      "tessera check", "Say what a machine, resources, site or job file means, or where it is wrong.",
      "tessera check --machine fermi job.ll\ntessera check topology.conf topology.conf.new");
  options.offer(arguments);
  arguments.operand("FILE", path, "The file, a built-in machine, or - for standard input")
      .operand("NEW", newer, "A newer machine, site or resources file: show what it changes",
               kit::Arguments::kOptional)
      .json(json)
      .parse(words);
  const Given file(path);
  if (!newer.empty()) {
    print_changes(changes_between(file, Given(newer), options), json);
    return kDone;
  }
  switch (file.kind) {
    case FileKind::job: return check_job(file.source, options, json);
    case FileKind::machine: check_machine(file, options, json); break;
    case FileKind::resources: check_resources(file.source, options, json); break;
    case FileKind::site: check_site(file, options, json); break;
  }
  return kDone;
}

}  // namespace tessera::offline
