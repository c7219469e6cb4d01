#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "db/reader.h"
#include "hw/machine.h"

namespace tessera::db {

// The one writer of a database: write-ahead log, and a full sync at each commit. A commit that throws has
// written nothing.
class Store : public Reader {
 public:
  // Creates the file, for its owner alone, or migrates it to this version. Throws if it is damaged.
  explicit Store(const std::string& path);
  ~Store();

  void commit(const Batch& batch);
  // What `write` does through the calls below is committed together, or not at all if it throws.
  void transact(const std::function<void()>& write);

  void put(const Batch& batch);
  void put_setting(const std::string& name, const std::string& value);

  struct Machine {
    std::string name;
    std::string_view text;
    const hw::Machine& hardware;
  };
  struct Partition {
    std::string name;
    std::string machine;
    std::string kind;
  };
  // Replaces the site. An item that remains keeps its status. An inventory may have millions of rows, so it
  // is written only if its machine's text has changed.
  void put_site(const SiteFiles& files, const std::vector<Machine>& machines,
                const std::vector<Partition>& partitions);

  // The reply to a request of the last five minutes.
  std::optional<std::string> receipt(std::int64_t token, std::uint32_t uid);

 private:
  struct Statements;

  void migrate();
  void check_working_tables() const;
  void put_inventory(const Machine& machine);
  void drop_old_receipts(Time now);

  std::unique_ptr<Statements> statements_;
};

}  // namespace tessera::db
