// tessera up, down and reload.
#include <poll.h>
#include <sys/syscall.h>

#include "control/cli/commands.h"
#include "control/kit/output.h"
#include "control/kit/site_options.h"
#include "control/protocol/client.h"

namespace tessera::cli {
namespace {

void cancel_every_job(protocol::Client& client) {
  protocol::Request cancel;
  cancel.mutable_steer()->set_all(true);
  client.call(cancel);
  protocol::Request list;
  list.mutable_list_jobs();
  const protocol::Reply stopping = client.call(list);
  for (const protocol::Job& job : stopping.jobs().jobs()) {
    protocol::Request wait;
    wait.mutable_wait()->set_job(std::to_string(job.id()));
    client.call(wait);
  }
}

}  // namespace

int up(kit::Words words) {
  kit::SiteOptions options;
  kit::Arguments arguments(
      "tessera up",
      "Start the daemon in the background, and return when it answers. With no options it goes "
      "on with its stored site, or else serves Fermi.",
      "tessera up --machine bg=mira --machine gpu=topology.yaml");
  options.offer(arguments);
  arguments.state().parse(words);
  std::vector<std::string> passed(words.begin(), words.end());
  passed.emplace_back("--background");
  kit::exec(kit::installed("bin/tesserad"), passed);
}

int down(kit::Words words) {
  bool cancel = false;
  kit::Arguments("tessera down", "Stop the daemon. Running jobs go on, and the next daemon adopts them.",
                 "tessera down --cancel")
      .flag("--cancel", cancel, "First cancel every job, and wait for them to end")
      .state()
      .parse(words);
  protocol::Client client;
  if (!client.connect()) {
    fmt::print(stderr, "tessera: no daemon is running in {}\n", client.folder().path());
    return kDone;
  }
  if (cancel) cancel_every_job(client);
  protocol::Request request;
  request.mutable_shutdown();
  const Descriptor daemon(
      static_cast<int>(::syscall(SYS_pidfd_open, client.call(request).daemon().pid(), 0)));
  pollfd exit{daemon.get(), POLLIN};
  if (daemon) checked(::poll(&exit, 1, -1), "waiting for the daemon to exit");
  return kDone;
}

int reload(kit::Words words) {
  kit::SiteOptions options;
  bool dry_run = false;
  bool json = false;
  kit::Arguments arguments(
      "tessera reload",
      "Read the site's files again, print the difference, and apply it in one step. An option "
      "replaces the one that the daemon was given; the others stay.",
      "tessera reload --dry-run\ntessera reload --machine gpu=topology.yaml");
  options.offer(arguments);
  arguments.flag("--dry-run", dry_run, "Only print the difference").json(json).state().parse(words);
  protocol::Request request;
  protocol::Reload& asked = *request.mutable_reload();
  for (const std::string& machine : options.machines) asked.add_machines(machine);
  asked.set_resources_file(options.resources);
  asked.set_config(options.config);
  asked.set_dry_run(dry_run);
  const protocol::Reply reply = protocol::call(request);
  if (json) {
    kit::print_json(reply.lines());
    return kDone;
  }
  for (const std::string& line : reply.lines().lines()) fmt::print("{}\n", line);
  if (reply.lines().lines().empty()) fmt::print("no difference\n");
  return kDone;
}

}  // namespace tessera::cli
