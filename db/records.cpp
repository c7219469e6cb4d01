#include "db/records.h"

#include <array>

#include "hw/text/error.h"
#include "hw/text/words.h"

namespace tessera::db {

using namespace std::string_view_literals;

template <>
std::span<const std::string_view> names_of<JobState>() {
  static constexpr std::array kNames{"queued"sv,    "held"sv,    "deferred"sv,  "running"sv,
                                     "completed"sv, "failed"sv,  "cancelled"sv, "timeout"sv,
                                     "node_fail"sv, "not_run"sv, "lost"sv};
  return kNames;
}

template <>
std::span<const std::string_view> names_of<BlockState>() {
  static constexpr std::array kNames{"free"sv, "allocated"sv, "booting"sv, "initialized"sv, "terminating"sv};
  return kNames;
}

template <>
std::span<const std::string_view> names_of<Status>() {
  static constexpr std::array kNames{"available"sv, "drained"sv, "missing"sv,
                                     "error"sv,     "service"sv, "failure"sv};
  return kNames;
}

template <>
std::span<const std::string_view> names_of<ServiceState>() {
  static constexpr std::array kNames{"open"sv, "prepared"sv, "ended"sv, "closed"sv};
  return kNames;
}

std::string JobId::text() const {
  return step == kEveryStep ? std::to_string(number) : fmt::format("{}.{}", number, step);
}

JobId JobId::parse(std::string_view selector) {
  const std::vector<std::string_view> parts = split(selector, ".");
  std::vector<std::uint32_t> numbers;  // the trailing ones, last first
  for (auto part = parts.rbegin(); part != parts.rend() && numbers.size() < 2; ++part) {
    const auto number = to_integer(*part);
    if (!number || *number < 0 || *number >= kEveryStep) break;
    numbers.push_back(static_cast<std::uint32_t>(*number));
  }
  if (numbers.empty()) throw BadInput("'{}' is no job; write 42, or 42.1 for one step", selector);
  return numbers.size() == 1 ? JobId{numbers[0], kEveryStep} : JobId{numbers[1], numbers[0]};
}

bool Batch::empty() const {
  return jobs.empty() && launches.empty() && blocks.empty() && deleted_blocks.empty() && runs.empty() &&
         reservations.empty() && deleted_reservations.empty() && statuses.empty() && services.empty() &&
         counts.empty() && usages.empty() && events.empty() && receipts.empty();
}

}  // namespace tessera::db
