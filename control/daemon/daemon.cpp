#include "control/daemon/daemon.h"

#include <algorithm>
#include <filesystem>

#include "control/daemon/handlers/handlers.h"
#include "control/kit/output.h"
#include "control/kit/program.h"
#include "control/site/stored.h"
#include "hw/text/words.h"

namespace tessera::daemon {
namespace {

using WallClock = std::chrono::system_clock;

db::Time wall_time() { return WallClock::to_time_t(WallClock::now()); }

std::string short_host_name() {
  std::array<char, 256> name{};
  checked(::gethostname(name.data(), name.size() - 1), "gethostname");
  const std::string_view whole = name.data();
  return printable(whole.substr(0, whole.find('.')));
}

// Names the database in any failure that is not the user's own input.
template <class Work>
auto with_database(const StateFolder& folder, Work work) {
  try {
    return work();
  } catch (const BadInput&) {
    throw;
  } catch (const std::exception& problem) {
    throw Refusal(kFailed, "the database {}: {}", folder.database(), problem.what());
  }
}

}  // namespace

Daemon::Daemon(StateFolder folder, const db::SiteFiles& given)
    : folder_(std::move(folder)), host_(short_host_name()) {
  with_database(folder_, [&] {
    // A site that is wrong leaves no new database behind.
    if (std::filesystem::exists(folder_.database())) store_.emplace(folder_.database());
    const db::SiteFiles stored = store_ ? store_->site_files() : db::SiteFiles();
    std::shared_ptr<const site::Site> site =
        site::load_site(given == db::SiteFiles() ? stored : site::amended(stored, given));
    if (!store_) store_.emplace(folder_.database());
    install(std::move(site));
    const std::string boot(trim(read_source("/proc/sys/kernel/random/boot_id").text));
    if (boot != store_->setting("boot")) new_boot_ = boot;
  });
  watcher_.remove_stray_files();
  watcher_.reconcile(!new_boot_.empty());
  changing().journal.note("daemon", host_, "started, version {}", kit::version());
  commit();
  server_.emplace(loop_, folder_, [this](Peer& peer, std::string_view frame) { receive(peer, frame); });
}

void Daemon::install(std::shared_ptr<const site::Site> site, const std::vector<std::string>& difference) {
  commit();
  std::unique_ptr<scheduler::Scheduler> next;
  store_->transact([&] {
    site::store_site(*store_, *site);
    next = std::make_unique<scheduler::Scheduler>(std::move(site), store_->snapshot(), wall_time());
    for (const std::string& line : difference) next->journal.note("daemon", host_, "reloaded: {}", line);
    store_->put({.events = std::exchange(next->journal.changes.records.events, {})});
  });
  if (std::exchange(scheduler_, std::move(next)))
    changing().journal.note("daemon", host_, "the new site is in service");
}

scheduler::Scheduler& Daemon::changing() {
  if (!std::exchange(commit_due_, true)) {
    scheduler_->advance(wall_time());
    loop_.post([this] { commit(); });
  }
  return *scheduler_;
}

void Daemon::receive(Peer& peer, std::string_view frame) {
  const auto call = std::make_shared<Call>(Call{peer.shared_from_this()});
  scheduler::Caller& caller = peer.caller;
  static const uid_t own_uid = ::geteuid();
  caller.is_operator = caller.owner.uid == 0 || caller.owner.uid == own_uid ||
                       std::ranges::count(caller.groups, scheduler_->site->operators) != 0;
  if (!call->request.ParseFromArray(frame.data(), static_cast<int>(frame.size()))) {
    call->fail(kBadInput, "the request is malformed, or has text that is not UTF-8");
    return call->send();
  }
  if (const Change apply = change_for(call->request)) return change(call, [&] { apply(*this, *call); });
  call->pauses_peer = true;
  peer.pause();
  commit_due_ ? questions_.push_back(call) : ask(call);
}

void Daemon::change(const CallPtr& call, const std::function<void()>& apply) {
  call->attempt([&] {
    if (call->request.retry()) {
      commit();  // its first try may be in this very batch
      const auto receipt =
          store_->receipt(static_cast<std::int64_t>(call->request.token()), call->caller().owner.uid);
      if (receipt && call->reply.ParseFromString(*receipt)) return call->request.clear_token();
    }
    changing();
    apply();
  });
  changing();
  changes_.push_back(call);
}

void Daemon::ask(const CallPtr& call) {
  if (!commit_due_) scheduler_->advance(wall_time());
  if (!call->attempt([&] { question_for(call->request)(*this, call); })) call->send();
}

void Daemon::commit() {
  if (!std::exchange(commit_due_, false)) return;
  const std::vector<CallPtr> batch = std::exchange(changes_, {});
  scheduler::Changes changes = scheduler_->settle();
  for (const CallPtr& call : batch) {
    complete(*call);
    if (call->request.token() == 0 || call->reply.has_failure()) continue;
    changes.records.receipts.push_back({static_cast<std::int64_t>(call->request.token()),
                                        call->caller().owner.uid, scheduler_->journal.now,
                                        call->reply.SerializeAsString()});
  }
  bool stored = true;
  try {
    if (!changes.records.empty() || !new_boot_.empty()) {
      store_->transact([&] {
        store_->put(changes.records);
        if (!new_boot_.empty()) store_->put_setting("boot", new_boot_);
      });
    }
    new_boot_.clear();
  } catch (const std::exception& problem) {
    stored = false;
    recover(problem, batch);
  }
  if (stored) {
    set_timer();
    waits_.committed(changes.records);
    for (const CallPtr& call : batch) answer_change(*this, call);
  }
  for (const CallPtr& call : std::exchange(questions_, {}))
    commit_due_ ? questions_.push_back(call) : ask(call);
  if (stored) watcher_.committed(changes);
}

// Whether a job started is known only when the scheduler has settled.
void Daemon::complete(Call& call) {
  if (!call.reply.has_submitted()) return;
  const std::vector<scheduler::Job*> steps =
      scheduler_->jobs.select({call.reply.submitted().id(), db::JobId::kEveryStep});
  call.reply.mutable_submitted()->set_started(
      !steps.empty() &&
      std::ranges::all_of(steps, [](const auto* step) { return step->state == db::JobState::running; }));
}

void Daemon::recover(const std::exception& problem, const std::vector<CallPtr>& batch) {
  const std::string message =
      fmt::format("the database {} cannot be written: {}", folder_.database(), problem.what());
  log("{}", message);
  for (const CallPtr& call : batch) {
    call->fail(kFailed, message + "; nothing was changed");
    call->send();
  }
  // If it cannot even be read, this throws, and the daemon stops.
  scheduler_ = with_database(folder_, [&] {
    return std::make_unique<scheduler::Scheduler>(scheduler_->site, store_->snapshot(),
                                                  scheduler_->journal.now);
  });
  watcher_.commit_failed();
  retry_ = loop_.after(std::chrono::seconds(1), [this] {
    commit();
    watcher_.reconcile(!new_boot_.empty());
    changing();
  });
}

void Daemon::set_timer() {
  const db::Time next = scheduler_->next_wakeup();
  if (next >= timer_time_) return;        // waking early does no harm
  constexpr db::Time kLongestSleep = 60;  // the wall clock may be set meanwhile
  timer_time_ = std::min(next, scheduler_->journal.now + kLongestSleep);
  const auto delay =
      std::chrono::ceil<std::chrono::milliseconds>(WallClock::from_time_t(timer_time_) - WallClock::now());
  timer_ =
      loop_.after(std::min<std::chrono::milliseconds>(delay, std::chrono::seconds(kLongestSleep)), [this] {
        timer_time_ = db::kForever;
        changing();
      });
}

void Daemon::report(const CallPtr& call, std::function<void(const db::Reader&)> write, Loop::Lane lane) {
  loop_.work(lane, [this, own = call, write = std::move(write)]() mutable {
    own->attempt([&] {
      thread_local const db::Reader reader(folder_.database());
      write(reader);
    });
    write = nullptr;  // it may hold the call, whose peer must be let go on the loop
    std::string frame = own->frame();
    own->reply = {};
    loop_.post([own = std::move(own), frame = std::move(frame)]() mutable { own->send(std::move(frame)); });
  });
}

void Daemon::chore(const CallPtr& call, std::function<void()> slow, std::function<void()> next) {
  loop_.work(Loop::Lane::chores,
             [this, own = call, slow = std::move(slow), next = std::move(next)]() mutable {
               const bool done = own->attempt(std::exchange(slow, nullptr));
               loop_.post([own = std::move(own), next = std::exchange(next, nullptr), done] {
                 if (!done || !own->attempt(next)) own->send();
               });
             });
}

void Daemon::write_log(const std::string& message) {
  std::fputs(fmt::format("{} {}\n", kit::time_text(wall_time()), printable(message)).c_str(), stderr);
}

}  // namespace tessera::daemon
