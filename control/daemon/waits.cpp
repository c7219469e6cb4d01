#include "control/daemon/waits.h"

namespace tessera::daemon {

bool Waits::Wait::over() const {
  bool answered = false;
  if (call->attempt([&] { answered = look(call); })) return answered;
  call->send();
  return true;
}

void Waits::add(const CallPtr& call, const std::string& subject, const Look& look) {
  Wait wait{call, look};
  if (wait.over() || call->peer->hung_up) return;
  call->peer->on_hang_up = [this, peer = call->peer.get()] {
    std::erase_if(waits_, [&](const auto& entry) { return entry.second.call->peer.get() == peer; });
  };
  call->resume_peer();
  waits_.emplace(subject, std::move(wait));
}

void Waits::committed(const db::Batch& batch) {
  if (waits_.empty()) return;
  std::uint32_t last = 0;
  for (const db::Job& changed : batch.jobs) {
    if (std::exchange(last, changed.id.number) != changed.id.number) wake(job(last));
  }
  for (const db::Block& changed : batch.blocks) wake(block(changed.name));
  for (const std::string& name : batch.deleted_blocks) wake(block(name));
  if (!batch.events.empty()) wake(events());
}

void Waits::wake(const std::string& subject) {
  auto [at, end] = waits_.equal_range(subject);
  while (at != end) at = at->second.over() ? waits_.erase(at) : std::next(at);
}

}  // namespace tessera::daemon
