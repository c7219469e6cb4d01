#pragma once

#include <deque>
#include <string>
#include <vector>

#include "control/scheduler/jobs.h"

namespace tessera::scheduler {

// A reservation as an operator asks for it. tessera.proto describes the fields.
struct Booking {
  std::string name;
  std::string request;
  Time start_time = 0;
  Time duration = 0;
  std::vector<std::string> users;
  std::vector<std::string> groups;
  bool maintenance = false;
};

// Books hardware for a time. A reservation's place is chosen once, so that it can be announced, and it holds
// nothing: planners keep off it every job that would still be running at its start. The jobs that are bound
// to it have a planner of their own. Calls that are turned down throw, and change nothing.
class Reservations {
 public:
  Reservations(const site::Site& site, std::deque<System>& systems, Asks& asks, Jobs& jobs, Journal& journal)
      : site_(site), systems_(systems), asks_(asks), jobs_(jobs), journal_(journal) {}

  void restore(db::Snapshot& snapshot);

  const Reservation& book(Booking booking, const Caller& caller);
  void cancel(const std::string& name, const Caller& caller);

  // A job's request, in the reservation's partition unless it names one.
  std::string directed(const std::string& request, const std::string& name) const;
  // Throws unless the caller may bind this job to it, and the job would fit.
  void admit(const Job& job, const std::string& name, const Caller& caller) const;

  // Begins and ends those whose time has come.
  void keep_time();
  Time next_change() const;

 private:
  const Reservation* find(const std::string& name) const;
  const Reservation& named(const std::string& name) const;
  System& system_of(const db::Reservation& record) const;
  std::string fresh_name() const;
  System& choose_hardware(Reservation& reservation);
  void refuse_clash(const System& system, const Reservation& wanted) const;
  void erase(const Reservation& reservation, std::string_view why);

  const site::Site& site_;
  std::deque<System>& systems_;
  Asks& asks_;
  Jobs& jobs_;
  Journal& journal_;
  Time kept_ = 0;  // those that start later have not been begun
};

}  // namespace tessera::scheduler
