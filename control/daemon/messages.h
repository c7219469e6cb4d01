#pragma once

#include <fmt/format.h>

#include "control/protocol/tessera.pb.h"
#include "control/scheduler/system.h"

// Records as the protocol has them.
namespace tessera::daemon {

using FactList = google::protobuf::RepeatedPtrField<protocol::Fact>;

void write_job(const db::Job& job, protocol::Job& to);
void write_block(const scheduler::Block& block, protocol::Block& to);
void write_run(const db::Run& run, protocol::Run& to);

// What the topology says of a running job's nodes. An ended job's may belong to an earlier machine.
void write_facts(const site::Site& site, const db::Job& job, FactList& to);

// Throws BadInput, with the names that there are.
template <class Enum>
Enum parse_named(std::string_view name, std::string_view what) {
  if (const auto known = db::named<Enum>(name)) return *known;
  throw BadInput("'{}' is no {}; use one of {}", name, what, fmt::join(db::names_of<Enum>(), ", "));
}

template <class Texts>
std::vector<std::string> strings(const Texts& texts) {
  return {texts.begin(), texts.end()};
}

}  // namespace tessera::daemon
