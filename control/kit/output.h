#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "hw/facts.h"

namespace google::protobuf {
class Message;
class Struct;
}  // namespace google::protobuf

namespace tessera::kit {

// With snake_case keys, and with zeros and empty lists. 64-bit integers would come out as strings, so
// reports use 32-bit ones or doubles. Build a google.protobuf.Struct where the keys vary.
std::string to_json(const google::protobuf::Message& message);
void print_json(const google::protobuf::Message& message);

void add_facts(const hw::Facts& facts, google::protobuf::Struct& object);

// Local time as strftime writes it; "-" for 0.
std::string time_text(std::int64_t time, const char* format = "%Y-%m-%d %H:%M:%S");

// Of standard output, or a usual one if that is no terminal.
int terminal_width();
// Whether standard output is a terminal, and NO_COLOR is not set.
bool terminal_has_colour();

// Columns as wide as their contents. Cells are made printable, and the last is never padded.
class Table {
 public:
  // A heading that starts with '>' is right-aligned.
  explicit Table(const std::vector<std::string>& headings);

  void add(std::initializer_list<std::string_view> row) {
    for (const std::string_view cell : row) add_cell(cell);
  }
  void add_cell(std::string_view cell);
  void print() const;

 private:
  struct Column {
    std::size_t width = 0;
    bool right = false;
  };
  std::vector<Column> columns_;
  std::size_t next_ = 0;  // the column of the next cell
  std::string cells_;     // each ends in a tab, which printable text never has
};

// Prints "key: value" lines with the values aligned, leaving out the empty ones.
void print_fields(const std::vector<std::pair<std::string, std::string>>& fields);

}  // namespace tessera::kit
