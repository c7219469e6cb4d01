#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hw/text/source.h"

namespace tessera::jobfile::loadleveler {

// "# @ keyword = value" or "# @ queue", with its continuation lines.
struct Directive {
  Line line;
  std::string keyword;  // in lower case, and as Blue Gene/Q spells it
  std::string value;
};

// What follows "# @", if the line is a directive.
std::optional<std::string_view> directive_text(std::string_view line);

// Refuses a keyword that LoadLeveler does not have.
std::vector<Directive> directives_of(const Source& source);

}  // namespace tessera::jobfile::loadleveler
