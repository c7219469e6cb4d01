#include "hw/bgq/location.h"

#include <array>
#include <cctype>

#include "hw/bgq/midplane.h"

namespace tessera::hw::bgq {
namespace {

// Capitals stand for themselves, and each small letter for one digit of a field.
struct Form {
  std::string_view name;
  std::string_view pattern;
};
constexpr std::array<Form, 8> kForms{{{"rack", "Rrc"},
                                      {"midplane", "Rrc-Mm"},
                                      {"node_board", "Rrc-Mm-Nnn"},
                                      {"node", "Rrc-Mm-Nnn-Jjj"},
                                      {"cable", "d_Rrc-Mm"},
                                      {"io_drawer", "Rrc-Ii"},
                                      {"io_node", "Rrc-Ii-Jjj"},
                                      {"io_link", "IO_Rrc-Mm-Nnn-Jjj"}}};

// The digits of a field, or nothing for a character that stands for itself.
constexpr std::string_view digits_of(char symbol) {
  switch (symbol) {
    case 'r':
    case 'c': return "0123456789ABCDEFGHIJKLMNOPQRSTUV";
    case 'm': return "01";
    case 'n':
    case 'j': return "0123456789";
    case 'd': return "ABCD";
    case 'i': return "CDEF";
    default: return {};
  }
}

int& field_of(Location& location, char symbol) {
  switch (symbol) {
    case 'r': return location.slot.row;
    case 'c': return location.slot.column;
    case 'm': return location.slot.half;
    case 'j': return location.card;
    default: return location.part;
  }
}

bool matches(std::string_view text, std::string_view pattern, Location& location) {
  if (text.size() != pattern.size()) return false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto c = static_cast<char>(std::toupper(static_cast<unsigned char>(text[i])));
    const std::string_view digits = digits_of(pattern[i]);
    if (digits.empty() ? c != pattern[i] : digits.find(c) == std::string_view::npos) return false;
    if (digits.empty()) continue;
    int& field = field_of(location, pattern[i]);
    field = static_cast<int>(field * digits.size() + digits.find(c));
  }
  return location.part < kBoards && location.card < kBoardNodes;
}

}  // namespace

std::optional<Location> Location::parse(std::string_view text) {
  for (std::size_t kind = 0; kind < kForms.size(); ++kind) {
    Location location{static_cast<Kind>(kind)};
    if (matches(text, kForms[kind].pattern, location)) return location;
  }
  return std::nullopt;
}

std::string Location::text() const {
  std::string text(kForms[static_cast<int>(kind)].pattern);
  Location rest = *this;
  for (auto symbol = text.rbegin(); symbol != text.rend(); ++symbol) {
    const std::string_view digits = digits_of(*symbol);
    if (digits.empty()) continue;
    int& field = field_of(rest, *symbol);
    *symbol = digits[field % digits.size()];
    field /= static_cast<int>(digits.size());
  }
  return text;
}

std::string_view Location::kind_name() const { return kForms[static_cast<int>(kind)].name; }

}  // namespace tessera::hw::bgq
