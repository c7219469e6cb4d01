#include "control/scheduler/reservations.h"

#include <algorithm>
#include <cctype>

#include "control/protocol/failure.h"
#include "hw/text/duration.h"
#include "hw/text/words.h"

namespace tessera::scheduler {
namespace {

constexpr std::size_t kMostReservations = 1000;  // of one machine
constexpr std::size_t kMostListed = 1000;        // users and groups
constexpr std::size_t kLongestReservationName = 64;
constexpr Time kFarthest = 10 * 366 * 86400;
constexpr Time kJustNow = 120;  // a start that is typed in minutes has passed by up to one

void check_booking(const Booking& booking, Time now) {
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.';
  };
  if (booking.name.size() > kLongestReservationName || !std::ranges::all_of(booking.name, allowed)) {
    throw BadInput("a reservation's name is up to {} letters, digits, '_', '-' and '.', not '{}'",
                   kLongestReservationName, printable(booking.name));
  }
  if (booking.duration <= 0) throw BadInput("a reservation needs a duration");
  if (booking.start_time != 0 && booking.start_time < now - kJustNow) {
    throw BadInput("the start was {} ago", duration_text(now - booking.start_time));
  }
  if (std::max(booking.start_time, now) + booking.duration > now + kFarthest) {
    throw BadInput("a reservation must end within 10 years");
  }
  const std::size_t listed = booking.users.size() + booking.groups.size();
  if (listed > kMostListed) throw BadInput("a reservation lists at most {} users and groups", kMostListed);
  if (booking.maintenance && listed != 0)
    throw BadInput("no job runs during maintenance, so it takes no users");
}

// Whether the request is no more than a partition, a list of hardware, or both.
bool only_names(const partition::Request& request) {
  return request == partition::Request{.partition = request.partition, .nodelist = request.nodelist};
}

}  // namespace

void Reservations::restore(db::Snapshot& snapshot) {
  kept_ = journal_.now;
  for (const db::Reservation& record : snapshot.reservations) {
    try {
      System& system = system_of(record);
      system.reservations[record.name] = {record, system.restore(record.claim)};
    } catch (const BadInput& problem) {
      throw BadInput("the reservation {} would lose its hardware: {}", record.name, problem.what());
    }
  }
}

System& Reservations::system_of(const db::Reservation& record) const {
  return systems_[site_.partition(record.partition).machine];
}

const Reservation* Reservations::find(const std::string& name) const {
  for (const System& system : systems_) {
    if (const auto found = system.reservations.find(name); found != system.reservations.end())
      return &found->second;
  }
  return nullptr;
}

const Reservation& Reservations::named(const std::string& name) const {
  const Reservation* found = find(name);
  if (found == nullptr) throw BadInput("there is no reservation '{}'", printable(name));
  return *found;
}

std::string Reservations::fresh_name() const {
  for (int number = 1;; ++number) {
    if (std::string name = fmt::format("r{}", number); find(name) == nullptr) return name;
  }
}

const Reservation& Reservations::book(Booking booking, const Caller& caller) {
  check_booking(booking, journal_.now);
  if (find(booking.name) != nullptr) throw BadInput("the reservation {} exists already", booking.name);
  const Time start = std::max(booking.start_time, journal_.now);
  Reservation wanted{{.name = booking.name.empty() ? fresh_name() : booking.name,
                      .request = booking.request,
                      .owner = caller.owner,
                      .users = std::move(booking.users),
                      .groups = std::move(booking.groups),
                      .maintenance = booking.maintenance,
                      .start_time = start,
                      .end_time = start + booking.duration}};
  System& system = choose_hardware(wanted);
  if (system.reservations.size() >= kMostReservations) {
    throw Refusal(kFailed, "{} has {} reservations, which is the limit", system.name(), kMostReservations);
  }
  refuse_clash(system, wanted);
  wanted.claim = system.record(wanted.hardware);
  ++system.version;
  journal_.changes.records.reservations.push_back(wanted);
  std::erase(journal_.changes.records.deleted_reservations, wanted.name);
  journal_.note("reservation", wanted.name, "made by {} on {}", caller.owner.name, wanted.claim.nodes);
  return system.reservations[wanted.name] = wanted;
}

// Named hardware is taken as it is: it need not be a legal block, nor work. A size or shape goes where it
// delays no promise, if it can. Where it fits nowhere, the place that is nearest to free names the clash.
System& Reservations::choose_hardware(Reservation& reservation) {
  partition::Request request = partition::Request::parse(reservation.request);
  if (!request.resources.empty()) throw BadInput("a reservation books hardware, not --resources");
  const bool by_name = only_names(request);
  if (by_name && request.nodelist.empty()) {
    const site::Partition& partition =
        request.partition.empty() ? site_.partitions.front() : site_.partition(request.partition);
    if (request.partition.empty() && site_.machines.size() > 1)
      throw BadInput("which machine? Give -p, or a size");
    reservation.partition = partition.name;
    reservation.hardware.units = site_.topology(partition).whole().units;
    return systems_[partition.machine];
  }
  request.exclusive = true;
  const std::shared_ptr<const Ask> ask = by_name ? asks_.get(request.text()) : asks_.runnable(request.text());
  System& system = *ask->system;
  reservation.partition = ask->partition->name;
  const auto choose = [&](const partition::State& state) {
    const partition::Claim* claim = system.engine.find(ask->demand, state);
    if (claim != nullptr) reservation.hardware = *claim;
    return claim != nullptr;
  };
  if (by_name) {
    const hw::Things units = system.machine().select(request.nodelist);
    const bool is_block =
        choose(system.engine.empty_state()) && reservation.hardware.units.size() == units.size();
    if (!is_block) reservation.hardware = {{units}};
    return system;
  }
  Planner& planner = jobs_.planner(system);
  const Time duration = reservation.end_time - reservation.start_time;
  if (choose(planner.forecast().at(reservation.start_time, duration, planner.plans()))) return system;
  partition::State then = planner.forecast().at(reservation.start_time, duration);
  if (choose(then)) return system;
  const partition::Explanation why = system.engine.explain(ask->demand, then);
  reservation.hardware = {{why.held}};
  refuse_clash(system, reservation);
  reservation.hardware = {{why.failed}};  // maintenance counts as a failure
  refuse_clash(system, reservation);
  throw Refusal(kWait, "the hardware cannot be had at that time: {}", why.reason);
}

void Reservations::refuse_clash(const System& system, const Reservation& wanted) const {
  const auto in_the_way = [&](const partition::Claim& claim) {
    if (system.clash(claim, wanted.hardware)) return true;
    return wanted.maintenance && system.clash({{claim.needs}}, {{wanted.hardware.units}});
  };
  for (const auto& [name, other] : system.reservations) {
    if (other.overlaps(wanted.start_time, wanted.end_time) && system.clash(other.hardware, wanted.hardware)) {
      throw Refusal(kWait, "it would clash with the reservation {} of {}", name, other.owner.name);
    }
  }
  for (const Block* block : system.holders()) {
    if (std::max(block->until, journal_.now + 1) <= wanted.start_time || !in_the_way(block->hardware))
      continue;
    if (block->booked || !block->job) {
      throw Refusal(kWait, "it would clash with the block {} of {}", block->name, block->owner.name);
    }
    throw Refusal(
        kWait, "it would clash with job {} of {}, which {}", block->job.text(),
        jobs_.find(block->job)->owner.name,
        block->until == db::kForever
            ? "has no time limit"
            : "may run for another " + duration_text(std::max<Time>(block->until - journal_.now, 0)));
  }
}

void Reservations::cancel(const std::string& name, const Caller& caller) {
  erase(named(name), "removed by " + caller.owner.name);
}

void Reservations::erase(const Reservation& reservation, std::string_view why) {
  const std::string name = reservation.name;
  System& system = system_of(reservation);
  journal_.note("reservation", name, "{}", why);
  jobs_.disband(name);
  db::Batch& records = journal_.changes.records;
  std::erase_if(records.reservations, [&](const db::Reservation& made) { return made.name == name; });
  records.deleted_reservations.push_back(name);
  system.reservations.erase(name);
  ++system.version;
}

std::string Reservations::directed(const std::string& request, const std::string& name) const {
  if (name.empty()) return request;
  return "--partition=" + shell_quoted(named(name).partition) + " " + request;
}

void Reservations::admit(const Job& job, const std::string& name, const Caller& caller) const {
  const Reservation& reservation = named(name);
  if (reservation.maintenance) throw Refusal(kFailed, "the reservation {} is for maintenance", name);
  const bool listed = std::ranges::count(reservation.users, caller.owner.name) != 0 ||
                      std::ranges::find_first_of(caller.groups, reservation.groups) != caller.groups.end();
  if (!listed && !caller.is_operator && caller.owner.uid != reservation.owner.uid) {
    throw Refusal(kFailed, "{} is not among the users of the reservation {}", caller.owner.name, name);
  }
  if (!job.ask || !job.booked_block.empty()) {
    throw BadInput("a step on the front end or in a booked block takes no hardware of the reservation {}",
                   name);
  }
  System& system = system_of(reservation);
  partition::State inside = system.engine.empty_state();
  inside.held = reservation.outside(system.machine());
  if (job.ask->system != &system || job.find_any(inside) == nullptr) {
    throw Refusal(kNever, "this does not fit the reservation {}, which has {} on {}: {}", name,
                  counted(reservation.hardware.units.size() * system.machine().nodes_per_unit(), "node"),
                  reservation.partition, reservation.claim.nodes);
  }
}

void Reservations::keep_time() {
  for (System& system : systems_) {
    for (auto next = system.reservations.begin(); next != system.reservations.end();) {
      const Reservation& reservation = (next++)->second;
      if (reservation.end_time <= journal_.now) {
        erase(reservation, "ended");
      } else if (kept_ < reservation.start_time && reservation.start_time <= journal_.now) {
        journal_.note("reservation", reservation.name, "began");
        ++system.version;
      }
    }
  }
  kept_ = journal_.now;
}

Time Reservations::next_change() const {
  Time next = db::kForever;
  for (const System& system : systems_) {
    for (const auto& [name, reservation] : system.reservations) {
      next = std::min(next, reservation.start_time > kept_ ? reservation.start_time : reservation.end_time);
    }
  }
  return next;
}

}  // namespace tessera::scheduler
