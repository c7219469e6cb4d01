#pragma once

#include <cstdint>
#include <string_view>

namespace tessera::jobfile {

// A local time as Slurm or LoadLeveler spells it, in Unix seconds: now, now+90, now+2hours, 16:30, 4:30pm,
// noon, tomorrow, 2027-03-01T08:00, 03/01/2027 08:00. A time of day alone is the next such. Throws BadInput.
std::uint32_t parse_moment(std::string_view text, std::int64_t now);

}  // namespace tessera::jobfile
