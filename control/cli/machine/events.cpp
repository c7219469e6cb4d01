#include "control/cli/commands.h"
#include "control/cli/requests.h"
#include "control/kit/output.h"
#include "hw/text/words.h"

namespace tessera::cli {
namespace {

// Fixed columns, since later lines must line up with those that are out already.
void print_events(const protocol::Events& found, bool json) {
  for (const protocol::Event& event : found.events()) {
    if (json) {
      kit::print_json(event);
    } else {
      fmt::print("{}  {:<11} {:<14} {}\n", kit::time_text(event.time()), event.kind(),
                 printable(event.subject()), printable(event.text()));
    }
  }
}

}  // namespace

int events(Words words) {
  constexpr int kUsual = 1000;
  int last = -1;
  int after = 0;
  bool follow = false;
  bool json = false;
  kit::Arguments("tessera events", "Print the log of what happened to jobs, blocks and hardware.",
                 "tessera events --last 20 --follow")
      .flag("-f,--follow", follow, "Go on printing events as they happen; with --json, an object a line")
      .number("--last", last, fmt::format("Only the newest N; 0 is all (default: {})", kUsual))
      .number("--after", after, "Only those after the event with this id")
      .json(json)
      .state()
      .parse(words);
  protocol::Client client;
  protocol::Request request;
  protocol::ListEvents& wanted = *request.mutable_list_events();
  wanted.set_after(after);
  wanted.set_last(last >= 0 ? last : after != 0 ? 0 : kUsual);
  do {
    const protocol::Reply reply = client.call(request);
    const protocol::Events& found = reply.events();
    if (json && !follow) {
      kit::print_json(found);
    } else {
      print_events(found, json);
    }
    if (!found.events().empty()) wanted.set_after(found.events().rbegin()->id());
    wanted.set_last(0);
    wanted.set_wait(true);
  } while (follow && std::fflush(stdout) == 0);
  return kDone;
}

}  // namespace tessera::cli
