#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tessera {

inline constexpr std::string_view kBlanks = " \t\r\n\f\v";

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
std::string upper(std::string_view text);
bool same_word(std::string_view a, std::string_view b);  // whatever the letter case

// The non-empty pieces between any of the separators.
std::vector<std::string_view> split(std::string_view text, std::string_view separators = kBlanks);
std::string join(std::span<const std::string> pieces, std::string_view separator);

// Splits as a shell does, with quotes and backslashes but no expansion. Throws on an open quote.
std::vector<std::string> shell_words(std::string_view text);
// The inverse, for one word.
std::string shell_quoted(std::string_view word);

// The whole text as a decimal integer, or nothing.
std::optional<std::int64_t> to_integer(std::string_view text);
// The same, but throws a BadInput that names `what` and the range.
std::int64_t parse_integer(std::string_view text, std::string_view what, std::int64_t least = 0,
                           std::int64_t most = std::numeric_limits<std::int32_t>::max());
bool parse_bool(std::string_view text, std::string_view what);
// "4x4x2" as its positive lengths.
std::vector<int> parse_lengths(std::string_view text, std::string_view what);

// Users' text, made safe for a terminal or a message: control characters and bytes that are not UTF-8 become
// ?.
std::string printable(std::string_view text);

// "1 node", "2 nodes".
std::string counted(std::int64_t count, std::string_view noun);

}  // namespace tessera
