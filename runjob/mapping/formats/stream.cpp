#include "runjob/mapping/formats/stream.h"

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace tessera::mapping {

LineStream::LineStream(const std::string& path)
    : file_(open_input(path)), chunk_{input_name(path), {}}, line_{chunk_.name, 0, {}} {}

bool LineStream::refill() {
  constexpr std::size_t kChunk = 1 << 17, kLongestLine = 1 << 24;
  std::string& text = chunk_.text;
  text = carried_;
  std::size_t whole = 0;
  while (whole == 0 && !std::feof(file_.get())) {
    const std::size_t held = text.size();
    if (held > kLongestLine)
      throw BadInput("{}:{}: the line is longer than 16 MiB", chunk_.name, line_.number + 1);
    text.resize(held + kChunk);
    text.resize(held + std::fread(&text[held], 1, kChunk, file_.get()));
    if (std::ferror(file_.get())) throw BadInput("{}: {}", chunk_.name, std::strerror(errno));
    // A CR at the very end may be half of a CRLF.
    whole = text.find_last_of("\r\n", text.size() - (text.ends_with('\r') ? 2 : 1)) + 1;
  }
  if (std::feof(file_.get())) whole = text.size();
  carried_.assign(text, whole);
  text.resize(whole);
  // tidy() counts lines from the chunk's start, so later on a NUL is left for the parser to report.
  if (line_.number > 0 && text.find('\0') != std::string::npos)
    std::replace(text.begin(), text.end(), '\0', '?');
  tidy(chunk_);
  if (!text.empty() && !text.ends_with('\n')) text += '\n';
  rest_ = text;
  return !rest_.empty();
}

}  // namespace tessera::mapping
