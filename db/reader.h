#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "db/records.h"

namespace SQLite {
class Database;
}

namespace tessera::db {

// Empty lists select everything.
struct JobFilter {
  bool live = true;
  bool ended = false;
  std::vector<JobId> selectors;
  std::vector<std::string> users;
  std::vector<std::string> partitions;
  std::vector<std::string> classes;
  std::vector<std::string> states;
  std::uint32_t last = 0;   // only so many, the newest
  std::uint32_t first = 0;  // without `last`: only so many, the oldest
  JobId from;               // none before this
};

struct ItemFilter {
  std::string machine;
  std::vector<std::string> kinds;
  std::vector<std::string> statuses;
  std::string prefix;    // of the location, in any letter case
  std::string location;  // this item, and those whose parent it is
};

struct QueryResult {
  struct Value {
    std::optional<std::string> text;  // none for NULL
    bool is_number = false;
  };

  std::vector<std::string> columns;
  std::vector<Value> values;  // row after row
};

// Reads a database, beside its writer if it has one; each call sees one committed state. A reader serves one
// thread. A failure of the file throws std::runtime_error.
class Reader {
 public:
  // Refuses a file that is not Tessera's, or is from a newer version, and leaves it untouched.
  explicit Reader(const std::string& path);
  Reader(Reader&&) noexcept;
  ~Reader();

  Snapshot snapshot() const;
  SiteFiles site_files() const;
  std::string setting(const std::string& name) const;
  std::string launch(JobId job) const;

  // In the order of their ids. A visited job lasts until the next.
  void each_job(const JobFilter& filter, const std::function<void(const Job&)>& visit) const;
  std::vector<Job> jobs(const JobFilter& filter) const;
  std::vector<Item> items(const ItemFilter& filter) const;
  std::vector<std::string> item_kinds() const;
  std::vector<Run> runs(bool ended_too, std::uint32_t id, const std::string& block) const;
  std::vector<ServiceAction> services() const;
  std::vector<Event> events(std::uint32_t after, std::uint32_t last) const;

  // One statement of a user's, over the public tables. Throws BadInput if it is wrong, would write, would
  // read anything private, or passes the limit of time or size.
  QueryResult query(const std::string& statement, std::chrono::milliseconds limit) const;

  // What is wrong with the file, or between its tables.
  std::vector<std::string> faults() const;
  // Into an existing, empty file.
  void copy_to(const std::string& path) const;

 protected:
  Reader(const std::string& path, bool writing);
  int version() const;  // 0 for an empty file

  std::unique_ptr<SQLite::Database> database_;
};

}  // namespace tessera::db
