#include "hw/cluster/conf.h"

#include <algorithm>
#include <array>
#include <optional>

#include "hw/text/reading.h"
#include "hw/text/words.h"

namespace tessera::hw {
namespace {

constexpr std::size_t kShown = 60;  // of a line that makes no sense

struct Setting {
  std::string_view key;
  std::string_view value;
};

bool is_conf_blank(char c) { return c <= ' ' && c >= '\0'; }

// Takes a value off the front of `rest`. A list goes on past a blank that stands by a comma or in brackets,
// which is what an indented continuation line leaves.
std::string_view next_value(std::string_view& rest, const Line& line) {
  if (rest.starts_with('"')) {
    const std::size_t close = rest.find('"', 1);
    if (close == std::string_view::npos) line.fail("a \" quote is not closed");
    const std::string_view value = rest.substr(1, close - 1);
    rest = trim(rest.substr(close + 1));
    return value;
  }
  // It ends before the word that precedes the next '='.
  std::size_t end = rest.find('=');
  if (end != std::string_view::npos) {
    while (end > 0 && is_conf_blank(rest[end - 1])) --end;
    while (end > 0 && !is_conf_blank(rest[end - 1])) --end;
  }
  const std::string_view value = trim(rest.substr(0, end));
  rest.remove_prefix(std::min(end, rest.size()));
  return value;
}

// Blanks would part a hostlist, so a stray word or a key without its '=' would silently become a node.
void refuse_stray_words(std::string_view value, const Line& line) {
  int depth = 0;
  for (std::size_t i = 0; i < value.size(); ++i) {
    depth += static_cast<int>(value[i] == '[') - static_cast<int>(value[i] == ']');
    const char before = i == 0 ? ' ' : value[i - 1];
    if (!is_conf_blank(value[i]) || is_conf_blank(before) || depth > 0 || before == ',') continue;
    const std::string_view word = trim(value.substr(i));
    if (!word.starts_with(','))
      line.fail("expected Key=value, not '{}'", excerpt(word.substr(0, word.find_first_of(kBlanks)), kShown));
  }
}

Setting next_setting(std::string_view& rest, const Line& line) {
  const std::size_t equals = rest.find('=');
  const std::string_view key = trim(rest.substr(0, equals));
  if (equals == std::string_view::npos || key.empty() || std::ranges::any_of(key, is_conf_blank)) {
    line.fail("expected Key=value, not '{}'", excerpt(rest, kShown));
  }
  rest = trim(rest.substr(equals + 1));
  const bool quoted = rest.starts_with('"');
  const std::string_view value = next_value(rest, line);
  if (!quoted && (value.find(' ') != std::string_view::npos || value.find('\t') != std::string_view::npos)) {
    refuse_stray_words(value, line);
  }
  return {key, value};
}

class ConfReader {
 public:
  Conf read(const Source& source) && {
    const std::vector<Line> lines = lines_of(source);
    for (std::size_t i = 0; i < lines.size(); ++i) {
      Line line = lines[i];
      line.text = uncommented(line.text);
      if (line.text.ends_with('\\')) line.text = join_continued(lines, i);
      if (!line.text.empty()) read_line(line);
    }
    if (conf_.records.empty())
      throw BadInput("{}: no SwitchName=, BlockName= or RingName= line", source.name);
    if (std::ranges::any_of(conf_.records,
                            [](const Record& r) { return !r.nodes.empty() && !r.switches.empty(); })) {
      conf_.kind = Conf::Kind::ghc;
    }
    return std::move(conf_);
  }

 private:
  std::string_view join_continued(const std::vector<Line>& lines, std::size_t& i) {
    std::string& text = conf_.joined.emplace_back(uncommented(lines[i].text));
    while (text.ends_with('\\')) {
      text.pop_back();
      if (++i == lines.size()) break;
      const std::string_view next = uncommented(lines[i].text);
      if (!next.empty() && is_conf_blank(lines[i].text[0])) text += ' ';
      text += next;
    }
    return trim(text);
  }

  void read_line(const Line& line) {
    std::string_view rest = line.text;
    const Setting head = next_setting(rest, line);
    settle_kind(head.key, line);
    if (same_word(head.key, "BlockSizes")) {
      if (!rest.empty()) line.fail("BlockSizes stands on a line of its own");
      return read_block_sizes(head.value, line);
    }
    Record& record = conf_.records.emplace_back(Record{line, head.value});
    if (record.name.empty()) line.fail("{}= needs a name", head.key);
    while (!rest.empty()) read_setting(next_setting(rest, line), record);
  }

  void settle_kind(std::string_view key, const Line& line) {
    using enum Conf::Kind;
    static constexpr std::array<std::pair<std::string_view, Conf::Kind>, 4> kHeads{
        {{"SwitchName", tree}, {"BlockName", block}, {"BlockSizes", block}, {"RingName", ring}}};
    const auto* head =
        std::ranges::find_if(kHeads, [&](const auto& known) { return same_word(known.first, key); });
    if (head == kHeads.end()) {
      line.fail("a line starts with SwitchName=, BlockName=, BlockSizes= or RingName=, not '{}='",
                printable(key));
    }
    if (first_key_.empty()) {
      first_key_ = head->first;
      conf_.kind = head->second;
    } else if (conf_.kind != head->second) {
      line.fail("{}= cannot follow {}=: topology.conf holds one topology, topology.yaml several", head->first,
                first_key_);
    }
  }

  void read_block_sizes(std::string_view list, const Line& line) {
    BlockSizes& sizes = conf_.block_sizes;
    if (sizes.line.number != 0) line.fail("BlockSizes is given twice, first on line {}", sizes.line.number);
    sizes = parse_block_sizes(line, list);
  }

  void read_setting(const Setting& setting, Record& record) const {
    const auto once = [&](std::string_view& list) {
      if (!list.empty()) record.line.fail("{}= is given twice", setting.key);
      list = setting.value;
    };
    const bool is_switch = conf_.kind == Conf::Kind::tree;
    if (same_word(setting.key, "Nodes")) {
      once(record.nodes);
    } else if (is_switch && same_word(setting.key, "Switches")) {
      once(record.switches);
    } else if (is_switch && same_word(setting.key, "LinkSpeed")) {
      record.link_speed =
          record.line.blame([&] { return parse_integer(setting.value, "LinkSpeed", 0, UINT32_MAX); });
    } else {
      record.line.fail("unknown key '{}'; {}= takes {}", printable(setting.key), first_key_,
                       is_switch ? "Nodes=, Switches= and LinkSpeed=" : "Nodes=");
    }
  }

  Conf conf_;
  std::string_view first_key_;
};

}  // namespace

BlockSizes parse_block_sizes(const Line& line, std::string_view list) {
  BlockSizes sizes{line};
  for (const std::string_view size : split(list, ", \t")) {
    sizes.sizes.push_back(line.blame([&] { return parse_integer(size, "a block size", 1); }));
  }
  return sizes;
}

Conf parse_conf(const Source& source) { return ConfReader().read(source); }

}  // namespace tessera::hw
