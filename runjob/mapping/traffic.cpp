#include "runjob/mapping/traffic.h"

#include <algorithm>
#include <utility>

#include "hw/text/error.h"
#include "runjob/mapping/support/parallel.h"
#include "runjob/mapping/support/random.h"

namespace tessera::mapping {
namespace {

// A row's sum, the union of its entries' bits, and its product with a vector, all modulo 2^64.
struct Digest {
  std::uint64_t sum = 0, bits = 0, product = 0;
};

TESSERA_VECTORIZED Digest digest(std::span<const Bytes> row, const std::uint32_t* factors) {
  std::uint64_t sum = 0, bits = 0, product = 0;
  for (std::size_t peer = 0; peer < row.size(); ++peer) {
    const auto bytes = static_cast<std::uint64_t>(row[peer]);
    sum += bytes;
    bits |= bytes;
    product += bytes * factors[peer];
  }
  return {sum, bits, product};
}

}  // namespace

int Traffic::checked_ranks(std::int64_t ranks) {
  if (ranks < 1 || ranks > kMostRanks) throw BadInput("{} ranks: a job has from 1 to {}", ranks, kMostRanks);
  return static_cast<int>(ranks);
}

void Traffic::too_many_bytes() { throw BadInput("the traffic adds up to more than the limit of 2^60 bytes"); }

Traffic::Traffic(Graph graph) : ranks_(checked_ranks(graph.size())), graph_(std::move(graph)) {
  for (const Edge& edge : graph_.edges()) {
    if (edge.bytes > 2 * kMostBytes - total_) too_many_bytes();
    total_ += edge.bytes;
  }
  total_ /= 2;
}

// M is symmetric only if 1·Mx = x·M1, which for a random x is as good as a proof that each rank's row and
// column have the same sum. That catches one-way rows without holding more than one of them.
Traffic Traffic::from_rows(int ranks, Rows rows, int threads) {
  Traffic traffic;
  traffic.ranks_ = checked_ranks(ranks);
  traffic.rows_ = std::move(rows);
  std::vector<std::uint32_t> factors(ranks);
  std::generate(factors.begin(), factors.end(), [random = Random(1)]() mutable { return random.next(); });
  std::vector<Digest> digests(ranks);
  in_ranges(threads, ranks, [&](int, int begin, int end) {
    std::vector<Bytes> row(ranks);
    for (int rank = begin; rank < end; ++rank) {
      traffic.row(rank, row);
      digests[rank] = digest(row, factors.data());
    }
  });
  std::uint64_t skew = 0, total = 0;
  for (int rank = 0; rank < ranks; ++rank) {
    const auto [sum, bits, product] = digests[rank];
    if (bits >> 63 != 0) throw BadInput("the row of rank {} has a negative entry", rank);
    if (bits > ~std::uint64_t{0} / ranks || sum > 2 * kMostBytes - total) too_many_bytes();
    total += sum;
    skew += product - sum * factors[rank];
  }
  if (skew != 0) throw BadInput("the rows are not symmetric: each entry must hold both directions together");
  traffic.total_ = static_cast<Bytes>(total / 2);
  return traffic;
}

void Traffic::row(int rank, std::span<Bytes> row) const {
  rows_(rank, row);
  row[rank] = 0;
}

void Traffic::each_sender(const std::function<void(int, std::span<const Edge>)>& visit) const {
  std::vector<Edge> sent;
  std::vector<Bytes> entries(is_dense() ? ranks_ : 0);
  std::size_t edge = 0;
  for (int rank = 0; rank < ranks_; ++rank) {
    const auto half = [rank](int peer, Bytes bytes) { return (bytes + (rank < peer ? 1 : 0)) / 2; };
    const auto send = [&](int peer, Bytes bytes) {
      if (bytes > 0) sent.push_back({peer, bytes});
    };
    sent.clear();
    if (is_dense()) {
      row(rank, entries);
      for (int peer = 0; peer < ranks_; ++peer) send(peer, half(peer, entries[peer]));
    } else {
      for (const auto& [peer, bytes] : graph_.edges(rank))
        send(peer, sent_.empty() ? half(peer, bytes) : sent_[edge++]);
    }
    visit(rank, sent);
  }
}

}  // namespace tessera::mapping
