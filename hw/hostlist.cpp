#include "hw/hostlist.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <tuple>

#include "hw/text/error.h"
#include "hw/text/reading.h"
#include "hw/text/words.h"

namespace tessera::hw {
namespace {

constexpr std::size_t kMostDigits = 18;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool parts_hosts(char c) { return c == ',' || c == ' ' || (c >= '\t' && c <= '\r'); }
bool fits_host_name(char c) {
  return static_cast<unsigned char>(c) > ' ' && c != '\x7F' && c != '[' && c != ']' && c != '{' && c != '}' &&
         c != ',';
}

void append_padded(std::string& text, std::uint64_t number, std::size_t width) {
  std::array<char, kMostDigits + 2> digits;
  const auto length =
      static_cast<std::size_t>(std::to_chars(digits.begin(), digits.end(), number).ptr - digits.data());
  if (length < width) text.append(width - length, '0');
  text.append(digits.data(), length);
}

std::uint64_t value_of(std::string_view digits) {
  std::uint64_t value = 0;
  for (const char c : digits) value = value * 10 + (c - '0');
  return value;
}

// Takes the next item off a list; empty at its end.
std::string_view next_item(std::string_view& rest) {
  std::size_t first = 0;
  while (first < rest.size() && parts_hosts(rest[first])) ++first;
  std::size_t end = first;
  for (int depth = 0; end < rest.size() && (depth > 0 || !parts_hosts(rest[end])); ++end) {
    depth += static_cast<int>(rest[end] == '[' || rest[end] == '{') -
             static_cast<int>(rest[end] == ']' || rest[end] == '}');
  }
  const std::string_view item = rest.substr(first, end - first);
  rest.remove_prefix(end);
  return item;
}

// Expands the items of one list, reusing its buffers.
class Expander {
 public:
  explicit Expander(const std::function<void(std::string_view)>& visit) : visit_(visit) {}

  void expand(std::string_view item) {
    item_ = item;
    if (item.size() <= kLongestHost && std::ranges::all_of(item, fits_host_name)) {
      admit(1);
      return visit_(item);
    }
    parse();
    name_.clear();
    emit(0);
  }

 private:
  struct Range {
    std::uint64_t low, high;
    std::size_t width;
  };
  struct Bracket {
    std::string_view before;
    std::size_t first, end;  // into ranges_
  };

  [[noreturn]] void fail(std::string_view cause) const {
    throw BadInput("bad hostlist '{}': {}", excerpt(item_, 60), cause);
  }

  void admit(std::uint64_t names) {
    total_ += names;
    if (total_ > kMostHosts) fail(fmt::format("more names than the limit of {}", kMostHosts));
  }

  void parse() {
    ranges_.clear();
    brackets_.clear();
    length_ = 0;
    std::uint64_t names = 1;
    std::string_view rest = item_;
    for (std::size_t open = 0; (open = rest.find('[')) != std::string_view::npos;) {
      const std::size_t close = rest.find(']', open);
      if (close == std::string_view::npos) fail("a '[' is not closed");
      const std::size_t first = ranges_.size();
      names = std::min(names * parse_ranges(rest.substr(open + 1, close - open - 1)), kMostHosts + 1);
      brackets_.push_back({literal(rest.substr(0, open)), first, ranges_.size()});
      rest.remove_prefix(close + 1);
    }
    suffix_ = literal(rest);
    admit(names);
  }

  std::string_view literal(std::string_view text) {
    const auto* const odd = std::ranges::find_if_not(text, fits_host_name);
    if (odd != text.end()) fail(fmt::format("a name cannot contain '{}'", printable({odd, 1})));
    length_ += text.size();
    if (length_ > kLongestHost)
      fail(fmt::format("a name is longer than the limit of {} characters", kLongestHost));
    return text;
  }

  // Returns how many numbers there are, or just over the limit.
  std::uint64_t parse_ranges(std::string_view text) {
    std::uint64_t numbers = 0;
    std::size_t widest = 0;
    for (std::size_t at = 0; at <= text.size();) {
      const std::string_view range = text.substr(at, text.find(',', at) - at);
      const std::size_t dash = range.find('-');
      const std::string_view low = bound(range.substr(0, dash));
      const std::string_view high = dash == std::string_view::npos ? low : bound(range.substr(dash + 1));
      const Range& added = ranges_.emplace_back(Range{value_of(low), value_of(high), low.size()});
      if (added.high < added.low) fail(fmt::format("the range {}-{} runs backwards", low, high));
      numbers = std::min(numbers + added.high - added.low + 1, kMostHosts + 1);
      widest = std::max({widest, low.size(), high.size()});
      at += range.size() + 1;
    }
    length_ += widest;
    return numbers;
  }

  std::string_view bound(std::string_view text) const {
    text = trim(text);
    if (text.empty() || text.size() > kMostDigits || !std::ranges::all_of(text, is_digit)) {
      fail("brackets hold numbers of up to 18 digits and ranges of them, such as [1,4-6]");
    }
    return text;
  }

  void emit(std::size_t index) {
    if (index == brackets_.size()) return visit_(name_ += suffix_);
    const Bracket& bracket = brackets_[index];
    const std::size_t stem = (name_ += bracket.before).size();
    for (std::size_t r = bracket.first; r < bracket.end; ++r) {
      for (std::uint64_t number = ranges_[r].low; number <= ranges_[r].high; ++number) {
        name_.resize(stem);
        append_padded(name_, number, ranges_[r].width);
        emit(index + 1);
      }
    }
  }

  const std::function<void(std::string_view)>& visit_;
  std::uint64_t total_ = 0;
  std::string_view item_;
  std::vector<Range> ranges_;
  std::vector<Bracket> brackets_;
  std::string_view suffix_;
  std::size_t length_ = 0;  // of the item's longest name
  std::string name_;
};

// Takes the leading number off a text, and returns it without its leading zeros.
std::string_view next_number(std::string_view& text) {
  std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
  return digits;
}

}  // namespace

void each_host(std::string_view list, const std::function<void(std::string_view)>& visit) {
  Expander expander(visit);
  for (std::string_view item; !(item = next_item(list)).empty();) expander.expand(item);
}

std::vector<std::string> expand_hostlist(std::string_view list) {
  std::vector<std::string> names;
  each_host(list, [&](std::string_view name) { names.emplace_back(name); });
  return names;
}

std::vector<std::string_view> hostlist_items(std::string_view list) {
  std::vector<std::string_view> items;
  for (std::string_view item; !(item = next_item(list)).empty();) items.push_back(item);
  return items;
}

void HostlistFolder::add(std::string_view name) {
  std::size_t stem = name.size();
  while (stem > 0 && is_digit(name[stem - 1]) && name.size() - stem < kMostDigits) --stem;
  const std::string_view digits = name.substr(stem);
  if (digits.empty() || name.substr(0, stem) != prefix_) close_item();
  if (digits.empty()) {
    text_.append(text_.empty() ? "" : ",").append(name);
    return;
  }
  const std::uint64_t number = value_of(digits);
  const bool same_padding = digits.size() == width_ || (digits.size() > width_ && digits[0] != '0');
  if (names_ == 0 || number != high_ + 1 || !same_padding) {
    if (names_ > 0) close_range();
    prefix_ = name.substr(0, stem);
    low_ = number;
    width_ = digits.size();
  }
  high_ = number;
  ++names_;
}

void HostlistFolder::close_range() {
  if (!ranges_.empty()) ranges_ += ',';
  append_padded(ranges_, low_, width_);
  if (high_ != low_) append_padded(ranges_ += '-', high_, width_);
}

void HostlistFolder::close_item() {
  if (names_ == 0) return;
  close_range();
  text_.append(text_.empty() ? "" : ",").append(prefix_);
  text_.append(names_ > 1 ? "[" : "").append(ranges_).append(names_ > 1 ? "]" : "");
  ranges_.clear();
  names_ = 0;
}

std::string HostlistFolder::finish() && {
  close_item();
  return std::move(text_);
}

std::string fold_hostlist(std::span<const std::string> names) {
  HostlistFolder folder;
  for (const std::string& name : names) folder.add(name);
  return std::move(folder).finish();
}

bool natural_less(std::string_view a, std::string_view b) {
  std::string_view x = a;
  std::string_view y = b;
  while (!x.empty() && !y.empty()) {
    if (is_digit(x[0]) && is_digit(y[0])) {
      const std::string_view m = next_number(x);
      const std::string_view n = next_number(y);
      if (m != n) return std::tuple(m.size(), m) < std::tuple(n.size(), n);
    } else {
      if (x[0] != y[0]) return x[0] < y[0];
      x.remove_prefix(1);
      y.remove_prefix(1);
    }
  }
  return std::tuple(x.size(), a) < std::tuple(y.size(), b);
}

}  // namespace tessera::hw
