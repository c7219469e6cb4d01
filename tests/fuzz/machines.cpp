// What operators write: hostlists, machines, resources and sites; and what Slurm says about a machine.

#include "control/offline/slurm_output.h"
#include "control/site/site.h"
#include "hw/hostlist.h"
#include "hw/load.h"
#include "partition/engine.h"
#include "tests/fuzz/targets.h"

namespace tessera::fuzz {
namespace {

void hostlist(const std::string& text) {
  const std::vector<std::string> names = hw::expand_hostlist(text);
  require(hw::expand_hostlist(hw::fold_hostlist(names)) == names, "a folded list expands to the same names");
}

// What a reader lets through must also be safe to use.
void decide(partition::Engine& engine, const partition::Request& request, std::uint32_t topology = 0) {
  const partition::Demand demand = engine.prepare(request, {topology});
  const partition::State& state = engine.empty_state();
  if (const partition::Claim* claim = engine.find_any(demand, state)) {
    require(!engine.check(demand, *claim, state), "the checker accepts the engine's claim");
  }
}

void machine(const std::string& text) {
  const auto parsed = hw::parse_machine(source_of(text));
  partition::Engine engine(parsed);
  for (std::uint32_t i = 0; i < parsed->topologies().size(); ++i) {
    const hw::Topology& topology = *parsed->topologies()[i];
    topology.describe();
    topology.listing();
    topology.floor();
    decide(engine, partition::Request::parse("-N2"), i);
  }
}

const auto& small_machines() {
  static const std::array machines{hw::load_machine("nvl72:2"), hw::load_machine("bgq:1x1x2x2"),
                                   hw::load_machine("ghc:3x3")};
  return machines;
}

void locations(const std::string& text) {
  const hw::Machine& parsed = *small_machines()[text.starts_with('R') || text.starts_with('r') ? 1 : 0];
  parsed.health(parsed.locate(text));
  const hw::Things units = parsed.select(text);
  require(parsed.select(parsed.spell(units)) == units, "spelled units are selected again");
}

void request(const std::string& text) {
  const partition::Request parsed = partition::Request::parse(text);
  require(partition::Request::parse(parsed.text()) == parsed, "a request's text reads back the same");
  static std::array engines{partition::Engine(small_machines()[0]), partition::Engine(small_machines()[1]),
                            partition::Engine(small_machines()[2])};
  decide(engines[text.size() % engines.size()], parsed);
}

// The first line is the value of --resources.
void resources(const std::string& text) {
  const std::size_t end = std::min(text.find('\n'), text.size());
  partition::Engine engine(small_machines()[0], source_of(text.substr(end)));
  engine.layers();
  partition::Request asked = partition::Request::parse("-N3");
  asked.resources = text.substr(0, end);
  decide(engine, asked);
}

void site_file(const std::string& text) {
  // The files that a site names must stay within the empty folder that the fuzzer runs in.
  if (text.find_first_of("/\\") != std::string::npos) return;
  site::load_site({{}, "", "site", {{"site", "site", source_of(text).text}}});
}

void sinfo(const std::string& text) { offline::read_sinfo(lines_of(source_of(text))); }
void squeue(const std::string& text) { offline::read_squeue(lines_of(source_of(text))); }

}  // namespace

std::vector<Target> machine_targets() {
  return {{"hostlist", hostlist},   {"topology_conf", machine}, {"machine_yaml", machine},
          {"locations", locations}, {"request", request},       {"resources", resources},
          {"site", site_file},      {"sinfo", sinfo},           {"squeue", squeue}};
}

}  // namespace tessera::fuzz
