#include "db/store.h"

#include <SQLiteCpp/Transaction.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <system_error>

#include "db/schema.h"
#include "db/sql.h"

namespace tessera::db {
namespace {

constexpr Time kReceiptLife = 300;
constexpr Time kReceiptSweep = 10;

// SQLite would create it readable by all, and gives its log the same mode. A writer that is refused would
// still checkpoint the log as it closes, so a reader looks first.
const std::string& made_ready(const std::string& path) {
  const int file = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file >= 0) {
    ::close(file);
  } else if (errno != EEXIST) {
    throw std::system_error(errno, std::generic_category());
  } else if (::access((path + "-journal").c_str(), F_OK) != 0) {  // only a writer can roll one back
    const Reader look(path);
  }
  return path;
}

}  // namespace

struct Store::Statements {
  const SQLite::Database& database;
  sql::Statement begin{database, "BEGIN IMMEDIATE"};
  sql::Statement commit{database, "COMMIT"};
  sql::Statement live_job = sql::replacing<Job>(database, "live_jobs");
  sql::Statement ended_job = sql::replacing<Job>(database, "ended_jobs");
  sql::Statement drop_job{database, "DELETE FROM live_jobs WHERE key = ?"};
  sql::Statement launch = sql::replacing<Launch>(database, "launches");
  sql::Statement drop_launch{database, "DELETE FROM launches WHERE key = ?"};
  sql::Statement drop_common_launch{database,
                                    "DELETE FROM launches WHERE key = ?2 AND NOT EXISTS (SELECT 1 FROM "
                                    "live_jobs WHERE key BETWEEN ?1 AND ?2)"};
  sql::Statement block = sql::replacing<Block>(database, "blocks");
  sql::Statement drop_block{database, "DELETE FROM blocks WHERE name = ?"};
  sql::Statement run = sql::replacing<Run>(database, "runs");
  sql::Statement reservation = sql::replacing<Reservation>(database, "reservations");
  sql::Statement drop_reservation{database, "DELETE FROM reservations WHERE name = ?"};
  sql::Statement status{database,
                        "UPDATE hardware SET status = ?3, reason = ?4 WHERE machine = ?1 AND location = ?2"};
  sql::Statement service = sql::replacing<ServiceAction>(database, "service_actions");
  sql::Statement count = sql::replacing<Count>(database, "counts");
  sql::Statement usage = sql::replacing<Usage>(database, "usage");
  sql::Statement event = sql::replacing<Event>(database, "events");
  sql::Statement receipt = sql::replacing<Receipt>(database, "receipts");

  // Receipts have no index, which would cost each commit a page. This one is built only after a retry.
  std::map<std::pair<std::int64_t, std::uint32_t>, std::int64_t> receipt_rows;
  std::int64_t last_receipt_row = 0;
  Time last_sweep = 0;
};

Store::Store(const std::string& path) : Reader(made_ready(path), true) {
  // Debian's SQLite overwrites what it deletes, which would write an ended job's script a second time.
  database_->exec(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = FAST; "
      "PRAGMA journal_size_limit = 16777216");
  migrate();
  check_working_tables();
  statements_ = std::make_unique<Statements>(Statements{*database_});
}

Store::~Store() = default;

void Store::migrate() {
  for (std::size_t step = version(); step < schema_steps().size(); ++step) {
    SQLite::Transaction transaction(*database_);
    database_->exec(fmt::format("{}; PRAGMA application_id = {}; PRAGMA user_version = {}",
                                schema_steps()[step].text, kApplicationId, step + 1));
    transaction.commit();
  }
}

// The history is left to `tessera audit`, so that a start takes no longer as it grows.
void Store::check_working_tables() const {
  sql::Statement tables(*database_,
                        "SELECT name FROM sqlite_schema WHERE type = 'table' "
                        "AND name NOT IN ('ended_jobs', 'events', 'runs', 'receipts')");
  for (std::string table; tables.step();) {
    tables.read(table);
    const auto verdict =
        sql::Statement(*database_, fmt::format("PRAGMA quick_check({})", table)).single<std::string>();
    if (verdict != "ok") throw std::runtime_error(fmt::format("its table {} is damaged: {}", table, verdict));
  }
}

void Store::commit(const Batch& batch) {
  if (!batch.empty()) transact([&] { put(batch); });
}

void Store::transact(const std::function<void()>& write) {
  statements_->begin.step();
  try {
    write();
    statements_->commit.step();
  } catch (...) {
    database_->tryExec("ROLLBACK");  // after some errors SQLite has done so already
    throw;
  }
}

void Store::put(const Batch& batch) {
  Statements& to = *statements_;
  const auto put_all = [](sql::Statement& statement, const auto& records) {
    for (const auto& record : records) statement.put(record);
  };
  put_all(to.launch, batch.launches);
  for (const Job& job : batch.jobs) {
    (has_ended(job.state) ? to.ended_job : to.live_job).put(job);
    if (!has_ended(job.state)) continue;
    to.drop_job.with(job.id).step();
    to.drop_launch.with(job.id).step();
  }
  for (const Job& job : batch.jobs) {
    if (has_ended(job.state) && job.steps > 1)
      to.drop_common_launch.with(JobId{job.id.number, 0}, JobId{job.id.number, JobId::kEveryStep}).step();
  }
  for (const std::string& name : batch.deleted_blocks) to.drop_block.with(name).step();
  for (const std::string& name : batch.deleted_reservations) to.drop_reservation.with(name).step();
  put_all(to.block, batch.blocks);
  put_all(to.run, batch.runs);
  put_all(to.reservation, batch.reservations);
  put_all(to.status, batch.statuses);
  put_all(to.service, batch.services);
  put_all(to.count, batch.counts);
  put_all(to.usage, batch.usages);
  put_all(to.event, batch.events);
  put_all(to.receipt, batch.receipts);
  if (!batch.receipts.empty()) drop_old_receipts(batch.receipts.back().time);
}

void Store::put_setting(const std::string& name, const std::string& value) {
  sql::Statement(*database_, "REPLACE INTO settings VALUES (?, ?)").with(name, value).step();
}

void Store::put_site(const SiteFiles& files, const std::vector<Machine>& machines,
                     const std::vector<Partition>& partitions) {
  sql::Statement(*database_, "REPLACE INTO settings VALUES ('machines', ?), ('resources', ?), ('config', ?)")
      .with(files.machines, files.resources, files.config)
      .step();
  database_->exec("DELETE FROM site_files; DELETE FROM partitions");
  sql::Statement file = sql::replacing<SiteFiles::File>(*database_, "site_files");
  for (const SiteFiles::File& each : files.files) file.put(each);
  sql::Statement partition(*database_, "INSERT INTO partitions VALUES (?, ?, ?)");
  for (const Partition& each : partitions) partition.with(each.name, each.machine, each.kind).step();
  for (const char* table : {"hardware", "counts", "usage"}) {
    database_->exec(
        fmt::format("DELETE FROM {} WHERE machine NOT IN (SELECT machine FROM partitions)", table));
  }
  const std::vector<std::string> stored = shell_words(setting("inventories"));
  std::vector<std::string> marks;
  for (const Machine& machine : machines) {
    marks.push_back(fmt::format("{}:{:x}", machine.name, std::hash<std::string_view>()(machine.text)));
    if (std::ranges::count(stored, marks.back()) == 0) put_inventory(machine);
  }
  sql::Statement(*database_, "REPLACE INTO settings VALUES ('inventories', ?)").with(marks).step();
}

void Store::put_inventory(const Machine& machine) {
  const auto statuses =
      sql::selecting<ItemStatus>(*database_, "hardware WHERE status <> 'available' AND machine = ?")
          .with(machine.name)
          .rows<ItemStatus>();
  sql::Statement(*database_, "DELETE FROM hardware WHERE machine = ?").with(machine.name).step();
  sql::Statement insert = sql::replacing<Item>(*database_, "hardware");
  machine.hardware.inventory([&](const hw::Item& item) {
    insert.put(
        Item{{machine.name, item.location}, std::string(item.kind), item.parent, item.peer, item.position});
  });
  for (const ItemStatus& status : statuses) statements_->status.put(status);
}

std::optional<std::string> Store::receipt(std::int64_t token, std::uint32_t uid) {
  Statements& index = *statements_;
  sql::Statement newer(*database_, "SELECT rowid, token, uid FROM receipts WHERE rowid > ?");
  for (newer.with(index.last_receipt_row); newer.step();) {
    std::pair<std::int64_t, std::uint32_t> key;
    newer.read(index.last_receipt_row);
    newer.read(key.first);
    newer.read(key.second);
    index.receipt_rows[key] = index.last_receipt_row;
  }
  const auto found = index.receipt_rows.find({token, uid});
  if (found == index.receipt_rows.end()) return std::nullopt;
  return sql::Statement(*database_, "SELECT reply FROM receipts WHERE rowid = ?")
      .with(found->second)
      .single<std::string>();
}

void Store::drop_old_receipts(Time now) {
  if (now < statements_->last_sweep + kReceiptSweep) return;
  sql::Statement(*database_,
                 "DELETE FROM receipts WHERE rowid < (SELECT rowid FROM receipts WHERE time >= ? LIMIT 1)")
      .with(now - kReceiptLife)
      .step();
  statements_->receipt_rows.clear();
  statements_->last_receipt_row = 0;
  statements_->last_sweep = now;
}

}  // namespace tessera::db
