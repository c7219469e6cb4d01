// A table has millions of rows, so the words that a node's ranks share are formatted once, and a row is two
// numbers and three copies. A JSON library would build the whole table in memory first.
#include <algorithm>
#include <charconv>

#include "hw/text/words.h"
#include "runjob/order/rank_table.h"

namespace tessera::runjob {
namespace {

constexpr std::size_t kChunk = std::size_t{1} << 16;
constexpr std::size_t kMostDigits = 20;

// A row is: opening, rank, the node's `before`, T, the node's `after`.
struct NodeWords {
  std::string before;
  std::string after;
};

char* put(char* at, std::string_view text) { return std::copy(text.begin(), text.end(), at); }
char* put(char* at, std::size_t number) { return std::to_chars(at, at + kMostDigits, number).ptr; }

void print_rows(const Slots& slots, const std::vector<NodeWords>& nodes, std::string_view opening,
                std::string_view separator, std::FILE* out) {
  std::size_t longest = 0;
  for (const NodeWords& node : nodes) longest = std::max(longest, node.before.size() + node.after.size());
  std::vector<char> buffer(kChunk + separator.size() + opening.size() + longest + 2 * kMostDigits);
  for (std::size_t rank = 0; rank < slots.size() && std::ferror(out) == 0;) {
    char* at = buffer.data();
    for (; rank < slots.size() && at < buffer.data() + kChunk; ++rank) {
      const NodeWords& node = nodes[slots[rank].node];
      at = put(put(put(at, rank == 0 ? "" : separator), opening), rank);
      at = put(put(put(at, node.before), slots[rank].t), node.after);
    }
    std::fwrite(buffer.data(), 1, at - buffer.data(), out);
  }
}

std::string coordinates_text(const hw::Layout& layout, std::size_t node, std::string_view separator) {
  std::string text;
  for (const int value : layout.coordinates_of(node)) text.append(std::to_string(value)).append(separator);
  return text;
}

std::string json_escaped(std::string_view name) {
  std::string text;
  for (const char c : printable(name)) text.append(c == '"' || c == '\\' ? "\\" : "").push_back(c);
  return text;
}

}  // namespace

void print_rank_table(const RankTable& table, std::FILE* out) {
  const hw::Layout& layout = table.region.layout;
  std::vector<NodeWords> nodes(layout.nodes.size());
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    nodes[node] = {' ' + coordinates_text(layout, node, " "), ' ' + printable(layout.nodes[node]) + '\n'};
  }
  const bool lettered = has_abcde(layout);
  std::string axes;
  for (std::size_t d = 0; d < layout.axes.size(); ++d) {
    axes += lettered ? fmt::format("{} ", kLetters[d]) : fmt::format("x{} ", d);
  }
  fmt::print(out, "rank {}T location\n", axes);
  print_rows(table.mapping.slots, nodes, "", "", out);
}

void print_rank_table_json(const RankTable& table, std::FILE* out) {
  const hw::Layout& layout = table.region.layout;
  std::vector<NodeWords> nodes(layout.nodes.size());
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    nodes[node] = {R"(,"coordinates":[)" + coordinates_text(layout, node, ","),
                   R"(],"location":")" + json_escaped(layout.nodes[node]) + R"("})"};
  }
  fmt::print(out, "{{\"shape\":\"{}\",\"torus\":\"{}\",\"node_count\":{},\"ranks_per_node\":{},\"ranks\":[\n",
             shape_text(layout), torus_text(layout), layout.nodes.size(), table.ranks_per_node);
  print_rows(table.mapping.slots, nodes, R"({"rank":)", ",\n", out);
  std::fputs("\n]}\n", out);
}

}  // namespace tessera::runjob
