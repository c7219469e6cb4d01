// A conjugate-gradient solver that reorders its own ranks while it runs.
//
//   runjob --np 64 : reorder             on the block's torus, wherever runjob put the ranks
//   mpirun -np 16 reorder tree:4x2 2     on a given target, which the ranks fill in order, two to a node
//
// The ranks form a square, and each holds a block of the matrix, as in NAS CG. After a few steps they gather
// what they have sent, ask the mapper, split a communicator with the new numbers, move their data and go on.
#include <mpi.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "hw/text/error.h"
#include "hw/text/words.h"
#include "runjob/mapping/formats/target_file.h"
#include "runjob/mapping/mapper.h"
#include "runjob/mapping/score.h"

namespace {

using namespace tessera;

constexpr int kWidth = 32;  // of a block
constexpr int kSteps = 4;   // before the reordering, and again after it
using Piece = std::array<double, kWidth>;

// All that belongs to a rank's number, and so must move with it.
struct Share {
  std::array<Piece, kWidth> block;
  Piece solution, residual, direction;  // the pieces for its column
};

class Solver {
 public:
  Solver() {
    MPI_Comm_dup(MPI_COMM_WORLD, &ranks_);
    MPI_Comm_rank(ranks_, &rank_);
    MPI_Comm_size(ranks_, &size_);
    side_ = 1 << std::countr_zero<unsigned>(size_) / 2;
    if (side_ * side_ != size_) throw BadInput("the ranks must number 4, 16, 64 or another power of 4");
    sent_.resize(size_);
    for (int i = 0; i < kWidth; ++i) {
      for (int j = 0; j < kWidth; ++j) {
        const int apart = std::abs((rank_ / side_ - rank_ % side_) * kWidth + i - j);
        share_.block[i][j] = 1.0 / (1 + apart * apart) + (apart == 0 ? 1 : 0);
      }
      share_.direction[i] = share_.residual[i] = 1 + (rank_ % side_ * kWidth + i) % 7;
    }
  }

  // Returns the residual's norm.
  double step() {
    auto& [block, solution, residual, direction] = share_;
    Piece product;
    for (int i = 0; i < kWidth; ++i)
      product[i] = std::inner_product(block[i].begin(), block[i].end(), direction.begin(), 0.0);
    sum_along_row(product);
    exchange(product, rank_ % side_ * side_ + rank_ / side_);
    const double before = dot(residual, residual), length = before / dot(direction, product);
    for (int i = 0; i < kWidth; ++i) solution[i] += length * direction[i], residual[i] -= length * product[i];
    const double after = dot(residual, residual);
    for (int i = 0; i < kWidth; ++i) direction[i] = residual[i] + after / before * direction[i];
    return std::sqrt(after);
  }

  // What has been sent since the last call, by the ranks' present numbers.
  mapping::Traffic gather_traffic() {
    std::vector<double> all(static_cast<std::size_t>(size_) * size_);
    MPI_Allgather(sent_.data(), size_, MPI_DOUBLE, all.data(), size_, MPI_DOUBLE, ranks_);
    sent_.assign(size_, 0);
    mapping::Tally tally(size_);
    for (int from = 0; from < size_; ++from) tally.add_row(from, std::span(all).subspan(from * size_, size_));
    return std::move(tally).finish();
  }

  // A number from each rank, in their present order.
  std::vector<int> gather(int own) const {
    std::vector<int> all(size_);
    MPI_Allgather(&own, 1, MPI_INT, all.data(), 1, MPI_INT, ranks_);
    return all;
  }

  // `numbers` counts on rank 0 only. The share goes to whoever now has this process's old number.
  void renumber(const std::vector<int>& numbers) {
    const int old_rank = rank_;
    MPI_Comm old_ranks = ranks_;
    MPI_Scatter(numbers.data(), 1, MPI_INT, &rank_, 1, MPI_INT, 0, old_ranks);
    MPI_Comm_split(old_ranks, 0, rank_, &ranks_);
    MPI_Comm_free(&old_ranks);
    MPI_Sendrecv_replace(&share_, sizeof share_, MPI_BYTE, old_rank, kMoving, MPI_ANY_SOURCE, kMoving, ranks_,
                         MPI_STATUS_IGNORE);
  }

  int rank() const { return rank_; }

 private:
  enum Tag { kSolving, kMoving };

  void exchange(std::span<double> values, int partner) {
    MPI_Sendrecv_replace(values.data(), static_cast<int>(values.size()), MPI_DOUBLE, partner, kSolving,
                         partner, kSolving, ranks_, MPI_STATUS_IGNORE);
    sent_[partner] += static_cast<double>(values.size_bytes());
  }

  void sum_along_row(std::span<double> values) {
    for (int bit = 1; bit < side_; bit *= 2) {
      std::vector<double> theirs(values.begin(), values.end());
      exchange(theirs, rank_ ^ bit);
      for (std::size_t i = 0; i < values.size(); ++i) values[i] += theirs[i];
    }
  }

  double dot(const Piece& a, const Piece& b) {
    double sum = std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
    sum_along_row({&sum, 1});
    return sum;
  }

  MPI_Comm ranks_ = MPI_COMM_NULL;
  int rank_ = 0, size_ = 0, side_ = 0;
  Share share_{};
  std::vector<double> sent_;  // bytes, to each rank
};

// The network, and this process's node on it.
struct Place {
  mapping::Target target;
  int node = 0;
};

Place place_from_runjob() {
  const char *shape = std::getenv("TESSERA_SHAPE"), *torus = std::getenv("TESSERA_TORUS"),
             *at = std::getenv("TESSERA_COORDS");
  if (shape == nullptr || torus == nullptr || *torus == '\0' || at == nullptr)
    throw BadInput("give a target such as torus:4x4 or tree:4x2, or start this with runjob on a torus");
  Place place{mapping::formula_target(fmt::format("torus:{}:wrap={}", shape, torus)).value()};
  const std::vector<std::string_view> coordinates = split(at, ",");
  for (std::size_t d = 0; const hw::Axis& axis : place.target.layout().axes)
    place.node =
        place.node * axis.extent + static_cast<int>(parse_integer(coordinates.at(d++), "a coordinate"));
  return place;
}

Place place_from_words(std::span<char*> words, int rank) {
  std::optional<mapping::Target> target = mapping::formula_target(words[0]);
  if (!target) throw BadInput("'{}' is no target such as torus:4x4 or tree:4x2", words[0]);
  const auto node =
      rank / static_cast<int>(words.size() > 1 ? parse_integer(words[1], "ranks per node", 1) : 1);
  if (node >= target->nodes()) throw BadInput("the ranks do not fit the target");
  return {std::move(*target), node};
}

void solve(std::span<char*> words) {
  Solver solver;
  const bool leads = solver.rank() == 0;
  const auto [target, node] = words.empty() ? place_from_runjob() : place_from_words(words, solver.rank());
  for (const std::string_view phase : {"before", "after"}) {
    double residual = 0;
    for (int step = 0; step < kSteps; ++step) residual = solver.step();
    const mapping::Traffic traffic = solver.gather_traffic();
    const mapping::Mapping placed = mapping::with_slots(solver.gather(node), target);
    if (leads)
      fmt::print("{}: {} hop-bytes, residual {:.9e}\n", phase,
                 mapping::score(traffic, target, placed.node).hop_bytes, residual);
    if (phase == "after") break;
    solver.renumber(leads ? mapping::renumbering(placed, mapping::remap(traffic, target, placed).mapping)
                          : std::vector<int>());
  }
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  try {
    solve({argv + 1, argv + argc});
  } catch (const std::exception& problem) {
    std::fprintf(stderr, "reorder: %s\n", problem.what());
    MPI_Abort(MPI_COMM_WORLD, 2);
  }
  MPI_Finalize();
}
