#include "partition/torus/first_fit.h"

namespace tessera::partition::torus {
namespace {

bool first_fit_builds(const Form& form, const Coordinates& rings) {
  for (int d = 0; d < kDimensions; ++d) {
    const int length = form.block[d].length();
    if (form.block[d].torus != (length == 1 || length == rings[d])) return false;
  }
  return true;
}

bool is_free(const Hardware& hardware, const hw::Mask& usable, const Coordinates& corner,
             const Coordinates& lengths) {
  bool free = true;
  hw::bgq::each_point(lengths, [&](const Coordinates& offset) {
    const int midplane = hardware.midplane_at(corner) + hardware.midplane_at(offset);
    free = free && usable.all(hw::Run{Hardware::board(midplane), kBoards}) &&
           usable.test(hardware.io_service(midplane, 0, kBoards));
    for (int d = 0; d < kDimensions && free; ++d)
      free = lengths[d] == 1 || usable.test(hardware.cable(midplane, d));
  });
  return free;
}

void try_corners(const Hardware& hardware, const Search& search, const Plan& plan, Block block,
                 Proposals& proposals) {
  const Coordinates lengths = lengths_of(block);
  Coordinates corners{};
  for (int d = 0; d < kDimensions; ++d) corners[d] = hardware.lengths()[d] - lengths[d] + 1;
  bool placed = false;
  hw::bgq::each_point(corners, [&](const Coordinates& corner) {
    const int midplane = hardware.midplane_at(corner);
    if (placed || plan.midplane.value_or(midplane) != midplane ||
        !search.usable.test(Hardware::board(midplane)) ||
        !is_free(hardware, search.usable, corner, lengths)) {
      return;
    }
    for (int d = 0; d < kDimensions; ++d) block[d].start = static_cast<std::uint8_t>(corner[d]);
    claim_large(hardware, block, proposals.draft());
    placed = proposals.submit({});
  });
}

}  // namespace

void propose_first_fit(const Hardware& hardware, const Search& search, const Plan& plan,
                       Proposals& proposals) {
  for (const Form& form : plan.size(search.count).forms) {
    if (first_fit_builds(form, hardware.lengths()))
      try_corners(hardware, search, plan, form.block, proposals);
    if (proposals.found() && proposals.goal() != Proposals::Goal::every_shape) return;
  }
}

}  // namespace tessera::partition::torus
