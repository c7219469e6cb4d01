#include "partition/torus/small.h"

#include <any>
#include <bit>

namespace tessera::partition::torus {
namespace {

constexpr unsigned kAllBoards = low_bits(kBoards);

int boards_of(const Search& search) { return static_cast<int>(search.count) / kBoardNodes; }

unsigned usable_boards(const Search& search, int midplane) {
  return search.usable.words()[midplane / 4] >> midplane % 4 * kBoards & kAllBoards;
}

// The largest free, aligned run of boards that a block there would break up.
int hole_around(unsigned usable, int first_board, int boards) {
  const auto free = [&](int run) { return (~usable >> (first_board & -run) & low_bits(run)) == 0; };
  while (boards < kBoards && free(2 * boards)) boards *= 2;
  return boards;
}

}  // namespace

SmallBlocks::SmallBlocks(const Hardware& hardware) : hardware_(hardware), allowed_(hardware.midplanes()) {
  for (int midplane = 0; midplane < hardware.midplanes(); ++midplane) {
    for (int order = 0, boards = 1; boards < kBoards; ++order, boards *= 2) {
      if (boards * kBoardNodes < hardware.smallest_block(midplane)) continue;
      for (const hw::bgq::IoLink& link : hardware.links(midplane))
        allowed_[midplane][order] |= 1U << (link.board & -boards);
    }
  }
}

// The first boards of the free runs that the I/O rule allows.
unsigned SmallBlocks::places_in(int midplane, const Search& search) const {
  unsigned places = usable_boards(search, midplane);
  int order = 0;
  for (; 1 << order < boards_of(search); ++order) places &= places >> (1 << order);
  return places & allowed_[midplane][order];
}

bool SmallBlocks::offer(int midplane, int first_board, const Search& search, Cost cost,
                        Proposals& proposals) const {
  if (!proposals.wants(cost)) return false;
  const Plan& plan = *std::any_cast<Plan>(&search.demand.plan);
  if (plan.midplane.value_or(midplane) != midplane || plan.board.value_or(first_board) != first_board ||
      !search.usable.test(hardware_.io_service(midplane, first_board, boards_of(search)))) {
    return false;
  }
  claim_small(hardware_, midplane, first_board, boards_of(search), proposals.draft());
  return proposals.submit(cost);
}

bool SmallBlocks::propose_in(int midplane, const Search& search, Cost cost, Proposals& proposals) const {
  const unsigned usable = usable_boards(search, midplane);
  bool accepted = false;
  for (unsigned places = places_in(midplane, search); places != 0; places &= places - 1) {
    const int first = std::countr_zero(places);
    const int waste = hole_around(usable, first, boards_of(search)) * kBoards + std::popcount(usable);
    accepted |= offer(midplane, first, search, {cost.locality, cost.room + waste}, proposals);
  }
  return accepted;
}

void SmallBlocks::propose_in_split(const Search& search, Proposals& proposals) const {
  for (int midplane = 0; midplane < hardware_.midplanes(); ++midplane) {
    const unsigned usable = usable_boards(search, midplane);
    if (usable == 0 ||
        (usable == kAllBoards && search.usable.test(hardware_.io_service(midplane, 0, kBoards))))
      continue;
    if (propose_in(midplane, search, {}, proposals) && proposals.done()) return;
  }
}

void SmallBlocks::propose_first_fit(const Search& search, Proposals& proposals) const {
  for (const bool whole : {false, true}) {
    hw::bgq::each_point(hardware_.lengths(), [&](const Coordinates& at) {
      const int midplane = hardware_.midplane_at(at);
      if ((usable_boards(search, midplane) == kAllBoards) != whole) return;
      for (unsigned places = places_in(midplane, search); places != 0 && !proposals.found();
           places &= places - 1) {
        offer(midplane, std::countr_zero(places), search, {}, proposals);
      }
    });
  }
}

}  // namespace tessera::partition::torus
