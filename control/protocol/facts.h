#pragma once

#include <string>
#include <string_view>

#include "control/protocol/tessera.pb.h"

namespace tessera::protocol {

// Empty if the topology says no such thing.
inline std::string fact(const google::protobuf::RepeatedPtrField<Fact>& facts, std::string_view key) {
  for (const Fact& each : facts) {
    if (each.key() == key) return each.value();
  }
  return "";
}

}  // namespace tessera::protocol
