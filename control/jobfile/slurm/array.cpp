#include "control/jobfile/slurm/array.h"

#include <algorithm>

#include "control/jobfile/job_file.h"
#include "hw/text/words.h"

namespace tessera::jobfile::slurm {
namespace {

// Takes what follows the separator off the text, and reads it as a number.
std::optional<std::int64_t> cut_number(std::string_view& text, char separator, std::string_view what,
                                       std::int64_t least) {
  const std::size_t at = text.find(separator);
  if (at == std::string_view::npos) return std::nullopt;
  const std::int64_t number = parse_integer(text.substr(at + 1), what, least);
  text = text.substr(0, at);
  return number;
}

}  // namespace

std::optional<std::uint32_t> task_index(std::string_view step_name) {
  if (!step_name.starts_with(kTaskPrefix)) return std::nullopt;
  return to_integer(step_name.substr(kTaskPrefix.size()));
}

Array Array::parse(std::string_view text) {
  Array array;
  array.at_once = cut_number(text, '%', "the % limit of --array", 1).value_or(0);
  for (std::string_view range : split(text, ",[]")) {
    const std::int64_t stride = cut_number(range, ':', "a step of --array", 1).value_or(1);
    const auto end = cut_number(range, '-', "an index of --array", 0);
    const std::int64_t first = parse_integer(range, "an index of --array");
    if (end && *end < first) throw BadInput("--array has the range {}-{}, which runs backwards", first, *end);
    for (std::int64_t index = first; index <= end.value_or(first); index += stride) {
      if (array.indexes.size() == kMostSteps)
        throw BadInput("an array may have {} tasks at most", kMostSteps);
      array.indexes.push_back(index);
    }
  }
  if (array.indexes.empty()) throw BadInput("--array needs indexes, such as 0-15");
  std::ranges::sort(array.indexes);
  array.indexes.erase(std::ranges::unique(array.indexes).begin(), array.indexes.end());
  return array;
}

}  // namespace tessera::jobfile::slurm
