#pragma once

#include <span>

#include "hw/text/source.h"

namespace tessera {
// The files of db/schema in order. The first makes version 1, and each later one migrates to the next.
std::span<const Embedded> schema_steps();
}  // namespace tessera

namespace tessera::db {
inline constexpr int kApplicationId = 0x54455353;  // "TESS"
}
