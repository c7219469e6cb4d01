#include "control/cli/commands.h"
#include "control/cli/requests.h"
#include "control/kit/output.h"

namespace tessera::cli {
namespace {

using protocol::Steer;

int steer(Steer::Action action, const std::string& verb, const std::string& summary, std::string_view done,
          Words words) {
  std::vector<std::string> ids, users;
  bool system = false;
  bool json = false;
  const std::string command = "tessera " + verb;
  kit::Arguments arguments(command, summary, fmt::format("{0} 42 43.1\n{0} --user alice", command));
  arguments.operands("ID", ids, "Jobs, such as 42, or steps, such as 42.1")
      .list("-u,--user", "USERS", users, "Every job of these users");
  if (action != Steer::CANCEL)
    arguments.flag("--system", system, "The operators' hold, which the owner cannot lift");
  arguments.json(json).state().parse(words);
  if (ids.empty() && users.empty()) throw BadInput("which jobs? Give their ids, or --user");

  protocol::Client client;
  Steer request;
  request.set_action(action);
  request.set_system(system);
  add_selectors(client, ids, *request.mutable_jobs());
  assign(request.mutable_users(), users);
  const protocol::Lines changed = steer_jobs(client, request);
  if (json) {
    kit::print_json(changed);
  } else if (changed.lines().empty()) {
    note(command, "no job was changed");
  } else {
    fmt::print("{} {}\n", done, joined(changed.lines(), " "));
  }
  return kDone;
}

}  // namespace

int cancel(Words words) {
  return steer(Steer::CANCEL, "cancel", "End jobs, whether they wait or run.", "Cancelled", words);
}
int hold(Words words) {
  return steer(Steer::HOLD, "hold", "Keep waiting jobs from starting.", "Held", words);
}
int release(Words words) {
  return steer(Steer::RELEASE, "release", "Let held jobs start.", "Released", words);
}

int wait(Words words) {
  std::vector<std::string> ids;
  bool json = false;
  kit::Arguments("tessera wait", "Wait until jobs have ended, and exit with the first status that is not 0.",
                 "tessera wait $(tessera submit --parsable job.ll)")
      .operands("ID", ids, "Jobs, such as 42, or steps, such as 42.1", kit::Arguments::kRequired)
      .json(json)
      .state()
      .parse(words);
  protocol::Client client;
  Texts selectors;
  add_selectors(client, ids, selectors);
  protocol::Jobs ended;
  int status = kDone;
  for (const std::string& id : selectors) {
    const protocol::Jobs steps = await_job(client, id);
    const int own = status_of(steps, "tessera wait");
    if (status == kDone) status = own;
    ended.MergeFrom(steps);
  }
  if (json) kit::print_json(ended);
  return status;
}

}  // namespace tessera::cli
