#include "tests/simulation/sites.h"

#include <array>

#include "hw/load.h"

namespace tessera::simulation {
namespace {

struct Specimen {
  std::string machine;
  std::string resources;
  std::string partition;  // further settings
};

std::string groups(std::string_view key, int count, int nodes) {
  std::string text;
  for (int i = 1; i <= count; ++i) text += fmt::format("{0}=g{1} Nodes=g{1}n[1-{2}]\n", key, i, nodes);
  return text;
}

std::string power(std::string_view all, std::string_view part, std::string_view rest, int count) {
  return fmt::format(
      "- {{resource: power, mode: MODE_3, layers: [{{nodes: '{}', count: {}}}, "
      "{{nodes: '{}', count: {}}}, {{nodes: '{}', count: -1}}]}}\n"
      "- {{resource: key, mode: MODE_1, layers: [{{nodes: '{}', count: 3}}]}}\n",
      all, 3 * count, part, count, rest, all);
}

constexpr int kSpecimens = 9;

Specimen specimen(std::uint64_t kind, int edition) {
  const auto built_in = [](const std::string& name) { return hw::read_machine(name).text; };
  const std::string grouped_power = power("g[1-3]n[1-4]", "g1n[1-4]", "g[2-3]n[1-4]", 8);
  switch (kind % kSpecimens) {
    case 0: return {built_in(fmt::format("bgq:1x1x{}x4", 1 + edition)), power("R00,R01", "R00", "R01", 2048)};
    case 1: return {built_in(fmt::format("ghc:3x{}", 3 + edition))};
    case 2: return {built_in("crow5"), "", edition == 0 ? "" : "boot_time: '0:20'"};
    case 3: return {groups("BlockName", 4 + 2 * edition, 4) + "BlockSizes=4,8,16\n", grouped_power};
    case 4:
      return {groups("SwitchName", 3 + edition, 4) +
                  fmt::format("SwitchName=top Switches=g[1-{}]\n", 3 + edition),
              grouped_power};
    case 5: return {groups("RingName", 2 + edition, 6)};
    case 6:
      return {
          fmt::format("- topology: cube\n  torus3d:\n    toruses:\n"
                      "    - {{name: pod, dims: {{x: 2, y: 2, z: {}}}, nodes: 't[1-{}]', placements: [\n"
                      "        {{dims: {{x: 1, y: 1, z: 1}}}}, {{dims: {{x: 2, y: 1, z: 1}}}},\n"
                      "        {{dims: {{x: 2, y: 2, z: 1}}}}, {{dims: {{x: 2, y: 2, z: 2}}}}]}}\n",
                      4 + 2 * edition, 16 + 8 * edition)};
    case 7:
      return {built_in(fmt::format("ghc:2x{}", 3 + edition)), "", "cores_per_node: 4, share_nodes: true"};
    default:
      return {fmt::format("- {{topology: any, flat: {{nodes: 'g[1-{}]n[1-4]'}}}}\n", 3 + edition),
              grouped_power};
  }
}

}  // namespace

std::shared_ptr<const site::Site> site_for(std::uint64_t seed, int edition) {
  db::SiteFiles files{.config = "site.yaml"};
  std::string machines = "machines:\n";
  std::string partitions = "partitions:\n";
  const auto add = [&](const std::string& name, const Specimen& made) {
    files.files.push_back({name, name, made.machine});
    files.files.push_back({name + ".power", name + ".power", made.resources});
    machines += fmt::format("- {{name: {0}, machine: {0}, resources: {0}.power}}\n", name);
    partitions += fmt::format("- {{name: {}, {}}}\n", name, made.partition);
  };
  add("one", specimen(seed, edition));
  if (seed % 4 == 3 && edition == 0) add("two", specimen(seed / 4, 0));
  files.files.push_back({"site.yaml", "site.yaml", machines + partitions + "front_end_slots: 2\n"});
  return site::load_site(std::move(files));
}

std::string request_for(const site::Site& site, const site::Partition& partition, Dice& dice) {
  const site::Machine& machine = site.machines[partition.machine];
  std::string request = "-p " + partition.name;
  if (!machine.resources.text.empty() && dice.one_in(3))
    request += dice.pick(std::array{" -L power:1", " -L power:2", " -L key:2"});
  const std::string_view kind = site.topology(partition).kind();
  if (kind == "bgq") {
    return request + fmt::format(" --bg-size {} --bg-connectivity {}", 64 << dice.below(7),
                                 dice.pick(std::array{"Mesh", "Torus", "Either"}));
  }
  if (partition.view.share_nodes && !dice.one_in(4))
    return request + fmt::format(" -n{} -c{}", 1 + dice.below(5), 1 + dice.below(3));
  request += dice.pick(
      std::array{" -N1", " -N1", " -N2", " -N3", " -N4", " -N4", " -N6", " -N8", " -N2-8", " -N12"});
  if (dice.one_in(8))
    request += " -x " + machine.hardware->name_of(dice.below(machine.hardware->unit_count()));
  if (kind == "tree" && dice.one_in(3)) request += " --switches 1@2";
  if ((kind == "block" || kind == "ring") && dice.one_in(2))
    request += dice.pick(std::array{" --segment 2", " --exclusive=topo", " --segment 2 --spread-segments"});
  return request;
}

}  // namespace tessera::simulation
