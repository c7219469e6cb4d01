#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <optional>
#include <thread>
#include <utility>

#include "hw/text/error.h"
#include "runjob/mapping/support/parallel.h"
#include "runjob/mapping/traffic.h"

namespace tessera::mapping {
namespace {

constexpr int kMostListedRanks = 2048;  // up to here even a full matrix is kept as a graph
constexpr int kMostMatrixRanks = 32768;
constexpr std::int64_t kMostMessages = std::int64_t{1} << 28;

// Zeros that cost no memory until they are written, in huge pages where the kernel has them.
class Zeros {
 public:
  explicit Zeros(std::size_t count)
      : size_(count * sizeof(std::uint32_t)),
        memory_(mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (memory_ == MAP_FAILED) throw std::bad_alloc();
    madvise(memory_, size_, MADV_HUGEPAGE);
  }
  Zeros(const Zeros&) = delete;
  Zeros& operator=(const Zeros&) = delete;
  ~Zeros() { munmap(memory_, size_); }

  // Has the kernel supply the pages, which can take as long as parsing what goes into them.
  void fault_in(const std::stop_token& stop) const {
    constexpr std::size_t kStep = 4 << 20;
    for (std::size_t at = 0; at < size_ && !stop.stop_requested(); at += kStep)
      madvise(static_cast<char*>(memory_) + at, std::min(kStep, size_ - at), MADV_POPULATE_WRITE);
  }

  std::uint32_t& operator[](std::size_t at) const { return static_cast<std::uint32_t*>(memory_)[at]; }

 private:
  std::size_t size_;
  void* memory_;
};

}  // namespace

// Entries are split into two 32-bit halves, and the upper halves are untouched until one is needed.
class Tally::Matrix {
 public:
  // Rows are padded, since a column of rows whose length is a power of two falls into one cache set.
  explicit Matrix(int ranks)
      : ranks_(ranks), pitch_(ranks | 16), low_(pitch_ * ranks), high_(pitch_ * ranks) {}

  void add(int from, int to, double bytes) {
    const auto whole = static_cast<Bytes>(bytes);
    if (bytes < 1000 && static_cast<double>(whole) != bytes) {
      throw BadInput("{} is a fraction; scale a dense matrix of over {} ranks to whole bytes", bytes,
                     kMostListedRanks);
    }
    if (set(from, to, get(from, to) + whole)) wide_ = true;
  }

  // For a row that is still empty. Returns its sum, or nothing unless all entries are small whole numbers.
  TESSERA_VECTORIZED std::optional<Bytes> fill_row(int from, std::span<const double> bytes) {
    std::uint32_t* row = &low_[from * pitch_];
    Bytes sum = 0;
    int odd = 0;
    for (std::size_t to = 0; to < bytes.size(); ++to)
      odd |= static_cast<int>(bytes[to] < 0) | static_cast<int>(bytes[to] > INT32_MAX) |
             static_cast<int>(row[to] != 0);
    if (odd != 0) return std::nullopt;
    for (const double entry : bytes) odd |= static_cast<int>(static_cast<int>(entry) != entry);
    if (odd != 0) return std::nullopt;
    for (std::size_t to = 0; to < bytes.size(); ++to) sum += row[to] = static_cast<int>(bytes[to]);
    return sum - std::exchange(row[from], 0);
  }

  // Puts the sum of the two directions, times `factor`, into both.
  void mirror(int factor) {
    constexpr int kTile = 32;
    std::atomic<bool> wide = wide_;
    in_parallel(0, (ranks_ + kTile - 1) / kTile, [&](int band) {
      const int top = band * kTile;
      for (int left = 0; left <= top; left += kTile) {
        for (int i = top; i < std::min(top + kTile, ranks_); ++i) {
          for (int j = left; j < std::min(left + kTile, i); ++j) {
            const Bytes both = factor * (get(i, j) + get(j, i));
            set(i, j, both);
            if (set(j, i, both)) wide.store(true, std::memory_order_relaxed);
          }
        }
      }
    });
    wide_ = wide;
  }

  TESSERA_VECTORIZED void copy_row(int rank, std::span<Bytes> row) const {
    std::copy_n(&low_[rank * pitch_], row.size(), row.data());
    if (!wide_) return;
    for (std::size_t peer = 0; peer < row.size(); ++peer)
      row[peer] |= Bytes{high_[rank * pitch_ + peer]} << 32;
  }

 private:
  Bytes get(int i, int j) const {
    return low_[i * pitch_ + j] | (wide_ ? Bytes{high_[i * pitch_ + j]} << 32 : 0);
  }

  // Returns whether it needed the upper half.
  bool set(int i, int j, Bytes bytes) {
    low_[i * pitch_ + j] = static_cast<std::uint32_t>(bytes);
    if (bytes >> 32 == 0) return false;  // entries only grow
    high_[i * pitch_ + j] = static_cast<std::uint32_t>(bytes >> 32);
    return true;
  }

  int ranks_;
  std::size_t pitch_;
  Zeros low_, high_;
  bool wide_ = false;
  std::jthread pager_{[this](const std::stop_token& stop) { low_.fault_in(stop); }};
};

Tally::Tally(std::int64_t ranks, Flow flow, std::int64_t expected)
    : ranks_(Traffic::checked_ranks(ranks)), flow_(flow) {
  if (outgrows_list(expected)) {
    become_dense();
  } else {
    messages_.reserve(expected);
  }
}

Tally::Tally(Tally&&) noexcept = default;
Tally::~Tally() = default;

bool Tally::outgrows_list(std::int64_t messages) const {
  return messages > kMostMessages ||
         (ranks_ > kMostListedRanks && messages > std::int64_t{ranks_} * ranks_ / 16);
}

void Tally::become_dense() {
  if (ranks_ > kMostMatrixRanks) {
    throw BadInput("too large: the limit is {} entries, or any number among up to {} ranks", kMostMessages,
                   kMostMatrixRanks);
  }
  matrix_ = std::make_unique<Matrix>(ranks_);
  for (const auto& [from, to, bytes] : std::exchange(messages_, {})) matrix_->add(from, to, bytes);
}

void Tally::add(int from, int to, double bytes) {
  if (!(bytes >= 0)) throw BadInput("{} bytes: traffic cannot be negative", bytes);
  if (from == to || bytes == 0) return;
  total_ += flow_ == Flow::both_ways ? 2 * bytes : bytes;
  if (total_ > static_cast<double>(kMostBytes)) Traffic::too_many_bytes();
  if (matrix_) return matrix_->add(from, to, bytes);
  messages_.push_back({from, to, bytes});
  if (outgrows_list(std::ssize(messages_))) become_dense();
}

void Tally::add_row(int from, std::span<const double> bytes) {
  if (const auto sum = matrix_ && flow_ == Flow::one_way ? matrix_->fill_row(from, bytes) : std::nullopt) {
    total_ += static_cast<double>(*sum);
    if (total_ > static_cast<double>(kMostBytes)) Traffic::too_many_bytes();
    return;
  }
  for (int to = 0; to < ranks_; ++to) add(from, to, bytes[to]);
}

double Tally::scale() const {
  constexpr double kPreciseTotal = 1e12;
  const bool whole = std::all_of(messages_.begin(), messages_.end(), [](const Message& message) {
    return message.bytes == static_cast<double>(static_cast<Bytes>(message.bytes));
  });
  return whole ? 1 : std::pow(10, std::clamp(std::floor(std::log10(kPreciseTotal / total_)), 0.0, 300.0));
}

// Two counting sorts: the first lists each message at both its ends, and reading that list in order
// delivers every rank's edges sorted by peer, with repeats side by side.
Traffic Tally::sparse_traffic() {
  struct Half {
    int peer;
    bool received;
    Bytes bytes;
  };
  const double factor = scale();
  std::vector<std::size_t> first(ranks_ + 1);
  for (const Message& message : messages_) ++first[message.from + 1], ++first[message.to + 1];
  std::partial_sum(first.begin(), first.end(), first.begin());
  std::vector<Half> halves(first.back());
  std::vector<std::size_t> next = first;
  for (const auto& [from, to, amount] : std::exchange(messages_, {})) {
    const Bytes bytes = std::max<Bytes>(1, std::llrint(amount * factor)) * (flow_ == Flow::both_ways ? 2 : 1);
    halves[next[from]++] = {to, false, bytes};
    halves[next[to]++] = {from, true, bytes};
  }
  std::vector<Edge> edges(halves.size());
  std::vector<Bytes> sent(flow_ == Flow::one_way ? halves.size() : 0);
  next = first;
  for (int rank = 0; rank < ranks_; ++rank) {
    for (std::size_t at = first[rank]; at < first[rank + 1]; ++at) {
      const auto [peer, received, bytes] = halves[at];
      if (next[peer] == first[peer] || edges[next[peer] - 1].peer != rank) edges[next[peer]++].peer = rank;
      edges[next[peer] - 1].bytes += bytes;
      if (received && !sent.empty()) sent[next[peer] - 1] += bytes;
    }
  }
  std::size_t kept = 0;
  for (int rank = 0; rank < ranks_; ++rank) {
    for (std::size_t at = std::exchange(first[rank], kept); at < next[rank]; ++at, ++kept) {
      edges[kept] = edges[at];
      if (!sent.empty()) sent[kept] = sent[at];
    }
  }
  first.back() = kept;
  edges.resize(kept);
  Traffic traffic(Graph(std::move(first), std::move(edges)));
  traffic.sent_ = std::move(sent);
  traffic.scale_ = factor;
  return traffic;
}

Traffic Tally::finish() && {
  if (!matrix_) return sparse_traffic();
  matrix_->mirror(flow_ == Flow::both_ways ? 2 : 1);
  const std::shared_ptr<const Matrix> matrix = std::move(matrix_);
  return Traffic::from_rows(ranks_,
                            [matrix](int rank, std::span<Bytes> row) { matrix->copy_row(rank, row); });
}

}  // namespace tessera::mapping
