#include "partition/pieces/family.h"

#include <algorithm>
#include <set>
#include <utility>

#include "hw/text/words.h"
#include "partition/options.h"
#include "partition/pieces/packer.h"

namespace tessera::partition::pieces {
namespace {

// A segment that is larger than the job is ignored.
std::uint32_t piece_size(const Request& request, std::uint32_t count) {
  return request.segment == 0 ? count : std::min(request.segment, count);
}

class PieceFamily final : public Family {
 public:
  PieceFamily(const hw::Machine& machine, const hw::Grouped& view, std::unique_ptr<Sites> sites)
      : view_(view),
        sites_(std::move(sites)),
        packer_(machine, view, *sites_),
        taken_(machine.thing_count()) {}

  void prepare(Demand& demand) const override {
    refuse_boxes(demand.request, view_.kind());
    settle_segments(demand);
    if (!demand.refusal.empty()) return;
    const std::uint32_t least = demand.least_nodes();
    std::erase_if(demand.counts, [&](std::uint32_t count) { return !is_possible(demand, count); });
    if (!demand.counts.empty()) return;
    demand.counts = {least};
    demand.refusal = broken_rule(demand, least);
  }

  void propose(const Search& search, Proposals& proposals) override {
    const std::uint32_t size = open(search);
    if (proposals.goal() == Proposals::Goal::every_shape && size == search.count) {
      packer_.each_form([&](const Piece& piece, std::int64_t rank) {
        return submit({&piece, 1}, search, {rank, piece.cost}, proposals);
      });
      return;
    }
    const Outcome outcome = packer_.pack(search.count / size);
    if (outcome == Outcome::placed) submit(packer_.chosen(), search, {}, proposals);
    if (outcome == Outcome::gave_up) proposals.give_up();
  }

  // Once a search has given up, the range skips to what it did find, and does not give up on each count.
  std::uint32_t ceiling(const Search& search) override {
    const std::uint32_t size = open(search);
    if (size == search.count || !search.demand.required.empty()) return search.count;
    const std::uint32_t most = std::min(packer_.most_pieces(), search.count / size);
    const bool as_found = most > 1 && packer_.pack(most) == Outcome::gave_up;
    return std::max(as_found ? packer_.reached() : most, 1U) * size;
  }

  std::optional<std::string> check(const Demand& demand, const Claim& claim) const override {
    const std::vector<hw::Thing> nodes(claim.units.begin(), claim.units.end());
    const bool segmented = demand.request.segment != 0 && demand.request.segment < nodes.size();
    const std::size_t size = segmented ? demand.request.segment : nodes.size();
    if (size == 0 || nodes.size() % size != 0 || claim.segment != (segmented ? size : 0)) {
      return "the claim is not cut into the segments that were asked for";
    }
    std::set<std::uint32_t> groups;
    for (std::size_t first = 0; first < nodes.size(); first += size) {
      const std::span<const hw::Thing> piece = std::span(nodes).subspan(first, size);
      const std::uint32_t group = view_.group_of(piece.front());
      if (std::ranges::any_of(piece, [&](hw::Thing node) { return view_.group_of(node) != group; }) ||
          !sites_->is_piece(group, piece)) {
        return fmt::format(
            "the {} from {} on are not {}", counted(std::ssize(piece), "node"), view_.nodes()[piece.front()],
            sites_->are_rings() ? "a stretch of one ring" : "a placement at one of its anchors");
      }
      if (!groups.insert(group).second && sites_->are_rings()) {
        return fmt::format("ring {} carries two segments", view_.group_name(group));
      }
    }
    return check_fence(demand, claim, groups);
  }

  std::string shortfall(const Search& search) override {
    const Request& request = search.demand.request;
    const std::uint32_t size = open(search);
    const std::string_view ring = request.exclusive_topo ? "idle ring" : "ring";
    const std::string_view listed = search.demand.required.empty() ? "" : " with the nodes of -w";
    if (!sites_->are_rings()) {
      if (size == search.count)
        return fmt::format("no placement of {} is free{}", counted(size, "node"), listed);
      return fmt::format("{} finds no room for {} disjoint placements of {}{}",
                         request.method == Method::baseline ? "Slurm's method" : "the search",
                         search.count / size, counted(size, "node"), listed);
    }
    if (size == search.count)
      return fmt::format("no {} has {} in a row{}", ring, counted(size, "free node"), listed);
    return fmt::format("each of the {} segments needs its own {} with {} in a row{}, and there are {}",
                       search.count / size, ring, counted(size, "free node"), listed, packer_.most_pieces());
  }

  // The same nodes in smaller segments, and then the next larger piece. The engine adds smaller counts.
  std::vector<Request> alternatives(const Search& search) override {
    const Request& asked = search.demand.request;
    const std::span<const std::uint32_t> sizes = sites_->sizes();
    const std::uint32_t size = piece_size(asked, search.count);
    std::vector<Request> near;
    if (asked.method == Method::baseline) near.emplace_back(asked).method.reset();
    if (asked.exclusive_topo) near.emplace_back(asked).exclusive_topo = false;
    if (const auto larger = std::ranges::upper_bound(sizes, size);
        larger != sizes.end() && size == search.count) {
      Request& request = near.emplace_back(asked);
      request.nodes = {{*larger, *larger}};
      request.bg_size = request.segment = 0;
    }
    for (auto other = sizes.rbegin(); other != sizes.rend(); ++other) {
      if (*other != size && search.count % *other == 0) near.emplace_back(asked).segment = *other;
    }
    return near;
  }

  std::uint32_t largest(const Search& search) override {
    const std::span<const std::uint32_t> sizes = sites_->sizes();
    const auto found = std::find_if(sizes.rbegin(), sizes.rend(), [&](std::uint32_t size) {
      Search sized = search;
      sized.count = size;
      packer_.open(sized, size);
      return packer_.pack(1) == Outcome::placed;
    });
    return found == sizes.rend() ? 0 : *found;
  }

 private:
  bool is_possible(const Demand& demand, std::uint32_t count) const {
    const std::uint32_t size = piece_size(demand.request, count);
    if (!std::ranges::binary_search(sites_->sizes(), size)) return false;
    return !sites_->are_rings() || (count / size <= view_.groups().size() &&
                                    (demand.required.empty() || demand.required.size() >= count));
  }

  std::string broken_rule(const Demand& demand, std::uint32_t count) const {
    const std::uint32_t size = piece_size(demand.request, count);
    if (!std::ranges::binary_search(sites_->sizes(), size)) return sites_->size_rule(size);
    if (count / size > view_.groups().size()) {
      return fmt::format("each of the {} segments needs its own ring, and there are {}", count / size,
                         view_.groups().size());
    }
    return fmt::format("on rings, -w must list at least all {} nodes, not {}", count, demand.required.size());
  }

  std::uint32_t open(const Search& search) {
    const std::uint32_t size = piece_size(search.demand.request, search.count);
    packer_.open(search, size);
    return size;
  }

  bool submit(std::span<const Piece> pieces, const Search& search, Cost cost, Proposals& proposals) {
    Claim& claim = proposals.draft();
    for (const Piece& piece : pieces) sites_->add_nodes(piece, claim.units);
    if (pieces.size() == 1) claim.shape = sites_->shape_of(pieces.front());
    if (pieces.size() > 1) claim.segment = search.demand.request.segment;
    if (search.demand.request.exclusive_topo && sites_->are_rings()) fence(pieces, claim);
    return proposals.submit(cost);
  }

  void fence(std::span<const Piece> pieces, Claim& claim) {
    taken_.set(claim.units);
    for (const Piece& piece : pieces) {
      for (const hw::Thing node : view_.groups()[piece.group]) {
        if (!taken_.test(node)) claim.fenced.add(node);
      }
    }
    taken_.reset(claim.units);
  }

  std::optional<std::string> check_fence(const Demand& demand, const Claim& claim,
                                         const std::set<std::uint32_t>& groups) const {
    std::set<hw::Thing> rest;
    if (demand.request.exclusive_topo && sites_->are_rings()) {
      for (const std::uint32_t ring : groups)
        rest.insert(view_.groups()[ring].begin(), view_.groups()[ring].end());
    }
    for (const hw::Thing node : claim.units) rest.erase(node);
    if (rest == std::set(claim.fenced.begin(), claim.fenced.end())) return std::nullopt;
    return "with --exclusive=topo, and only then, a job fences the rest of its rings";
  }

  const hw::Grouped& view_;
  std::unique_ptr<Sites> sites_;
  Packer packer_;
  hw::Mask taken_;  // clear between calls
};

}  // namespace

std::unique_ptr<Family> make_family(const hw::Machine& machine, const hw::Rings& rings) {
  return std::make_unique<PieceFamily>(machine, rings, sites_of(rings));
}

std::unique_ptr<Family> make_family(const hw::Machine& machine, const hw::Toruses& toruses) {
  return std::make_unique<PieceFamily>(machine, toruses, sites_of(toruses));
}

}  // namespace tessera::partition::pieces
