#include "partition/block/chooser.h"

namespace tessera::partition::block {

using bins::Offers;
using bins::Outcome;

Chooser::Chooser(const Ladder& ladder, bins::Stock& stock, std::uint32_t unit_count)
    : ladder_(ladder),
      stock_(stock),
      packer_(stock, ladder.all_blocks().count, unit_count),
      regions_(ladder.all_blocks().count),
      enclosures_(ladder.all_blocks().count) {
  for (int rung = 0; rung < ladder.top(); ++rung)
    subgroups_.emplace_back(ladder.groups_in(rung, ladder.all_blocks()).count);
}

inline Offers::Grade Chooser::grade(int rung, std::uint32_t group, std::uint32_t left,
                                    Wholeness& known) const {
  const hw::Run blocks = ladder_.blocks_of(rung, group);
  const auto above = [&](int higher) {
    return ladder_.blocks_of(higher, ladder_.group_of(higher, blocks.first));
  };
  const bool whole = left == stock_.size(blocks);
  if (whole && blocks.first >= known.end) {
    known = {1, blocks.end()};
    for (int higher = rung + 1; higher < ladder_.top(); ++higher) {
      if (stock_.free(above(higher)) != stock_.size(above(higher))) break;
      known = {known.rungs + 1, above(higher).end()};
    }
  }
  return Offers::grade(whole ? known.rungs : 0, left, stock_.free(above(std::min(rung + 1, ladder_.top()))),
                       group);
}

// Calls `visit(group, blocks)` for the groups of a rung, until it returns true. Returns whether it did.
inline bool Chooser::any_group(int rung, hw::Run within, auto&& visit) const {
  const int shift = ladder_.shift(rung);
  const hw::Run groups = ladder_.groups_in(rung, within);
  for (std::uint32_t group = groups.first; group < groups.end(); ++group) {
    const std::uint32_t first = group << shift;
    if (visit(group, hw::Run{first, std::min(1U << shift, within.end() - first)})) return true;
  }
  return false;
}

// The first that try_groups() would try, found without grading those that plainly lose: most jobs end here.
std::optional<std::uint32_t> Chooser::best_group(int rung, hw::Run within, std::uint32_t size) const {
  constexpr std::uint32_t kWhole = (hw::Names::kMost << 1) - 1;  // worse than any slack
  Offers::Grade best = Offers::kWorst;
  std::uint32_t least_slack = kWhole;
  std::uint32_t last_free = 0;
  Wholeness known;
  any_group(rung, within, [&](std::uint32_t group, hw::Run blocks) {
    const std::uint32_t free = stock_.free(blocks);
    // Too few nodes wrap around, so that one well-predicted branch covers both ways to lose.
    const std::uint32_t slack = (free - size) | (free == stock_.size(blocks) ? kWhole : 0);
    if (slack > least_slack || (blocks.first < known.end && free >= last_free)) [[likely]]
      return false;
    least_slack = slack;
    last_free = free;
    best = std::min(best, grade(rung, group, free, known));
    return false;
  });
  return best == Offers::kWorst ? std::nullopt : std::optional(Offers::index_of(best));
}

// Calls `attempt` for the groups that have `size` free nodes, the best first, until it returns true.
bool Chooser::try_groups(int rung, hw::Run within, std::uint32_t size, Offers& offers, auto&& attempt) {
  offers.clear();
  Wholeness known;
  const bool ended = any_group(rung, within, [&](std::uint32_t group, hw::Run blocks) {
    if (stock_.free(blocks) < size) return false;
    if (!graded_) return attempt(group);
    offers.add(grade(rung, group, stock_.free(blocks), known));
    return false;
  });
  while (const auto group = offers.pop()) {
    if (attempt(*group)) return true;
  }
  return ended;
}

Outcome Chooser::choose(const Rule& rule, bool graded) {
  graded_ = graded;
  Outcome outcome = Outcome::no_room;
  try_groups(rule.job, ladder_.all_blocks(), rule.nodes(), regions_, [&](std::uint32_t region) {
    outcome = std::max(outcome, choose_within(rule, ladder_.blocks_of(rule.job, region)));
    return outcome == Outcome::placed;
  });
  return outcome;
}

bool Chooser::has_enough(const Rule& rule, hw::Run within) const {
  std::uint32_t pieces = 0;
  return any_group(rule.enclosing, within, [&](std::uint32_t /*group*/, hw::Run blocks) {
    if (stock_.free(blocks) >= rule.size) pieces += stock_.free(blocks) / rule.size;
    return pieces >= rule.pieces;
  });
}

Outcome Chooser::choose_within(const Rule& rule, hw::Run blocks) {
  if (rule.pieces == 1 && graded_) {
    const auto best = best_group(rule.enclosing, blocks, rule.size);
    if (!best) return Outcome::no_room;
    if (cut_piece(rule, *best)) return Outcome::placed;
  }
  if (!has_enough(rule, blocks)) return Outcome::no_room;
  std::uint32_t placed = 0;
  const auto fill = [&](std::uint32_t group) {
    while (placed < rule.pieces && cut_piece(rule, group)) ++placed;
    return placed == rule.pieces;
  };
  if (try_groups(rule.enclosing, blocks, rule.size, enclosures_, fill)) return Outcome::placed;
  stock_.roll_back(0);
  const bool pieces_compete = placed > 0 && rule.enclosing > 0 && (rule.spread || limits_parts(rule));
  return pieces_compete || stock_.quota().binds() ? pack(rule, blocks, rule.size) : Outcome::no_room;
}

bool Chooser::cut_piece(const Rule& rule, std::uint32_t group) {
  if (stock_.left(ladder_.blocks_of(rule.enclosing, group)) < rule.size) return false;
  const bins::Stock::Mark before = stock_.mark();
  if (carve(rule.enclosing, group, rule.size, rule.parts) < rule.size) {
    stock_.roll_back(before);
    return false;
  }
  if (rule.spread) stock_.close_bins_since(before);
  stock_.end_piece();
  return true;
}

// Picks up to `want` nodes of a group, from at most `parts` groups of the rung below. Returns how many.
std::uint32_t Chooser::carve(int rung, std::uint32_t group, std::uint32_t want, std::uint32_t parts) {
  const hw::Run blocks = ladder_.blocks_of(rung, group);
  if (rung == 0 || want == 0) return stock_.take(blocks, want);
  Offers& offers = subgroups_[rung - 1];
  offers.clear();
  Wholeness known;
  const hw::Run subgroups = ladder_.groups_in(rung - 1, blocks);
  for (std::uint32_t sub = subgroups.first; sub < subgroups.end(); ++sub) {
    const hw::Run inner = ladder_.blocks_of(rung - 1, sub);
    const std::uint32_t left = stock_.left(inner);
    const std::uint32_t supply = stock_.quota().binds() ? stock_.supply(inner, want) : left;
    if (supply > 0) offers.add(grade(rung - 1, sub, left, known), supply);
  }
  return offers.gather(want, parts,
                       [&](std::uint32_t sub, std::uint32_t rest) { return carve(rung - 1, sub, rest); });
}

// Visits each group of a rung that the first picks touch. Those stand in the order of their blocks.
void Chooser::each_group_picked(int rung, bins::Stock::Mark end, auto&& visit) {
  for (bins::Stock::Mark pick = 0; pick < end; ++pick) {
    const std::uint32_t group = ladder_.group_of(rung, stock_.bin_picked(pick));
    if (pick == 0 || group != ladder_.group_of(rung, stock_.bin_picked(pick - 1))) visit(group);
  }
}

Outcome Chooser::choose_around(const Rule& rule, const hw::Things& required, std::uint32_t anchor) {
  const std::uint32_t group = ladder_.group_of(rule.enclosing, anchor);
  const hw::Run blocks = ladder_.blocks_of(rule.enclosing, group);
  if (stock_.take_listed(blocks, required) < required.size()) return Outcome::no_room;
  const bins::Stock::Mark given = stock_.mark();
  std::uint32_t opened = 0;
  each_group_picked(rule.part_rung(), given, [&](std::uint32_t /*part*/) { ++opened; });
  if (opened > rule.parts) return Outcome::no_room;

  // The rest comes from as near to the required nodes as it can.
  std::uint32_t want = rule.size - required.size();
  for (int rung = 0; rung < rule.enclosing; ++rung) {
    each_group_picked(rung, given, [&](std::uint32_t near) { want -= carve(rung, near, want); });
  }
  if (carve(rule.enclosing, group, want, rule.parts - opened) == want) {
    stock_.end_piece();
    return Outcome::placed;
  }
  stock_.roll_back(given);
  return stock_.quota().binds() ? pack(rule, blocks, rule.size - required.size()) : Outcome::no_room;
}

bool Chooser::limits_parts(const Rule& rule) const {
  return rule.parts < ladder_.groups_in(rule.part_rung(), ladder_.blocks_of(rule.enclosing, 0)).count;
}

// A site is the most that the rule treats as one: a block for spread segments, else a part if those are
// limited, else the enclosing group.
Outcome Chooser::pack(const Rule& rule, hw::Run blocks, std::uint32_t size) {
  const int part = rule.part_rung();
  const bool limited = limits_parts(rule);
  const int site_rung = rule.spread ? 0 : limited ? part : rule.enclosing;
  packer_.begin({.count = rule.pieces,
                 .size = size,
                 .sites = rule.spread ? rule.parts << ladder_.shift(part)
                          : limited   ? rule.parts
                                      : 1,
                 .zones = limited && site_rung < part ? rule.parts : 0,
                 .spread = rule.spread});
  const hw::Run groups = ladder_.groups_in(rule.enclosing, blocks);
  for (std::uint32_t group = groups.first; group < groups.end(); ++group) {
    const hw::Run enclosure = ladder_.blocks_of(rule.enclosing, group);
    if (stock_.left(enclosure) < size) continue;
    const hw::Run sites = ladder_.groups_in(site_rung, enclosure);
    for (std::uint32_t site = sites.first; site < sites.end(); ++site) {
      const hw::Run bins = ladder_.blocks_of(site_rung, site);
      packer_.add_site(bins, ladder_.group_of(part, bins.first), stock_.left(bins) < stock_.free(bins));
    }
    packer_.end_group();
  }
  return packer_.pack();
}

}  // namespace tessera::partition::block
