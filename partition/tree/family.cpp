#include "partition/tree/family.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "hw/text/words.h"
#include "partition/bins/offers.h"
#include "partition/bins/packer.h"
#include "partition/options.h"

namespace tessera::partition::tree {
namespace {

using bins::Offers;
using bins::Outcome;
using Branch = hw::Tree::Branch;

// A switch, as the run of the leaves below it.
struct Subtree {
  hw::Run leaves;
  hw::Run around;  // its parent's leaves
  std::uint32_t height = 0;
};

std::vector<hw::Things> leaves_of(std::span<const Branch> branches) {
  std::vector<hw::Things> leaves;
  for (const Branch& branch : branches) {
    if (!branch.nodes.empty()) leaves.push_back(branch.nodes);
  }
  return leaves;
}

std::vector<Subtree> subtrees_of(std::span<const Branch> branches) {
  std::vector<std::uint32_t> leaves_before{0};
  for (const Branch& branch : branches)
    leaves_before.push_back(leaves_before.back() + (branch.nodes.empty() ? 0 : 1));
  const auto leaves = [&](std::uint32_t i) {
    return hw::Run{leaves_before[i], leaves_before[branches[i].end] - leaves_before[i]};
  };
  std::vector<Subtree> subtrees(branches.size());
  for (std::uint32_t i = branches.size(); i-- > 0;) {
    const std::uint32_t parent = branches[i].parent;
    subtrees[i].leaves = subtrees[i].around = leaves(i);
    if (parent == hw::Tree::kNone) continue;
    subtrees[i].around = leaves(parent);
    subtrees[parent].height = std::max(subtrees[parent].height, subtrees[i].height + 1);
  }
  return subtrees;
}

class TreeFamily final : public Family {
 public:
  TreeFamily(const hw::Machine& machine, std::string_view kind, std::vector<Branch> branches)
      : kind_(kind),
        branches_(std::move(branches)),
        subtrees_(subtrees_of(branches_)),
        stock_(leaves_of(branches_), machine.thing_count()),
        packer_(stock_, std::min<std::size_t>(branches_.size(), machine.unit_count()), machine.unit_count()),
        switches_(branches_.size()),
        leaves_(branches_.size()),
        supplies_(branches_.size()),
        unit_count_(machine.unit_count()) {
    for (std::uint32_t i = 0; i < branches_.size(); i = branches_[i].end)
      roots_.push_back(subtrees_[i].leaves);
    std::ranges::stable_sort(subtrees_, {}, &Subtree::height);
    for (std::uint32_t i = 0; i < subtrees_.size(); ++i) {
      if (subtrees_[i].height == heights_.size()) heights_.push_back({i, 0});
      ++heights_.back().count;
    }
  }

  void prepare(Demand& demand) const override {
    refuse_boxes(demand.request, kind_);
    if (demand.counts.empty()) demand.counts = {1};
  }

  void propose(const Search& search, Proposals& proposals) override {
    stock_.open(search.usable, search.quota);
    const Outcome outcome = choose(search);
    if (outcome == Outcome::gave_up) proposals.give_up();
    if (outcome != Outcome::placed) return stock_.roll_back(0);
    stock_.hand_over(proposals.draft().units);
    proposals.submit({});
  }

  std::uint32_t ceiling(const Search& search) override { return std::min(search.count, largest(search)); }

  std::uint32_t largest(const Search& search) override {
    stock_.open(search.usable, search.quota);
    std::uint32_t most = 0;
    for (const hw::Run root : roots_) most = std::max(most, most_below(root, most_leaves(search)));
    return most;
  }

  std::optional<std::string> check(const Demand& demand, const Claim& claim) const override {
    hw::Mask held(unit_count_);
    held.set(claim.units);
    std::optional<std::string> problem = "its nodes are not all below one root switch";
    for (std::uint32_t root = 0; root < branches_.size(); root = branches_[root].end) {
      std::uint32_t nodes = 0;
      std::uint32_t leaves = 0;
      for (std::uint32_t i = root; i < branches_[root].end; ++i) {
        nodes += held.count(branches_[i].nodes);
        leaves += held.any(branches_[i].nodes) ? 1 : 0;
      }
      if (nodes < claim.units.size()) continue;
      if (demand.request.switches == 0 || leaves <= demand.request.switches) return std::nullopt;
      problem =
          fmt::format("it uses {} leaf switches, and --switches allows {}", leaves, demand.request.switches);
    }
    return problem;
  }

  std::string shortfall(const Search& search) override {
    if (!search.usable.all(search.demand.required)) return "not all of the nodes of -w are usable";
    const std::uint32_t most = largest(search);
    const std::uint32_t limit = search.demand.request.switches;
    const std::string where = limit != 0 && subtrees_.size() > 1 ? " on " + counted(limit, "leaf switch")
                              : roots_.size() > 1                ? " below one root switch"
                                                                 : "";
    if (most >= search.count) return fmt::format("no {} nodes{} include those of -w", search.count, where);
    return fmt::format("it needs {}{}, and the most that is usable is {}", counted(search.count, "node"),
                       where, most);
  }

  // The fewest leaves that would do. The engine adds smaller counts.
  std::vector<Request> alternatives(const Search& search) override {
    Request request = search.demand.request;
    if (request.switches == 0) return {};
    stock_.open(search.usable, search.quota);
    std::uint32_t fewest = bins::kAll;
    for (const hw::Run root : roots_) {
      const std::span<std::uint32_t> totals = rank_leaves(root);
      std::partial_sum(totals.begin(), totals.end(), totals.begin());
      const auto enough = std::ranges::lower_bound(totals, search.count);
      if (enough != totals.end()) fewest = std::min<std::uint32_t>(fewest, enough - totals.begin() + 1);
    }
    std::vector<Request> near(2, request);
    near[0].switches = fewest;
    near[1].switches = 0;
    near[1].switches_wait.reset();
    return near;
  }

 private:
  static std::uint32_t most_leaves(const Search& search) {
    return search.demand.request.switches != 0 ? search.demand.request.switches : bins::kAll;
  }

  // Their supplies, richest first.
  std::span<std::uint32_t> rank_leaves(hw::Run leaves) {
    const std::span<std::uint32_t> supplies = std::span(supplies_).first(leaves.count);
    for (std::uint32_t i = 0; i < leaves.count; ++i) supplies[i] = stock_.supply({leaves.first + i, 1});
    std::ranges::sort(supplies, std::greater());
    return supplies;
  }

  std::uint32_t most_below(hw::Run leaves, std::uint32_t limit) {
    if (limit >= leaves.count) return stock_.supply(leaves);
    const std::span<std::uint32_t> richest = rank_leaves(leaves).first(limit);
    return stock_.supply(leaves, std::reduce(richest.begin(), richest.end()));
  }

  // Taking the richest leaves is exact, unless a quota binds and the leaves are limited.
  Outcome choose(const Search& search) {
    for (const hw::Run peers : heights_) {
      if (fill_tightest(search, peers)) return Outcome::placed;
    }
    Outcome outcome = Outcome::no_room;
    for (const hw::Run root : roots_) {
      if (outcome == Outcome::placed || !search.quota.binds() || most_leaves(search) >= root.count) continue;
      stock_.roll_back(0);
      outcome = std::max(outcome, pack(search, root));
    }
    return outcome;
  }

  // The tightest fit nearly always serves, so the others are graded only when it has not.
  bool fill_tightest(const Search& search, hw::Run peers) {
    const auto grade = [&](std::uint32_t i) {
      return Offers::grade(0, stock_.free(subtrees_[i].leaves), stock_.free(subtrees_[i].around), i);
    };
    Offers::Grade best = Offers::kWorst;
    std::uint32_t least_slack = unit_count_;
    for (std::uint32_t i = peers.first; i < peers.end(); ++i) {
      const std::uint32_t slack = stock_.free(subtrees_[i].leaves) - search.count;  // wraps around if too few
      if (slack > least_slack) continue;
      least_slack = slack;
      best = std::min(best, grade(i));
    }
    if (best == Offers::kWorst) return false;
    if (fill(search, subtrees_[Offers::index_of(best)].leaves)) return true;

    switches_.clear();
    for (std::uint32_t i = peers.first; i < peers.end(); ++i) {
      if (stock_.free(subtrees_[i].leaves) >= search.count && grade(i) != best) switches_.add(grade(i));
    }
    while (const auto next = switches_.pop()) {
      if (fill(search, subtrees_[*next].leaves)) return true;
    }
    return false;
  }

  bool fill(const Search& search, hw::Run leaves) {
    stock_.roll_back(0);
    const hw::Things& required = search.demand.required;
    if (stock_.take_listed(leaves, required) < required.size()) return false;
    std::uint32_t want = search.count - required.size();
    std::uint32_t opened = 0;
    leaves_.clear();
    for (hw::Run leaf{leaves.first, 1}; leaf.first < leaves.end(); ++leaf.first) {
      if (stock_.left(leaf) < stock_.free(leaf)) {
        ++opened;
        want -= stock_.take(leaf, want);
      } else if (const std::uint32_t supply = stock_.supply(leaf, want)) {
        leaves_.add(Offers::grade(0, stock_.free(leaf), 0, leaf.first), supply);
      }
    }
    const auto draw = [&](std::uint32_t leaf, std::uint32_t rest) { return stock_.take({leaf, 1}, rest); };
    if (opened > most_leaves(search) || leaves_.gather(want, most_leaves(search) - opened, draw) < want)
      return false;
    stock_.end_piece();
    return true;
  }

  Outcome pack(const Search& search, hw::Run leaves) {
    const hw::Things& required = search.demand.required;
    if (stock_.take_listed(leaves, required) < required.size() || required.size() == search.count)
      return Outcome::no_room;
    packer_.begin({.size = search.count - required.size(), .sites = most_leaves(search)});
    std::uint32_t opened = 0;
    for (hw::Run leaf{leaves.first, 1}; leaf.first < leaves.end(); ++leaf.first) {
      const bool forced = stock_.left(leaf) < stock_.free(leaf);
      opened += forced ? 1 : 0;
      packer_.add_site(leaf, 0, forced);
    }
    packer_.end_group();
    return opened > most_leaves(search) ? Outcome::no_room : packer_.pack();
  }

  std::string_view kind_;
  std::vector<Branch> branches_;
  std::vector<Subtree> subtrees_;  // the lowest first
  std::vector<hw::Run> heights_;   // of subtrees
  std::vector<hw::Run> roots_;     // of leaves
  bins::Stock stock_;
  bins::Packer packer_;
  Offers switches_;
  Offers leaves_;
  std::vector<std::uint32_t> supplies_;
  std::uint32_t unit_count_;
};

}  // namespace

std::unique_ptr<Family> make_family(const hw::Machine& machine, const hw::Tree& tree) {
  return std::make_unique<TreeFamily>(machine, tree.kind(),
                                      std::vector(tree.branches().begin(), tree.branches().end()));
}

std::unique_ptr<Family> make_family(const hw::Machine& machine, const hw::Flat& flat) {
  const hw::Things nodes = flat.whole().units;
  const Branch leaf{.end = 1, .nodes = flat.ranks_by_name() ? bins::by_name(nodes, flat.nodes()) : nodes};
  return std::make_unique<TreeFamily>(machine, flat.kind(), std::vector{leaf});
}

}  // namespace tessera::partition::tree
