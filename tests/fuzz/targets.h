#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hw/text/source.h"

namespace tessera::fuzz {

// Gives any text to one parser, which may throw BadInput and nothing else.
struct Target {
  std::string_view name;
  void (*read)(const std::string& text);
};

std::vector<Target> machine_targets();
std::vector<Target> job_targets();
std::vector<Target> rank_targets();

// Stops the run, so that libFuzzer keeps the input.
void require(bool holds, const char* promise);

// The text as read_source() would give it.
Source source_of(const std::string& text);

// For the parsers that open their own files: writes the text to one in the current folder.
const std::string& saved(const std::string& path, const std::string& text);

}  // namespace tessera::fuzz
