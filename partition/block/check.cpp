#include "partition/block/check.h"

#include <set>

#include "hw/text/words.h"

namespace tessera::partition::block {
namespace {

using Problem = std::optional<std::string>;

class Checker {
 public:
  Checker(const hw::Blocks& blocks, const Request& request, const Claim& claim)
      : blocks_(blocks), request_(request), claim_(claim), base_(blocks.planning_size()) {}

  Problem check() const {
    const std::uint32_t nodes = claim_.units.size();
    const std::uint32_t segment = request_.segment <= nodes ? request_.segment : 0;
    if (claim_.segment != segment)
      return fmt::format("its segments have {} nodes, not {}", claim_.segment, segment);
    if (segment != 0 && nodes % segment != 0)
      return fmt::format("{} nodes are not whole segments of {}", nodes, segment);
    if (Problem problem = check_fence()) return problem;
    const std::set<std::uint32_t> touched = groups(claim_.units, 0);
    if (touched.contains(hw::Blocks::kNoGroup)) {
      return touched.size() == 1 ? Problem() : "it mixes nodes in blocks with nodes in none";
    }
    const std::vector<hw::Things> pieces = hw::cut_into(claim_.units, segment);
    for (const hw::Things& piece : pieces) {
      if (Problem problem = check_piece(piece)) return problem;
    }
    return segment == 0 ? Problem() : check_segments(pieces);
  }

 private:
  std::set<std::uint32_t> groups(const hw::Things& nodes, int level) const {
    std::set<std::uint32_t> found;
    for (const hw::Thing node : nodes) found.insert(blocks_.group_of(node) >> level);
    return found;
  }

  Problem check_enclosed(const hw::Things& nodes, std::uint64_t counted_as) const {
    for (const int level : blocks_.levels()) {
      if (base_ << level < counted_as) continue;
      if (groups(nodes, level).size() == 1) break;
      return fmt::format("{} must lie in one group of size {}", blocks_.nodes().spell(nodes), base_ << level);
    }
    return {};
  }

  Problem check_piece(const hw::Things& piece) const {
    if (Problem problem = check_enclosed(piece, piece.size())) return problem;
    int part = 0;
    for (const int level : blocks_.levels()) {
      if (base_ << level < piece.size()) part = level;
    }
    const std::uint64_t allowed = (piece.size() + (base_ << part) - 1) / (base_ << part);
    if (groups(piece, part).size() <= allowed) return {};
    return fmt::format("{} may touch only {} of size {}", blocks_.nodes().spell(piece),
                       counted(allowed, "group"), base_ << part);
  }

  Problem check_segments(const std::vector<hw::Things>& segments) const {
    std::set<std::uint32_t> served;
    for (const hw::Things& segment : segments) {
      for (const std::uint32_t block : groups(segment, 0)) {
        if (served.insert(block).second || !request_.spread_segments) continue;
        return fmt::format("block {} serves two spread segments", blocks_.group_name(block));
      }
    }
    if (!request_.consolidate_segments) return {};
    const std::uint64_t each =
        request_.spread_segments ? (claim_.segment + base_ - 1) / base_ * base_ : claim_.segment;
    return check_enclosed(claim_.units, segments.size() * each);
  }

  Problem check_fence() const {
    std::set<hw::Thing> others;
    for (const std::uint32_t block : groups(claim_.units, 0)) {
      if (!request_.exclusive_topo || block == hw::Blocks::kNoGroup) continue;
      others.insert(blocks_.groups()[block].begin(), blocks_.groups()[block].end());
    }
    for (const hw::Thing node : claim_.units) others.erase(node);
    if (others == std::set(claim_.fenced.begin(), claim_.fenced.end())) return {};
    return "a job blocks the other nodes of its blocks with --exclusive=topo, and no node otherwise";
  }

  const hw::Blocks& blocks_;
  const Request& request_;
  const Claim& claim_;
  std::uint64_t base_;
};

}  // namespace

std::optional<std::string> broken_rule(const hw::Blocks& blocks, const Request& request, const Claim& claim) {
  return Checker(blocks, request, claim).check();
}

}  // namespace tessera::partition::block
