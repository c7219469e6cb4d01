// tessera show --machine: the picture of a machine that no daemon runs.

#include <array>

#include "control/kit/output.h"
#include "control/offline/commands.h"
#include "control/offline/scene.h"
#include "control/protocol/failure.h"
#include "control/protocol/tessera.pb.h"
#include "hw/text/words.h"

namespace tessera::offline {
namespace {

// By hw::Mark::Kind.
constexpr std::array kStateNames{"free", "busy", "blocked", "reserved", "drained", "down"};
constexpr std::size_t kMostJobsListed = 62;  // then the picture's characters repeat

void add_states(const Scene& scene, const hw::Topology& topology, protocol::Partition& summary) {
  const std::vector<hw::Mark> marks = scene.marks();
  std::array<hw::Things, kStateNames.size()> units;
  const hw::Placement whole = topology.whole();
  for (const hw::Thing unit : whole.units) units[static_cast<std::size_t>(marks[unit].kind)].add(unit);
  const std::uint32_t nodes_per_unit = scene.machine().nodes_per_unit();
  summary.set_node_count(whole.units.size() * nodes_per_unit);
  summary.set_free_nodes(units.front().size() * nodes_per_unit);
  for (std::size_t i = 0; i < units.size(); ++i) {
    if (units[i].empty()) continue;
    protocol::Partition::Nodes& nodes = *summary.add_states();
    nodes.set_state(kStateNames[i]);
    nodes.set_count(units[i].size() * nodes_per_unit);
    nodes.set_nodes(scene.machine().spell(units[i]));
  }
}

void add_layers(Scene& scene, protocol::Partition& summary) {
  for (const partition::Layer& layer : scene.engine().layers()) {
    protocol::Partition::Layer& added = *summary.add_layers();
    added.set_resource(layer.resource);
    added.set_mode(layer.mode);
    added.set_nodes(layer.nodes);
    added.set_count(layer.count);
    added.set_base(layer.base);
    added.set_used(scene.state().used[layer.counter]);
  }
}

// As the daemon would report it.
protocol::Partition survey(Scene& scene, const SlurmReport& slurm) {
  const hw::Topology& topology = scene.site().topology(scene.partition());
  protocol::Partition summary;
  summary.set_name(scene.partition().name);
  summary.set_machine(scene.machine().name());
  summary.set_kind(std::string(topology.kind()));
  summary.set_largest_job(scene.engine().largest(scene.partition().view, scene.state()));
  summary.set_running_jobs(scene.occupants().size());
  summary.set_waiting_jobs(std::ranges::count(slurm.jobs, "", &SlurmJob::nodes));
  for (const hw::Fact& fact : topology.describe()) {
    protocol::Fact& added = *summary.add_facts();
    added.set_key(fact.key);
    added.set_value(fact.text());
  }
  add_states(scene, topology, summary);
  add_layers(scene, summary);
  return summary;
}

void print_jobs(const Scene& scene) {
  const std::vector<Scene::Occupant>& jobs = scene.occupants();
  if (jobs.empty()) return;
  kit::Table table({"", "JOB", "WHAT", ">NODES", "WHERE"});
  for (std::uint32_t i = 0; i < std::min(jobs.size(), kMostJobsListed); ++i) {
    const hw::Things& units = jobs[i].claim.units;
    table.add({std::string(1, hw::owner_glyph(i)), jobs[i].id, jobs[i].description,
               std::to_string(units.size() * scene.machine().nodes_per_unit()), scene.machine().spell(units)});
  }
  fmt::print("\n");
  table.print();
  if (jobs.size() > kMostJobsListed) fmt::print("and {} more\n", jobs.size() - kMostJobsListed);
}

void print_layers(const protocol::Partition& summary) {
  if (summary.layers().empty()) return;
  const auto whole = [](double number) { return fmt::format("{:.0f}", number); };
  kit::Table table({"RESOURCE", ">USED", ">BASE", ">COUNT", "NODES"});
  for (const protocol::Partition::Layer& layer : summary.layers()) {
    table.add({layer.resource(), whole(layer.used()), whole(layer.base()),
               layer.count() < 0 ? "unlimited" : whole(layer.count()), layer.nodes()});
  }
  fmt::print("\n");
  table.print();
}

void print(const Scene& scene, const protocol::Partition& summary, bool colour) {
  std::vector<std::string> states;
  for (const auto& nodes : summary.states()) states.push_back(fmt::format("{} {}", nodes.count(), nodes.state()));
  fmt::print("{} ({}): {}, {}; the largest job that fits now has {}\n\n", printable(summary.name()), summary.kind(),
             counted(summary.node_count(), "node"), join(states, ", "), counted(summary.largest_job(), "node"));
  const hw::Floor floor = scene.site().topology(scene.partition()).floor();
  fmt::print("{}", hw::draw(floor, scene.marks(), kit::terminal_width(), colour));
  print_jobs(scene);
  print_layers(summary);
}

}  // namespace

int show(kit::Words words) {
  SceneOptions options;
  std::string partition;
  bool colour = false;
  bool plain = false;
  bool json = false;
  kit::Arguments arguments("tessera show", "Draw a machine, with no daemon.",
                           "tessera show --machine mira --after '--bg-size 4096' --down R1A\n"
                           "tessera show --machine topology.conf --sinfo <(sinfo) --squeue <(squeue)");
  options.offer(arguments);
  arguments.option("-p,--partition", "NAME", partition, "The partition or topology (default: the first)")
      .flag("--colour,--color", colour, "Use colour, also if the output is no terminal")
      .flag("--no-colour,--no-color", plain, "Use no colour")
      .json(json)
      .parse(words);
  const SlurmReport slurm(options);
  Scene scene(options, slurm, partition);
  protocol::Overview overview;
  const protocol::Partition& summary = *overview.add_partitions() = survey(scene, slurm);
  json ? kit::print_json(overview) : print(scene, summary, !plain && (colour || kit::terminal_has_colour()));
  return kDone;
}

}  // namespace tessera::offline
