#include <algorithm>

#include "control/daemon/handlers/handlers.h"
#include "control/daemon/messages.h"
#include "control/kit/program.h"
#include "control/site/difference.h"
#include "hw/text/words.h"

namespace tessera::daemon {

void ping(Daemon& daemon, const CallPtr& call) {
  protocol::Daemon& about = *call->reply.mutable_daemon();
  about.set_version(std::string(kit::version()));
  about.set_pid(::getpid());
  about.set_host(daemon.host());
  about.set_user(call->caller().owner.name);
  about.set_operator_rights(call->caller().is_operator);
  call->send();
}

void shut_down(Daemon& daemon, const CallPtr& call) {
  call->need_operator("stop the daemon");
  daemon.changing().journal.note("daemon", daemon.host(), "stopped by {}", call->caller().owner.name);
  daemon.commit();
  ping(daemon, call);
  daemon.loop().post([&daemon] { daemon.loop().stop(); });  // after the write that ping() has posted
}

void reload(Daemon& daemon, const CallPtr& call) {
  call->need_operator("reload the site");
  const protocol::Reload& asked = call->request.reload();
  const db::SiteFiles given{strings(asked.machines()), asked.resources_file(), asked.config()};
  // The daemon reads these files with its own rights, and a message may quote them.
  const std::uint32_t uid = call->caller().owner.uid;
  if (given != db::SiteFiles() && uid != 0 && uid != ::geteuid()) {
    throw Refusal(
        kFailed,
        "only root or the daemon's owner may name other files; an operator may reload the same ones");
  }
  struct Loaded {
    std::shared_ptr<const site::Site> before;
    std::shared_ptr<const site::Site> after;
    std::vector<std::string> lines;
  };
  const auto loaded = std::make_shared<Loaded>(Loaded{daemon.scheduler().site});
  const auto load = [loaded, given] {
    loaded->after = site::load_site(site::amended(loaded->before->files, given));
    loaded->lines = site::difference(*loaded->before, *loaded->after);
  };
  daemon.chore(call, load, [&daemon, call, loaded] {
    if (daemon.scheduler().site != loaded->before)
      throw Refusal(kFailed, "another reload came between; try again");
    if (call->request.reload().dry_run()) {
      daemon.commit();
      const scheduler::Scheduler trial(loaded->after, daemon.store().snapshot(),
                                       daemon.scheduler().journal.now);
    } else {
      daemon.install(loaded->after, loaded->lines);
    }
    for (const std::string& line : loaded->lines) call->reply.mutable_lines()->add_lines(printable(line));
    call->send();
  });
}

void get_site(Daemon& daemon, const CallPtr& call) {
  if (call->request.get_site().has_request()) {
    const auto ask = daemon.scheduler().asks.runnable(call->request.get_site().request());
    protocol::Site::Route& route = *call->reply.mutable_site()->mutable_route();
    route.set_partition(ask->partition->name);
    route.set_machine(ask->partition->machine);
    route.set_topology(ask->demand.topology);
    route.set_cores_per_node(ask->demand.cores_per_node);
    route.set_request(ask->demand.request.text());
  }
  daemon.report(call, [call, site = daemon.scheduler().site](const db::Reader&) {
    for (const site::Machine& machine : site->machines) {
      protocol::Site::Machine& added = *call->reply.mutable_site()->add_machines();
      added.set_name(machine.name);
      added.set_file(printable(machine.source.name));
      added.set_text(machine.source.text);
      added.set_resources(machine.resources.text);
    }
  });
}

}  // namespace tessera::daemon
