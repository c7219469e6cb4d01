#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

// LoadLeveler's dependencies, which serve for Slurm's too: "(stage_in == 0) && (solve < 2 || solve ==
// CC_NOTRUN)". As steps end, their comparisons are rewritten to "true" or "false". What is left is stored
// with the waiting job, so nothing about an ended job needs to stay in memory.
namespace tessera::dependency {

inline constexpr int kRemoved = 1001;  // the code of a step that was cancelled or killed
inline constexpr int kNotRun = 1002;

inline constexpr std::string_view kOtherJob = "job:";  // before a selector
// An operand for the jobs in the queue that have the same name and owner.
inline constexpr std::string_view kNamesakes = "job:namesakes";
// A relation with no value, which holds once a step has started or ended.
inline constexpr std::string_view kStarted = "started";

struct Comparison {
  std::string_view operand;
  std::string_view relation;
  int value = 0;

  bool holds(int code) const;
  std::string about(std::string_view other_operand) const;
};

// The expression with each comparison replaced by what `replace` returns. Throws BadInput if it is malformed.
std::string rewrite(std::string_view expression,
                    const std::function<std::string(const Comparison&)>& replace);

// Nothing while a comparison is left.
std::optional<bool> evaluate(std::string_view expression);

}  // namespace tessera::dependency
