#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace tessera::jobfile::slurm {

// An array is one job with a step for each task. A step's name is this and its index.
inline constexpr std::string_view kTaskPrefix = "task_";

// Nothing for any other step.
std::optional<std::uint32_t> task_index(std::string_view step_name);

struct Array {
  std::vector<std::uint32_t> indexes;  // ascending; none if the job is no array
  std::size_t at_once = 0;             // 0 is all

  // "0-15", "1,3,8-20:4", "1-100%5". Throws BadInput.
  static Array parse(std::string_view text);
};

}  // namespace tessera::jobfile::slurm
