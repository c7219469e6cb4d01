#include "hw/text/yaml.h"

#include <fmt/format.h>
#include <yaml-cpp/emitterstyle.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <optional>
#include <sstream>
#include <unordered_map>
#include <unordered_set>

#include "hw/text/words.h"

namespace tessera {

// Takes the parser's events as they come, so that a limit stops the reading before the memory is spent.
class Yaml::Builder : YAML::EventHandler {
 public:
  explicit Builder(const std::string& name) { root_.file_ = std::make_shared<const std::string>(name); }

  Yaml read(const std::string& text) && {
    if (text.size() > kLargestText)
      throw BadInput("{}: larger than the limit of {} MiB for YAML", *root_.file_, kLargestText >> 20);
    // The parser holds back all that stands between two brackets, in case that turns out to be a key.
    count(std::ranges::count_if(text, [](char c) { return c == ',' || c == '[' || c == '{'; }), root_);
    size_ = 0;
    std::istringstream stream(text);
    YAML::Parser parser(stream);
    // At a stray comma the parser finds empty documents without end.
    for (int documents = 0; parser.HandleNextDocument(*this);) {
      if (++documents > kMostEmptyDocuments) document_.fail("a value cannot start here");
    }
    return std::move(root_);
  }

 private:
  static constexpr std::size_t kLargestText = std::size_t{16} << 20;
  static constexpr std::size_t kDeepest = 64;
  static constexpr std::size_t kMostValues = 2'000'000;
  static constexpr std::size_t kBytesPerValue = 64;  // a copy of a long text counts as many values
  static constexpr int kMostEmptyDocuments = 16;

  // A list or map that has not ended yet.
  struct Open {
    Yaml value;
    YAML::anchor_t anchor;
    std::size_t size_before;
    std::vector<Yaml> children;
    std::optional<Yaml> key;  // of the value to come
    std::unordered_set<std::string> keys;
  };
  struct Anchored {
    Yaml value;
    std::size_t size;
  };
  using Style = YAML::EmitterStyle::value;

  void OnDocumentStart(const YAML::Mark& mark) override {
    document_ = {*root_.file_, static_cast<std::size_t>(mark.line + 1)};
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(start(Kind::absent, mark), anchor, size_);
  }
  void OnScalar(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                const std::string& text) override {
    Yaml value = start(Kind::text, mark);
    value.text_ = text;
    add(std::move(value), anchor, size_);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor, Style) override {
    open(Kind::list, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor, Style) override {
    open(Kind::map, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

  // An alias shares its anchor's children, but whoever reads the file walks them each time.
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Yaml value = start(Kind::absent, mark);
    const auto known = anchors_.find(anchor);
    if (known == anchors_.end()) value.line().fail("an alias stands inside its own anchor");
    const auto& [original, size] = known->second;
    count(size, value);
    value.kind_ = original.kind_;
    value.text_ = original.text_;
    value.children_ = original.children_;
    add(std::move(value), YAML::NullAnchor, size_);
  }

  void count(std::size_t values, const Yaml& at) {
    size_ += values;
    if (size_ > kMostValues) at.line().fail("expands past the limit of {} values", kMostValues);
  }

  // A value goes by the key and the line of its entry; in a list, by the list's key.
  Yaml start(Kind kind, const YAML::Mark& mark) const {
    Yaml value;
    value.kind_ = kind;
    value.file_ = root_.file_;
    value.line_ = mark.line + 1;
    if (open_.empty()) return value;
    const Open& parent = open_.back();
    if (parent.key) value.line_ = parent.key->line_;
    value.key_ = parent.key ? parent.key->text_ : parent.value.key_;
    return value;
  }

  void open(Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    open_.push_back({start(kind, mark), anchor, size_});
    if (open_.size() > kDeepest)
      open_.back().value.line().fail("nested deeper than the limit of {} levels", kDeepest);
  }

  void close() {
    Open done = std::move(open_.back());
    open_.pop_back();
    done.value.children_ = std::make_shared<const std::vector<Yaml>>(std::move(done.children));
    add(std::move(done.value), done.anchor, done.size_before);
  }

  void add(Yaml value, YAML::anchor_t anchor, std::size_t size_before) {
    count(1 + (value.text_.size() + value.key_.size()) / kBytesPerValue, value);
    if (anchor != YAML::NullAnchor) anchors_.insert_or_assign(anchor, Anchored{value, size_ - size_before});
    if (open_.empty()) return finish(std::move(value));
    Open& parent = open_.back();
    if (parent.value.is_map() && !parent.key) {
      if (!parent.keys.insert(lower(value.text_)).second)
        value.line().fail("'{}' is given twice", value.text_);
      parent.key = std::move(value);
    } else {
      parent.children.push_back(std::move(value));
      parent.key.reset();
    }
  }

  void finish(Yaml document) {
    if (!document) return;
    if (root_) document.line().fail("a second document starts here; the file must be a single one");
    root_ = std::move(document);
  }

  Yaml root_;
  Line document_;
  std::vector<Open> open_;
  std::unordered_map<YAML::anchor_t, Anchored> anchors_;
  std::size_t size_ = 0;
};

Yaml Yaml::parse(const Source& source) {
  try {
    return Builder(source.name).read(source.text);
  } catch (const YAML::Exception& problem) {
    // The parser's messages do not name what cannot be seen.
    for (const Line& line : lines_of(source)) {
      if (std::abs(static_cast<int>(line.number) - problem.mark.line) > 1) continue;
      const std::string_view indent = line.text.substr(0, line.text.find_first_not_of(" \t"));
      if (indent.find('\t') != std::string_view::npos) line.fail("YAML is indented with blanks, not tabs");
      if (line.text.find("\u00a0") != std::string_view::npos)
        line.fail("replace the no-break space with a blank");
    }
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
