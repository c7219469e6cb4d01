#include "runjob/launch/verdict.h"

#include <fmt/core.h>
#include <sys/wait.h>

#include <cstring>

#include "runjob/launch/system/process.h"

namespace tessera::launch {
namespace {

Outcome end_of(std::size_t rank, int wait_status) {
  const int status = shell_status(wait_status);
  if (!WIFSIGNALED(wait_status))
    return {status, 0, fmt::format("rank {} exited with status {}", rank, status)};
  const int signal = WTERMSIG(wait_status);
  if (signal == SIGPIPE)
    return {status, signal};  // as shells do, say nothing of a reader that has had enough
  return {status, signal,
          fmt::format("rank {} was ended by signal {} ({})", rank, signal, ::strsignal(signal))};
}

}  // namespace

int Verdict::add(std::size_t rank, int wait_status) {
  const Outcome end = end_of(rank, wait_status);
  if (end.status == 0) return 0;
  if (outcome_.status == 0 || (manners_ == Manners::slurm && end.status > outcome_.status)) outcome_ = end;
  if (manners_ == Manners::slurm) return 0;
  if (manners_ == Manners::slurm_strict || end.signal != 0) return SIGKILL;
  return end.status == 1 ? SIGTERM : 0;
}

}  // namespace tessera::launch
