#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "db/records.h"

namespace tessera::scheduler {

struct Job;

enum class Stage : std::uint8_t {
  waiting,
  overdue,
  sharing,   // the drain that another wide job had
  promised,  // it has been at the head
};

// The greater goes first.
struct Rank {
  int priority = 0;
  Stage stage = Stage::waiting;
  double score = 0;
  db::JobId id;

  bool operator<(const Rank& other) const {
    if (priority != other.priority) return priority < other.priority;
    if (stage != other.stage) return stage < other.stage;
    return score != other.score ? score < other.score : other.id < id;
  }
};

struct Candidate {
  Rank rank;
  db::Time duration = 0;
  Job* job = nullptr;

  bool operator<(const Candidate& other) const { return rank < other.rank; }
};

// The candidates of one pass, best first. They come in groups that ask for the same hardware, and one that
// cannot start takes the like of its group with it. Most groups go at the first try, so nothing is sorted:
// the groups are a heap, and a group becomes one only when a job of it starts.
class Walk {
 public:
  void clear();
  void add(const Candidate& candidate) { candidates_.push_back(candidate); }
  // Makes a group of those added since the last one.
  void close_group();
  void add_alone(const Candidate& candidate) {
    add(candidate);
    close_group();
  }

  bool done() const { return groups_.empty(); }
  const Candidate& best() const { return groups_.front().best; }

  // Each of these moves on from the best.
  void drop_best();
  void replace_best(const Candidate& successor);
  void drop_group_from(db::Time duration);  // those that last so long or longer; the best must be one

 private:
  struct Group {
    Candidate best;
    std::uint32_t first = 0;
    std::uint32_t count = 0;
    bool is_heap = false;

    bool operator<(const Group& other) const { return best < other.best; }
  };

  std::span<Candidate> members(const Group& group) { return {candidates_.data() + group.first, group.count}; }
  Group take_best_group();
  Group take_best();
  void put(Group group);

  std::vector<Candidate> candidates_;
  std::vector<Group> groups_;
  std::uint32_t grouped_ = 0;  // candidates
};

}  // namespace tessera::scheduler
