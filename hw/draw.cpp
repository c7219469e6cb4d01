// A floor can have 16 units or 184,320, in cells of any size, and the terminal any width. Formulas for each
// case were turned down: it is simpler to draw the floor in a few styles, from the most detailed on, and keep
// the first that is short enough.
#include "hw/draw.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>
#include <vector>

#include "hw/text/error.h"
#include "hw/text/words.h"

namespace tessera::hw {
namespace {

constexpr std::size_t kScreenLines = 64;
constexpr int kNarrowest = 20;
constexpr int kPanelGap = 3;

struct Symbol {
  char glyph;
  std::string_view meaning;
  std::string_view colour;  // parameters of the terminal's SGR sequence
};
constexpr std::array<Symbol, 6> kSymbols{{{'.', "free", "38;5;244"},
                                          {'A', "busy", ""},
                                          {'~', "blocked", "38;5;67"},
                                          {'=', "reserved", "38;5;135"},
                                          {'!', "drained", "1;38;5;214"},
                                          {'#', "down", "1;97;41"}}};

int ceiling(int count, int each) { return (count + each - 1) / each; }

std::string painted(Mark mark, int count, bool colour) {
  constexpr std::array kOwnerColours{75, 114, 222, 176, 80, 216, 147, 150, 218, 117, 186, 109};
  const Symbol& symbol = kSymbols[static_cast<int>(mark.kind)];
  const bool busy = mark.kind == Mark::Kind::busy;
  std::string glyphs(count, busy ? owner_glyph(mark.owner) : symbol.glyph);
  if (!colour) return glyphs;
  if (!busy) return fmt::format("\x1b[{}m{}\x1b[0m", symbol.colour, glyphs);
  return fmt::format("\x1b[38;5;16;48;5;{}m{}\x1b[0m", kOwnerColours[mark.owner % kOwnerColours.size()],
                     glyphs);
}

// A rectangle of text. Colour codes take no room, so it keeps its own width.
struct Picture {
  std::vector<std::string> lines;
  int width = 0;

  static Picture of(std::string_view text) { return {{printable(text)}, static_cast<int>(text.size())}; }

  Picture& widen(int least) {
    for (std::string& line : lines) line.append(std::max(least - width, 0), ' ');
    width = std::max(width, least);
    return *this;
  }
  void add_right(const Picture& other, int gap) {
    if (lines.size() < other.lines.size()) lines.resize(other.lines.size(), std::string(width, ' '));
    widen(width == 0 ? 0 : width + gap);
    width += other.width;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      lines[i] += i < other.lines.size() ? other.lines[i] : std::string(other.width, ' ');
    }
  }
  void add_below(Picture other) {
    widen(other.width);
    for (std::string& line : other.widen(width).lines) lines.push_back(std::move(line));
  }
};

enum class Labels : std::uint8_t {
  headers,    // "R00-M1" is the cell under "R00" and beside "M1"
  each_cell,  // above it
  each_line,  // only that of the first cell, beside it
};

struct Style {
  int scale = 1;   // units to a character
  int height = 1;  // lines to a cell, unless it is wider than the terminal
  Labels labels = Labels::each_cell;
};

std::string_view column_header(const Floor::Cell& cell) {
  return std::string_view(cell.label).substr(0, cell.label.rfind('-'));
}
std::string_view row_header(const Floor::Cell& cell) {
  return std::string_view(cell.label).substr(cell.label.rfind('-') + 1);
}

bool has_headers(const Floor::Panel& panel) {
  std::map<int, std::string_view> columns;
  std::map<int, std::string_view> rows;
  return std::ranges::all_of(panel.cells, [&](const Floor::Cell& cell) {
    return cell.label.find('-') != std::string::npos &&
           columns.try_emplace(cell.column, column_header(cell)).first->second == column_header(cell) &&
           rows.try_emplace(cell.row, row_header(cell)).first->second == row_header(cell);
  });
}

Mark summary(std::span<const Mark> marks) {
  std::array<int, kSymbols.size()> counts{};
  for (const Mark mark : marks) ++counts[static_cast<int>(mark.kind)];
  ++counts[static_cast<int>(Mark::Kind::busy)];  // it wins a tie
  const Mark worst = std::ranges::max(marks, {}, &Mark::kind);
  if (worst.kind >= Mark::Kind::drained) return worst;
  return std::ranges::max(marks, {}, [&](Mark mark) { return counts[static_cast<int>(mark.kind)]; });
}

class Painter {
 public:
  Painter(std::span<const Mark> marks, int width, bool colour, Style style)
      : marks_(marks), width_(width), colour_(colour), style_(style) {}

  // Panels stand side by side while there is room.
  Picture floor(const Floor& floor) const {
    std::vector<Picture> shelves(1);
    for (const Floor::Panel& one : floor.panels) {
      const Picture next = panel(one);
      if (shelves.back().width > 0 && shelves.back().width + kPanelGap + next.width > width_)
        shelves.emplace_back();
      shelves.back().add_right(next, kPanelGap);
    }
    Picture all;
    for (Picture& shelf : shelves) {
      if (!all.lines.empty()) all.add_below(Picture::of(""));
      all.add_below(std::move(shelf));
    }
    return all;
  }

 private:
  using Row = std::map<int, const Floor::Cell*>;  // by column
  struct Grid {
    std::map<int, Row> rows;
    Row columns;     // a cell of each
    int margin = 0;  // the width of the labels on the left
    int glyphs = 1;  // in a line of a cell
    int pitch = 1;   // the width of a column
  };

  Grid measure(const Floor::Panel& panel) const {
    Grid grid;
    for (const Floor::Cell& cell : panel.cells) {
      grid.rows[cell.row][cell.column] = grid.columns[cell.column] = &cell;
      grid.margin = std::max<int>(grid.margin, left_label(cell).size());
      grid.pitch = std::max<int>(grid.pitch, top_label(cell).size());
      grid.glyphs = std::max(grid.glyphs, ceiling(ceiling(cell.units.size(), style_.scale), style_.height));
    }
    grid.glyphs = std::min(grid.glyphs, std::max(room(grid), 1));
    grid.pitch = std::max(grid.pitch, grid.glyphs);
    return grid;
  }
  int room(const Grid& grid) const { return width_ - (grid.margin == 0 ? 0 : grid.margin + 1); }

  std::string_view left_label(const Floor::Cell& cell) const {
    if (style_.labels == Labels::each_cell) return {};
    return style_.labels == Labels::headers ? row_header(cell) : cell.label;
  }
  std::string_view top_label(const Floor::Cell& cell) const {
    if (style_.labels == Labels::each_line) return {};
    return style_.labels == Labels::headers ? column_header(cell) : cell.label;
  }

  // A panel that is too wide is cut into equal bands of columns.
  Picture panel(const Floor::Panel& panel) const {
    const Grid grid = measure(panel);
    const std::vector<std::pair<int, const Floor::Cell*>> columns(grid.columns.begin(), grid.columns.end());
    const auto count = static_cast<int>(columns.size());
    const int bands = ceiling(count, std::max((room(grid) + 1) / (grid.pitch + 1), 1));
    Picture all = panel.title.empty() ? Picture{} : Picture::of(panel.title);
    for (int first = 0; first < count; first += ceiling(count, bands)) {
      all.add_below(
          band(grid, std::span(columns).subspan(first, std::min(ceiling(count, bands), count - first))));
    }
    return all;
  }

  Picture band(const Grid& grid, std::span<const std::pair<int, const Floor::Cell*>> columns) const {
    Picture all;
    if (style_.labels == Labels::headers) {
      all = Picture::of("").widen(grid.margin);
      for (const auto& [column, one] : columns)
        all.add_right(Picture::of(top_label(*one)).widen(grid.pitch), 1);
    }
    for (const auto& [number, row] : grid.rows) {
      const auto first = row.lower_bound(columns.front().first);
      if (first == row.end() || first->first > columns.back().first) continue;
      Picture line = Picture::of(left_label(*first->second)).widen(grid.margin);
      for (const auto& [column, one] : columns) {
        line.add_right(
            (row.contains(column) ? cell(*row.at(column), grid.glyphs) : Picture{}).widen(grid.pitch), 1);
      }
      all.add_below(std::move(line));
    }
    return all;
  }

  Picture cell(const Floor::Cell& cell, std::size_t glyphs) const {
    const std::vector<Mark> marks = scaled(cell.units);
    Picture all = style_.labels == Labels::each_cell ? Picture::of(cell.label) : Picture{};
    for (std::size_t first = 0; first < marks.size(); first += glyphs) {
      all.add_below(stretch(std::span(marks).subspan(first, std::min(glyphs, marks.size() - first))));
    }
    return all;
  }

  std::vector<Mark> scaled(const Things& units) const {
    std::vector<Mark> marks;
    std::vector<Mark> group;
    for (const Thing unit : units) {
      group.push_back(unit < marks_.size() ? marks_[unit] : Mark{});
      if (std::ssize(group) < style_.scale) continue;
      marks.push_back(summary(group));
      group.clear();
    }
    if (!group.empty()) marks.push_back(summary(group));
    return marks;
  }

  Picture stretch(std::span<const Mark> marks) const {
    std::string text;
    for (auto first = marks.begin(); first != marks.end();) {
      const auto end = std::find_if(first, marks.end(), [&](Mark mark) { return mark != *first; });
      text += painted(*first, static_cast<int>(end - first), colour_);
      first = end;
    }
    return {{text}, static_cast<int>(marks.size())};
  }

  std::span<const Mark> marks_;
  int width_;
  bool colour_;
  Style style_;
};

int largest_cell(const Floor& floor) {
  std::uint32_t units = 1;
  for (const Floor::Panel& panel : floor.panels) {
    for (const Floor::Cell& cell : panel.cells) units = std::max(units, cell.units.size());
  }
  return static_cast<int>(units);
}

// Of the cell heights that leave no ragged line, the one that makes the floor shortest.
Picture shortest(const Floor& floor, std::span<const Mark> marks, int width, bool colour, Style style) {
  constexpr int kTallestCell = 4;
  const int glyphs = ceiling(largest_cell(floor), style.scale);
  Picture best = Painter(marks, width, colour, style).floor(floor);
  for (style.height = 2; style.height <= kTallestCell && style.height * style.height <= glyphs;
       ++style.height) {
    if (glyphs % style.height != 0) continue;
    Picture other = Painter(marks, width, colour, style).floor(floor);
    if (other.lines.size() < best.lines.size()) best = std::move(other);
  }
  return best;
}

// Coarser and coarser, down to a few characters for each cell. A scale that divides a small cell keeps its
// edge true.
std::vector<Style> styles_for(const Floor& floor) {
  constexpr int kFewestGlyphs = 3;
  const int units = largest_cell(floor);
  const bool headers = std::ranges::all_of(floor.panels, has_headers);
  std::vector<Style> styles;
  for (int scale = 1; scale == 1 || scale * kFewestGlyphs <= units;) {
    styles.push_back({.scale = scale, .labels = headers ? Labels::headers : Labels::each_cell});
    if (!headers) styles.push_back({.scale = scale, .labels = Labels::each_line});
    scale = scale == 2 && units % 3 == 0 && units % 4 != 0 ? 3 : 2 * scale;
  }
  return styles;
}

std::vector<Picture> key(std::span<const Mark> marks, int scale, bool colour) {
  std::vector<Picture> entries;
  for (std::size_t number = 0; number < kSymbols.size(); ++number) {
    const auto kind = static_cast<Mark::Kind>(number);
    if (std::ranges::find(marks, kind, &Mark::kind) == marks.end()) continue;
    entries.push_back(kind == Mark::Kind::busy ? Picture::of("A-z")
                                               : Picture{{painted({kind}, 1, colour)}, 1});
    entries.back().add_right(Picture::of(kSymbols[number].meaning), 1);
  }
  if (scale > 1) entries.push_back(Picture::of(fmt::format("scale 1:{}", scale)));
  return entries;
}

}  // namespace

std::string draw(const Floor& floor, std::span<const Mark> marks, int width, bool colour) {
  width = std::max(width, kNarrowest);
  Picture best;
  int scale = 1;
  for (const Style style : styles_for(floor)) {
    Picture next = shortest(floor, marks, width, colour, style);
    if (!best.lines.empty() && next.lines.size() >= best.lines.size()) continue;
    best = std::move(next);
    scale = style.scale;
    if (best.lines.size() <= kScreenLines) break;
  }
  best.add_below(Picture::of(""));
  Picture line;
  for (const Picture& entry : key(marks, scale, colour)) {
    if (line.width + kPanelGap + entry.width > width) best.add_below(std::exchange(line, {}));
    line.add_right(entry, kPanelGap);
  }
  best.add_below(std::move(line));
  std::string text;
  for (const std::string& one : best.lines) text += one.substr(0, one.find_last_not_of(' ') + 1) + '\n';
  return text;
}

char owner_glyph(std::uint32_t owner) {
  constexpr std::string_view kGlyphs = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
  return kGlyphs[owner % kGlyphs.size()];
}

}  // namespace tessera::hw
