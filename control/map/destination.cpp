#include "control/map/destination.h"

#include <filesystem>
#include <unordered_set>

#include "control/map/cores.h"
#include "control/map/naming.h"
#include "control/protocol/failure.h"
#include "hw/hostlist.h"
#include "hw/load.h"
#include "hw/text/reading.h"
#include "hw/text/words.h"
#include "partition/engine.h"
#include "runjob/mapping/formats/target_file.h"
#include "runjob/mapping/graph.h"
#include "runjob/mapping/support/indexes.h"
#include "runjob/mapping/traffic.h"

namespace tessera::map {
namespace {

namespace fs = std::filesystem;
using mapping::Target;

bool is_file(const fs::path& path) {
  std::error_code absent;
  return fs::exists(path, absent);
}

// Slurm keeps it beside slurm.conf, and without one takes the cluster to be flat.
std::string slurm_topology(const std::string& job_nodes) {
  if (job_nodes.empty())
    throw BadInput("--target is needed outside a Slurm allocation; see 'tessera map --help'");
  const std::string conf = variable("SLURM_CONF");
  for (const char* name : {"topology.yaml", "topology.conf"}) {
    const fs::path file = (conf.empty() ? "/etc/slurm" : fs::path(conf).parent_path()) / name;
    if (is_file(file)) return file;
  }
  return {};
}

// From "4(x2),3". Empty if Slurm does not say.
std::vector<int> slurm_tasks(std::size_t nodes) {
  const std::string text = variable("SLURM_TASKS_PER_NODE");
  std::vector<int> tasks;
  for (const std::string_view item : split(text, ",")) {
    const std::vector<std::string_view> numbers = split(item, "(x)");
    if (numbers.empty()) throw BadInput("SLURM_TASKS_PER_NODE has '{}' for a number", item);
    const std::int64_t repeats =
        numbers.size() > 1 ? parse_integer(numbers[1], "a repeat in SLURM_TASKS_PER_NODE", 1, nodes) : 1;
    tasks.insert(tasks.end(), repeats,
                 static_cast<int>(parse_integer(numbers[0], "SLURM_TASKS_PER_NODE", 0, mapping::kMostRanks)));
  }
  if (!tasks.empty() && tasks.size() != nodes)
    throw BadInput("SLURM_TASKS_PER_NODE is for {}, but SLURM_JOB_NODELIST has {}",
                   counted(std::ssize(tasks), "node"), nodes);
  return tasks;
}

std::vector<std::string> distinct_hosts(const std::string& list) {
  std::vector<std::string> hosts = hw::expand_hostlist(list);
  std::unordered_set<std::string_view> seen;
  for (const std::string& host : hosts) {
    if (!seen.insert(host).second) throw BadInput("the node list has {} twice", host);
  }
  return hosts;
}

std::vector<int> row_major_order(const hw::Layout& layout) {
  std::vector<int> order = mapping::first_numbers(layout.nodes.size());
  if (layout.is_grid()) return order;
  std::ranges::stable_sort(order, [&](int a, int b) {
    return std::ranges::lexicographical_compare(layout.coordinates_of(a), layout.coordinates_of(b));
  });
  return order;
}

std::uint32_t topology_named(const hw::Machine& machine, const std::string& name) {
  std::vector<std::string> names;
  for (const auto& topology : machine.topologies()) {
    if (name.empty() || topology->name() == name) return names.size();
    names.push_back(topology->name());
  }
  throw BadInput("{} has no topology called {}, only {}", machine.name(), name, join(names, ", "));
}

// The whole machine, the nodes that -w lists, or where the request would run if the machine were empty.
hw::Layout part_of(const std::shared_ptr<const hw::Machine>& machine, partition::Request request) {
  const std::uint32_t view = topology_named(*machine, std::exchange(request.partition, {}));
  const hw::Topology& topology = *machine->topologies()[view];
  if (request == partition::Request{}) return topology.layout(topology.whole());
  if (request == partition::Request{.nodelist = request.nodelist} && machine->nodes_per_unit() == 1) {
    hw::Mask wired(machine->unit_count());
    wired.set(topology.whole().units);
    hw::Placement listed;
    for (const std::string& host : distinct_hosts(request.nodelist)) {
      const hw::Thing unit = machine->find(host).value_or(wired.size());
      if (unit >= wired.size() || !wired.test(unit))
        throw BadInput("{} has no node {}", machine->name(), host);
      listed.units.add(unit);
    }
    return topology.layout(listed);
  }
  partition::Engine engine(machine);
  const partition::Demand demand = engine.prepare(request, {.topology = view});
  if (const partition::Claim* claim = engine.find(demand, engine.empty_state()))
    return topology.layout(*claim);
  throw Refusal(kNever, "{}", engine.explain(demand, engine.empty_state()).reason);
}

Destination on_machine(const Source& source, partition::Request request, const std::string& job_nodes) {
  const std::shared_ptr<const hw::Machine> machine = hw::parse_machine(source);
  const bool whole =
      request == partition::Request{.partition = request.partition, .tasks_per_node = request.tasks_per_node};
  bool is_job = false;
  if (whole) request.tasks_per_node = 0;
  if (whole && machine->nodes_per_unit() == 1 && !job_nodes.empty())
    hw::each_host(job_nodes, [&](std::string_view host) { is_job |= machine->find(host).has_value(); });
  if (is_job) request.nodelist = job_nodes;
  Target target(part_of(machine, request), 1);
  const std::vector<int> order = row_major_order(target.layout());
  // The formula's nodes have no order but that of their indexes, as with torus: and tree:.
  if (whole && !is_job && lower(source.name).starts_with("ghc:")) return {target.part(order)};
  return {.target = std::move(target),
          .indexes = mapping::positions_in(order, order.size()),
          .is_slurm_job = is_job};
}

// A network that is no machine has no part to request, but -w may name its nodes.
Destination on_network(Target target, const partition::Request& request, bool is_one_host = false) {
  if (request != partition::Request{.tasks_per_node = request.tasks_per_node, .nodelist = request.nodelist})
    throw BadInput("'{}' needs a machine as the target; on others, choose nodes with --usable",
                   request.text());
  if (!request.nodelist.empty()) {
    std::vector<std::string> names = distinct_hosts(request.nodelist);
    if (is_one_host && names.size() == 1) names.resize(target.nodes(), std::string(names[0]));
    if (std::ssize(names) != target.nodes())
      throw BadInput("-w names {}, but the target has {}", counted(std::ssize(names), "node"),
                     is_one_host ? 1 : target.nodes());
    target.set_names(std::move(names));
  }
  return {.target = std::move(target), .is_one_host = is_one_host};
}

Destination flat_job(const std::string& job_nodes) {
  std::vector<std::string> hosts = distinct_hosts(job_nodes);
  Target target(mapping::full_layout({{hw::Axis::Kind::level, static_cast<int>(hosts.size()), 2}}), 1);
  target.set_names(std::move(hosts));
  return {.target = std::move(target), .is_slurm_job = true};
}

Destination read_destination(const std::string& spec, const partition::Request& request,
                             const std::string& job_nodes) {
  const std::string lowered = lower(spec);
  const bool is_machine_formula = lowered.starts_with("ghc:") && spec.rfind(':') == spec.find(':');
  if (auto target = is_machine_formula || is_file(spec) ? std::nullopt : mapping::formula_target(spec))
    return on_network(std::move(*target), request);
  if (spec.find(':') != std::string::npos && !is_file(spec) && !is_machine_formula &&
      !lowered.starts_with("bgq:") && !lowered.starts_with("nvl72:"))
    throw BadInput("target '{}' is no file, and the formulas are torus:, mesh:, tree:, ghc:, bgq: and nvl72:",
                   spec);
  const Source source = hw::read_machine(spec);
  if (lowered.ends_with(".grf")) return on_network(mapping::scotch_graph(source), request);
  if (lowered.ends_with(".edges")) return on_network(mapping::edge_list(source), request);
  if (trim(source.text).starts_with('<')) return on_network(read_hwloc(source), request, true);
  if (auto target = mapping::scotch_target(source)) return on_network(std::move(*target), request);
  return on_machine(source, request, job_nodes);
}

// Indexes, ranges of them and hostlists, on the command line or in a file as TopoMatch's constraints are.
std::vector<bool> usable_nodes(const Destination& destination, const std::string& list) {
  const int nodes = destination.target.nodes();
  NodeFinder finder(destination);
  std::vector<bool> usable(nodes);
  const auto take = [&](std::string_view item) {
    if (item.find_first_not_of("0123456789-") == std::string_view::npos) {
      const auto [first, last] = NumberRange(item, "a usable node", nodes - 1);
      for (std::int64_t index = first; index <= last; ++index) usable[finder.at(index)] = true;
      return;
    }
    hw::each_host(item, [&](std::string_view host) {
      const std::vector<int>& named = finder.named(host);
      if (named.empty()) throw BadInput("the usable node {} is not in the target", host);
      for (const int node : named) usable[node] = true;
    });
  };
  const auto take_all = [&](std::string_view text) {
    std::ranges::for_each(hw::hostlist_items(uncommented(text)), take);
  };
  if (!is_file(list)) return take_all(list), usable;
  const Source file = read_source(list);
  for (const Line& line : lines_of(file)) line.blame([&] { take_all(line.text); });
  return usable;
}

void give_slots(Destination& destination, const TargetOptions& options) {
  Target& target = destination.target;
  int each =
      options.ranks_per_node != 0 ? options.ranks_per_node : static_cast<int>(options.request.tasks_per_node);
  std::vector<int> slots =
      destination.is_slurm_job && each == 0 ? slurm_tasks(target.nodes()) : std::vector<int>();
  if (each == 0) each = slots.empty() && target.cores() != nullptr ? target.cores()->nodes() : 1;
  if (slots.empty()) slots.assign(target.slots().begin(), target.slots().end());
  const std::vector<bool> usable =
      options.usable.empty() ? std::vector(slots.size(), true) : usable_nodes(destination, options.usable);
  for (std::size_t node = 0; node < slots.size(); ++node) {
    const double wanted = usable[node] ? static_cast<double>(slots[node]) * each * options.oversubscribe : 0;
    slots[node] = static_cast<int>(std::min<double>(wanted, mapping::kMostRanks));
  }
  target.set_slots(std::move(slots));
}

}  // namespace

void TargetOptions::offer(kit::Arguments& arguments) {
  arguments
      .option(
          "--target,--machine", "T", target,
          "torus:4x4x2, mesh:6x5, tree:4x8, ghc:4x4, a machine, hwloc XML, or a .tgt, .grf or .edges file")
      .number("--ranks-per-node", ranks_per_node,
              "The most on one node (default: Slurm's tasks, the --cores, or 1)", 1)
      .number("--oversubscribe", oversubscribe, "Ranks for each slot or core", 1)
      .option("--cores", "T", cores, "The cores within each node: hwloc XML, or a target such as tree:2x8")
      .option("--usable", "LIST", usable,
              "Only these nodes: indexes such as 0-3,8, names, or a file of them");
}

std::string Destination::name(int node) const {
  const std::string& given = target.layout().nodes[node];
  return given.empty() ? fmt::format("node{}", indexes[node]) : printable(given);
}

Destination find_destination(const TargetOptions& options) {
  const std::string job_nodes = variable("SLURM_JOB_NODELIST");
  const std::string spec = options.target.empty() ? slurm_topology(job_nodes) : options.target;
  Destination destination =
      spec.empty() ? flat_job(job_nodes) : read_destination(spec, options.request, job_nodes);
  if (options.target.empty() && !destination.is_slurm_job && options.request.nodelist.empty())
    throw BadInput("{} has none of this job's nodes, {}", spec, job_nodes);
  if (destination.indexes.empty()) destination.indexes = mapping::first_numbers(destination.target.nodes());
  if (!options.cores.empty() && destination.is_one_host)
    throw BadInput("--cores: the target's nodes are cores already");
  if (!options.cores.empty()) destination.target.set_cores(read_destination(options.cores, {}, "").target);
  give_slots(destination, options);
  return destination;
}

}  // namespace tessera::map
