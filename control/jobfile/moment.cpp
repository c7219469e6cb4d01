#include "control/jobfile/moment.h"

#include <algorithm>
#include <ctime>
#include <limits>
#include <optional>
#include <string>

#include "hw/text/error.h"
#include "hw/text/words.h"

namespace tessera::jobfile {
namespace {

constexpr std::pair<std::string_view, std::int64_t> kUnits[] = {
    {"seconds", 1}, {"minutes", 60}, {"hours", 3600}, {"days", 86'400}, {"weeks", 604'800}};
constexpr std::pair<std::string_view, std::string_view> kNamedTimes[] = {
    {"midnight", "0:00"}, {"elevenses", "11:00"}, {"noon", "12:00"}, {"fika", "15:00"}, {"teatime", "16:00"}};
// A short year comes first, since %Y would read 27 as the year 27. The last is no date at all.
constexpr const char* kDates[] = {"%Y-%m-%d", "%m/%d/%y", "%m/%d/%Y", "%m/%d", "today", "tomorrow", ""};
constexpr const char* kClocks[] = {"%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p", "%I %p", ""};

std::optional<std::int64_t> after(std::string_view offset, std::int64_t now) {
  const std::size_t digits = std::min(offset.find_first_not_of("0123456789"), offset.size());
  const auto count = to_integer(offset.substr(0, digits));
  for (const auto& [unit, seconds] : kUnits) {
    if (!count || !unit.starts_with(trim(offset.substr(digits)))) continue;
    return now + std::min(*count, std::int64_t{1} << 32) * seconds;
  }
  return std::nullopt;
}

std::optional<std::int64_t> on_calendar(const std::string& text, const char* date, const char* clock,
                                        std::int64_t now) {
  std::tm time{};
  ::localtime_r(&now, &time);
  time.tm_hour = time.tm_min = time.tm_sec = 0;
  const char* rest = ::strptime(text.c_str(), date, &time);
  if (rest != nullptr && *date != 0 && *clock != 0) {
    rest = *rest == 't' || *rest == '-' || *rest == ' ' ? rest + 1 : nullptr;
  }
  if (rest != nullptr) rest = ::strptime(rest, clock, &time);
  if (rest == nullptr || *rest != 0) return std::nullopt;

  const auto seconds_on = [time](int days_later) {
    std::tm day = time;
    day.tm_mday += days_later;
    day.tm_isdst = -1;
    const std::int64_t seconds = std::mktime(&day);
    return std::pair(seconds, day.tm_mday);
  };
  const auto [seconds, day_of_month] = seconds_on(0);
  if (day_of_month != time.tm_mday) return std::nullopt;  // such as 30 February
  return text.starts_with("tomorrow") || (*date == 0 && seconds < now) ? seconds_on(1).first : seconds;
}

std::optional<std::int64_t> moment_of(std::string text, std::int64_t now) {
  if (text.empty()) return std::nullopt;
  if (text == "now") return now;
  if (text.starts_with("now+")) return after(text.substr(4), now);
  for (const auto& [name, clock] : kNamedTimes) {
    if (text.ends_with(name)) text.replace(text.size() - name.size(), name.size(), clock);
  }
  for (const char* date : kDates) {
    for (const char* clock : kClocks) {
      if (const auto moment = on_calendar(text, date, clock, now)) return moment;
    }
  }
  return std::nullopt;
}

}  // namespace

std::uint32_t parse_moment(std::string_view text, std::int64_t now) {
  const auto moment = moment_of(lower(trim(text)), now);
  if (!moment) {
    throw BadInput("a start time is like now+2hours, 16:30, 2027-03-01T08:00 or 03/01/2027 08:00, not '{}'",
                   text);
  }
  if (*moment <= 0 || *moment > std::numeric_limits<std::uint32_t>::max()) {
    throw BadInput("a start time lies between 1970 and 2106, unlike '{}'", text);
  }
  return static_cast<std::uint32_t>(*moment);
}

}  // namespace tessera::jobfile
