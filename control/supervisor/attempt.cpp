#include "control/supervisor/attempt.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>

#include <array>

#include "hw/text/words.h"

namespace tessera::supervisor {
namespace {

constexpr std::size_t kLongestRecord = 4096;

// "CAUSE STATUS TIME\nREASON\n"
std::optional<Outcome> parse_outcome(std::string_view text) {
  const std::size_t line_end = text.find('\n');
  const std::vector<std::string_view> words = split(text.substr(0, line_end));
  if (!text.ends_with('\n') || words.size() != 3) return std::nullopt;
  return Outcome{static_cast<Outcome::Cause>(words[0].front()),
                 static_cast<int>(to_integer(words[1]).value_or(1)), to_integer(words[2]).value_or(0),
                 printable(trim(text.substr(line_end)))};
}

// The supervisor that has the file, or 0 once we have the lock. A daemon's lock lasts only a moment.
int lock_unless_supervised(const Descriptor& file, short type) {
  for (;; ::sched_yield()) {
    struct flock lock = {.l_type = type};
    if (::fcntl(file.get(), F_SETLK, &lock) == 0) return 0;
    if (errno != EAGAIN && errno != EACCES) checked(-1, "locking an attempt");
    checked(::fcntl(file.get(), F_GETLK, &lock), "locking an attempt");
    if (lock.l_type == F_WRLCK) return lock.l_pid;
  }
}

}  // namespace

Attempt::Attempt(const StateFolder& folder, db::JobId job, std::uint32_t number)
    : path_(fmt::format("{}/{}.{}", folder.attempts(), job.text(), number)) {}

Attempt::Finding Attempt::look() const {
  const Descriptor file(
      checked(::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600), path_));
  // Our own lock keeps a supervisor from beginning or ending between this look and the reading.
  if (const int supervisor = lock_unless_supervised(file, F_RDLCK))
    return {.supervisor = supervisor, .begun = true};
  std::array<char, kLongestRecord> text;
  const ssize_t size = checked(::read(file.get(), text.data(), text.size()), path_);
  return {.begun = size != 0, .outcome = parse_outcome({text.data(), static_cast<std::size_t>(size)})};
}

void Attempt::remove() const {
  ::unlink(script().c_str());
  ::unlink(path_.c_str());
}

bool Attempt::claim() {
  claimed_ = Descriptor(::open(path_.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW));
  // Growing the file needs no room on the disk.
  return claimed_ && lock_unless_supervised(claimed_, F_WRLCK) == 0 &&
         ::lseek(claimed_.get(), 0, SEEK_END) == 0 && ::ftruncate(claimed_.get(), 1) == 0;
}

bool Attempt::record(const Outcome& outcome) const {
  const std::string text = fmt::format("{} {} {}\n{}\n", static_cast<char>(outcome.cause), outcome.status,
                                       outcome.time, outcome.reason.substr(0, kLongestRecord / 2));
  return std::cmp_equal(::pwrite(claimed_.get(), text.data(), text.size(), 0), text.size());
}

}  // namespace tessera::supervisor
