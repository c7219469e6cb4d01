#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "control/scheduler/reservations.h"

namespace tessera::scheduler {

// A job as its user asks for it. tessera.proto describes the fields.
struct Submission {
  struct Step {
    std::string name;
    std::string request;
    bool front_end = false;
    std::string block;
    std::string job_class;
    std::optional<std::int64_t> time_limit;
    std::string dependency;
    bool hold = false;
    bool requeue = true;
    std::string reservation;
    Time not_before = 0;
    std::vector<std::string> preferences;
    std::string launch;  // stored, never read here
  };

  std::string name;
  std::string comment;
  std::vector<Step> steps;
  db::Process attached;
  std::string common;  // what the steps' launches share
};

// The steps that a selector names, among those whose end has been stored.
using History = std::function<std::vector<db::Job>(JobId selector)>;

// Turns submissions into jobs, or refuses them: all of the site's rules for entry.
class Admission {
 public:
  Admission(const site::Site& site, Asks& asks, Blocks& blocks, Jobs& jobs, Reservations& reservations,
            Journal& journal)
      : site_(site),
        asks_(asks),
        blocks_(blocks),
        jobs_(jobs),
        reservations_(reservations),
        journal_(journal) {}

  // The job's number. Every step is admitted or none: otherwise this throws a Refusal that names the step.
  std::uint32_t submit(Submission submission, const Caller& caller, const History& history = {});

 private:
  using Earlier = std::map<std::string, JobId, std::less<>>;  // the steps so far, by name

  void give_hardware(Job& job, const Submission::Step& step, const Caller& caller);
  void give_class(Job& job, const Submission::Step& step) const;
  std::string resolve(const dependency::Comparison& comparison, const Earlier& earlier,
                      const History& history) const;

  const site::Site& site_;
  Asks& asks_;
  Blocks& blocks_;
  Jobs& jobs_;
  Reservations& reservations_;
  Journal& journal_;
};

}  // namespace tessera::scheduler
