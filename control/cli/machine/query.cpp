#include <google/protobuf/wrappers.pb.h>

#include "control/cli/machine/hardware.h"
#include "control/cli/requests.h"
#include "control/kit/output.h"
#include "hw/text/words.h"

namespace tessera::cli {
namespace {

using Cell = protocol::Table::Value;

std::string json_string(const std::string& text) {
  google::protobuf::StringValue value;
  value.set_value(text);
  return kit::to_json(value);
}

// Numbers go out digit for digit, which protobuf's doubles would not do. JSON has no infinity.
std::string json_cell(const Cell& cell) {
  if (cell.has_text()) return json_string(cell.text());
  if (!cell.has_number()) return "null";
  return cell.number().find_first_not_of("0123456789+-.eE") == std::string::npos ? cell.number()
                                                                                 : json_string(cell.number());
}

// A spreadsheet runs a text that starts like a formula, unless an apostrophe comes first.
std::string csv_text(const std::string& text) {
  const std::string_view start = trim(text).substr(0, 1);
  std::string safe = start.find_first_of("=+-@") == 0 ? "'" : "";
  for (const char c : printable(text)) safe.append(c == '"' ? 2 : 1, c);
  return safe.find_first_of("\",; ") == std::string::npos ? safe : '"' + safe + '"';
}

std::string csv_cell(const Cell& cell) { return cell.has_text() ? csv_text(cell.text()) : cell.number(); }

template <class Items, class Write>
std::string with_commas(const Items& items, Write write) {
  std::vector<std::string> pieces;
  pieces.reserve(items.size());
  for (const auto& item : items) pieces.push_back(write(item));
  return join(pieces, ",");
}

void print_rows_as_json(const protocol::Table& table) {
  const auto row_of = [](const protocol::Table::Row& row) {
    return '[' + with_commas(row.values(), json_cell) + ']';
  };
  fmt::print("{{\"columns\":[{}],\"rows\":[{}]}}\n", with_commas(table.columns(), json_string),
             with_commas(table.rows(), row_of));
}

void print_rows_as_csv(const protocol::Table& table) {
  fmt::print("{}\n", with_commas(table.columns(), csv_text));
  for (const auto& row : table.rows()) fmt::print("{}\n", with_commas(row.values(), csv_cell));
}

void print_rows(const protocol::Table& table) {
  std::vector<std::string> headings(table.columns().begin(), table.columns().end());
  for (int column = 0; !table.rows().empty() && column < table.columns_size(); ++column) {
    if (table.rows(0).values(column).has_number()) headings[column].insert(0, ">");
  }
  kit::Table text(headings);
  for (const auto& row : table.rows()) {
    for (const Cell& cell : row.values()) text.add_cell(cell.has_text() ? cell.text() : cell.number());
  }
  text.print();
}

}  // namespace

int query_tables(kit::Words words) {
  protocol::Request request;
  bool csv = false;
  bool json = false;
  kit::Arguments("tessera hw query", "Run one read-only SQL statement on the daemon's database.",
                 "tessera hw query 'SELECT kind, status, count(*) FROM hardware GROUP BY 1, 2'")
      .operand("SQL", *request.mutable_query()->mutable_sql(), "A SELECT statement")
      .flag("--csv", csv, "Print CSV that is safe to open in a spreadsheet")
      .json(json)
      .state()
      .parse(words);
  if (csv && json) throw BadInput("--csv and --json exclude each other; give one");
  (json ? print_rows_as_json : csv ? print_rows_as_csv : print_rows)(protocol::call(request).table());
  return kDone;
}

}  // namespace tessera::cli
