#include "partition/block/family.h"

#include <algorithm>

#include "hw/text/words.h"
#include "partition/block/baseline.h"
#include "partition/block/check.h"
#include "partition/block/chooser.h"
#include "partition/block/reach.h"
#include "partition/options.h"

namespace tessera::partition::block {
namespace {

using bins::Outcome;

// The blocks, and one more bin for the nodes in none.
std::vector<hw::Things> bins_of(const hw::Blocks& blocks) {
  std::vector<hw::Things> all(blocks.groups().begin(), blocks.groups().end());
  all.push_back(blocks.loose_nodes());
  for (hw::Things& bin : all) bin = bins::by_name(bin, blocks.nodes());
  return all;
}

class BlockFamily final : public Family {
 public:
  BlockFamily(const hw::Machine& machine, const hw::Blocks& blocks)
      : blocks_(blocks),
        ladder_(blocks),
        loose_{ladder_.all_blocks().count, 1},
        name_order_(bins::by_name(blocks.whole().units, blocks.nodes())),
        stock_(bins_of(blocks), machine.thing_count()),
        chooser_(ladder_, stock_, machine.unit_count()),
        baseline_(ladder_, stock_),
        reach_(ladder_, stock_),
        marks_(machine.thing_count()) {
    first_free_.reserve(1);
  }

  void prepare(Demand& demand) const override {
    refuse_boxes(demand.request, blocks_.kind());
    settle_segments(demand);
  }

  void propose(const Search& search, Proposals& proposals) override {
    const Rule rule = open(search);
    const Outcome outcome = choose(search, rule, proposals.goal() != Proposals::Goal::any);
    if (outcome == Outcome::gave_up) proposals.give_up();
    if (outcome != Outcome::placed) return stock_.roll_back(0);
    Claim& claim = proposals.draft();
    stock_.hand_over(claim.units);
    submit(search, rule, claim, proposals);
  }

  // A spare takes the place of a lost node, so the blocks and the order of the ranks stay as they were.
  void mend(const Search& search, const Claim& old, Proposals& proposals) override {
    const Rule rule = open(search);
    if (old.segment != (rule.segmented ? rule.size : 0)) return;
    stock_.take_listed({0, loose_.end()}, old.units);
    marks_.clear();
    stock_.mark_picked(marks_);
    Claim& claim = proposals.draft();
    for (const hw::Thing node : old.units) {
      if (!marks_.test(node) && stock_.take({bin_of(node), 1}, 1) == 0) break;
      claim.units.add(marks_.test(node) ? node : stock_.node_picked(stock_.mark() - 1));
    }
    stock_.roll_back(0);
    if (claim.units.size() == search.count) submit(search, rule, claim, proposals);
  }

  std::uint32_t ceiling(const Search& search) override {
    const Rule rule = open(search);
    const std::uint32_t unsegmented = std::min(search.count, rule.size);
    if (only_loose_nodes()) return std::min(search.count, stock_.supply(loose_));
    const std::uint32_t segments = rule.pieces > 1 ? std::min(reach_.most_pieces(rule), rule.pieces) : 0;
    return segments > 1 ? segments * rule.size
                        : std::max(reach_.largest_piece(unsegmented), stock_.supply(loose_, 1));
  }

  std::uint32_t largest(const Search& search) override {
    Search whole = search;
    whole.count = blocks_.nodes().size();
    return ceiling(whole);
  }

  std::optional<std::string> check(const Demand& demand, const Claim& claim) const override {
    return broken_rule(blocks_, demand.request, claim);
  }

  std::string shortfall(const Search& search) override {
    const Demand& demand = search.demand;
    const Rule rule = open(search);
    const std::string_view note =
        demand.request.exclusive_topo ? " (--exclusive=topo counts only idle blocks)" : "";
    if (const std::string clause = reach_.shortfall(blocks_, rule); !clause.empty())
      return clause + std::string(note);
    if (demand.required.empty()) return "Slurm's method finds no placement, although there is one";
    if (!search.usable.all(demand.required)) return "not all of the nodes of -w are usable";
    return fmt::format("the block sizes allow no set of {} that has the nodes of -w{}",
                       counted(search.count, "node"), note);
  }

  // The engine adds smaller counts.
  std::vector<Request> alternatives(const Search& search) override {
    const Request& asked = search.demand.request;
    std::vector<Request> near;
    for (const auto option :
         {&Request::consolidate_segments, &Request::spread_segments, &Request::exclusive_topo}) {
      if (asked.*option) near.emplace_back(asked).*option = false;
    }
    if (const std::uint32_t segment = largest_segment(search)) near.emplace_back(asked).segment = segment;
    if (const std::uint32_t count = next_count(search); count != 0 && asked.tasks == 0) {
      Request& larger = near.emplace_back(asked);
      larger.bg_size = 0;
      larger.nodes = {{count, count}};
    }
    return near;
  }

 private:
  std::uint32_t bin_of(hw::Thing node) const { return std::min(blocks_.group_of(node), loose_.first); }
  bool only_loose_nodes() const { return stock_.free(ladder_.all_blocks()) == 0; }

  Rule open(const Search& search) {
    const Demand& demand = search.demand;
    const Rule rule(ladder_, demand.request, search.count);
    // Segments of a job that -w names in full are cut from that list, as from a pool.
    const bool listed = rule.pieces > 1 && !demand.required.empty();
    if (!listed && !demand.request.exclusive_topo) {
      stock_.open(search.usable, search.quota);
      return rule;
    }
    marks_ = search.usable;
    if (listed) {
      marks_.reset(demand.required);
      std::ranges::transform(marks_.words(), search.usable.words(), marks_.words().begin(), std::bit_xor());
    }
    if (demand.request.exclusive_topo) drop_busy_blocks(search.state);
    stock_.open(marks_, search.quota);
    return rule;
  }

  void drop_busy_blocks(const State& state) {
    for (const hw::Things& block : blocks_.groups()) {
      if (state.held.any(block) || state.shared.any(block)) marks_.reset(block);
    }
  }

  Outcome choose(const Search& search, const Rule& rule, bool graded) {
    const hw::Things& required = search.demand.required;
    if (!required.empty() && rule.pieces == 1 && bin_of(required.front()) != loose_.first) {
      return chooser_.choose_around(rule, required, bin_of(required.front()));
    }
    const bool slurm = search.demand.request.method == Method::baseline && required.empty();
    if (slurm && search.count == 1) return take_first_by_name(search);
    // A node in no block spoils none, so it is the best for a job of one.
    if (search.count == 1 || only_loose_nodes()) {
      if (take_loose(rule, required)) return Outcome::placed;
    }
    if (!required.empty() && rule.pieces == 1) return Outcome::no_room;
    if (slurm) return baseline_.choose(rule) ? Outcome::placed : Outcome::no_room;
    return chooser_.choose(rule, graded);
  }

  bool take_loose(const Rule& rule, const hw::Things& required) {
    const std::uint32_t rest = rule.nodes() - required.size();
    const bool taken =
        stock_.take_listed(loose_, required) == required.size() && stock_.take(loose_, rest) == rest;
    taken ? stock_.end_piece() : stock_.roll_back(0);
    return taken;
  }

  Outcome take_first_by_name(const Search& search) {
    for (const hw::Thing node : name_order_) {
      if (!search.usable.test(node)) continue;
      first_free_.clear();
      first_free_.add(node);
      if (stock_.take_listed({bin_of(node), 1}, first_free_) == 0) continue;
      stock_.end_piece();
      return Outcome::placed;
    }
    return Outcome::no_room;
  }

  void submit(const Search& search, const Rule& rule, Claim& claim, Proposals& proposals) {
    claim.segment = rule.segmented ? rule.size : 0;
    if (search.demand.request.exclusive_topo) fence(claim);
    proposals.submit({});
  }

  void fence(Claim& claim) {
    marks_.clear();
    marks_.set(claim.units);
    std::uint32_t last = loose_.first;
    for (const hw::Thing node : claim.units) {
      if (bin_of(node) == loose_.first || std::exchange(last, bin_of(node)) == bin_of(node)) continue;
      for (const hw::Thing other : blocks_.groups()[last]) {
        if (!marks_.test(other)) claim.fenced.add(other);
        marks_.set(other);
      }
    }
  }

  bool fits(const Search& search, const Request& request, std::uint32_t count) {
    open(search);
    const bool placed = chooser_.choose(Rule(ladder_, request, count), false) == Outcome::placed;
    stock_.roll_back(0);
    return placed;
  }

  // The largest smaller segment with which the job fits, or 0.
  std::uint32_t largest_segment(const Search& search) {
    if (search.count > blocks_.nodes().size()) return 0;
    Request request = search.demand.request;
    const std::uint32_t asked = Rule(ladder_, request, search.count).size;
    for (request.segment = asked - 1; request.segment > 0; --request.segment) {
      if (search.count % request.segment == 0 && fits(search, request, search.count)) break;
    }
    return request.segment;
  }

  // The next count to which other rules apply: whole segments, or one part more. 0 past the machine.
  std::uint32_t next_count(const Search& search) const {
    const Rule rule(ladder_, search.demand.request, search.count);
    const std::uint64_t next = rule.segmented ? (rule.pieces + 1) * std::uint64_t{rule.size}
                                              : rule.parts * ladder_.planned(rule.part_rung()) + 1;
    return next <= blocks_.nodes().size() ? next : 0;
  }

  const hw::Blocks& blocks_;
  Ladder ladder_;
  hw::Run loose_;  // the bin of the nodes in no block
  hw::Things name_order_;
  bins::Stock stock_;
  Chooser chooser_;
  Baseline baseline_;
  Reach reach_;
  hw::Mask marks_;
  hw::Things first_free_;
};

}  // namespace

std::unique_ptr<Family> make_family(const hw::Machine& machine, const hw::Blocks& blocks) {
  return std::make_unique<BlockFamily>(machine, blocks);
}

}  // namespace tessera::partition::block
