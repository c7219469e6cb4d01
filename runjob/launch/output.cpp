#include "runjob/launch/output.h"

#include <sys/stat.h>

#include <cerrno>
#include <climits>

namespace tessera::launch {
namespace {

constexpr std::size_t kMostHeld = std::size_t{1} << 20;  // by the outbox, and of one unfinished line

bool is_writable(int fd) {
  pollfd asked{fd, POLLOUT};
  return ::poll(&asked, 1, 0) > 0;
}

bool is_file(int fd) {
  struct stat status {};
  return ::fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
}

// A writable pipe takes PIPE_BUF bytes without blocking, and keeps them together.
std::string_view pipe_portion(std::string_view text) {
  if (text.size() <= PIPE_BUF) return text;
  const std::size_t end = text.rfind('\n', PIPE_BUF - 1);
  return text.substr(0, end == std::string_view::npos ? PIPE_BUF : end + 1);
}

}  // namespace

void Outbox::add(int fd, std::string_view text) {
  if (text.empty()) return;
  const bool being_written = pieces_.size() == 1 && written_ > 0;
  if (is_empty() || being_written || pieces_.back().fd != fd) pieces_.push_back({fd});
  pieces_.back().text += text;
  size_ += text.size();
}

bool Outbox::is_full() const { return size_ > kMostHeld; }

void Outbox::watch(Poller& poller) {
  if (!is_empty()) poller.on_writable(pieces_.front().fd, [this] { write(); });
}

void Outbox::write() {
  while (!is_empty()) {
    const auto& [fd, text] = pieces_.front();
    for (const bool file = is_file(fd); written_ < text.size();) {
      if (!is_writable(fd)) return;
      const std::string_view rest = std::string_view(text).substr(written_);
      const std::string_view portion = file ? rest : pipe_portion(rest);
      const ssize_t done = ::write(fd, portion.data(), portion.size());
      if (done < 0 && errno == EAGAIN) return;
      if (done < 0) error_ = errno;
      written_ += done < 0 ? rest.size() : done;
    }
    size_ -= text.size();
    written_ = 0;
    pieces_.pop_front();
  }
}

void LineGatherer::add(std::string_view text) {
  const bool whole = eager_ || unfinished_.size() + text.size() > kMostHeld;
  const std::size_t ready = whole ? text.size() : text.rfind('\n') + 1;
  if (ready > 0) {
    pass(unfinished_);
    pass(text.substr(0, ready));
    unfinished_.clear();
  }
  unfinished_ += text.substr(ready);
}

void LineGatherer::finish() {
  pass(unfinished_);
  unfinished_.clear();
  if (in_line_) pass("\n");
}

void LineGatherer::pass(std::string_view text) {
  if (stream_.label.empty()) return outbox_.add(stream_.fd, text);
  while (!text.empty()) {
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    if (!in_line_) outbox_.add(stream_.fd, stream_.label);
    outbox_.add(stream_.fd, line);
    in_line_ = !line.ends_with('\n');
    text.remove_prefix(line.size());
  }
}

}  // namespace tessera::launch
