#include "control/daemon/call.h"

#include "control/protocol/frames.h"
#include "control/supervisor/processes.h"
#include "hw/text/error.h"
#include "hw/text/words.h"

namespace tessera::daemon {

db::Process Call::process() const {
  const auto kin = supervisor::kin_of(peer->pid);
  if (!kin) throw Refusal(kFailed, "the daemon cannot see the calling process");
  return kin->process;
}

void Call::need_operator(std::string_view deed) const {
  if (!caller().is_operator) throw Refusal(kFailed, "only an operator may {}", deed);
}

void Call::need_owner(const db::Job& job) const {
  if (job.owner.uid != caller().owner.uid && !caller().is_operator) {
    throw Refusal(kFailed, "job {} belongs to {}", job.id.number, job.owner.name);
  }
}

bool Call::attempt(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const BadInput& problem) {
    fail(kBadInput, problem.what());
  } catch (const Refusal& refusal) {
    fail(refusal.status, refusal.what(), refusal.step);
  } catch (const std::exception& problem) {
    fail(kFailed, problem.what());
  }
  return false;
}

void Call::fail(Status status, std::string_view message, int step) {
  constexpr std::size_t kLongestMessage = 16 << 10;  // it may quote a huge input
  std::vector<std::string> lines;
  for (const std::string_view line : split(message.substr(0, kLongestMessage), "\n"))
    lines.push_back(printable(line));
  reply.Clear();
  protocol::Failure& failure = *reply.mutable_failure();
  failure.set_status(status);
  failure.set_message(join(lines, "\n"));
  if (step >= 0) failure.set_step(step);
}

std::string Call::frame() {
  if (reply.ByteSizeLong() >= protocol::kLargestReply) fail(kFailed, "the answer is too large; ask for less");
  reply.set_id(request.id());
  std::string bytes;
  protocol::append_frame(reply, bytes);
  return bytes;
}

void Call::send(std::string frame) {
  peer->answer(std::move(frame));
  resume_peer();
}

void Call::resume_peer() {
  if (std::exchange(pauses_peer, false)) peer->resume();
}

}  // namespace tessera::daemon
