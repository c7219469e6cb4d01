// Scotch's files are words and numbers, and their lines mean nothing.
#include <array>
#include <map>
#include <utility>

#include "hw/text/reading.h"
#include "hw/text/words.h"
#include "runjob/mapping/formats/target_file.h"
#include "runjob/mapping/graph.h"
#include "runjob/mapping/traffic.h"

namespace tessera::mapping {
namespace {

class Tokens {
 public:
  explicit Tokens(const Source& source) : rest_(source.text), line_{source.name, 1, {}} {}

  // Empty at the end.
  std::string_view word() {
    const std::size_t start = rest_.find_first_not_of(kBlanks);
    if (start == std::string_view::npos) return {};
    line_.number += std::count(rest_.begin(), rest_.begin() + start, '\n');
    const std::string_view found = rest_.substr(start, rest_.find_first_of(kBlanks, start) - start);
    rest_.remove_prefix(start + found.size());
    return found;
  }

  int number(std::string_view what, int least, int most) {
    const std::string_view text = word();
    if (text.empty()) throw BadInput("the file ends before {}", what);
    return static_cast<int>(parse_integer(text, what, least, most));
  }

  // Calls `read`, which must take all of the text, and names the line if it fails.
  template <class Read>
  Target finish(const Read& read) {
    return line_.blame([&] {
      Target target = read();
      if (const std::string_view more = word(); !more.empty())
        throw BadInput("'{}' follows the end of the target", excerpt(more));
      return target;
    });
  }

 private:
  std::string_view rest_;
  Line line_;
};

// Scotch numbers the first dimension fastest, so the axes are turned round.
Target read_box(Tokens& tokens, hw::Axis::Kind kind, int dimensions) {
  std::vector<hw::Axis> axes(dimensions > 0 ? dimensions : tokens.number("the number of dimensions", 1, 64),
                             {kind});
  for (std::size_t d = axes.size(); d-- > 0;) axes[d].extent = tokens.number("a length", 1, kMostNodes);
  return {full_layout(std::move(axes)), 1};
}

Target read_hypercube(Tokens& tokens) {
  return {
      full_layout(std::vector<hw::Axis>(tokens.number("the dimension", 1, 22), {hw::Axis::Kind::clique, 2})),
      1};
}

Target read_weighted_clique(Tokens& tokens) {
  Target target = read_box(tokens, hw::Axis::Kind::clique, 1);
  std::vector<int> slots(target.nodes());
  for (int& weight : slots) weight = tokens.number("a weight", 1, kMostRanks);
  target.set_slots(std::move(slots));
  return target;
}

Target read_tree(Tokens& tokens) {
  std::vector<hw::Axis> axes(tokens.number("the number of levels", 1, 64), {hw::Axis::Kind::level});
  for (hw::Axis& axis : axes) {
    axis.extent = tokens.number("an arity", 1, kMostNodes);
    axis.cost = tokens.number("a link's cost", 0, kMostDistance);
  }
  return {full_layout(std::move(axes)), 1};
}

// So many different numbers below `bound`.
std::vector<int> read_terminals(Tokens& tokens, int count, int bound) {
  std::vector<int> terminals(count);
  std::vector<bool> seen(bound);
  for (int& terminal : terminals) {
    terminal = tokens.number("a node's number", 0, bound - 1);
    if (seen[terminal]) throw BadInput("node {} is listed twice", terminal);
    seen[terminal] = true;
  }
  return terminals;
}

// The permutation gives the labels of the first leaves, and repeats for the rest.
Target read_labelled_tree(Tokens& tokens) {
  const Target tree = read_tree(tokens);
  const int period = tokens.number("the permutation's length", 1, tree.nodes());
  if (tree.nodes() % period != 0)
    throw BadInput("the permutation's length must divide the {} leaves", tree.nodes());
  const std::vector<int> labels = read_terminals(tokens, period, period);
  std::vector<int> leaves(tree.nodes());
  for (int leaf = 0; leaf < tree.nodes(); ++leaf) leaves[leaf - leaf % period + labels[leaf % period]] = leaf;
  return tree.part(leaves);
}

// Form 0 lists the nodes and their distances. Form 1 lists every domain, of which the nodes have size 1.
Target read_decomposition(Tokens& tokens) {
  const int form = tokens.number("the form of deco", 0, 2);
  if (form == 2) throw BadInput("deco 2 is not supported; give the graph's .grf file as the target");
  const int nodes = tokens.number("the number of nodes", 1, kMostGraphNodes);
  const int domains = tokens.number("the number of domains", 1, form == 0 ? INT32_MAX : 16 * kMostGraphNodes);
  std::vector<int> node_of(form == 0 ? nodes : domains), slots(nodes), distances(nodes * nodes);
  for (int& node : node_of) {
    node = tokens.number("a label", -1, INT32_MAX);
    const int size = form == 0 ? 1 : tokens.number("a size", 0, INT32_MAX);
    const int weight = tokens.number("a weight", size == 1 ? 1 : 0, size == 1 ? kMostRanks : INT32_MAX);
    if (form == 0) tokens.number("a domain's number", 1, domains);
    if (size != 1) {
      node = -1;
    } else if (node < 0 || node >= nodes || std::exchange(slots[node], weight) != 0) {
      throw BadInput("the labels must be the numbers from 0 to {}, once each", nodes - 1);
    }
  }
  if (std::ranges::count(slots, 0) != 0) throw BadInput("fewer than {} domains are single nodes", nodes);
  for (std::size_t i = 1; i < node_of.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const int a = node_of[i], b = node_of[j], distance = tokens.number("a distance", 0, kMostDistance);
      if (a >= 0 && b >= 0) distances[a * nodes + b] = distances[b * nodes + a] = distance;
    }
  }
  Target target = Target::of_distances(std::vector<std::string>(nodes), std::move(distances));
  target.set_slots(std::move(slots));
  return target;
}

template <hw::Axis::Kind kKind, int kDimensions>
Target read_box_of(Tokens& tokens) {
  return read_box(tokens, kKind, kDimensions);
}

using ArchitectureReader = Target (*)(Tokens&);
constexpr std::array<std::pair<std::string_view, ArchitectureReader>, 12> kArchitectures{
    {{"cmplt", read_box_of<hw::Axis::Kind::clique, 1>},
     {"cmpltw", read_weighted_clique},
     {"deco", read_decomposition},
     {"hcub", read_hypercube},
     {"ltleaf", read_labelled_tree},
     {"mesh2d", read_box_of<hw::Axis::Kind::mesh, 2>},
     {"mesh3d", read_box_of<hw::Axis::Kind::mesh, 3>},
     {"meshxd", read_box_of<hw::Axis::Kind::mesh, 0>},
     {"tleaf", read_tree},
     {"torus2d", read_box_of<hw::Axis::Kind::torus, 2>},
     {"torus3d", read_box_of<hw::Axis::Kind::torus, 3>},
     {"torusxd", read_box_of<hw::Axis::Kind::torus, 0>}}};

ArchitectureReader architecture(std::string_view name) {
  const auto* found =
      std::ranges::find_if(kArchitectures, [&](const auto& known) { return same_word(known.first, name); });
  return found == kArchitectures.end() ? nullptr : found->second;
}

// The list of nodes comes before the architecture that they are of.
Target read_part(Tokens& tokens) {
  const std::vector<int> nodes =
      read_terminals(tokens, tokens.number("the number of nodes", 1, kMostNodes), kMostNodes);
  const std::string_view name = tokens.word();
  if (architecture(name) == nullptr)
    throw BadInput("'{}' is no architecture to take a part of", excerpt(name));
  const Target whole = architecture(name)(tokens);
  if (std::ranges::max(nodes) >= whole.nodes())
    throw BadInput("there is no node {} among {}", std::ranges::max(nodes), whole.nodes());
  return whole.part(nodes);
}

Target read_graph(Tokens& tokens) {
  tokens.number("the version", 0, 0);
  const int vertices = tokens.number("the number of vertices", 1, kMostGraphNodes);
  const int arcs = tokens.number("the number of arcs", 0, INT32_MAX);
  const int base = tokens.number("the base", 0, 1), flags = tokens.number("the flags", 0, 111);
  const bool labelled = flags / 100 != 0, priced = flags / 10 % 10 != 0, weighted = flags % 10 != 0;
  std::map<int, int> vertex_of;
  std::vector<int> slots(vertices);
  std::vector<Link> links;
  for (int vertex = 0; vertex < vertices; ++vertex) {
    vertex_of[labelled ? tokens.number("a label", 0, INT32_MAX) : base + vertex] = vertex;
    slots[vertex] = weighted ? tokens.number("a vertex's weight", 0, kMostRanks) : 1;
    for (int left = tokens.number("a degree", 0, vertices); left > 0; --left) {
      const int cost = priced ? tokens.number("an edge's weight", 0, kMostDistance) : 1;
      links.push_back({vertex, tokens.number("a neighbour", 0, INT32_MAX), cost});
    }
  }
  if (std::ssize(links) != arcs)
    throw BadInput("the graph has {} arcs, not the {} announced", links.size(), arcs);
  for (Link& link : links) {
    if (!vertex_of.contains(link.to)) throw BadInput("an arc leads to {}, which is no vertex", link.to);
    link.to = vertex_of[link.to];
  }
  Target target = Target::of_graph(std::vector<std::string>(vertices), vertices, links);
  target.set_slots(std::move(slots));
  return target;
}

}  // namespace

std::optional<Target> scotch_target(const Source& source) {
  Tokens tokens(source);
  const std::string_view name = tokens.word();
  const ArchitectureReader read = same_word(name, "sub") ? read_part : architecture(name);
  if (read != nullptr) return tokens.finish([&] { return read(tokens); });
  if (!lower(source.name).ends_with(".tgt")) return std::nullopt;
  return tokens.finish([&]() -> Target {
    throw BadInput("expected one of Scotch's fixed architectures, such as tleaf, torus3D or deco, not '{}'",
                   excerpt(name));
  });
}

Target scotch_graph(const Source& source) {
  Tokens tokens(source);
  return tokens.finish([&] { return read_graph(tokens); });
}

}  // namespace tessera::mapping
