#include "control/kit/output.h"

#include <fmt/core.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/type_resolver_util.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "hw/text/words.h"

namespace tessera::kit {
namespace {

using google::protobuf::Value;

void assign(Value& value, std::int64_t number) { value.set_number_value(static_cast<double>(number)); }
void assign(Value& value, bool truth) { value.set_bool_value(truth); }
void assign(Value& value, const std::string& text) { value.set_string_value(text); }

template <class T>
void assign(Value& value, const std::vector<T>& items) {
  google::protobuf::ListValue& list = *value.mutable_list_value();
  for (const T& item : items) assign(*list.add_values(), item);
}

std::size_t characters(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char c) { return (c & 0xC0) != 0x80; });
}

}  // namespace

std::string to_json(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.always_print_primitive_fields = true;
  options.preserve_proto_field_names = true;
  // By way of deterministic bytes, since the keys of a map would otherwise come in another order on each run.
  std::string bytes;
  {
    google::protobuf::io::StringOutputStream sink(&bytes);
    google::protobuf::io::CodedOutputStream stream(&sink);
    stream.SetSerializationDeterministic(true);
    message.SerializeToCodedStream(&stream);
  }
  static auto* const types = google::protobuf::util::NewTypeResolverForDescriptorPool(
      "type.googleapis.com", google::protobuf::DescriptorPool::generated_pool());
  std::string text;
  const auto status = google::protobuf::util::BinaryToJsonString(
      types, "type.googleapis.com/" + message.GetTypeName(), bytes, &text, options);
  if (!status.ok()) throw std::runtime_error("cannot write JSON: " + status.ToString());
  return text;
}

// The library builds a tree of all that it is given, so a long listing goes to it in pieces.
void print_json(const google::protobuf::Message& message) {
  constexpr int kPiece = 256;
  const google::protobuf::Reflection& fields = *message.GetReflection();
  const auto* list =
      message.GetDescriptor()->field_count() == 1 ? message.GetDescriptor()->field(0) : nullptr;
  const bool is_listing =
      list != nullptr && list->is_repeated() && !list->is_map() && list->message_type() != nullptr;
  const int count = is_listing ? fields.FieldSize(message, list) : 0;
  if (count <= kPiece) return fmt::print("{}\n", to_json(message));
  const std::unique_ptr<google::protobuf::Message> piece(message.New());
  for (int i = 0; i < count;) {
    const bool first = i == 0;
    piece->Clear();
    for (const int end = std::min(count, i + kPiece); i < end; ++i)
      fields.AddMessage(piece.get(), list)->CopyFrom(fields.GetRepeatedMessage(message, list, i));
    const std::string text = to_json(*piece);
    const std::size_t from = first ? 0 : text.find('[') + 1;
    fmt::print("{}{}", std::string_view(text).substr(from, text.rfind(']') - from), i < count ? "," : "]}\n");
  }
}

void add_facts(const hw::Facts& facts, google::protobuf::Struct& object) {
  for (const hw::Fact& fact : facts) {
    std::visit([&](const auto& held) { assign((*object.mutable_fields())[fact.key], held); }, fact.value);
  }
}

std::string time_text(std::int64_t time, const char* format) {
  if (time == 0) return "-";
  std::tm local{};
  ::localtime_r(&time, &local);
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), format, &local)};
}

int terminal_width() {
  constexpr int kUsual = 120;
  winsize size{};
  return ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col != 0 ? size.ws_col : kUsual;
}

bool terminal_has_colour() { return ::isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr; }

Table::Table(const std::vector<std::string>& headings) : columns_(headings.size()) {
  for (const std::string_view heading : headings) {
    const bool right = columns_[next_].right = heading.starts_with('>');
    add_cell(heading.substr(right ? 1 : 0));
  }
}

void Table::add_cell(std::string_view cell) {
  // One very long cell would otherwise pad every row, and the output would grow with their product.
  constexpr std::size_t kWidest = 48;
  const std::size_t start = cells_.size();
  std::ranges::all_of(cell, [](char c) { return c >= ' ' && c <= '~'; }) ? cells_ += cell
                                                                         : cells_ += printable(cell);
  Column& column = columns_[next_];
  if (cell.size() > column.width)
    column.width =
        std::max(column.width, std::min(kWidest, characters(std::string_view(cells_).substr(start))));
  cells_ += '\t';
  if (++next_ == columns_.size()) next_ = 0;
}

void Table::print() const {
  constexpr std::size_t kBlock = 64 << 10;
  std::string text;
  for (std::string_view rest = cells_; !rest.empty();) {
    for (const Column& column : columns_) {
      const std::string_view cell = rest.substr(0, rest.find('\t'));
      rest.remove_prefix(cell.size() + 1);
      const std::size_t padding = column.width - std::min(column.width, characters(cell));
      const std::size_t start = text.size();
      text.append(cell.size() + padding + 2, ' ');
      cell.copy(text.data() + start + (column.right ? padding : 0), cell.size());
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
    if (text.size() < kBlock && !rest.empty()) continue;
    std::fwrite(text.data(), 1, text.size(), stdout);
    text.clear();
  }
}

void print_fields(const std::vector<std::pair<std::string, std::string>>& fields) {
  std::size_t width = 0;
  for (const auto& [key, value] : fields) width = std::max(width, key.size() + 1);
  for (const auto& [key, value] : fields) {
    if (!value.empty()) fmt::print("{:<{}} {}\n", printable(key) + ':', width, printable(value));
  }
}

}  // namespace tessera::kit
