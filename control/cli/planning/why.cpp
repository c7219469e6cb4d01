#include "control/cli/commands.h"
#include "control/cli/requests.h"
#include "control/kit/output.h"
#include "hw/text/words.h"

namespace tessera::cli {

void print_reason(const protocol::Reason& why) {
  fmt::print("{}\n", printable(why.reason()));
  if (why.expected_start() != 0 && why.state() != "running") {
    fmt::print("Expected start: {} ({})\n", kit::time_text(why.expected_start()),
               why.promised() ? "promised" : "an estimate");
  }
  for (const auto& advice : why.advice()) fmt::print("{}\n", printable(advice.text()));
}

int why(Words words) {
  std::vector<std::string> ids;
  bool json = false;
  kit::Arguments("tessera why", "Say what is in a job's way, when it should start, and what would start now.",
                 "tessera why 42")
      .operands("ID", ids, "Jobs, such as 42, or steps, such as 42.1", kit::Arguments::kRequired)
      .json(json)
      .state()
      .parse(words);
  protocol::Request request;
  assign(request.mutable_why()->mutable_jobs(), ids);
  const protocol::Reply reply = protocol::call(request);
  if (json) {
    kit::print_json(reply.reasons());
    return kDone;
  }
  std::string_view gap;
  for (const protocol::Reason& each : reply.reasons().jobs()) {
    fmt::print("{}Job {}.{} ({}): ", std::exchange(gap, "\n"), each.id(), each.step(), each.state());
    print_reason(each);
  }
  return kDone;
}

}  // namespace tessera::cli
