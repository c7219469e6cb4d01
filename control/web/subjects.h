#pragma once

#include <string>

#include "control/web/atlas.h"

namespace tessera::web {

// Describes what the operator has chosen. Each call throws BadInput, or the daemon's Refusal, if there is no
// such thing.
class Subjects {
 public:
  Subjects(Questions& ask, Atlas& atlas) : ask_(ask), atlas_(atlas) {}

  view::Subject job(const std::string& selector);
  view::Subject block(const std::string& name);
  view::Subject reservation(const std::string& name);
  view::Subject layer(const std::string& partition, int index);
  // Where several machines have the location, that of `partition`.
  view::Subject hardware(const std::string& partition, const std::string& location);

 private:
  protocol::Partition partition_named(const std::string& name);
  const Chart& chart_for(const std::string& machine, view::Subject& subject);

  Questions& ask_;
  Atlas& atlas_;
};

}  // namespace tessera::web
