#include "partition/torus/plan.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <limits>
#include <utility>

#include "hw/text/error.h"
#include "hw/text/words.h"
#include "partition/options.h"
#include "partition/torus/forms.h"

namespace tessera::partition::torus {
namespace {

using hw::bgq::lengths_text;
using hw::bgq::Location;
using hw::bgq::volume;

Connectivities connectivity_of(const Request& request) {
  constexpr Connectivity kMesh = Connectivity::mesh;
  return request.bg_connectivity.value_or(Connectivities{kMesh, kMesh, kMesh, kMesh});
}

std::string no_torus(std::string_view what, const Hardware& hardware) {
  return fmt::format(
      "{} cannot be wired as asked: without pass-through, a torus is 1 midplane long or spans "
      "its whole ring, and the rings are {}",
      what, lengths_text(hardware.lengths()));
}

}  // namespace

const Size& Plan::size(std::uint32_t nodes) const {
  return *std::ranges::lower_bound(sizes, nodes, std::greater(), &Size::nodes);
}

Planner::Planner(const Hardware& hardware) : hardware_(hardware) {
  hw::bgq::each_point(hardware.lengths(), [&](const Coordinates& at) {
    shapes_.push_back({at[0] + 1, at[1] + 1, at[2] + 1, at[3] + 1});
  });
  std::ranges::sort(shapes_, {}, volume);
  int smallest = kMidplaneNodes;
  for (int midplane = 0; midplane < hardware.midplanes(); ++midplane) {
    smallest = std::min(smallest, hardware.smallest_block(midplane));
  }
  for (; smallest < kMidplaneNodes; smallest *= 2) sizes_.push_back(smallest);
  for (const Coordinates& shape : shapes_) sizes_.push_back(volume(shape) * kMidplaneNodes);
  sizes_.erase(std::unique(sizes_.begin(), sizes_.end()), sizes_.end());
}

void Planner::prepare(Demand& demand) const {
  const Request& request = demand.request;
  refuse_grouping(request, "a Blue Gene, where a job gets one block of its own");
  Plan plan{.gaps = hardware_.pass_through() && request.corner.empty() && request.bg_pattern.empty()};
  read_corner(request.corner, plan);
  if (!request.bg_pattern.empty()) {
    plan_pattern(demand, plan);
  } else if (request.bg_shape) {
    plan_shape(demand, plan);
  } else {
    plan_sizes(demand, plan);
  }
  demand.counts.clear();
  for (Size& size : plan.sizes) {
    demand.counts.push_back(size.nodes);
    order_forms(hardware_, request, size.forms);
  }
  if (demand.refusal.empty()) demand.refusal = corner_rule(plan, demand.least_nodes());
  demand.plan = std::move(plan);
}

void Planner::read_corner(const std::string& corner, Plan& plan) const {
  if (corner.empty()) return;
  const std::optional<Location> place = Location::parse(trim(corner));
  if (!place || (place->kind != Location::Kind::midplane && place->kind != Location::Kind::node_board)) {
    throw BadInput("--corner takes a midplane or a node board, such as R00-M0 or R00-M0-N04, not '{}'",
                   printable(corner));
  }
  if (!hardware_.has(*place)) throw BadInput("--corner: the machine has no {}", place->text());
  plan.midplane = hardware_.midplane_in(place->slot);
  if (place->kind == Location::Kind::node_board) plan.board = place->part;
}

// Of a range, the sizes that lie in it. Only if there are none is a job given more than it asked for.
std::vector<std::uint32_t> Planner::rounded(const std::vector<std::uint32_t>& counts) const {
  std::vector<std::uint32_t> sizes;
  std::set_intersection(counts.begin(), counts.end(), sizes_.rbegin(), sizes_.rend(),
                        std::back_inserter(sizes), std::greater());
  if (!sizes.empty()) return sizes;
  const auto next = std::ranges::lower_bound(sizes_, counts.back());
  return {next == sizes_.end() ? counts.back() : *next};
}

void Planner::plan_sizes(Demand& demand, Plan& plan) const {
  if (demand.counts.empty())
    demand.counts.push_back(plan.midplane ? hardware_.smallest_block(*plan.midplane) : 1);
  const std::vector<std::uint32_t> counts = rounded(demand.counts);
  for (const std::uint32_t nodes : counts) {
    Size size{nodes};
    const auto midplanes = static_cast<int>(std::max(nodes / kMidplaneNodes, 1U));
    for (const Coordinates& shape : std::ranges::equal_range(shapes_, midplanes, {}, volume)) {
      add_forms(hardware_, shape, connectivity_of(demand.request), size.forms);
    }
    if (!size.forms.empty() && nodes <= sizes_.back()) plan.sizes.push_back(std::move(size));
  }
  if (!plan.sizes.empty()) return;
  const std::uint32_t nodes = counts.back();
  plan.sizes.push_back({nodes});
  demand.refusal = nodes > sizes_.back()
                       ? fmt::format("it asks for {} nodes, and the machine has {}", nodes, sizes_.back())
                       : no_torus(counted(nodes, "node"), hardware_);
}

void Planner::plan_shape(Demand& demand, Plan& plan) const {
  const Coordinates& shape = *demand.request.bg_shape;
  const Connectivities asked = connectivity_of(demand.request);
  const bool rotate = demand.request.bg_rotate.value_or(true);
  std::uint64_t nodes = kMidplaneNodes;
  for (const int length : shape)
    nodes = std::min<std::uint64_t>(nodes * length, std::numeric_limits<std::int32_t>::max());
  Size& size = plan.sizes.emplace_back(Size{static_cast<std::uint32_t>(nodes)});
  bool fits = false;
  std::array from{0, 1, 2, 3};
  do {
    const Coordinates turned{shape[from[0]], shape[from[1]], shape[from[2]], shape[from[3]]};
    if (!std::ranges::equal(turned, hardware_.lengths(), std::less_equal())) continue;
    fits = true;
    add_forms(hardware_, turned, {asked[from[0]], asked[from[1]], asked[from[2]], asked[from[3]]},
              size.forms);
  } while (rotate && std::ranges::next_permutation(from).found);
  if (!size.forms.empty()) return;
  demand.refusal =
      fits ? no_torus(lengths_text(shape), hardware_)
           : fmt::format("{} does not fit the machine's {} midplanes {}", lengths_text(shape),
                         lengths_text(hardware_.lengths()), rotate ? "in any rotation" : "without rotation");
}

void Planner::plan_pattern(Demand& demand, Plan& plan) const {
  const Request& request = demand.request;
  if (request.bg_size != 0 || !request.nodes.empty() || request.bg_connectivity) {
    throw BadInput(
        "bg_pattern gives the size and the wiring, so it excludes bg_size, -N and bg_connectivity");
  }
  const Block block = read_pattern(request.bg_pattern, request.bg_shape, hardware_.lengths());
  plan.sizes.push_back({static_cast<std::uint32_t>(volume(lengths_of(block)) * kMidplaneNodes), {{block}}});
  for (int d = 0; d < kDimensions && !hardware_.pass_through(); ++d) {
    if ((low_bits(block[d].cables(hardware_.lengths()[d])) & ~block[d].members) == 0) continue;
    demand.refusal =
        fmt::format("the pattern passes through midplanes in {}, and this machine has no pass-through",
                    hw::bgq::letter(d));
  }
}

// The rule that the smallest block of a plan breaks at its corner; empty if none.
std::string Planner::corner_rule(const Plan& plan, std::uint32_t nodes) const {
  if (!plan.midplane) return {};
  const auto boards = static_cast<int>(std::min<std::uint32_t>(nodes / kBoardNodes, kBoards));
  Location corner = hardware_.location_of(*plan.midplane);
  if (const int smallest = hardware_.smallest_block(*plan.midplane); boards * kBoardNodes < smallest) {
    return fmt::format("the smallest block in {} has {} nodes", corner.text(), smallest);
  }
  if (!plan.board) return {};
  corner = {Location::Kind::node_board, corner.slot, *plan.board};
  if (*plan.board % boards != 0) {
    return fmt::format(
        "a block of {} nodes starts at a node board whose number is a multiple of {}, and {} is none", nodes,
        boards, corner.text());
  }
  if (hardware_.allows_block(*plan.midplane, *plan.board, boards)) return {};
  return fmt::format(
      "a block needs an I/O link on one of its own node boards, and the {} nodes from {} have none", nodes,
      corner.text());
}

}  // namespace tessera::partition::torus
