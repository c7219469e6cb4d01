#include "runjob/mapping/formats/patterns.h"

#include <algorithm>
#include <array>
#include <bit>

#include "hw/text/error.h"
#include "hw/text/reading.h"
#include "hw/text/words.h"
#include "runjob/mapping/support/indexes.h"
#include "runjob/mapping/support/random.h"

namespace tessera::mapping {
namespace {

constexpr double kExchange = 1 << 20;

struct Drawing {
  std::vector<int> lengths;
  bool periodic = false;
  std::vector<int> numbers;  // the rank that plays each part
  Tally tally;

  int ranks() const { return static_cast<int>(numbers.size()); }
  void join(int a, int b, double bytes) { tally.add(numbers[a], numbers[b], bytes); }

  void join_along(int stride, int length, bool ring, double bytes) {
    for (int rank = 0; rank < ranks() && length > 1; ++rank) {
      const bool last = rank / stride % length == length - 1;
      if (!last || ring) join(rank, last ? rank - stride * (length - 1) : rank + stride, bytes);
    }
  }

  int bits() const {
    if (lengths.size() != 1 || !std::has_single_bit(numbers.size()))
      throw BadInput("its size must be a number of ranks that is a power of two");
    return std::countr_zero(numbers.size());
  }
};

void draw_stencil(Drawing& drawing) {
  int stride = drawing.ranks();
  for (const int length : drawing.lengths)
    drawing.join_along(stride /= length, length, drawing.periodic, kExchange);
}

void draw_butterfly(Drawing& drawing) {
  for (int bit = 0; bit < drawing.bits(); ++bit) drawing.join_along(1 << bit, 2, false, kExchange);
}

void draw_halving(Drawing& drawing) {
  for (int bit = 0; bit < drawing.bits(); ++bit)
    drawing.join_along(1 << bit, 2, false, std::max(1.0, kExchange / (1 << bit)));
}

// With an odd number of bits the rows are twice as long as they are many, and ranks transpose in pairs.
void draw_cg(Drawing& drawing) {
  const int bits = drawing.bits(), rows = 1 << bits / 2, pair = 1 << bits % 2;
  for (int bit = 0; bit < (bits + 1) / 2; ++bit) drawing.join_along(1 << bit, 2, false, kExchange);
  for (int rank = 0; rank < drawing.ranks(); ++rank) {
    const int row = rank / pair / rows, column = rank / pair % rows;
    if (row < column) drawing.join(rank, (column * rows + row) * pair + rank % pair, kExchange);
  }
}

// Ranks are numbered as Megatron does: tensor fastest, then data, then pipeline.
void draw_llm(Drawing& drawing) {
  if (drawing.lengths.size() != 3) throw BadInput("its size must be TENSORxPIPELINExDATA");
  const int tensor = drawing.lengths[0], pipeline = drawing.lengths[1], data = drawing.lengths[2];
  drawing.join_along(1, tensor, true, 64 * kExchange);
  drawing.join_along(tensor, data, true, 8 * kExchange);
  drawing.join_along(tensor * data, pipeline, false, kExchange);
}

struct Pattern {
  std::string_view name;
  void (*draw)(Drawing&);
  bool takes_ranks;
};

constexpr std::array<Pattern, 5> kPatterns{{{"stencil", draw_stencil, false},
                                            {"butterfly", draw_butterfly, true},
                                            {"halving", draw_halving, true},
                                            {"cg", draw_cg, true},
                                            {"llm", draw_llm, false}}};

const Pattern* find_pattern(std::string_view spec) {
  const auto* found = std::find_if(kPatterns.begin(), kPatterns.end(), [&](const Pattern& pattern) {
    return same_word(pattern.name, spec.substr(0, spec.find(':')));
  });
  return found == kPatterns.end() ? nullptr : found;
}

Traffic draw(const Pattern& pattern, std::span<const std::string_view> words, int job_ranks) {
  std::vector<int> lengths;
  bool periodic = false, shuffle = false;
  for (const std::string_view word : words) {
    if (same_word(word, "periodic") && pattern.name == "stencil") {
      periodic = true;
    } else if (same_word(word, "shuffle")) {
      shuffle = true;
    } else if (lengths.empty()) {
      lengths = parse_lengths(word, "its size");
    } else {
      throw BadInput("'{}' is no option of it", excerpt(word));
    }
  }
  if (lengths.empty() && (job_ranks == 0 || !pattern.takes_ranks))
    throw BadInput("it needs a size, as in {}:{}", pattern.name, pattern.takes_ranks ? "64" : "4x4x4");
  if (lengths.empty()) lengths = {job_ranks};
  std::int64_t ranks = 1;
  for (const int length : lengths) {
    ranks *= length;
    if (ranks > kMostRanks) throw BadInput("it has more than the limit of {} ranks", kMostRanks);
  }
  Drawing drawing{lengths, periodic, first_numbers(ranks), Tally(ranks, Tally::Flow::both_ways)};
  if (shuffle) Random(1).shuffle(drawing.numbers);
  pattern.draw(drawing);
  return std::move(drawing.tally).finish();
}

}  // namespace

bool is_pattern(std::string_view spec) { return find_pattern(spec) != nullptr; }

Traffic pattern_traffic(std::string_view spec, int ranks) {
  try {
    if (!is_pattern(spec)) throw BadInput("the patterns are stencil, butterfly, halving, cg and llm");
    const std::vector<std::string_view> words = split(spec, ":,");
    return draw(*find_pattern(spec), std::span(words).subspan(1), ranks);
  } catch (const BadInput& problem) {
    throw BadInput("pattern '{}': {}", excerpt(spec), problem.what());
  }
}

}  // namespace tessera::mapping
