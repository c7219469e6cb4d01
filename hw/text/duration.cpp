#include "hw/text/duration.h"

#include <algorithm>
#include <initializer_list>

#include "hw/text/error.h"
#include "hw/text/words.h"

namespace tessera {
namespace {

constexpr std::int64_t kMinute = 60;
constexpr std::int64_t kHour = 60 * kMinute;
constexpr std::int64_t kDay = 24 * kHour;
constexpr std::int64_t kCentury = 36'525 * kDay;

bool all_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

// Adds up the fields between colons and dashes, of which the first counts in `units[0]`. They may overflow,
// as in 1:99:99. Nothing if a field is no number, or if there are more fields than units.
std::optional<std::int64_t> add_fields(std::string_view text, std::initializer_list<std::int64_t> units) {
  std::int64_t total = 0;
  for (const std::int64_t unit : units) {
    const std::string_view field = text.substr(0, text.find(unit == kDay ? '-' : ':'));
    if (!all_digits(field)) break;
    total += std::min(to_integer(field).value_or(kCentury + 1), kCentury + 1) * unit;
    if (total > kCentury) throw BadInput("a time may be 100 years at most");
    if (field.size() == text.size()) return total;
    text.remove_prefix(field.size() + 1);
  }
  return std::nullopt;
}

std::optional<std::int64_t> one_wall_clock(std::string_view text) {
  if (same_word(text, "unlimited") || same_word(text, "rlim_infinity")) return std::nullopt;
  const std::string_view whole = text.substr(0, text.find('.'));
  const std::string_view fraction = whole.size() == text.size() ? "0" : text.substr(whole.size() + 1);
  const auto colons = std::ranges::count(whole, ':');
  const auto seconds = colons == 0   ? add_fields(whole, {1})
                       : colons == 1 ? add_fields(whole, {kMinute, 1})
                                     : add_fields(whole, {kHour, kMinute, 1});
  if (!seconds || !all_digits(fraction)) {
    throw BadInput("a wall clock limit is [[hours:]minutes:]seconds or unlimited, not '{}'", text);
  }
  const std::int64_t rounded = *seconds + (fraction.front() >= '5' ? 1 : 0);
  if (rounded == 0) throw BadInput("a wall clock limit must be at least one second, not '{}'", text);
  return rounded;
}

}  // namespace

std::optional<std::int64_t> parse_slurm_seconds(std::string_view text) {
  text = trim(text);
  if (text == "-1" || same_word(text, "infinite") || same_word(text, "unlimited")) return std::nullopt;
  const bool has_days = text.find('-') != std::string_view::npos;
  const auto seconds = has_days                            ? add_fields(text, {kDay, kHour, kMinute, 1})
                       : std::ranges::count(text, ':') < 2 ? add_fields(text, {kMinute, 1})
                                                           : add_fields(text, {kHour, kMinute, 1});
  if (!seconds) throw BadInput("a time is M, M:S, H:M:S, D-H, D-H:M, D-H:M:S or unlimited, not '{}'", text);
  return seconds;
}

std::optional<std::int64_t> parse_slurm_time(std::string_view text) {
  const std::int64_t seconds = parse_slurm_seconds(text).value_or(0);
  if (seconds == 0) return std::nullopt;
  return (seconds + kMinute - 1) / kMinute * kMinute;
}

std::optional<std::int64_t> parse_wall_clock(std::string_view text) {
  const std::string_view hard = text.substr(0, text.find(','));
  const std::string_view soft = trim(text.substr(std::min(hard.size() + 1, text.size())));
  if (!soft.empty()) one_wall_clock(soft);
  return one_wall_clock(trim(hard));
}

std::string duration_text(std::int64_t seconds) {
  seconds = std::max<std::int64_t>(seconds, 0);
  const std::string days = seconds >= kDay ? std::to_string(seconds / kDay) + "-" : "";
  return fmt::format("{}{:02}:{:02}:{:02}", days, seconds % kDay / kHour, seconds % kHour / kMinute,
                     seconds % kMinute);
}

}  // namespace tessera
