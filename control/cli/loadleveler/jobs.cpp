// llsubmit, llcancel and llhold.

#include <algorithm>

#include "control/cli/fronts.h"
#include "control/cli/loadleveler/steps.h"
#include "control/cli/requests.h"
#include "control/jobfile/loadleveler/reader.h"
#include "control/kit/output.h"
#include "hw/text/words.h"

namespace tessera::cli {
namespace {

// What llcancel and llhold share.
struct Steering {
  std::vector<std::string> ids;
  std::vector<std::string> users;
  bool quiet = false;
  bool json = false;

  protocol::Steer parse(kit::Arguments& arguments, Words words) {
    arguments
        .operands("ID", ids, "Jobs, such as fen1.42, or steps, such as fen1.42.0; the host may be left out")
        .list("-u", "USERS", users, "Every job of these users")
        .flag("-q", quiet, "Print nothing but errors")
        .json(json)
        .state()
        .parse(words);
    loadleveler::continue_list(ids, users);
    if (ids.empty() && users.empty()) throw BadInput("which jobs? Give their ids, or -u");
    protocol::Steer steer;
    assign(steer.mutable_jobs(), ids);
    assign(steer.mutable_users(), users);
    return steer;
  }

  void acknowledge(const protocol::Lines& changed, std::string_view command, std::string_view what) const {
    if (json) {
      kit::print_json(changed);
    } else if (!quiet) {
      fmt::print("{}: {} command has been sent to the central manager.\n", command, what);
    }
  }
};

bool has_system_hold(protocol::Client& client, const protocol::Steer& steer) {
  protocol::ListJobs filter;
  *filter.mutable_jobs() = steer.jobs();
  *filter.mutable_users() = steer.users();
  return std::ranges::any_of(list_jobs(client, filter).jobs(), &protocol::Job::system_hold);
}

}  // namespace

int llsubmit(Words words) {
  std::string file;
  bool quiet = false;
  bool json = false;
  kit::Arguments("llsubmit", "Queue a LoadLeveler job command file. LL_RES_ID names a reservation to run in.",
                 "llsubmit three-steps.ll")
      .operand("FILE", file, "The job command file, or - for standard input")
      .flag("-q", quiet, "Print nothing but errors")
      .json(json)
      .state()
      .parse(words);
  const Source source = read_source(file, jobfile::kLargestScript);
  protocol::Client client;
  const protocol::Submitted job =
      submit_job(client, jobfile::loadleveler::read(source, jobfile::Submitter::here()), "llsubmit");
  if (json) {
    kit::print_json(job);
  } else if (!quiet) {
    fmt::print("llsubmit: The job \"{}.{}\" {}has been submitted.\n", job.host(), job.id(),
               job.steps() > 1 ? fmt::format("with {} job steps ", job.steps()) : "");
  }
  return kDone;
}

int llcancel(Words words) {
  Steering steering;
  kit::Arguments arguments("llcancel", "End jobs or job steps.",
                           "llcancel fen1.42 fen1.43.1\nllcancel -u alice");
  protocol::Steer steer = steering.parse(arguments, words);
  steer.set_action(protocol::Steer::CANCEL);
  protocol::Client client;
  steering.acknowledge(steer_jobs(client, steer), "llcancel", "Cancel");
  return kDone;
}

int llhold(Words words) {
  Steering steering;
  bool lift = false;
  bool system = false;
  kit::Arguments arguments("llhold",
                           "Hold or release waiting jobs. The user's hold and the system's are independent.",
                           "llhold fen1.42\nllhold -r fen1.42");
  arguments.flag("-r", lift, "Release the hold").flag("-s", system, "The system hold, for operators");
  protocol::Steer steer = steering.parse(arguments, words);
  steer.set_action(lift ? protocol::Steer::RELEASE : protocol::Steer::HOLD);
  steer.set_system(system);
  protocol::Client client;
  steering.acknowledge(steer_jobs(client, steer), "llhold", "Hold");
  if (lift && !system && !steering.quiet && has_system_hold(client, steer)) {
    note("llhold", "a system hold remains; an operator lifts it with llhold -r -s");
  }
  return kDone;
}

}  // namespace tessera::cli
