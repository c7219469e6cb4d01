#pragma once

#include <map>
#include <string>
#include <string_view>

#include "control/jobfile/loadleveler/directives.h"

namespace tessera::jobfile::loadleveler {

// The directives in force for a step: its own, and those that it inherits. They are kept as written, because
// an inherited "error = $(output)" means this step's output.
class Keywords {
 public:
  // An empty value unsets the keyword.
  void set(const Directive& directive) {
    if (directive.value.empty()) {
      given_.erase(directive.keyword);
    } else {
      given_[directive.keyword] = &directive;
    }
  }

  // Drops what the next step does not inherit.
  void close_step() {
    std::erase_if(given_, [](const auto& entry) {
      return entry.first == "step_name" || entry.first == "dependency" || entry.first.starts_with("bg_");
    });
  }

  const Directive* find(std::string_view keyword) const {
    const auto found = given_.find(keyword);
    return found == given_.end() ? nullptr : found->second;
  }

  // Calls `read` with the keyword's value if it has one, and blames its line for any BadInput.
  template <class Read>
  void with(std::string_view keyword, Read&& read) const {
    if (const Directive* directive = find(keyword)) directive->line.blame([&] { read(directive->value); });
  }

 private:
  std::map<std::string_view, const Directive*> given_;
};

// Without the double quotes around it, if it has them.
inline std::string_view unquoted(std::string_view value) {
  const bool quoted = value.size() >= 2 && value.starts_with('"') && value.ends_with('"');
  return quoted ? value.substr(1, value.size() - 2) : value;
}

}  // namespace tessera::jobfile::loadleveler
