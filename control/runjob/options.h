#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runjob/order/rank_table.h"

namespace tessera::runjob {

inline constexpr std::string_view kAutomatic = "auto";  // as --mapping

enum class Label : std::uint8_t { none, brief, full };

struct Options {
  std::string executable;
  std::vector<std::string> arguments;
  std::vector<std::string> environment;  // NAME=value, from --envs
  std::vector<std::string> exported;     // the same, from --exp-env
  bool export_all = false;
  std::string directory;
  int timeout = 0;

  std::string block;
  Placing placing;
  std::string traffic;
  std::string effort = "normal";
  std::string profile;

  Label label = Label::none;
  std::size_t input_rank = 0;
  std::optional<std::size_t> traced_rank;
  bool raise = false;
  bool verbose = false;
  bool dry_run = false;
  bool json = false;
  bool help = false;
  bool version = false;
};

// Reads the RUNJOB_* variables and then the command line. Throws BadInput.
Options read_options(std::span<const std::string> words);

std::string options_help();

}  // namespace tessera::runjob
