#include "hw/text/source.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "hw/text/reading.h"

namespace tessera {

Source read_source(const std::string& path, std::size_t limit) {
  const File file = open_input(path);
  Source source{input_name(path), {}};
  std::array<char, 1 << 16> chunk;
  while (const std::size_t got = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    source.text.append(chunk.data(), got);
    if (source.text.size() > limit) throw BadInput("{}: larger than the limit of {} MiB", path, limit >> 20);
  }
  if (std::ferror(file.get())) throw BadInput("{}: {}", path, std::strerror(errno));
  tidy(source);
  return source;
}

void tidy(Source& source) {
  std::string& text = source.text;
  if (text.starts_with("\x1F\x8B")) throw BadInput("{}: this is compressed; gunzip it first", source.name);
  if (const std::size_t nul = text.find('\0'); nul != std::string::npos) {
    throw BadInput("{}:{}: this is not plain text (it has NUL bytes, as UTF-16 does); save it as UTF-8",
                   source.name, 1 + std::count(text.data(), text.data() + nul, '\n'));
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  std::size_t kept = text.find('\r');
  if (kept == std::string::npos) return;
  for (std::size_t i = kept; i < text.size(); ++i) {
    if (text[i] != '\r' || text[i + 1] != '\n') text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
}

std::vector<Line> lines_of(const Source& source) {
  constexpr std::size_t kMostLines = std::size_t{1} << 25;
  const std::size_t count = std::ranges::count(source.text, '\n');
  if (count > kMostLines) throw BadInput("{}: longer than the limit of {} lines", source.name, kMostLines);
  std::vector<Line> lines;
  lines.reserve(count + 1);
  for (std::string_view rest = source.text; !rest.empty();) {
    const std::size_t end = std::min(rest.find('\n'), rest.size());
    lines.push_back({source.name, lines.size() + 1, rest.substr(0, end)});
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  return lines;
}

}  // namespace tessera
