#include "control/jobfile/signal.h"

#include <csignal>
#include <cstring>

#include "hw/text/error.h"
#include "hw/text/words.h"

namespace tessera::jobfile {

int signal_named(std::string_view name) {
  if (to_integer(name)) return static_cast<int>(parse_integer(name, "a signal", 1, SIGRTMAX));
  for (int number = 1; number < SIGRTMIN; ++number) {
    const char* known = ::sigabbrev_np(number);
    if (known != nullptr && (same_word(name, known) || same_word(name, std::string("SIG") + known)))
      return number;
  }
  throw BadInput("there is no signal '{}'", name);
}

int task_signal_named(std::string_view name) {
  const int signal = signal_named(name);
  for (const int own : {SIGINT, SIGXCPU, SIGSTOP, SIGCHLD, SIGPIPE, SIGTTIN, SIGTTOU, SIGWINCH, SIGURG}) {
    if (signal == own)
      throw BadInput("srun does not pass SIG{} on to its tasks; use another, such as USR1",
                     ::sigabbrev_np(own));
  }
  return signal;
}

Warning Warning::parse(std::string_view text) {
  constexpr std::int64_t kMostSeconds = 65535;  // as in Slurm
  Warning warning;
  if (const std::size_t colon = text.find(':'); colon != text.npos) {
    if (!same_word(text.substr(0, colon), "B"))
      throw BadInput("--signal={} is not supported; give [B:]SIGNAL[@SECONDS]", text);
    warning.to_script = true;
    text.remove_prefix(colon + 1);
  }
  if (const std::size_t at = text.find('@'); at != text.npos) {
    warning.seconds_ahead = parse_integer(text.substr(at + 1), "the seconds of --signal", 0, kMostSeconds);
    text = text.substr(0, at);
  }
  warning.signal = warning.to_script ? signal_named(text) : task_signal_named(text);
  return warning;
}

}  // namespace tessera::jobfile
