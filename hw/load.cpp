#include "hw/load.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <vector>

#include "hw/bgq/machine.h"
#include "hw/cluster/blocks.h"
#include "hw/cluster/read.h"
#include "hw/ghc/read.h"
#include "hw/text/words.h"
#include "hw/text/yaml.h"

namespace tessera::hw {
namespace {

// A key of Tessera's YAML that describes a topology.
struct TopologyReader {
  std::string_view key;
  std::shared_ptr<const Machine> (*read)(std::string name, const Yaml& description);
  std::string_view
      formula_key;  // "key:4x4" abbreviates "key: {formula_key: 4x4}"; empty if there is no formula
};

constexpr std::array kTopologyReaders{
    TopologyReader{"bgq", bgq::read_machine, "midplanes"},
    TopologyReader{"ghc", ghc::read_yaml, "dimensions"},
    TopologyReader{"block", read_sole_topology},
    TopologyReader{"tree", read_sole_topology},
    TopologyReader{"ring", read_sole_topology},
    TopologyReader{"torus3d", read_sole_topology},
    TopologyReader{"flat", read_sole_topology},
    TopologyReader{"topologies", read_topologies},
};

// The machine's name, and what other layers read.
constexpr std::array<std::string_view, 4> kOtherKeys{"name", "description", "classes", "resources"};

const TopologyReader* reader_for(std::string_view key) {
  const auto* found =
      std::ranges::find_if(kTopologyReaders, [&](auto& one) { return same_word(one.key, key); });
  return found == kTopologyReaders.end() ? nullptr : found;
}

std::string topology_keys() {
  std::vector<std::string> keys(kTopologyReaders.size());
  std::ranges::transform(kTopologyReaders, keys.begin(), &TopologyReader::key);
  return join(keys, ", ");
}

std::string stem(std::string_view path) { return std::filesystem::path(path).stem(); }

std::optional<Source> expand_formula(const std::string& formula) {
  const std::size_t colon = formula.find(':');
  if (lower(formula).starts_with("nvl72:")) return Source{formula, nvl72_yaml(formula.substr(colon + 1))};
  const TopologyReader* reader = colon == std::string::npos ? nullptr : reader_for(formula.substr(0, colon));
  if (!reader || reader->formula_key.empty()) return std::nullopt;
  const std::vector<int> lengths = parse_lengths(formula.substr(colon + 1), fmt::format("{}:", reader->key));
  return Source{formula, fmt::format("{{name: \"{0}:{2}\", {0}: {{{1}: {2}}}}}\n", reader->key,
                                     reader->formula_key, fmt::join(lengths, "x"))};
}

const Yaml& topology_of(const Yaml& file) {
  const Yaml* topology = nullptr;
  for (const Yaml& entry : file.entries()) {
    if (std::ranges::count(kOtherKeys, lower(entry.key())) != 0) continue;
    if (!reader_for(entry.key())) {
      entry.line().fail(
          "unknown key '{}'; a machine takes name, description, classes, resources and one of {}",
          entry.key(), topology_keys());
    }
    if (topology)
      entry.line().fail("a machine has one topology, but here are {} and {}", topology->key(), entry.key());
    topology = &entry;
  }
  if (!topology) file.line().fail("a machine needs a topology: one of {}", topology_keys());
  return *topology;
}

enum class Format : std::uint8_t { tessera_yaml, topology_yaml, topology_conf };

// The first line that says anything tells: topology.conf starts with Key=value, and topology.yaml with a
// list.
Format format_of(const Source& source) {
  for (std::string_view rest = source.text; !rest.empty();) {
    const std::size_t end = std::min(rest.find('\n'), rest.size() - 1);
    std::string_view line = trim(rest.substr(0, end + 1));
    rest.remove_prefix(end + 1);
    if (line.starts_with("---")) line = trim(line.substr(3));
    if (line.empty() || line.front() == '#' || line.front() == '%') continue;
    if (line.front() == '-' || line.front() == '[') return Format::topology_yaml;
    return line.front() == '{' || line.find(':') < line.find('=') ? Format::tessera_yaml
                                                                  : Format::topology_conf;
  }
  return Format::topology_conf;
}

}  // namespace

Source read_machine(const std::string& name) {
  std::vector<std::string> built_in;
  for (const Embedded& file : built_in_machines()) {
    built_in.push_back(stem(file.name));
    if (same_word(built_in.back(), name)) return {std::string(file.name), std::string(file.text)};
  }
  if (auto source = expand_formula(name)) return std::move(*source);
  std::error_code ignored;
  if (name != "-" && name.find_first_of("/.") == std::string::npos &&
      !std::filesystem::exists(name, ignored)) {
    throw BadInput(
        "no machine or file is called '{}'; there are {}, and formulas such as bgq:1x5x2x2, ghc:4x4x3 and "
        "nvl72:16",
        name, join(built_in, ", "));
  }
  return read_source(name);
}

bool is_tessera_yaml(const Source& source) { return format_of(source) == Format::tessera_yaml; }

std::shared_ptr<const Machine> parse_machine(const Source& source) {
  const Format format = format_of(source);
  if (format == Format::topology_conf) return read_topology_conf(stem(source.name), source);
  const Yaml file = Yaml::parse(source);
  if (format == Format::topology_yaml) return read_topologies(stem(source.name), file);
  const Yaml& topology = topology_of(file);
  const Yaml name = file["name"];
  return reader_for(topology.key())->read(name ? printable(name.text()) : stem(source.name), topology);
}

}  // namespace tessera::hw
