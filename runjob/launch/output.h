#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "runjob/launch/job.h"
#include "runjob/launch/system/poller.h"

namespace tessera::launch {

// Text on its way to the caller's descriptors, in order. A reader that stalls never blocks the launcher,
// which must still heed signals and the clock.
class Outbox {
 public:
  void add(int fd, std::string_view text);
  void watch(Poller& poller);

  bool is_empty() const { return pieces_.empty(); }
  bool is_full() const;
  // Why text was dropped, as an errno value, or 0.
  int error() const { return error_; }

 private:
  struct Piece {
    int fd;
    std::string text;
  };
  void write();

  std::deque<Piece> pieces_;
  std::size_t written_ = 0;  // of the first piece
  std::size_t size_ = 0;
  int error_ = 0;
};

// Labels one stream of one rank, and passes it on in whole lines so that no other rank's text splits them.
class LineGatherer {
 public:
  // If `eager`, an unfinished line is passed on too, as a prompt must be.
  LineGatherer(const Rank::Stream& stream, bool eager, Outbox& outbox)
      : stream_(stream), eager_(eager), outbox_(outbox) {}

  void add(std::string_view text);
  void finish();

 private:
  void pass(std::string_view text);

  const Rank::Stream& stream_;
  bool eager_;
  Outbox& outbox_;
  std::string unfinished_;
  bool in_line_ = false;  // its label and start have been passed on
};

}  // namespace tessera::launch
