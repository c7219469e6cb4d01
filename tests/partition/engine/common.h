#pragma once

#include <string>

#include "tests/support/complaint.h"
#include "tests/support/rig.h"

namespace tessera::partition {

// Sixteen nodes, n01 to n16.
inline constexpr const char* kFourBlocks =
    "BlockName=b1 Nodes=n[01-04]\nBlockName=b2 Nodes=n[05-08]\n"
    "BlockName=b3 Nodes=n[09-12]\nBlockName=b4 Nodes=n[13-16]\nBlockSizes=4,8,16\n";
inline constexpr const char* kOneSwitch = "SwitchName=s Nodes=n[01-16]\n";

}  // namespace tessera::partition

#define EXPECT_MENTIONS(text, part) EXPECT_PRED_FORMAT2(::testing::IsSubstring, part, std::string(text))
