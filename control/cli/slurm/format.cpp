#include "control/cli/slurm/format.h"

#include <algorithm>

#include "hw/text/duration.h"
#include "hw/text/error.h"
#include "hw/text/words.h"

namespace tessera::cli::slurm {

// Takes "[.][digits]" off the front of the text.
std::string_view Format::Piece::read_width(std::string_view text) {
  constexpr int kWidest = 4096;
  right = text.starts_with('.');
  if (right || text.starts_with('-') || text.starts_with('#')) text.remove_prefix(1);
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  width = digits == 0 ? 0 : parse_integer(text.substr(0, digits), "the width of a field", 0, kWidest);
  return text.substr(digits);
}

void Format::Piece::add(std::string& text, std::string_view value) const {
  const std::string shown = printable(width == 0 ? value : value.substr(0, width));
  const std::size_t padding = width - std::min(width, shown.size());
  text.append(right ? padding : 0, ' ').append(shown).append(right ? 0 : padding, ' ').append(suffix);
}

Format Format::of_letters(std::string_view text, std::span<const Field> fields) {
  if (text == "%all") throw BadInput("%all is not supported; --json prints every field");
  Format format;
  format.pieces_.emplace_back();
  while (!text.empty()) {
    if (!text.starts_with('%') || text.starts_with("%%")) {
      format.pieces_.back().suffix += text.front();
      text.remove_prefix(text.starts_with("%%") ? 2 : 1);
      continue;
    }
    Piece& piece = format.pieces_.emplace_back();
    text = piece.read_width(text.substr(1));
    const auto field = std::ranges::find(fields, text.empty() ? '%' : text.front(), &Field::letter);
    if (field == fields.end()) throw BadInput("the field %{} is not supported", text.substr(0, 1));
    piece.field = &*field;
    text.remove_prefix(1);
  }
  return format;
}

Format Format::of_names(std::string_view text, std::span<const Field> fields) {
  constexpr std::size_t kUsualWidth = 20;
  Format format;
  for (const std::string_view item : split(text, ",")) {
    const std::string_view name = item.substr(0, item.find(':'));
    const auto field =
        std::ranges::find_if(fields, [&](const Field& known) { return same_word(known.name, name); });
    if (field == fields.end()) throw BadInput("the field {} is not supported", name);
    Piece& piece = format.pieces_.emplace_back(Piece{&*field, kUsualWidth});
    if (name.size() < item.size()) piece.suffix = piece.read_width(item.substr(name.size() + 1));
  }
  return format;
}

std::string Format::letters() const {
  std::string letters;
  for (const Piece& piece : pieces_) {
    if (piece.field != nullptr) letters += piece.field->letter;
  }
  return letters;
}

void Format::add_heading(std::string& text) const {
  for (const Piece& piece : pieces_) piece.add(text, piece.field != nullptr ? piece.field->heading : "");
  text += '\n';
}

void Format::add_line(std::string& text, const std::function<std::string(char)>& value_of) const {
  for (const Piece& piece : pieces_)
    piece.add(text, piece.field != nullptr ? value_of(piece.field->letter) : "");
  text += '\n';
}

std::string span_text(std::int64_t seconds) {
  std::string text = duration_text(seconds);
  if (text.find('-') != std::string::npos) return text;
  if (text.starts_with("00:")) text.erase(0, 3);
  return text.erase(0, text.starts_with('0') ? 1 : 0);
}

}  // namespace tessera::cli::slurm
