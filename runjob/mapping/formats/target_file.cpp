#include "runjob/mapping/formats/target_file.h"

#include <array>
#include <cmath>
#include <map>
#include <set>

#include "hw/hostlist.h"
#include "hw/text/reading.h"
#include "hw/text/words.h"

namespace tessera::mapping {
namespace {

constexpr std::array<std::pair<std::string_view, hw::Axis>, 4> kFormulas{
    {{"torus", {hw::Axis::Kind::torus}},
     {"mesh", {hw::Axis::Kind::mesh}},
     {"ghc", {hw::Axis::Kind::clique}},
     {"tree", {.kind = hw::Axis::Kind::level, .cost = 2}}}};

void set_wraps(std::string_view bits, std::vector<hw::Axis>& axes) {
  if (bits.size() != axes.size() || bits.find_first_not_of("01") != std::string_view::npos)
    throw BadInput("wrap takes a 0 or 1 for each of the {}", counted(std::ssize(axes), "dimension"));
  for (std::size_t d = 0; d < axes.size(); ++d)
    axes[d].kind = bits[d] == '1' ? hw::Axis::Kind::torus : hw::Axis::Kind::mesh;
}

void set_formula_option(std::string_view option, std::vector<hw::Axis>& axes) {
  const std::string key = lower(option.substr(0, option.find('=')));
  const std::string_view value = option.substr(std::min(key.size() + 1, option.size()));
  if (key == "wrap" && Dimension{axes[0].kind}.is_line()) return set_wraps(value, axes);
  if (key != "costs" && key != "speeds")
    throw BadInput("'{}' is none of costs=, speeds= and, on a torus or mesh, wrap=", excerpt(option));
  const std::vector<std::string_view> numbers = split(value, ",");
  if (numbers.size() != axes.size())
    throw BadInput("{} takes a number for each of the {}", key, counted(std::ssize(axes), "dimension"));
  for (std::size_t d = 0; d < axes.size(); ++d) {
    const std::int64_t number = parse_integer(numbers[d], key, 1, kMostDistance);
    if (key == "costs") axes[d].cost = static_cast<int>(number);
    if (key == "speeds") axes[d].speed = number;
  }
  if (key == "costs") return;
  const auto fastest = static_cast<double>(std::ranges::max(axes, {}, &hw::Axis::speed).speed);
  for (hw::Axis& axis : axes)
    axis.cost *= static_cast<int>(std::lround(fastest / static_cast<double>(axis.speed)));
}

struct NamedLink {
  std::string_view from, to;
  int cost = 1;
};

}  // namespace

std::optional<Target> formula_target(std::string_view spec) {
  const std::size_t colon = spec.find(':');
  const auto* formula = std::ranges::find_if(
      kFormulas, [&](const auto& known) { return same_word(known.first, spec.substr(0, colon)); });
  if (formula == kFormulas.end() || colon == std::string_view::npos) return std::nullopt;
  try {
    const std::vector<std::string_view> words = split(spec.substr(colon), ":");
    std::vector<hw::Axis> axes;
    for (const int length : parse_lengths(words.empty() ? "" : words[0], "its size"))
      axes.emplace_back(formula->second).extent = length;
    for (std::size_t word = 1; word < words.size(); ++word) set_formula_option(words[word], axes);
    return Target(full_layout(std::move(axes)), 1);
  } catch (const BadInput& problem) {
    throw BadInput("target '{}': {}", excerpt(spec), problem.what());
  }
}

Target edge_list(const Source& source) {
  std::vector<NamedLink> named;
  std::set<std::string_view> switches;
  const std::vector<Line> lines = lines_of(source);
  for (const Line& line : lines) {
    const std::vector<std::string_view> words = split(uncommented(line.text), " \t,");
    if (words.empty()) continue;
    if (same_word(words[0], "switches:")) {
      switches.insert(words.begin() + 1, words.end());
      continue;
    }
    if (words.size() != 2 && words.size() != 3)
      line.fail("expected two names and perhaps a cost, as in 'n1 n2 10'");
    const auto cost = [&] { return static_cast<int>(parse_integer(words[2], "the cost", 1, kMostDistance)); };
    named.push_back({words[0], words[1], words.size() == 3 ? line.blame(cost) : 1});
  }
  std::set<std::string_view> ends;
  for (const NamedLink& link : named) ends.insert({link.from, link.to});
  std::vector<std::string> names;
  for (const std::string_view end : ends) {
    if (!switches.contains(end)) names.emplace_back(end);
  }
  std::ranges::sort(names, hw::natural_less);
  std::map<std::string_view, int> number;
  for (const std::string& name : names) number.emplace(name, number.size());
  for (const std::string_view end : ends) number.emplace(end, number.size());
  std::vector<Link> links;
  links.reserve(named.size());
  for (const auto& [from, to, cost] : named) links.push_back({number[from], number[to], cost});
  return Line{source.name, std::max<std::size_t>(1, lines.size())}.blame(
      [&] { return Target::of_graph(std::move(names), static_cast<int>(ends.size()), links); });
}

}  // namespace tessera::mapping
