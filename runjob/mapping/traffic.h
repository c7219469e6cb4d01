#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "runjob/mapping/graph.h"

namespace tessera::mapping {

inline constexpr int kMostRanks = 1 << 23;
inline constexpr Bytes kMostBytes = Bytes{1} << 60;  // of a whole job

// The bytes that the ranks of a job exchange. It never changes, so threads may share it.
//
// Sparse traffic is a graph. Dense traffic is a function that yields one row at a time, because a matrix of
// 100,000 ranks has ten billion entries and its owner can often compute them sooner than store them.
class Traffic {
 public:
  // Fills in what `rank` exchanges with each rank, both directions together, so that entry j of row i
  // equals entry i of row j. A row is asked for several times, in any order and from several threads.
  using Rows = std::function<void(int rank, std::span<Bytes> row)>;

  // Reads each row once, and throws BadInput unless they are symmetric and nowhere negative.
  static Traffic from_rows(int ranks, Rows rows, int threads = 0);
  explicit Traffic(Graph graph);

  int ranks() const { return ranks_; }
  Bytes total() const { return total_; }
  // Fractional input is multiplied by this power of ten, and so is every figure that comes from it.
  double scale() const { return scale_; }

  bool is_dense() const { return static_cast<bool>(rows_); }
  const Graph& graph() const { return graph_; }    // if it is sparse
  void row(int rank, std::span<Bytes> row) const;  // if it is dense; the rank's own entry is 0

  // Calls `visit` with each rank and what it sends, rank by rank. Dense traffic does not know the
  // direction, and is taken to flow equally both ways.
  void each_sender(const std::function<void(int rank, std::span<const Edge> sent)>& visit) const;

 private:
  friend class Tally;
  Traffic() = default;

  static int checked_ranks(std::int64_t ranks);
  [[noreturn]] static void too_many_bytes();

  int ranks_ = 0;
  Bytes total_ = 0;
  double scale_ = 1;
  Graph graph_;
  std::vector<Bytes> sent_;  // beside each edge of the graph; empty if half of it flows each way
  Rows rows_;
};

// Adds up messages into Traffic. Past 2,048 ranks it turns into a dense matrix once that is the smaller.
class Tally {
 public:
  enum class Flow : std::uint8_t { one_way, both_ways };

  // `expected` messages, if known, save it from growing. Throws BadInput past the limits, as add() does.
  explicit Tally(std::int64_t ranks, Flow flow = Flow::one_way, std::int64_t expected = 0);
  Tally(Tally&&) noexcept;
  ~Tally();

  // Both ranks must be in range. What a rank sends to itself is ignored.
  void add(int from, int to, double bytes);
  void add_row(int from, std::span<const double> bytes);  // to each rank
  Traffic finish() &&;

 private:
  struct Message {
    int from, to;
    double bytes;
  };
  class Matrix;

  bool outgrows_list(std::int64_t messages) const;
  void become_dense();
  double scale() const;
  Traffic sparse_traffic();

  int ranks_;
  Flow flow_;
  double total_ = 0;
  std::vector<Message> messages_;
  std::unique_ptr<Matrix> matrix_;
};

}  // namespace tessera::mapping
