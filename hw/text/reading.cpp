#include "hw/text/reading.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "hw/text/words.h"

namespace tessera {

File open_input(const std::string& path) {
  File file(std::fopen(path == "-" ? "/dev/stdin" : path.c_str(), "rbe"), std::fclose);
  if (!file) throw BadInput("{}: {}", path, std::strerror(errno));
  return file;
}

std::string input_name(const std::string& path) { return path == "-" ? "standard input" : path; }

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string_view uncommented(std::string_view text) { return trim(text.substr(0, text.find('#'))); }

std::string excerpt(std::string_view text, std::size_t longest) {
  if (text.size() <= longest) return printable(text);
  while (longest > 0 && (text[longest] & 0xC0) == 0x80) --longest;  // not within a UTF-8 character
  return printable(text.substr(0, longest)) + "...";
}

}  // namespace tessera
