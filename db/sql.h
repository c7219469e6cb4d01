#pragma once

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <fmt/core.h>
#include <sqlite3.h>

#include <memory>
#include <stdexcept>

#include "db/columns.h"
#include "hw/text/words.h"

// Between records and rows. Only db/ includes this.
namespace tessera::db::sql {

inline constexpr int kStepBits = 20;

inline std::int64_t key_of(JobId id) {
  return std::int64_t{id.number} << kStepBits | (id.step & ((1 << kStepBits) - 1));
}

// A prepared statement that takes and gives whole records. It uses SQLite's own calls, since SQLiteCpp's
// copy a shared pointer for each value read.
class Statement {
 public:
  Statement(const SQLite::Database& database, const std::string& text) : database_(database) {
    sqlite3_stmt* prepared = nullptr;
    database.check(sqlite3_prepare_v2(database.getHandle(), text.c_str(), -1, &prepared, nullptr));
    statement_.reset(prepared);
  }

  // Binds the parameters in order. They must outlast the steps.
  template <class... Values>
  Statement& with(const Values&... values) {
    sqlite3_reset(get());
    bound_ = 0;
    (bind(values), ...);
    return *this;
  }

  // Whether there is another row.
  bool step() {
    const int result = sqlite3_step(get());
    read_ = 0;
    if (result == SQLITE_ROW) return true;
    database_.check(sqlite3_reset(get()));
    return false;
  }

  template <class Record>
  void put(const Record& record) {
    with();
    columns(record, [this](const char*, const auto& value) { this->bind(value); });
    step();
  }

  template <class Record>
  void read_row(Record& record) {
    columns(record, [this](const char*, auto&& value) { this->read(value); });
  }

  template <class Record>
  std::vector<Record> rows() {
    std::vector<Record> records;
    while (step()) read_row(records.emplace_back());
    return records;
  }

  // The first column of the only row, or the type's default.
  template <class Value>
  Value single() {
    Value value{};
    while (step()) read(value);
    return value;
  }

  void bind(std::integral auto value) { sqlite3_bind_int64(get(), ++bound_, value); }
  void bind(double value) { sqlite3_bind_double(get(), ++bound_, value); }
  void bind(JobId id) { bind(key_of(id)); }
  void bind(std::string_view text, sqlite3_destructor_type keeping = SQLITE_STATIC) {
    database_.check(sqlite3_bind_text64(get(), ++bound_, text.empty() ? "" : text.data(), text.size(),
                                        keeping, SQLITE_UTF8));
  }
  void bind(Blob<const std::string> blob) {
    database_.check(
        sqlite3_bind_blob64(get(), ++bound_, blob.bytes.data(), blob.bytes.size(), SQLITE_STATIC));
  }
  template <class Enum>
    requires std::is_enum_v<Enum>
  void bind(Enum value) {
    bind(name_of(value));
  }
  template <class T>
  void bind(const std::optional<T>& value) {
    value ? bind(*value) : void(sqlite3_bind_null(get(), ++bound_));
  }
  template <class T>
  void bind(const std::vector<T>& list) {
    std::string text;
    for (const T& item : list) text += (text.empty() ? "" : " ") + shell_quoted(fmt::format("{}", item));
    text.empty() ? bind(std::string_view()) : bind(text, SQLITE_TRANSIENT);
  }

  template <std::integral Number>
  void read(Number& value) {
    value = static_cast<Number>(sqlite3_column_int64(get(), read_++));
  }
  void read(double& value) { value = sqlite3_column_double(get(), read_++); }
  void read(JobId& id) {
    const std::int64_t key = sqlite3_column_int64(get(), read_++);
    id = {static_cast<std::uint32_t>(key >> kStepBits), static_cast<std::uint32_t>(key % (1 << kStepBits))};
  }
  void read(std::string& text) { text = bytes(); }
  void read(Blob<std::string> blob) { blob.bytes = bytes(); }
  template <class Enum>
    requires std::is_enum_v<Enum>
  void read(Enum& value) {
    const std::string_view name = bytes();
    const std::optional<Enum> known = named<Enum>(name);
    if (!known) throw std::runtime_error(fmt::format("it is damaged: it holds the unknown state '{}'", name));
    value = *known;
  }
  template <class T>
  void read(std::optional<T>& value) {
    value.reset();
    sqlite3_column_type(get(), read_) == SQLITE_NULL ? void(++read_) : read(value.emplace());
  }
  void read(std::vector<std::string>& list) { list = shell_words(bytes()); }
  void read(std::vector<std::uint32_t>& list) {
    list.clear();
    for (const std::string_view item : split(bytes())) list.push_back(to_integer(item).value_or(0));
  }

  sqlite3_stmt* get() const { return statement_.get(); }

 private:
  std::string_view bytes() {
    sqlite3_value* value = sqlite3_column_value(get(), read_++);
    const auto* data = static_cast<const char*>(sqlite3_value_blob(value));
    return {data, static_cast<std::size_t>(sqlite3_value_bytes(value))};
  }

  const SQLite::Database& database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_{nullptr, sqlite3_finalize};
  int bound_ = 0;
  int read_ = 0;
};

// "a, b, c", or "?, ?, ?".
template <class Record>
std::string column_list(const char* instead = nullptr) {
  std::string list;
  Record record;
  columns(record, [&](const char* name, const auto&) {
    list.append(list.empty() ? "" : ", ").append(instead != nullptr ? instead : name);
  });
  return list;
}

template <class Record>
Statement replacing(const SQLite::Database& database, std::string_view table) {
  return {database, fmt::format("REPLACE INTO {} ({}) VALUES ({})", table, column_list<Record>(),
                                column_list<Record>("?"))};
}

// `from` is the rest of the statement, from the table's name on.
template <class Record>
Statement selecting(const SQLite::Database& database, std::string_view from) {
  return {database, fmt::format("SELECT {} FROM {}", column_list<Record>(), from)};
}

}  // namespace tessera::db::sql
