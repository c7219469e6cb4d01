#pragma once

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hw/text/source.h"

namespace tessera {

// A value in a YAML file that knows its line, so that every complaint about it can name the place.
// Keys ignore letter case. An absent or empty value is false, and an empty list and map.
class Yaml {
 public:
  // Refuses repeated keys, nesting past 64 levels, and aliases that expand past two million values.
  static Yaml parse(const Source& source);

  explicit operator bool() const { return kind_ != Kind::absent; }
  bool is_list() const { return kind_ == Kind::list; }
  bool is_map() const { return kind_ == Kind::map; }

  Yaml operator[](std::string_view key) const;
  Yaml required(std::string_view key) const;
  // Refuses any other key, since a misspelt one would silently do nothing.
  void allow(std::initializer_list<std::string_view> keys) const;

  const std::vector<Yaml>& items() const;    // of a list
  const std::vector<Yaml>& entries() const;  // of a map, in file order; each has its key()
  const std::string& key() const { return key_; }

  const std::string& text() const;
  std::vector<std::string> texts() const;  // one text, or a list of them
  std::int64_t integer(std::int64_t least = 0,
                       std::int64_t most = std::numeric_limits<std::int32_t>::max()) const;
  bool boolean() const;

  Line line() const { return {*file_, line_, text_}; }

 private:
  enum class Kind : std::uint8_t { absent, text, list, map };
  class Builder;

  const std::vector<Yaml>& children(Kind expected, std::string_view description) const;
  std::string subject() const;

  Kind kind_ = Kind::absent;
  std::size_t line_ = 1;
  std::string key_;
  std::string text_;
  std::shared_ptr<const std::string> file_;
  std::shared_ptr<const std::vector<Yaml>> children_;
};

}  // namespace tessera
