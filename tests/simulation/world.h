#pragma once

#include <memory>
#include <optional>
#include <set>

#include "control/scheduler/scheduler.h"
#include "db/store.h"
#include "tests/simulation/books.h"
#include "tests/simulation/dice.h"

namespace tessera::simulation {

// Plays the daemon, its users, its operators and its hardware to the real scheduler, engine and store. All
// that happens follows from the seed. Each call throws a Violation if a rule is broken.
class World {
 public:
  World(std::uint64_t seed, std::string database, bool verbose);

  // One event, and usually a commit after it.
  void step();
  // Repairs and releases everything. Every job that can run must then end, and leave the machines empty.
  void wind_down();

  std::uint64_t jobs_started = 0;

 private:
  // In world.cpp: what the daemon does.
  void commit();
  void install(std::shared_ptr<const site::Site> site);
  void restart();
  void reload();
  void audit_store();

  // In events.cpp: what comes from outside.
  void random_event();
  void submit();
  void steer();
  void exit_one();
  void change_status();
  void service();
  void change_count();
  void change_block();
  void change_run();
  void change_reservation();

  std::string any_request();
  std::string any_location(const scheduler::System& system);

  template <class... Args>
  void say(fmt::format_string<Args...> format, Args&&... args) const {
    if (verbose_) fmt::print("{} {}\n", now_, fmt::format(format, std::forward<Args>(args)...));
  }

  const std::uint64_t seed_;
  const std::string database_;
  const bool verbose_;
  Dice dice_;
  db::Time now_ = 1'000'000;
  int edition_ = 0;
  std::optional<db::Store> store_;
  std::unique_ptr<scheduler::Scheduler> scheduler_;
  Books books_;
  std::map<std::string, std::map<std::string, std::vector<std::string>>> locations_;  // by machine and kind
  std::set<std::string> older_blocks_;  // laid out for an earlier edition of the machine
};

}  // namespace tessera::simulation
