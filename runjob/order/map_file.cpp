#include "runjob/order/map_file.h"

#include <algorithm>

#include "hw/text/reading.h"
#include "hw/text/words.h"

namespace tessera::runjob {
namespace {

// Cuts the first word off `text`. Unlike split() it allocates nothing, and a file has millions of lines.
std::string_view take_word(std::string_view& text) {
  const auto is_blank = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  const char* start = std::find_if_not(text.begin(), text.end(), is_blank);
  const char* end = std::find_if(start, text.end(), is_blank);
  text = {end, text.end()};
  return {start, end};
}

// "7", "0-7" or "0-7:2".
struct RankRange {
  explicit RankRange(std::string_view text) {
    const std::size_t colon = std::min(text.find(':'), text.size());
    const std::size_t dash = std::min(text.find('-'), colon);
    first = last = parse_integer(text.substr(0, dash), "a rank");
    if (dash < colon) last = parse_integer(text.substr(dash + 1, colon - dash - 1), "the last rank", first);
    if (colon < text.size()) stride = parse_integer(text.substr(colon + 1), "a stride", 1);
  }

  std::size_t first = 0;
  std::size_t last = 0;
  std::size_t stride = 1;
};

class MapFileReader {
 public:
  MapFileReader(const Point& extents, std::size_t ranks)
      : extents_(extents), ranks_(ranks), line_of_slot_(slot_count(extents)), has_program_(ranks) {}

  Mapping read(const Source& source) && {
    Line last{source.name, 1};
    for (const Line& line : lines_of(source)) {
      last = line;
      line.blame([&] { read(line); });
    }
    if (open_program_) open_program_->fail("#mpmdbegin has no #mpmdend");
    if (!order_ && mapping_.slots.empty() && !mapping_.programs.empty()) order_ = Order();
    if (order_) continue_in_order();
    if (const std::size_t entries = mapping_.slots.size(); entries < ranks_) {
      last.fail("the file maps {}, and the job has {}{}", counted(entries, "rank"), ranks_,
                entries == 0 ? "" : fmt::format("; add lines, or give --np {}", entries));
    }
    mapping_.slots.resize(ranks_);
    return std::move(mapping_);
  }

 private:
  void read(const Line& line) {
    std::string_view rest = line.text;
    const std::string_view word = take_word(rest);
    if (word.empty()) return;
    if (!word.starts_with('#')) return add_entry(line);
    if (same_word(word, "#mapping")) return set_order(rest, line);
    if (same_word(word, "#mpmdbegin")) return begin_program(rest, line);
    if (same_word(word, "#mpmdcmd")) return set_command(rest);
    if (same_word(word, "#mpmdend")) return end_program();
  }

  int coordinate(std::string_view word, std::size_t axis) const {
    const char letter = kLetters[axis];
    if (word.empty()) throw BadInput("{} is missing; a line is six numbers, A B C D E T", letter);
    const std::optional<std::int64_t> value = to_integer(word);
    if (!value) throw BadInput("{} must be a whole number, not '{}'", letter, excerpt(word));
    if (*value < 0) throw BadInput("{} is negative ({})", letter, *value);
    if (*value < extents_[axis]) return static_cast<int>(*value);
    if (axis == kT) throw BadInput("T is {}, but --ranks-per-node is {}", *value, extents_[kT]);
    throw BadInput("{} is {}, but the job's extent in {} is {}", letter, *value, letter, extents_[axis]);
  }

  void add_entry(const Line& line) {
    if (order_) throw BadInput("this entry follows #mapping, which places all the remaining ranks");
    std::string_view rest = line.text.substr(0, line.text.find('#'));
    Point point;
    for (std::size_t axis = 0; axis < point.size(); ++axis) point[axis] = coordinate(take_word(rest), axis);
    const Slot slot = slot_at(point, extents_);
    if (line_of(slot) != 0) throw BadInput("these coordinates are already used on line {}", line_of(slot));
    line_of(slot) = line.number;
    mapping_.slots.push_back(slot);
  }

  void set_order(std::string_view rest, const Line& line) {
    const std::vector<std::string_view> words = split(uncommented(rest));
    const std::optional<Order> order = words.empty() ? std::nullopt : Order::parse(upper(words[0]));
    if (!order && words.size() != 1) return;  // a comment, such as "#mapping for the solver"
    if (!order)
      throw BadInput("#mapping needs the letters ABCDET in some order, not '{}'", excerpt(words[0]));
    if (order_) throw BadInput("#mapping is already given on line {}", order_line_.number);
    order_ = order;
    order_line_ = line;
  }

  void continue_in_order() {
    const Slots ordered = order_->slots(extents_, ranks_);
    for (std::size_t rank = mapping_.slots.size(); rank < ranks_; ++rank) {
      if (const std::size_t used = line_of(ordered[rank])) {
        order_line_.fail("{} gives rank {} the coordinates of line {}", order_->text(), rank, used);
      }
      mapping_.slots.push_back(ordered[rank]);
    }
  }

  void begin_program(std::string_view list, const Line& line) {
    if (open_program_) throw BadInput("the #mpmdbegin of line {} has no #mpmdend", open_program_->number);
    const std::vector<std::string_view> ranges = split(uncommented(list), ", \t");
    if (ranges.empty()) throw BadInput("#mpmdbegin needs ranks, such as 0-7,16");
    open_program_ = line;
    mapping_.programs.emplace_back();
    for (const std::string_view range : ranges) add_to_program(RankRange(range));
  }

  void add_to_program(const RankRange& range) {
    for (std::size_t rank = range.first; rank <= range.last && rank < ranks_; rank += range.stride) {
      if (has_program_[rank]) throw BadInput("rank {} already has a program", rank);
      has_program_[rank] = true;
      mapping_.programs.back().ranks.push_back(rank);
    }
  }

  void set_command(std::string_view text) {
    if (!open_program_) throw BadInput("#mpmdcmd must follow #mpmdbegin");
    std::vector<std::string>& command = mapping_.programs.back().command;
    if (!command.empty()) throw BadInput("these ranks already have a #mpmdcmd");
    command = shell_words(text);
    if (command.empty()) throw BadInput("#mpmdcmd needs a program");
  }

  void end_program() {
    if (!open_program_) throw BadInput("#mpmdend must follow #mpmdbegin");
    if (mapping_.programs.back().command.empty()) throw BadInput("no #mpmdcmd comes before this #mpmdend");
    open_program_.reset();
  }

  std::uint32_t& line_of(Slot slot) { return line_of_slot_[std::size_t{slot.node} * extents_[kT] + slot.t]; }

  Point extents_;
  std::size_t ranks_;
  std::vector<std::uint32_t> line_of_slot_;  // 0 while it is unused
  std::vector<bool> has_program_;
  Mapping mapping_;
  std::optional<Order> order_;
  Line order_line_;
  std::optional<Line> open_program_;
};

}  // namespace

Mapping parse_map_file(const Source& source, const Point& extents, std::size_t ranks) {
  return MapFileReader(extents, ranks).read(source);
}

}  // namespace tessera::runjob
