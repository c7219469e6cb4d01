// Works from the claim's node boards and the request as it was written, midplane by midplane. It shares
// nothing with the plan or the search.

#include "partition/torus/check.h"

#include <algorithm>
#include <set>
#include <vector>

#include "hw/bgq/torus.h"
#include "hw/text/error.h"
#include "hw/text/words.h"

namespace tessera::partition::torus {
namespace {

namespace bgq = hw::bgq;
using Problem = std::optional<std::string>;
using ThingSet = std::set<hw::Thing>;

Problem check_corner(const bgq::Hardware& hardware, const Request& request, const Claim& claim) {
  const std::optional<bgq::Location> corner = bgq::Location::parse(trim(request.corner));
  if (!corner) return std::nullopt;
  const auto first = static_cast<int>(claim.units.front());
  if (hardware.midplane_in(corner->slot) == first / bgq::kBoards &&
      (corner->kind == bgq::Location::Kind::midplane || corner->part == first % bgq::kBoards)) {
    return std::nullopt;
  }
  return "the block does not start at " + corner->text();
}

Problem check_small(const bgq::Hardware& hardware, const Request& request, const Claim& claim) {
  const auto boards = static_cast<int>(claim.units.size());
  const auto midplane = static_cast<int>(claim.units.front() / bgq::kBoards);
  const auto first = static_cast<int>(claim.units.front() % bgq::kBoards);
  if (bgq::kBoards % boards != 0 || first % boards != 0 || claim.units.runs().size() != 1) {
    return "a small block is 1, 2, 4 or 8 consecutive, aligned node boards";
  }
  if (request.bg_shape || claim.shape != bgq::small_shape(boards))
    return "the small block has the wrong shape";
  if (!claim.wires.empty()) return "a small block holds no cable";
  if (!hardware.allows_block(midplane, first, boards))
    return "the block has no I/O link, or is too small for its midplane";
  if (std::ranges::count(claim.needs, hardware.io_service(midplane, first, boards)) == 0) {
    return "the block does not depend on its I/O links";
  }
  return std::nullopt;
}

class LargeCheck {
 public:
  LargeCheck(const bgq::Hardware& hardware, const Request& request, const Claim& claim)
      : hardware_(hardware), request_(request), claim_(claim) {
    for (const hw::Thing board : claim.units) {
      if (board % bgq::kBoards == 0)
        members_.push_back(hardware.coordinates_of(static_cast<int>(board / bgq::kBoards)));
    }
    for (int d = 0; d < bgq::kDimensions; ++d) {
      for (const bgq::Coordinates& at : members_) {
        if (std::ranges::count(positions_[d], at[d]) == 0) positions_[d].push_back(at[d]);
      }
      lengths_[d] = static_cast<int>(positions_[d].size());
    }
  }

  Problem run() {
    if (members_.empty() || product() != claim_.units)
      return "the node boards are not a box of whole midplanes, in order";
    if (claim_.shape != bgq::large_shape(lengths_, claim_.shape.wraps))
      return "the shape is not that of the midplanes";
    for (int d = 0; d < bgq::kDimensions; ++d) {
      if (Problem problem = follow_cables(d)) return fmt::format("in {}, {}", bgq::letter(d), *problem);
    }
    for (const bgq::Coordinates& at : members_)
      needs_.insert(hardware_.io_service(hardware_.midplane_at(at), 0, bgq::kBoards));
    if (ThingSet(claim_.wires.begin(), claim_.wires.end()) != cables_)
      return "it does not hold the cables that its wiring uses";
    if (ThingSet(claim_.needs.begin(), claim_.needs.end()) != needs_) {
      return "it does not depend on its I/O links and on the midplanes that it passes through";
    }
    if (!request_.bg_pattern.empty()) return check_pattern();
    return has_requested_form() ? Problem() : "it does not have the requested shape and connectivity";
  }

 private:
  bool wraps(int d) const { return (claim_.shape.wraps >> d & 1) != 0; }

  hw::Things product() const {
    hw::Things boards;
    bgq::each_point(lengths_, [&](const bgq::Coordinates& index) {
      bgq::Coordinates at{};
      for (int d = 0; d < bgq::kDimensions; ++d) at[d] = positions_[d][index[d]];
      boards.add(bgq::Hardware::board(hardware_.midplane_at(at)), bgq::kBoards);
    });
    return boards;
  }

  // From each member to the next, in every line.
  Problem follow_cables(int d) {
    const std::vector<int>& positions = positions_[d];
    routes_[d] = "1";
    if (positions.size() == 1) return wraps(d) ? Problem() : "one midplane is always a torus";
    const int ring = hardware_.lengths()[d];
    for (std::size_t i = 1; i < positions.size() + (wraps(d) ? 1 : 0); ++i) {
      const int target = positions[i % positions.size()];
      for (int at = positions[i - 1]; at != target; at = (at + 1) % ring) {
        const bool passed = at != positions[i - 1];
        routes_[d] += passed ? "0" : "";
        use(d, at, passed);
      }
      routes_[d] += i < positions.size() ? "1" : "";
    }
    if (std::ssize(routes_[d]) > ring) return "the members are not in the order of the cables";
    if (routes_[d].find('0') != std::string::npos && !hardware_.pass_through())
      return "the machine has no pass-through";
    const bool apart = routes_[d].find("01") != std::string::npos;
    if (apart && !request_.corner.empty() && request_.bg_pattern.empty())
      return "the members from a corner must be neighbours";
    return std::nullopt;
  }

  void use(int d, int position, bool passed) {
    for (bgq::Coordinates at : members_) {
      if (at[d] != positions_[d].front()) continue;
      at[d] = position;
      cables_.insert(hardware_.cable(hardware_.midplane_at(at), d));
      if (passed) needs_.insert(hardware_.passage(hardware_.midplane_at(at)));
    }
  }

  bool has_requested_form() const {
    std::array from{0, 1, 2, 3};
    const auto serves = [&](int d) {
      const Connectivity asked =
          request_.bg_connectivity ? (*request_.bg_connectivity)[from[d]] : Connectivity::mesh;
      const bool short_torus = wraps(d) && lengths_[d] > 1 && lengths_[d] < hardware_.lengths()[d];
      return (!request_.bg_shape || (*request_.bg_shape)[from[d]] == lengths_[d]) &&
             (asked != Connectivity::torus || wraps(d)) && (asked != Connectivity::mesh || !short_torus);
    };
    do {
      if (serves(0) && serves(1) && serves(2) && serves(3)) return true;
    } while (request_.bg_shape && request_.bg_rotate.value_or(true) &&
             std::ranges::next_permutation(from).found);
    return false;
  }

  Problem check_pattern() const {
    std::string rest = upper(request_.bg_pattern) + ",,,,";
    for (int d = 0; d < bgq::kDimensions; ++d, rest.erase(0, rest.find(',') + 1)) {
      const std::string field(trim(std::string_view(rest).substr(0, rest.find(','))));
      const std::string digits = field.substr(std::min(field.find('1'), field.size()));
      const bool adjacent = routes_[d].find("01") == std::string::npos;
      const int length = request_.bg_shape ? (*request_.bg_shape)[d] : 1;
      if (wraps(d) != field.starts_with('M') &&
          (digits.empty() ? adjacent && lengths_[d] == length : digits == routes_[d]))
        continue;
      return fmt::format("in {}, the block is {}{}, not '{}'", bgq::letter(d), wraps(d) ? 'T' : 'M',
                         routes_[d], field);
    }
    return std::nullopt;
  }

  const bgq::Hardware& hardware_;
  const Request& request_;
  const Claim& claim_;
  std::vector<bgq::Coordinates> members_;
  std::array<std::vector<int>, bgq::kDimensions> positions_;  // of the members, from the corner on
  bgq::Coordinates lengths_{};
  std::array<std::string, bgq::kDimensions> routes_;  // as a pattern spells them
  ThingSet cables_;
  ThingSet needs_;
};

}  // namespace

Problem check_block(const bgq::Hardware& hardware, const Request& request, const Claim& claim) {
  if (claim.units.empty()) return "the block has no node boards";
  if (Problem problem = check_corner(hardware, request, claim)) return problem;
  if (claim.units.size() < bgq::kBoards) return check_small(hardware, request, claim);
  return LargeCheck(hardware, request, claim).run();
}

}  // namespace tessera::partition::torus
