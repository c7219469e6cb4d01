// Reader::query(): any user's SQL, run with the daemon's access to the file. The authorizer lists what may be
// read rather than what may not, so a new table or a virtual one such as sqlite_dbpage is private by default.
#include <algorithm>
#include <array>

#include "db/reader.h"
#include "db/sql.h"
#include "hw/text/error.h"

namespace tessera::db {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::array<std::string_view, 16> kPublicTables{
    "hardware",      "cables",       "partitions",      "jobs",   "live_jobs", "ended_jobs", "blocks",
    "runs",          "reservations", "service_actions", "counts", "usage",     "events",     "sqlite_master",
    "sqlite_schema", "json_each"};
constexpr std::array<std::string_view, 4> kPrivateTables{"launches", "receipts", "site_files", "settings"};
constexpr int kLongestValue = 1 << 20;  // one call of instr() cannot be interrupted, and takes its square
constexpr std::size_t kLargestResult = 256 << 20;

int authorize(void* /*context*/, int action, const char* table, const char* column, const char* database,
              const char* /*view*/) {
  const auto among = [&](const auto& names) {
    return std::ranges::any_of(names, [&](std::string_view name) { return same_word(name, table); });
  };
  switch (action) {
    case SQLITE_SELECT:
    case SQLITE_RECURSIVE:
    case SQLITE_FUNCTION: return SQLITE_OK;
    case SQLITE_READ: {
      // Counting the rows of a WITH table is reported as a read of no column in no database.
      const bool only_counted = *column == '\0' && database == nullptr && !among(kPrivateTables);
      return among(kPublicTables) || only_counted ? SQLITE_OK : SQLITE_DENY;
    }
    default: return SQLITE_DENY;
  }
}

// Holds a connection to a user's rights and limits, for as long as it lives.
class Restraint {
 public:
  Restraint(sqlite3* connection, Clock::time_point deadline)
      : connection_(connection),
        deadline_(deadline),
        longest_(sqlite3_limit(connection, SQLITE_LIMIT_LENGTH, kLongestValue)) {
    sqlite3_set_authorizer(connection, authorize, nullptr);
    constexpr int kStepsBetweenLooks = 100;
    const auto late = [](void* end) {
      return static_cast<int>(Clock::now() > *static_cast<Clock::time_point*>(end));
    };
    sqlite3_progress_handler(connection, kStepsBetweenLooks, late, &deadline_);
  }
  ~Restraint() {
    sqlite3_progress_handler(connection_, 0, nullptr, nullptr);
    sqlite3_set_authorizer(connection_, nullptr, nullptr);
    sqlite3_limit(connection_, SQLITE_LIMIT_LENGTH, longest_);
  }

 private:
  sqlite3* connection_;
  Clock::time_point deadline_;
  int longest_;
};

QueryResult result_of(sql::Statement& select) {
  QueryResult result;
  for (int i = 0; i < sqlite3_column_count(select.get()); ++i)
    result.columns.emplace_back(sqlite3_column_name(select.get(), i));
  std::size_t size = 0;
  while (select.step()) {
    for (int i = 0; std::cmp_less(i, result.columns.size()); ++i) {
      QueryResult::Value& value = result.values.emplace_back();
      const int type = sqlite3_column_type(select.get(), i);
      value.is_number = type == SQLITE_INTEGER || type == SQLITE_FLOAT;
      select.read(value.text);
      size += sizeof value + (value.text ? value.text->size() : 0);
      if (size > kLargestResult)
        throw BadInput("the result is past the limit of {} MiB", kLargestResult >> 20);
    }
  }
  return result;
}

}  // namespace

QueryResult Reader::query(const std::string& statement, std::chrono::milliseconds limit) const {
  const Restraint restraint(database_->getHandle(), Clock::now() + limit);
  try {
    sql::Statement select(*database_, statement);
    if (select.get() == nullptr) throw BadInput("the query is empty");
    const std::string rest = statement.substr(std::string_view(sqlite3_sql(select.get())).size());
    if (sql::Statement(*database_, rest).get() != nullptr) throw BadInput("a query is one statement");
    if (sqlite3_stmt_readonly(select.get()) == 0) throw BadInput("a query may only read");
    return result_of(select);
  } catch (const SQLite::Exception& problem) {
    switch (problem.getErrorCode()) {
      case SQLITE_INTERRUPT: throw BadInput("the query ran past the limit of {} s", limit.count() / 1000.0);
      case SQLITE_AUTH:
        throw BadInput("{}: a query may only read, and only the public tables", problem.what());
      case SQLITE_ERROR:
      case SQLITE_TOOBIG:
      case SQLITE_MISMATCH: throw BadInput("{}", problem.what());
      default: throw;
    }
  }
}

}  // namespace tessera::db
