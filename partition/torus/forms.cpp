#include "partition/torus/forms.h"

#include <algorithm>
#include <tuple>

#include "hw/text/error.h"
#include "hw/text/words.h"

namespace tessera::partition::torus {
namespace {

// The wirings that serve one dimension: as a torus, as a mesh, or either.
struct Ways {
  bool torus = false;
  bool mesh = false;
};

Ways ways_to_wire(int length, int ring, Connectivity asked, bool pass_through) {
  if (length > ring) return {};
  if (length == 1 || length == ring) return {true, length > 1 && asked != Connectivity::torus};
  if (asked == Connectivity::torus) return {pass_through, false};
  // The one midplane that is left of the ring has no use for its cables, so this torus costs nobody anything.
  return {pass_through && asked == Connectivity::either && length == ring - 1, true};
}

// The block's nodes per link of its narrowest cut, halved. Among blocks of one size, less is more bisection.
int narrowness(const Block& block) {
  int worst = 0;
  for (const Wiring& wiring : block) worst = std::max(worst, wiring.length() * (wiring.torus ? 1 : 2));
  return worst;
}

// The cables that it holds between midplanes that are not its own, which could have joined another block.
int stranded_cables(const Block& block, const Coordinates& rings) {
  const int midplanes = hw::bgq::volume(lengths_of(block));
  int stranded = 0;
  for (int d = 0; d < kDimensions; ++d) {
    const int length = block[d].length();
    stranded += std::max(block[d].cables(rings[d]) - length - 1, 0) * (midplanes / length);
  }
  return stranded;
}

Wiring read_wiring(std::string_view field, std::optional<int> length, int ring) {
  const bool torus = !field.starts_with('M');
  const std::string_view digits = field.substr(field.starts_with('T') || !torus ? 1 : 0);
  if (digits.find_first_not_of("01") != std::string_view::npos)
    throw BadInput("takes T or M, and then 1s and 0s");
  const auto ones = digits.empty() ? length.value_or(1) : static_cast<int>(std::ranges::count(digits, '1'));
  if (ones != length.value_or(ones)) throw BadInput("needs as many 1s as the length, which is {}", *length);
  if (std::max<int>(ones, digits.size()) > ring)
    throw BadInput("is longer than the ring of {}", counted(ring, "midplane"));
  if (digits.starts_with('0')) throw BadInput("must start with 1, for the corner");
  if (ones == 1 && (!torus || digits.size() > 1))
    throw BadInput("has one midplane, which is a torus and passes through nothing");
  if (!torus && digits.ends_with('0')) throw BadInput("is a mesh, which cannot end in a pass-through");
  if (torus && digits.size() > 1 && std::ssize(digits) < ring)
    throw BadInput("is a torus, which must cover the ring of {}", ring);
  unsigned members = digits.empty() ? low_bits(ones) : 0;
  for (std::size_t i = 0; i < digits.size(); ++i) members |= (digits[i] == '1' ? 1U : 0U) << i;
  return {.members = static_cast<std::uint16_t>(members), .torus = torus};
}

}  // namespace

// A mesh gets the best bisection that is free. A torus does not: a short one holds the cables of its whole
// ring, and that costs far more of the machine than the bisection is worth.
void add_forms(const Hardware& hardware, const Coordinates& lengths, const Connectivities& asked,
               std::vector<Form>& forms) {
  constexpr int kNarrowest = 2 * hw::bgq::kLongestRing + 1;
  constexpr int kMostStranded = kDimensions * hw::bgq::kMostMidplanes;
  const Coordinates& rings = hardware.lengths();
  unsigned may_wrap = 0;
  unsigned must_wrap = 0;
  for (int d = 0; d < kDimensions; ++d) {
    const Ways ways = ways_to_wire(lengths[d], rings[d], asked[d], hardware.pass_through());
    may_wrap |= (ways.torus ? 1U : 0U) << d;
    must_wrap |= (ways.mesh ? 0U : 1U) << d;
  }
  const bool all_torus = std::ranges::count(asked, Connectivity::torus) == kDimensions;
  for (unsigned wraps = 0; wraps < 1U << kDimensions; ++wraps) {
    if ((wraps & ~may_wrap) != 0 || (must_wrap & ~wraps) != 0) continue;
    Form form;
    for (int d = 0; d < kDimensions; ++d) {
      form.block[d] = {.members = static_cast<std::uint16_t>(low_bits(lengths[d])),
                       .torus = (wraps >> d & 1) != 0};
      if (!form.block[d].torus && lengths[d] == rings[d]) form.detours |= 1U << d;
    }
    form.tier =
        (std::popcount(form.detours) * kMostStranded + stranded_cables(form.block, rings)) * kNarrowest +
        (all_torus ? 0 : narrowness(form.block));
    form.rank = (kDimensions - std::popcount(wraps)) * kNarrowest + narrowness(form.block);
    forms.push_back(form);
  }
}

// Scoring is bounded, so within a tier the forms that fill the inner rings of the nesting come first.
void order_forms(const Hardware& hardware, const Request& request, std::vector<Form>& forms) {
  if (request.method == Method::least_blocking) {
    for (Form& form : forms) form = {form.block, std::popcount(form.detours), 0, form.detours};
  }
  const std::array<int, kDimensions>& nesting = hardware.nesting();
  std::ranges::sort(forms, {}, [&](const Form& form) {
    const auto length = [&](int level) { return -form.block[nesting[level]].length(); };
    return std::tuple(form.tier, length(0), length(1), length(2), form.rank, form.block);
  });
  const auto repeats = std::ranges::unique(forms, {}, &Form::block);
  forms.erase(repeats.begin(), repeats.end());
  if (request.method != Method::baseline) return;
  std::ranges::stable_sort(forms, {}, [&](const Form& form) {
    return std::pair(lengths_of(form.block) != request.bg_shape, lengths_of(form.block));
  });
}

Block read_pattern(std::string_view pattern, const std::optional<Coordinates>& lengths,
                   const Coordinates& rings) {
  if (std::ranges::count(pattern, ',') >= kDimensions) {
    throw BadInput("bg_pattern has a field for each of A to D, so '{}' has too many", printable(pattern));
  }
  Block block;
  for (int d = 0; d < kDimensions; ++d) {
    const std::string field = upper(trim(pattern.substr(0, pattern.find(','))));
    pattern.remove_prefix(std::min(pattern.find(','), pattern.size() - 1) + 1);
    try {
      block[d] = read_wiring(field, lengths ? std::optional((*lengths)[d]) : std::nullopt, rings[d]);
    } catch (const BadInput& problem) {
      throw BadInput("the pattern '{}' for {} {}", printable(field), hw::bgq::letter(d), problem.what());
    }
  }
  return block;
}

}  // namespace tessera::partition::torus
