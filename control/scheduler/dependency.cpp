#include "control/scheduler/dependency.h"

#include <algorithm>

#include "hw/text/error.h"
#include "hw/text/words.h"

namespace tessera::dependency {
namespace {

// Reads an expression once, for both its rewritten text and its value.
class Reader {
 public:
  Reader(std::string_view text, const std::function<std::string(const Comparison&)>& replace)
      : rest_(text), replace_(replace) {
    value = any_of(0);
    if (!trim(rest_).empty()) expected("&& or ||");
  }

  std::string rewritten;
  bool value = false;  // with every comparison taken as false

 private:
  static constexpr int kDeepest = 64;

  bool any_of(int depth) {
    bool result = all_of(depth);
    while (copy("||", " || ")) result |= all_of(depth);
    return result;
  }

  bool all_of(int depth) {
    bool result = factor(depth);
    while (copy("&&", " && ")) result &= factor(depth);
    return result;
  }

  bool factor(int depth) {
    if (!copy("(", "(")) return comparison();
    if (depth == kDeepest) throw BadInput("the dependency is nested past the limit of {} levels", kDeepest);
    const bool result = any_of(depth + 1);
    if (!copy(")", ")")) expected("')'");
    return result;
  }

  bool comparison() {
    const std::string_view operand = word("a step's name");
    if (copy(kStarted, "")) {
      rewritten += replace_({operand, kStarted});
      return false;
    }
    for (const std::string_view relation : {"==", "!=", "<=", ">=", "<", ">"}) {
      if (!copy(relation, "")) continue;
      rewritten += replace_({operand, relation, code()});
      return false;
    }
    if (operand != "true" && operand != "false") expected("==, !=, <, <=, > or >=");
    rewritten += operand;
    return operand == "true";
  }

  int code() {
    const std::string_view text = word("an exit code");
    if (same_word(text, "CC_REMOVED")) return kRemoved;
    if (same_word(text, "CC_NOTRUN")) return kNotRun;
    return static_cast<int>(parse_integer(text, "an exit code in a dependency", -kNotRun, kNotRun));
  }

  std::string_view word(std::string_view what) {
    rest_ = trim(rest_);
    const std::string_view found = rest_.substr(0, rest_.find_first_of(" \t\n()&|=!<>"));
    if (found.empty()) expected(what);
    rest_.remove_prefix(found.size());
    return found;
  }

  bool copy(std::string_view token, std::string_view as) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    rewritten += as;
    return true;
  }

  [[noreturn]] void expected(std::string_view what) const {
    const std::string_view rest = trim(rest_);
    if (rest.empty()) throw BadInput("the dependency needs {} at its end", what);
    throw BadInput("the dependency needs {} before '{}'", what, rest);
  }

  std::string_view rest_;
  const std::function<std::string(const Comparison&)>& replace_;
};

}  // namespace

bool Comparison::holds(int code) const {
  if (relation == kStarted) return true;
  if (relation == "!=") return code != value;
  return code == value ? relation.ends_with('=') : relation.starts_with(code < value ? '<' : '>');
}

std::string Comparison::about(std::string_view other_operand) const {
  if (relation == kStarted) return fmt::format("{} {}", other_operand, relation);
  return fmt::format("{} {} {}", other_operand, relation, value);
}

std::string rewrite(std::string_view expression,
                    const std::function<std::string(const Comparison&)>& replace) {
  return Reader(expression, replace).rewritten;
}

std::optional<bool> evaluate(std::string_view expression) {
  bool open = false;
  const bool value = Reader(expression, [&](const Comparison&) {
                       open = true;
                       return std::string();
                     }).value;
  return open ? std::nullopt : std::optional(value);
}

}  // namespace tessera::dependency
