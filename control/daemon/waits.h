#pragma once

#include <functional>
#include <map>
#include <string>

#include "control/daemon/call.h"
#include "db/records.h"

namespace tessera::daemon {

// Calls that wait for something to be committed. Each names its subject, so a commit looks only at the calls
// that it may concern. The calls of a client that hangs up are dropped.
class Waits {
 public:
  // Looks, and returns true once it has seen to the answer. If it throws, that is the answer.
  using Look = std::function<bool(const CallPtr&)>;

  static std::string job(std::uint32_t number) { return "job " + std::to_string(number); }
  static std::string block(const std::string& name) { return "block " + name; }
  static std::string events() { return "events"; }

  // Looks at once, and then after each commit that touches the subject.
  void add(const CallPtr& call, const std::string& subject, const Look& look);
  void committed(const db::Batch& batch);

 private:
  struct Wait {
    CallPtr call;
    Look look;

    bool over() const;
  };

  void wake(const std::string& subject);

  std::multimap<std::string, Wait> waits_;
};

}  // namespace tessera::daemon
