// One program for all targets, since each would link the same libraries. --target=NAME picks one.

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <span>

#include "tests/fuzz/targets.h"

namespace tessera::fuzz {
namespace {

Target chosen;

// A number of five to seven digits makes a valid machine, hostlist or matrix that takes seconds to build
// here. Longer ones are refused, and find the overflows. Leading zeros only pad.
bool is_merely_large(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789";
  for (std::size_t at = 0; (at = text.find_first_of(kDigits.substr(1), at)) != std::string_view::npos;) {
    const std::size_t end = std::min(text.find_first_not_of(kDigits, at), text.size());
    if (end - at >= 5 && end - at <= 7) return true;
    at = end;
  }
  return false;
}

}  // namespace

void require(bool holds, const char* promise) {
  if (holds) return;
  fmt::print(stderr, "broken promise: {}\n", promise);
  std::abort();
}

Source source_of(const std::string& text) {
  Source source{"input", text};
  tidy(source);
  return source;
}

const std::string& saved(const std::string& path, const std::string& text) {
  std::ofstream(path) << text;
  return path;
}

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const std::span words(*argv, *argc);
  std::string names;
  for (const auto& group : {machine_targets(), job_targets(), rank_targets()}) {
    for (const Target& target : group) {
      if (std::ranges::count(words, fmt::format("--target={}", target.name)) != 0) chosen = target;
      names += fmt::format("{}\n", target.name);
    }
  }
  if (chosen.read != nullptr) return 0;
  fmt::print("{}", names);
  std::exit(0);
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  const std::string text(bytes, size);
  if (is_merely_large(text)) return -1;
  try {
    chosen.read(text);
  } catch (const BadInput& refusal) {
    require(refusal.what()[0] != '\0' || text.find('\0') != std::string::npos, "a refusal names its cause");
  }
  return 0;
}

}  // namespace tessera::fuzz
