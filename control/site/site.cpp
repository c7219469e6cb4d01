#include "control/site/site.h"

#include <algorithm>
#include <filesystem>

#include "control/site/named_option.h"
#include "hw/load.h"
#include "hw/text/duration.h"
#include "hw/text/words.h"

namespace tessera::site {
namespace {

template <class Named>
[[noreturn]] void refuse_unknown(std::string_view what, std::string_view name,
                                 const std::vector<Named>& known) {
  std::vector<std::string> names;
  names.reserve(known.size());
  for (const Named& each : known) names.push_back(each.name);
  throw BadInput("there is no {0} '{1}'; the {0}s are {2}", what, name, join(names, ", "));
}

class Loader {
 public:
  explicit Loader(db::SiteFiles files) { site_.files = std::move(files); }

  Site load() && {
    const Source source = site_.files.config.empty() ? Source() : file(site_.files.config);
    // A failed save must not turn the site into the default one.
    if (!source.name.empty() && trim(source.text).empty()) throw BadInput("{} is empty", source.name);
    const Yaml config = Yaml::parse(source);
    config.allow({"operators", "max_ranks", "max_jobs", "front_end_slots", "kill_wait", "machines",
                  "partitions", "classes"});
    site_.operators = config["operators"].text();
    if (const Yaml value = config["max_ranks"]) site_.max_ranks = value.integer(1);
    if (const Yaml value = config["max_jobs"]) site_.max_jobs = value.integer(1);
    if (const Yaml value = config["front_end_slots"]) site_.front_end_slots = value.integer(1);
    if (const Yaml value = config["kill_wait"]) site_.kill_wait = value.integer();
    load_machines(config);
    if (!site_.files.resources.empty()) give_resources(site_.files.resources);
    const Yaml partitions = config["partitions"];
    for (const Yaml& entry : partitions.items()) read_partition(entry);
    for (std::size_t machine = 0; machine < site_.machines.size(); ++machine) supply_partitions(machine);
    return std::move(site_);
  }

 private:
  Source file(const std::string& path, bool is_machine = false) {
    std::vector<db::SiteFiles::File>& files = site_.files.files;
    const auto known = std::ranges::find(files, path, &db::SiteFiles::File::path);
    if (known != files.end()) return {known->name, known->text};
    Source source = is_machine ? hw::read_machine(path) : read_source(path);
    files.push_back({path, source.name, source.text});
    return source;
  }

  // A path in the config counts from the config's folder. A name that is no file there may be a built-in.
  std::string beside_config(const std::string& name) const {
    std::string path = std::filesystem::path(site_.files.config).parent_path() / name;
    const auto held = [&](const std::string& key) {
      return std::ranges::count(site_.files.files, key, &db::SiteFiles::File::path) != 0;
    };
    return held(path) || (!held(name) && std::filesystem::is_regular_file(path)) ? path : name;
  }

  void load_machines(const Yaml& config) {
    const Yaml classes = config["classes"];
    for (const std::string& option : site_.files.machines) {
      const auto [name, path] = name_and_value(option);
      add_machine(name, path, classes);
    }
    const Yaml machines = config["machines"];
    for (const Yaml& entry : machines.items()) {
      entry.allow({"name", "machine", "resources", "classes"});
      const std::string name = entry["name"].text();
      const std::string path = beside_config(entry.required("machine").text());
      const std::string resources = entry["resources"].text();
      entry.line().blame([&] {
        add_machine(name, path, entry["classes"] ? entry["classes"] : classes);
        if (!resources.empty()) site_.machines.back().resources = file(beside_config(resources));
      });
    }
    if (site_.machines.empty()) add_machine("", "fermi", classes);
  }

  void add_machine(const std::string& name, const std::string& path, const Yaml& classes) {
    Machine machine{.source = file(path, true)};
    machine.hardware = hw::parse_machine(machine.source);
    machine.name = name.empty() ? machine.hardware->name() : name;
    if (std::ranges::count(site_.machines, machine.name, &Machine::name) != 0) {
      throw BadInput("two machines are called {}; name one, as in NAME={}", machine.name, path);
    }
    const Yaml own = Yaml::parse(hw::is_tessera_yaml(machine.source) ? machine.source : Source());
    machine.classes = read_classes(classes ? classes : own["classes"]);
    if (own["resources"]) machine.resources = machine.source;
    site_.machines.push_back(std::move(machine));
  }

  // Without a name, the file goes to the first machine that has its nodes.
  void give_resources(const std::string& option) {
    const auto [name, path] = name_and_value(option);
    const Source resources = file(path);
    std::string problem;
    for (Machine& machine : site_.machines) {
      if (!name.empty() && machine.name != name) continue;
      try {
        const partition::Engine trial(machine.hardware, resources);
        machine.resources = resources;
        return;
      } catch (const BadInput& mismatch) {
        if (problem.empty()) problem = mismatch.what();
      }
    }
    if (problem.empty()) refuse_unknown("machine", name, site_.machines);
    throw BadInput("{}", problem);
  }

  void read_partition(const Yaml& entry) {
    entry.allow({"name", "machine", "topology", "cores_per_node", "share_nodes", "defaults", "force",
                 "boot_time", "real_hosts", "ssh"});
    const auto parsed = [&](std::string_view key, auto parse) {
      const Yaml value = entry[key];
      const std::string& text = value.text();
      return value.line().blame([&] { return parse(text); });
    };
    Partition added{.name = entry.required("name").text()};
    added.machine =
        parsed("machine", [&](const std::string& name) { return machine_index(name, added.name); });
    added.view.topology =
        parsed("topology", [&](const std::string& name) { return topology_index(added.machine, name); });
    added.defaults = parsed("defaults", partition::Request::parse);
    added.forced = parsed("force", partition::Request::parse);
    if (entry["boot_time"]) added.boot_time = parsed("boot_time", parse_wall_clock).value_or(0);
    if (const Yaml value = entry["cores_per_node"]) added.view.cores_per_node = value.integer(1, 1 << 16);
    if (const Yaml value = entry["share_nodes"]) added.view.share_nodes = value.boolean();
    if (const Yaml value = entry["real_hosts"]) added.real_hosts = value.boolean();
    if (const Yaml value = entry["ssh"]) added.ssh = value.text();
    if (added.view.share_nodes && added.view.cores_per_node == 0)
      entry.line().fail("share_nodes needs cores_per_node");
    if (has_partition(added.name)) entry.line().fail("the partition {} is defined twice", added.name);
    if (added.view.share_nodes) site_.machines[added.machine].sharing.push_back(added.view);
    site_.partitions.push_back(std::move(added));
  }

  std::size_t machine_index(const std::string& name, const std::string& partition) const {
    if (name.empty() && site_.machines.size() == 1) return 0;
    return &site_.machine(name.empty() ? partition : name) - site_.machines.data();
  }

  std::uint32_t topology_index(std::size_t machine, const std::string& name) const {
    const auto topologies = site_.machines[machine].hardware->topologies();
    for (std::uint32_t i = 0; i < topologies.size(); ++i) {
      if (name.empty() || topologies[i]->name() == name) return i;
    }
    throw BadInput("{} has no topology '{}'", site_.machines[machine].name, name);
  }

  bool has_partition(const std::string& name) const {
    return std::ranges::count(site_.partitions, name, &Partition::name) != 0;
  }

  // A machine that no partition names gets one under its own name, and one for each further topology.
  void supply_partitions(std::size_t index) {
    if (std::ranges::count(site_.partitions, index, &Partition::machine) != 0) return;
    const Machine& machine = site_.machines[index];
    const auto topologies = machine.hardware->topologies();
    for (std::uint32_t i = 0; i < topologies.size(); ++i) {
      std::string name = i == 0 ? machine.name : topologies[i]->name();
      while (has_partition(name)) name = machine.name + "-" + name;
      site_.partitions.push_back({.name = name, .machine = index, .view = {.topology = i}});
    }
  }

  Site site_;
};

}  // namespace

const Partition& Site::partition(std::string_view name) const {
  auto found = std::ranges::find(partitions, name, &Partition::name);
  if (found == partitions.end()) {
    found = std::ranges::find_if(partitions,
                                 [&](const Partition& each) { return topology(each).name() == name; });
  }
  if (found == partitions.end()) refuse_unknown("partition", name, partitions);
  return *found;
}

const Machine& Site::machine(std::string_view name) const {
  if (const auto found = std::ranges::find(machines, name, &Machine::name); found != machines.end())
    return *found;
  const auto through = std::ranges::find(partitions, name, &Partition::name);
  if (through == partitions.end()) refuse_unknown("machine", name, machines);
  return machines[through->machine];
}

std::shared_ptr<const Site> load_site(db::SiteFiles files) {
  return std::make_shared<const Site>(Loader(std::move(files)).load());
}

db::SiteFiles amended(const db::SiteFiles& before, const db::SiteFiles& given) {
  const auto pick = [](const std::string& old, const std::string& fresh) {
    return fresh == "none" ? "" : fresh.empty() ? old : fresh;
  };
  db::SiteFiles after{given.machines.empty() ? before.machines : given.machines,
                      pick(before.resources, given.resources), pick(before.config, given.config)};
  std::erase(after.machines, "none");
  return after;
}

}  // namespace tessera::site
