#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tessera {

// All in seconds, and nothing means no limit. The readers throw BadInput, also past 100 years.

// Slurm's M, M:S, H:M:S, D-H, D-H:M or D-H:M:S, to the second.
std::optional<std::int64_t> parse_slurm_seconds(std::string_view text);
// The same as a time limit: rounded up to whole minutes, and 0 is no limit.
std::optional<std::int64_t> parse_slurm_time(std::string_view text);

// The hard limit of LoadLeveler's "hard[,soft]", each [[hours:]minutes:]seconds[.fraction] or "unlimited".
// The fraction is rounded to the nearest second.
std::optional<std::int64_t> parse_wall_clock(std::string_view text);

// [D-]HH:MM:SS, which parse_slurm_seconds() reads back.
std::string duration_text(std::int64_t seconds);

}  // namespace tessera
