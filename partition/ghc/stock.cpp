#include "partition/ghc/stock.h"

#include <algorithm>

namespace tessera::partition::ghc {

void Stock::gather(const hw::Mask& free, const hw::Things& required, std::uint32_t count, Quota quota) {
  quota_ = quota;
  wanted_ = count - required.size();
  required_.clear();
  for (const hw::Thing node : required) required_.push_back(cube_.point_of(node));
  sites_.clear();
  richest_ = total_ = 0;
  for (Point point = 0; point < supply_.size(); ++point) {
    const hw::Run nodes = cube_.nodes_at(point);
    std::uint32_t supply = 0;
    for (hw::Thing node = nodes.first; node < nodes.end(); ++node) {
      if (!free.test(node)) continue;
      const bool alike =
          supply++ > 0 && (!quota.binds() || quota.leaf[node] == quota.leaf[sites_.back().first]);
      if (!alike) sites_.push_back({point, node, 0});
      ++sites_.back().room;
    }
    first_site_[point + 1] = sites_.size();
    supply_[point] = supply;
    richest_ = std::max(richest_, supply);
    total_ += supply;
  }
}

}  // namespace tessera::partition::ghc
