#include "db/reader.h"

#include <SQLiteCpp/Backup.h>

#include <algorithm>
#include <set>

#include "db/schema.h"
#include "db/sql.h"

namespace tessera::db {
namespace {

constexpr int kBusyMilliseconds = 10'000;

// SQLite would otherwise take a lock to count each allocation. It must be told before its first use.
[[maybe_unused]] const int kUncounted = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);

// Several statements that must see the same state. It nests inside the writer's transaction.
class OneView {
 public:
  explicit OneView(SQLite::Database& database) : database_(database) { database.exec("SAVEPOINT view"); }
  ~OneView() { database_.tryExec("RELEASE view"); }

 private:
  SQLite::Database& database_;
};

// Conditions whose values are bound, never spliced.
class Where {
 public:
  void add(std::string_view condition, std::initializer_list<std::string_view> values) {
    if (values.begin()->empty()) return;
    text_ += fmt::format(" AND ({})", condition);
    values_.insert(values_.end(), values);
  }

  void add_any(std::string_view column, const std::vector<std::string>& values) {
    constexpr std::size_t kMost = 1000;
    if (values.empty()) return;
    if (values.size() > kMost) throw BadInput("a filter on {} is past the limit of {} values", column, kMost);
    text_ += fmt::format(" AND {} IN ({})", column, join(std::vector<std::string>(values.size(), "?"), ","));
    values_.insert(values_.end(), values.begin(), values.end());
  }

  const std::string& text() const { return text_; }
  sql::Statement& bind(sql::Statement& statement) const {
    for (const std::string_view value : values_) statement.bind(value);
    return statement;
  }

 private:
  std::string text_;
  std::vector<std::string_view> values_;
};

// The rows of the live and the ended jobs that a filter selects, merged by key as they are read.
class JobSearch {
 public:
  JobSearch(const SQLite::Database& database, const JobFilter& filter)
      : database_(database), filter_(filter) {
    where_.add_any("user", filter.users);
    where_.add_any("partition", filter.partitions);
    where_.add_any("class", filter.classes);
    where_.add_any("state", filter.states);
    const std::set<JobId> selectors(filter.selectors.begin(), filter.selectors.end());
    for (const JobId selector : selectors) {
      const bool covered =
          selector.step != JobId::kEveryStep && selectors.contains({selector.number, JobId::kEveryStep});
      if (!covered && selector.first().step >> sql::kStepBits == 0)
        ranges_.emplace_back(selector.first(), selector);
    }
    if (selectors.empty()) ranges_.emplace_back(JobId{}, JobId{JobId::kEveryStep, JobId::kEveryStep});
  }

  // Until `visit` returns false. The first column must be the key.
  void run(const std::string& columns, JobId from, bool backwards, auto visit) const {
    std::vector<std::string> parts;
    for (const auto& [wanted, table] :
         {std::pair(filter_.ended, "ended_jobs"), std::pair(filter_.live, "live_jobs")}) {
      if (wanted)
        parts.push_back(
            fmt::format("SELECT {} FROM {} WHERE key BETWEEN ? AND ?{}", columns, table, where_.text()));
    }
    sql::Statement select(database_,
                          join(parts, " UNION ALL ") + (backwards ? " ORDER BY 1 DESC" : " ORDER BY 1"));
    for (std::size_t i = 0; i < ranges_.size(); ++i) {
      const auto [first, last] = ranges_[backwards ? ranges_.size() - 1 - i : i];
      select.with();
      for (std::size_t part = 0; part < parts.size(); ++part) {
        select.bind(std::max(first, from));
        select.bind(last);
        where_.bind(select);
      }
      while (select.step()) {
        if (!visit(select)) return;
      }
    }
  }

  // The oldest, if there are fewer.
  JobId nth_newest(std::uint32_t n) const {
    JobId id;
    run("key", {}, true, [&](sql::Statement& row) {
      row.read(id);
      return --n != 0;
    });
    return id;
  }

 private:
  const SQLite::Database& database_;
  const JobFilter& filter_;
  Where where_;
  std::vector<std::pair<JobId, JobId>> ranges_;  // in order, and apart
};

std::int64_t limit_of(std::uint32_t last) { return last == 0 ? -1 : std::int64_t{last}; }

}  // namespace

Reader::Reader(const std::string& path) : Reader(path, false) {}

Reader::Reader(const std::string& path, bool writing)
    : database_(std::make_unique<SQLite::Database>(
          path, SQLITE_OPEN_NOMUTEX | (writing ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY),
          kBusyMilliseconds)) {
  const auto number = [&](const char* text) { return sql::Statement(*database_, text).single<int>(); };
  if (number("PRAGMA application_id") != kApplicationId &&
      number("SELECT count(*) FROM sqlite_schema") != 0) {
    throw std::runtime_error("it is not a database of Tessera's");
  }
  if (std::cmp_greater(version(), schema_steps().size())) {
    throw std::runtime_error(
        fmt::format("it was written by a newer Tessera: its format is {}, and this one reads up to {}",
                    version(), schema_steps().size()));
  }
}

Reader::Reader(Reader&&) noexcept = default;
Reader::~Reader() = default;

int Reader::version() const { return sql::Statement(*database_, "PRAGMA user_version").single<int>(); }

Snapshot Reader::snapshot() const {
  const OneView view(*database_);
  const auto all = [&]<class Record>(std::vector<Record>& records, std::string_view from) {
    records = sql::selecting<Record>(*database_, from).template rows<Record>();
  };
  const auto highest = [&](std::string_view column, std::string_view table) {
    return sql::Statement(*database_, fmt::format("SELECT max({}) FROM {}", column, table))
        .single<std::int64_t>();
  };
  Snapshot stored;
  stored.last_job = std::max(highest("key", "live_jobs"), highest("key", "ended_jobs")) >> sql::kStepBits;
  stored.last_run = highest("id", "runs");
  stored.last_service = highest("id", "service_actions");
  all(stored.jobs, "live_jobs ORDER BY key");
  all(stored.blocks, "blocks ORDER BY name");
  all(stored.runs, "runs WHERE end_time = 0 ORDER BY id");
  all(stored.reservations, "reservations ORDER BY name");
  all(stored.statuses, "hardware WHERE status <> 'available'");
  all(stored.services, "service_actions WHERE state <> 'closed'");
  all(stored.counts, "counts");
  all(stored.usages, "usage");
  return stored;
}

std::string Reader::setting(const std::string& name) const {
  return sql::Statement(*database_, "SELECT value FROM settings WHERE name = ?")
      .with(name)
      .single<std::string>();
}

SiteFiles Reader::site_files() const {
  const OneView view(*database_);
  return {shell_words(setting("machines")), setting("resources"), setting("config"),
          sql::selecting<SiteFiles::File>(*database_, "site_files ORDER BY rowid").rows<SiteFiles::File>()};
}

std::string Reader::launch(JobId job) const {
  return sql::Statement(*database_, "SELECT launch FROM launches WHERE key = ?")
      .with(job)
      .single<std::string>();
}

void Reader::each_job(const JobFilter& filter, const std::function<void(const Job&)>& visit) const {
  const OneView view(*database_);
  const JobSearch search(*database_, filter);
  const JobId from =
      std::max(filter.from.first(), filter.last != 0 ? search.nth_newest(filter.last) : JobId());
  std::uint32_t left = filter.first != 0 ? filter.first : std::numeric_limits<std::uint32_t>::max();
  Job job;
  search.run(sql::column_list<Job>(), from, false, [&](sql::Statement& row) {
    row.read_row(job);
    visit(job);
    return --left != 0;
  });
}

std::vector<Job> Reader::jobs(const JobFilter& filter) const {
  std::vector<Job> found;
  each_job(filter, [&](const Job& job) { found.push_back(job); });
  return found;
}

std::vector<Item> Reader::items(const ItemFilter& filter) const {
  Where where;
  where.add("machine = ?", {filter.machine});
  where.add_any("kind", filter.kinds);
  where.add_any("status", filter.statuses);
  where.add("substr(location, 1, length(?)) = ? COLLATE NOCASE", {filter.prefix, filter.prefix});
  where.add("location = ? COLLATE NOCASE OR parent = ? COLLATE NOCASE", {filter.location, filter.location});
  const bool only_faults = !filter.statuses.empty() && std::ranges::count(filter.statuses, "available") == 0;
  sql::Statement select = sql::selecting<Item>(
      *database_, fmt::format("hardware WHERE {}{} ORDER BY rowid",
                              only_faults ? "status <> 'available'" : "1", where.text()));
  return where.bind(select).rows<Item>();
}

std::vector<std::string> Reader::item_kinds() const {
  std::vector<std::string> kinds;
  sql::Statement select(*database_, "SELECT DISTINCT kind FROM hardware");
  while (select.step()) select.read(kinds.emplace_back());
  return kinds;
}

std::vector<Run> Reader::runs(bool ended_too, std::uint32_t id, const std::string& block) const {
  const std::string number = id == 0 ? "" : std::to_string(id);
  Where where;
  where.add("id = ?", {number});
  where.add("block = ?", {block});
  sql::Statement select = sql::selecting<Run>(
      *database_, fmt::format("runs WHERE {}{} ORDER BY id", ended_too ? "1" : "end_time = 0", where.text()));
  return where.bind(select).rows<Run>();
}

std::vector<ServiceAction> Reader::services() const {
  return sql::selecting<ServiceAction>(*database_, "service_actions ORDER BY id").rows<ServiceAction>();
}

std::vector<Event> Reader::events(std::uint32_t after, std::uint32_t last) const {
  std::vector<Event> found = sql::selecting<Event>(*database_, "events WHERE id > ? ORDER BY id DESC LIMIT ?")
                                 .with(after, limit_of(last))
                                 .rows<Event>();
  std::ranges::reverse(found);
  return found;
}

std::vector<std::string> Reader::faults() const {
  const OneView view(*database_);
  std::vector<std::string> found;
  for (const char* check : {
           "SELECT 'the file is damaged: ' || integrity_check FROM pragma_integrity_check WHERE "
           "integrity_check <> 'ok'",
           "SELECT 'job ' || (key >> 20) || ' is both live and ended' FROM live_jobs JOIN ended_jobs USING "
           "(key)",
           "SELECT 'job ' || (key >> 20) || ' has no script or command' FROM live_jobs "
           "WHERE pid = 0 AND key NOT IN (SELECT key FROM launches)",
           "SELECT 'the script of job ' || (key >> 20) || ' outlasts it' FROM launches "
           "WHERE key NOT IN (SELECT key FROM live_jobs UNION SELECT key | 1048575 FROM live_jobs)",
           "SELECT 'job ' || id || ' has ' || count(*) || ' of its ' || steps || ' steps' FROM jobs "
           "GROUP BY id HAVING count(*) <> steps",
           "SELECT (max(id) - count(DISTINCT id)) || ' job ids are missing' FROM jobs "
           "HAVING max(id) <> count(DISTINCT id)",
       }) {
    sql::Statement select(*database_, check);
    while (select.step()) select.read(found.emplace_back());
  }
  return found;
}

void Reader::copy_to(const std::string& path) const {
  SQLite::Database copy(path, SQLITE_OPEN_READWRITE);
  SQLite::Backup(copy, *database_).executeStep();
  // With no boot id it opens as after a reboot, so a job that was running is never started again.
  copy.exec("DELETE FROM settings WHERE name = 'boot'");
  copy.exec("PRAGMA journal_mode = DELETE");  // one file, which can be read where it cannot be written
}

}  // namespace tessera::db
