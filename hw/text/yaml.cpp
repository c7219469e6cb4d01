#include "hw/text/yaml.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <unordered_set>

#include "hw/text/words.h"

namespace tessera {

class Yaml::Builder {
 public:
  explicit Builder(const Source& source) : file_(std::make_shared<const std::string>(source.name)) {}

  Yaml build(const YAML::Node& node, std::string key, std::size_t line, int depth) {
    Yaml value;
    value.file_ = file_;
    value.key_ = std::move(key);
    value.line_ = node.IsNull() ? line : node.Mark().line + 1;
    if (depth > kDeepest) value.line().fail("nested deeper than the limit of {} levels", kDeepest);
    size_ += 1 + (node.IsScalar() ? node.Scalar().size() / kBytesPerValue : 0);
    if (size_ > kMostValues) value.line().fail("expands past the limit of {} values", kMostValues);
    if (node.IsScalar()) {
      value.kind_ = Kind::text;
      value.text_ = node.Scalar();
    } else if (!node.IsNull()) {
      value.kind_ = node.IsMap() ? Kind::map : Kind::list;
      value.children_ = std::make_shared<const std::vector<Yaml>>(children(node, value, depth + 1));
    }
    return value;
  }

 private:
  static constexpr int kDeepest = 64;
  static constexpr std::size_t kMostValues = 2'000'000;
  static constexpr std::size_t kBytesPerValue = 64;  // an alias of a long text counts as many values

  std::vector<Yaml> children(const YAML::Node& node, const Yaml& parent, int depth) {
    std::vector<Yaml> values;
    std::unordered_set<std::string> keys;
    for (const auto& child : node) {
      if (node.IsSequence()) {
        values.push_back(build(child, parent.key_, parent.line_, depth));
        continue;
      }
      const Line place{*file_, static_cast<std::size_t>(child.first.Mark().line + 1), {}};
      const std::string& key = child.first.Scalar();
      if (!keys.insert(lower(key)).second) place.fail("'{}' is given twice", key);
      values.push_back(build(child.second, key, place.number, depth));
      values.back().line_ = place.number;
    }
    return values;
  }

  std::shared_ptr<const std::string> file_;
  std::size_t size_ = 0;
};

Yaml Yaml::parse(const Source& source) {
  try {
    return Builder(source).build(YAML::Load(source.text), "", 1, 0);
  } catch (const YAML::Exception& problem) {
    throw BadInput("{}:{}: {}", source.name, std::max(problem.mark.line, 0) + 1, problem.msg);
  }
}

std::string Yaml::subject() const { return key_.empty() ? "the file" : key_; }

const std::vector<Yaml>& Yaml::children(Kind expected, std::string_view description) const {
  static const std::vector<Yaml> none;
  if (kind_ == Kind::absent) return none;
  if (kind_ != expected) line().fail("{} must be {}", subject(), description);
  return *children_;
}

const std::vector<Yaml>& Yaml::items() const { return children(Kind::list, "a list"); }
const std::vector<Yaml>& Yaml::entries() const { return children(Kind::map, "a map of 'key: value'"); }

Yaml Yaml::operator[](std::string_view key) const {
  for (const Yaml& entry : entries()) {
    if (same_word(entry.key_, key)) return entry;
  }
  Yaml absent;
  absent.file_ = file_;
  absent.line_ = line_;
  absent.key_ = key;
  return absent;
}

Yaml Yaml::required(std::string_view key) const {
  Yaml value = (*this)[key];
  if (!value) line().fail("{} needs '{}'", subject(), key);
  return value;
}

void Yaml::allow(std::initializer_list<std::string_view> keys) const {
  for (const Yaml& entry : entries()) {
    if (std::ranges::none_of(keys, [&](std::string_view key) { return same_word(key, entry.key_); })) {
      entry.line().fail("unknown key '{}'; {} takes {}", entry.key_, subject(), fmt::join(keys, ", "));
    }
  }
}

const std::string& Yaml::text() const {
  if (is_list() || is_map()) line().fail("{} must be a single value", subject());
  return text_;
}

std::vector<std::string> Yaml::texts() const {
  if (kind_ == Kind::text) return {text_};
  std::vector<std::string> values;
  for (const Yaml& item : items()) values.push_back(item.text());
  return values;
}

std::int64_t Yaml::integer(std::int64_t least, std::int64_t most) const {
  const std::string& digits = text();
  return line().blame([&] { return parse_integer(digits, subject(), least, most); });
}

bool Yaml::boolean() const {
  const std::string& word = text();
  return line().blame([&] { return parse_bool(word, subject()); });
}

}  // namespace tessera
