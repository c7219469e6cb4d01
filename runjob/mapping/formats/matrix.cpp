#include "runjob/mapping/formats/matrix.h"

#include <charconv>
#include <cmath>

#include "hw/text/words.h"
#include "runjob/mapping/formats/stream.h"

namespace tessera::mapping {
namespace {

constexpr int kExactDigits = 15;  // in a double

std::uint64_t read_digits(const char*& at) {
  std::uint64_t whole = 0;
  for (unsigned digit = 0; (digit = *at - '0') < 10; ++at) whole = 10 * whole + digit;
  return whole;
}

// The numbers on a line of a LineStream, whose newline stops every loop here.
class Numbers {
 public:
  explicit Numbers(const Line& line) : at_(line.text.data()) { skip_separator(true); }

  bool done() const { return *at_ == '\n'; }
  bool is_remark() const { return done() || *at_ == '%' || *at_ == '#'; }

  [[gnu::always_inline]] double take(std::string_view what) {
    const char* end = at_;
    const std::uint64_t whole = read_digits(end);
    const bool plain = end > at_ && end - at_ <= kExactDigits && ends_word(*end);
    while (!plain && !ends_word(*end)) ++end;
    const double value =
        plain ? static_cast<double>(static_cast<std::int64_t>(whole)) : unusual({at_, end}, what);
    at_ = end + (*end == '\n' ? 0 : 1);
    if (*at_ <= ',') skip_separator(*end == ',');
    return value;
  }

  std::int64_t take_whole(std::string_view what, std::int64_t least, std::int64_t most) {
    const double value = take(what);
    if (value < static_cast<double>(least) || value > static_cast<double>(most) ||
        value != static_cast<double>(static_cast<std::int64_t>(value))) {
      throw BadInput("{} must be a whole number from {} to {}, not {}", what, least, most, value);
    }
    return static_cast<std::int64_t>(value);
  }

  void expect_end(std::string_view after) const {
    if (!is_remark()) throw BadInput("there is more on the line after {}", after);
  }

 private:
  static bool is_blank(char c) { return c == ' ' || c == '\t'; }
  static bool ends_word(char c) { return is_blank(c) || c == '\n' || c == ','; }

  // Blanks, with at most one comma among them.
  void skip_separator(bool had_comma) {
    for (; is_blank(*at_) || (*at_ == ',' && !had_comma); ++at_) had_comma |= *at_ == ',';
  }

  [[gnu::noinline]] static double unusual(std::string_view word, std::string_view what) {
    if (word.empty()) throw BadInput("{} is missing", what);
    double value = 0;
    const auto [end, error] = std::from_chars(word.begin() + (word[0] == '+' ? 1 : 0), word.end(), value);
    if (end != word.end() || error != std::errc() || !std::isfinite(value))
      throw BadInput("{} must be a number, not '{}'", what, excerpt(word));
    return value;
  }

  const char* at_;
};

// Digits and then `end`, which it passes; 0 for anything else.
[[gnu::always_inline]] inline std::uint64_t plain_number(const char*& at, char end) {
  const char* start = at;
  const std::uint64_t whole = read_digits(at);
  if (*at != end || at - start > kExactDigits) return 0;
  return ++at, whole;
}

// Nearly every line of a large file is three whole numbers with a blank between them. Returns how many it
// took.
std::int64_t take_plain_entries(LineStream& lines, std::uint64_t ranks, std::int64_t most, Tally& tally) {
  std::int64_t taken = 0;
  lines.take_lines([&](const char* at) -> const char* {
    const std::uint64_t row = plain_number(at, ' '), column = plain_number(at, ' ');
    const std::uint64_t bytes = plain_number(at, '\n');
    if (row - 1 >= ranks || column - 1 >= ranks || bytes == 0 || taken == most) return nullptr;
    tally.add(static_cast<int>(row - 1), static_cast<int>(column - 1),
              static_cast<double>(static_cast<Bytes>(bytes)));
    return ++taken, at - 1;
  });
  return taken;
}

bool next_data(LineStream& lines) {
  while (lines.next()) {
    if (!Numbers(lines.line()).is_remark()) return true;
  }
  return false;
}

struct Banner {
  bool listed = true;  // "coordinate", as against "array"
  bool weighted = true;
  bool symmetric = false;
};

Banner parse_banner(std::string_view text) {
  const std::string lowered = lower(text);
  const std::vector<std::string_view> words = split(lowered);
  if (words.size() != 5 || words[1] != "matrix" || (words[2] != "coordinate" && words[2] != "array"))
    throw BadInput("expected '%%MatrixMarket matrix coordinate|array FIELD SYMMETRY'");
  if (words[3] != "integer" && words[3] != "real" && (words[3] != "pattern" || words[2] == "array"))
    throw BadInput("traffic is integer or real, or a coordinate pattern, not '{}'", excerpt(words[3]));
  if (words[4] != "general" && words[4] != "symmetric")
    throw BadInput("traffic is general or symmetric, not '{}'", excerpt(words[4]));
  return {words[2] == "coordinate", words[3] != "pattern", words[4] == "symmetric"};
}

Traffic read_matrix_market(LineStream& lines) {
  const Banner banner = parse_banner(lines.line().text);
  if (!next_data(lines)) throw BadInput("the file ends before the line with the matrix's size");
  Numbers size(lines.line());
  const std::int64_t ranks = size.take_whole("the number of rows", 1, kMostRanks);
  if (const double columns = size.take("the number of columns"); columns != static_cast<double>(ranks))
    throw BadInput("the matrix is not square: {} rows and {} columns", ranks, columns);
  const std::int64_t entries = banner.listed      ? size.take_whole("the number of entries", 0, kMostBytes)
                               : banner.symmetric ? ranks * (ranks + 1) / 2
                                                  : ranks * ranks;
  size.expect_end("the matrix's size");
  Tally tally(ranks, banner.symmetric ? Tally::Flow::both_ways : Tally::Flow::one_way, entries);
  std::int64_t seen = 0, row = 0, column = 1;
  for (; next_data(lines); ++seen) {
    if (seen == entries) throw BadInput("there are more entries than the {} announced", entries);
    Numbers entry(lines.line());
    if (banner.listed) {
      row = entry.take_whole("the row", 1, ranks);
      column = entry.take_whole("the column", 1, ranks);
    } else if (++row > ranks) {
      ++column;
      row = banner.symmetric ? column : 1;
    }
    tally.add(row - 1, column - 1, banner.weighted ? entry.take("the byte count") : 1);
    entry.expect_end("the entry");
    if (banner.listed && banner.weighted) seen += take_plain_entries(lines, ranks, entries - seen - 1, tally);
  }
  if (seen < entries) throw BadInput("the file ends after {} of its {} entries", seen, entries);
  return std::move(tally).finish();
}

void read_row(const Line& line, std::vector<double>& row) {
  row.clear();
  for (Numbers numbers(line); !numbers.is_remark();) row.push_back(numbers.take("an entry"));
}

Traffic read_dense_text(LineStream& lines) {
  std::vector<double> row;
  read_row(lines.line(), row);
  const int ranks = static_cast<int>(row.size());
  Tally tally(ranks);
  int rank = 0;
  do {
    if (rank == ranks)
      throw BadInput("the matrix is not square: it has more rows than its {} columns", ranks);
    read_row(lines.line(), row);
    if (std::ssize(row) != ranks)
      throw BadInput("the matrix is ragged: the first row has {} columns, this one {}", ranks, row.size());
    tally.add_row(rank, row);
    ++rank;
  } while (next_data(lines));
  if (rank < ranks)
    throw BadInput("the matrix is not square: {} and {} columns", counted(rank, "row"), ranks);
  return std::move(tally).finish();
}

}  // namespace

Traffic read_matrix(const std::string& path) {
  constexpr std::string_view kBanner = "%%MatrixMarket";
  LineStream lines(path);
  while (lines.next()) {
    const bool market = same_word(trim(lines.line().text).substr(0, kBanner.size()), kBanner);
    if (market || !Numbers(lines.line()).is_remark())
      return lines.line().blame([&] { return market ? read_matrix_market(lines) : read_dense_text(lines); });
  }
  throw BadInput("{}:1: there is no matrix in the file", lines.line().file);
}

}  // namespace tessera::mapping
