#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <vector>

#include "db/records.h"

namespace tessera::scheduler {

using db::JobId;
using db::Time;

// Who asks. The daemon takes this from the socket, never from a message.
struct Caller {
  db::Owner owner;
  std::uint32_t gid = 0;
  std::vector<std::string> groups;
  bool is_operator = false;
};

// What events have led to. A driver stores the records, and only then acts on the rest.
struct Changes {
  struct Signal {
    db::Process process;
    int number = 0;
  };

  db::Batch records;
  std::vector<JobId> starts;
  std::vector<JobId> stops;  // each is answered by Jobs::exited()
  std::vector<Signal> signals;
};

// The time as last told, and the changes since they were last taken.
struct Journal {
  Time now = 0;
  Changes changes;

  template <class... Args>
  void note(std::string_view kind, std::string_view subject, fmt::format_string<Args...> format,
            Args&&... args) {
    changes.records.events.push_back({.time = now,
                                      .kind = std::string(kind),
                                      .subject = std::string(subject),
                                      .text = fmt::format(format, std::forward<Args>(args)...)});
  }
};

}  // namespace tessera::scheduler
