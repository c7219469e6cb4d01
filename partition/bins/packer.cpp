#include "partition/bins/packer.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace tessera::partition::bins {
namespace {

constexpr std::int64_t kSteps = 2'000'000;  // a few milliseconds
constexpr std::size_t kDeepest = 4096;      // sites chosen, each of which takes stack

// No two layers have the same nodes, and they nest.
std::size_t most_layers(std::uint32_t unit_count) { return std::size_t{2} * unit_count + 1; }

}  // namespace

Packer::Packer(Stock& stock, std::uint32_t bin_count, std::uint32_t unit_count)
    : stock_(stock),
      flow_(1 + most_layers(unit_count) + bin_count + unit_count,
            most_layers(unit_count) + unit_count + kDeepest) {
  sites_.reserve(bin_count);
  groups_.reserve(bin_count);
  through_layer_.reserve(most_layers(unit_count));
  chosen_.reserve(kDeepest);
}

void Packer::begin(const Pieces& pieces) {
  pieces_ = pieces;
  sites_.clear();
  groups_.clear();
}

void Packer::add_site(hw::Run bins, std::uint32_t zone, bool forced) {
  const std::uint32_t supply = stock_.supply(bins);
  if (supply > 0 || forced) sites_.push_back({bins, supply, zone, forced});
}

void Packer::end_group() {
  const std::uint32_t first = groups_.empty() ? 0 : groups_.back().end;
  const std::span<Site> sites = std::span(sites_).subspan(first);
  std::ranges::sort(sites, {}, [](const Site& s) { return std::tuple(!s.forced, ~s.supply, s.bins.first); });
  if (const std::uint32_t most = most_pieces(sites)) {
    groups_.push_back({first, static_cast<std::uint32_t>(sites_.size()), most});
  } else {
    sites_.resize(first);
  }
}

// A piece needs so many shares of sites, and if it may use no more than that, none of them can be small.
std::uint32_t Packer::most_pieces(std::span<const Site> sites) const {
  std::uint32_t total = 0;
  std::uint32_t richest = 0;
  for (const Site& site : sites) {
    total += site.supply;
    richest = std::max(richest, site.supply);
  }
  if (total < pieces_.size) return 0;
  const std::uint32_t needed = (pieces_.size + richest - 1) / richest;
  if (needed > pieces_.sites) return 0;
  const std::uint32_t least = needed == pieces_.sites ? pieces_.size - (needed - 1) * richest : 1;
  std::uint32_t shares = 0;
  for (const Site& site : sites) shares += std::min(site.supply / least, pieces_.spread ? 1 : kAll);
  return std::min({pieces_.count, total / pieces_.size, shares / needed});
}

Quota::Layer Packer::common_layer(const Group& group) const {
  Quota::Layer common = Quota::kNone;
  for (std::uint32_t site = group.first; site < group.end; ++site) {
    stock_.each_lot(sites_[site].bins, [&](Quota::Layer layer, std::uint32_t /*count*/) {
      if (common == Quota::kNone) common = layer;
      while (common != layer) {
        Quota::Layer& lower = common > layer ? common : layer;
        lower = stock_.quota().parent[lower];
      }
    });
  }
  return common;
}

// A layer that holds a whole group pays for its pieces whole. Where layers and groups nest, that is exact.
bool Packer::may_fit() {
  const Quota& quota = stock_.quota();
  std::uint32_t total = 0;
  through_layer_.assign(quota.left.size(), 0);
  for (const Group& group : groups_)
    (quota.binds() ? through_layer_[common_layer(group)] : total) += group.most;
  for (Quota::Layer layer = quota.left.size(); layer-- > 0;) {
    const Quota::Layer parent = quota.parent[layer];
    (parent == Quota::kNone ? total : through_layer_[parent]) +=
        std::min<std::uint32_t>(through_layer_[layer], std::max(quota.left[layer], 0) / pieces_.size);
  }
  return total >= pieces_.count;
}

void Packer::build_network() {
  const Quota& quota = stock_.quota();
  flow_.reset(piece_vertex(pieces_.count));
  for (std::uint32_t site = 0; site < sites_.size(); ++site) {
    const auto drain_to = [&](Quota::Layer layer, std::uint32_t count) {
      flow_.connect(site_vertex(site), layer_vertex(layer), count);
    };
    quota.binds() ? stock_.each_lot(sites_[site].bins, drain_to)
                  : drain_to(Quota::kNone, sites_[site].supply);
  }
  // Last, so that a search for a path tries the way up first.
  for (Quota::Layer layer = 0; layer < quota.left.size(); ++layer) {
    flow_.connect(layer_vertex(layer), layer_vertex(quota.parent[layer]), std::max(quota.left[layer], 0));
  }
}

Outcome Packer::pack() {
  if (!may_fit()) return Outcome::no_room;
  const std::uint32_t nodes = pieces_.count * pieces_.size;
  const Stock::Mark before = stock_.mark();
  std::uint32_t affordable = 0;
  for (const Site& site : sites_) affordable += stock_.take(site.bins, nodes - affordable);
  stock_.roll_back(before);
  if (affordable < nodes) return Outcome::no_room;

  build_network();
  steps_ = kSteps;
  bool proven = true;
  for (std::uint32_t group = 0; group < groups_.size(); ++group) proven &= find_most(group);
  if (!may_fit()) return proven ? Outcome::no_room : Outcome::gave_up;

  for (std::size_t group = groups_.size() - 1; group > 0; --group) {
    groups_[group - 1].later = groups_[group].later + groups_[group].most;
  }
  steps_ = kSteps;
  target_ = enough_ = pieces_.count;
  if (!start_piece(0, 0, 0)) return proven && steps_ > 0 ? Outcome::no_room : Outcome::gave_up;
  pick_nodes();
  return Outcome::placed;
}

// Lowers a group's bound to what it holds on its own. False if the search was cut short.
bool Packer::find_most(std::uint32_t group) {
  const Flow::Mark empty = flow_.mark();
  const std::int64_t spared = group + 1 < groups_.size() ? steps_ / 2 : 0;  // for the groups after it
  steps_ -= spared;
  done_ = 0;
  chosen_.clear();
  target_ = 1;
  enough_ = groups_[group].most;
  const bool full = start_piece(group, 0, groups_[group].first);
  const bool proven = full || steps_ > 0;
  if (!full) groups_[group].most = target_ - 1;

  steps_ = std::max<std::int64_t>(steps_, 0) + spared;
  flow_.roll_back(empty);
  for (; !chosen_.empty(); chosen_.pop_back()) --sites_[chosen_.back()].users;
  done_ = 0;
  return proven;
}

// The pieces of a group come in the order of their first sites, none of which is before `from`.
bool Packer::start_piece(std::uint32_t group, std::uint32_t before, std::uint32_t from) {
  if (done_ == enough_) return true;
  if (done_ == target_) ++target_;
  for (; steps_ > 0 && done_ + groups_[group].most - before + groups_[group].later >= target_; --steps_) {
    if (before < groups_[group].most && add_to_piece({group, before}, from)) return true;
    if (groups_[group].later == 0) break;
    from = groups_[++group].first;
    before = 0;
  }
  return false;
}

bool Packer::add_to_piece(const Draft& draft, std::uint32_t from) {
  const std::uint32_t end = groups_[draft.group].end;
  const auto open_supply = [&](std::uint32_t site) {
    return pieces_.spread && sites_[site].users > 0 ? 0 : sites_[site].supply;
  };
  std::uint64_t onward = 0;
  for (std::uint32_t site = from; site < end; ++site) onward += open_supply(site);
  steps_ -= 1 + (end - from) / 4;
  if (chosen_.size() == kDeepest) steps_ = 0;

  for (std::uint32_t site = from; site < end && steps_ > 0; onward -= open_supply(site++)) {
    if (hopeless(draft, site, onward)) return false;
    if (!redundant(draft.group, site) && try_site(draft, site)) return true;
    // Where only supply tells sites apart, no solution gains by leaving the richest unused one out.
    if (sites_[site].forced || (draft.sites == 0 && sites_are_alike() && sites_[site].users == 0)) break;
  }
  return false;
}

// Whether this site and all after it, which have `onward` between them, fall short.
bool Packer::hopeless(const Draft& draft, std::uint32_t site, std::uint64_t onward) const {
  const std::uint64_t at_best = std::uint64_t{pieces_.sites - draft.sites} * sites_[site].supply;
  if (draft.got + (sites_[site].forced ? onward : std::min(onward, at_best)) < pieces_.size) return true;
  const std::int64_t owed = std::int64_t{target_} - done_ - groups_[draft.group].later;
  return draft.sites == 0 && std::cmp_less(onward, owed * pieces_.size);
}

// Whether it is taken, or the twin of an unused site that was tried just before.
bool Packer::redundant(std::uint32_t group, std::uint32_t site) const {
  const Site& self = sites_[site];
  if (self.users > 0) return pieces_.spread;
  if (site == groups_[group].first || stock_.quota().binds()) return false;
  const Site& twin = sites_[site - 1];
  return twin.users == 0 && twin.supply == self.supply && (pieces_.zones == 0 || twin.zone == self.zone);
}

bool Packer::opens_zone(const Draft& draft, std::uint32_t site) const {
  return std::none_of(chosen_.end() - draft.sites, chosen_.end(),
                      [&](std::uint32_t other) { return sites_[other].zone == sites_[site].zone; });
}

bool Packer::try_site(Draft draft, std::uint32_t site) {
  if (pieces_.zones != 0 && opens_zone(draft, site) && ++draft.zones > pieces_.zones) return false;
  if (draft.sites++ == 0) draft.first = site;
  const Flow::Mark before = flow_.mark();
  ++sites_[site].users;
  chosen_.push_back(site);
  flow_.connect(piece_vertex(done_), site_vertex(site), pieces_.size);
  draft.got += flow_.push(piece_vertex(done_), pieces_.size - draft.got, steps_);

  // A site more never hurts pieces that may share it, so they take all that they may. Spread pieces take
  // as few as will do, unless a quota makes it matter where their nodes come from.
  const Group& group = groups_[draft.group];
  const bool may_grow = draft.sites < std::min(pieces_.sites, group.end - group.first);
  const bool filled = draft.got == pieces_.size;
  if (filled && (pieces_.spread || !may_grow || pieces_.count == 1)) {
    ++done_;
    if (start_piece(draft.group, draft.before + 1, draft.first)) return true;
    --done_;
  }
  const bool settled = filled && pieces_.spread && !stock_.quota().binds();
  if (may_grow && !settled && add_to_piece(draft, site + 1)) return true;

  flow_.roll_back(before);
  chosen_.pop_back();
  --sites_[site].users;
  return false;
}

void Packer::pick_nodes() {
  for (std::uint32_t piece = 0; piece < pieces_.count; ++piece) {
    flow_.drain(piece_vertex(piece), kAll, [&](Flow::Vertex site, std::uint32_t share) {
      flow_.drain(site, share, [&](Flow::Vertex layer, std::uint32_t count) {
        stock_.take(sites_[site - site_vertex(0)].bins, count, layer - 1);
      });
    });
    stock_.end_piece();
  }
}

}  // namespace tessera::partition::bins
