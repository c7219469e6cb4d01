#include "partition/pieces/packer.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace tessera::partition::pieces {
namespace {

constexpr std::int64_t kBudget = 8'000'000;
constexpr std::int64_t kBudgetPerNode = 16;
constexpr std::size_t kMostListed = std::size_t{1} << 21;
// While a group has few pieces, they are scored again after each one that is taken.
constexpr std::size_t kMostRescored = 256;

}  // namespace

Packer::Packer(const hw::Machine& machine, const hw::Grouped& view, Sites& sites)
    : view_(view),
      sites_(sites),
      quota_bound_(machine.unit_count()),
      free_(machine.thing_count()),
      parents_(machine.unit_count()),
      tangle_(
          machine.unit_count(),
          std::min(sites.most_pieces() * (sites.sizes().empty() ? 0 : sites.sizes().back()), kMostListed)) {
  ranked_.reserve(view.groups().size());
  pieces_.reserve(std::min(sites.most_pieces(), kMostListed));
  chosen_.reserve(machine.unit_count());
  nodes_.reserve(machine.unit_count());
  knots_.reserve(machine.unit_count());
  path_.reserve(machine.unit_count());
}

void Packer::open(const Search& search, std::uint32_t size) {
  const Demand& demand = search.demand;
  search_ = &search;
  chosen_.clear();
  reached_ = 0;
  query_.size = size;
  query_.as_slurm = demand.request.method == Method::baseline;
  query_.by_name = search.count == 1;
  query_.budget = kBudget + kBudgetPerNode * std::ssize(parents_);
  free_ = search.usable;
  if (demand.required.size() == search.count) {
    free_.clear();
    free_.set(demand.required);
    free_ &= search.usable;
  }
  if (!demand.request.exclusive_topo || !sites_.are_rings()) return;
  for (const hw::Things& ring : view_.groups()) {
    if (search.state.held.any(ring) || search.state.shared.any(ring)) free_.reset(ring);
  }
}

std::uint32_t Packer::most_pieces() const {
  std::uint32_t most = 0;
  for (std::uint32_t group = 0; group < view_.groups().size(); ++group) {
    if (sites_.rank(group, query_))
      most += sites_.are_rings() ? 1 : free_.count(view_.groups()[group]) / query_.size;
  }
  return most;
}

Outcome Packer::pack(std::uint32_t count) {
  bool placed = take_greedily(count);
  // One piece, or one in each ring, leaves no choice to regret.
  const bool may_regret = count > 1 && !query_.as_slurm && (!sites_.are_rings() || search_->quota.binds());
  if (!placed && may_regret) {
    give_back_all();
    if (most_pieces() < count || !quota_bound_.allows(*search_, count * query_.size)) return Outcome::no_room;
    tie_knots();
    placed = take_in_order(count) || (entangle() && take_exactly(count));
  }
  for (const Piece& piece : chosen_) {
    for (const hw::Thing node : nodes_of(piece)) search_->quota.give_back(node);
  }
  return placed ? Outcome::placed : query_.budget < 0 ? Outcome::gave_up : Outcome::no_room;
}

std::span<const std::pair<std::int64_t, std::uint32_t>> Packer::rank_groups() {
  const hw::Things& required = search_->demand.required;
  const bool one_group = !required.empty() && query_.size == search_->count;
  ranked_.clear();
  for (std::uint32_t group = 0; group < view_.groups().size(); ++group) {
    if (one_group && group != view_.group_of(required.front())) continue;
    if (const auto rank = sites_.rank(group, query_)) ranked_.emplace_back(*rank, group);
  }
  std::ranges::sort(ranked_);
  return ranked_;
}

std::span<const Piece> Packer::best_first(std::uint32_t group) {
  pieces_.clear();
  sites_.list(group, query_, pieces_);
  if (pieces_.size() < 2) return pieces_;
  sites_.score(pieces_, query_);
  for (std::size_t i = 0; i < pieces_.size(); ++i) pieces_[i].order = static_cast<std::uint32_t>(i);
  std::ranges::sort(pieces_, {}, [](const Piece& piece) { return std::pair(piece.cost, piece.order); });
  return pieces_;
}

bool Packer::take_greedily(std::uint32_t count) {
  for (const auto& [rank, group] : rank_groups()) {
    for (bool again = true; again && query_.budget >= 0;) {
      again = false;
      for (const Piece& piece : best_first(group)) {
        if (!take(piece)) continue;
        if (chosen_.size() == count) return true;
        again = !sites_.are_rings() && pieces_.size() <= kMostRescored;
        if (again || sites_.are_rings()) break;
      }
    }
  }
  return false;
}

// Taking pieces by their lowest node tiles a torus where taking the best one first does not.
bool Packer::take_in_order(std::uint32_t count) {
  for (Knot& knot : knots_) {
    for (std::uint32_t i = knot.first; i < knot.end && (knot.most == 0 || !sites_.are_rings()); ++i) {
      knot.most += take(pieces_[i]) ? 1 : 0;
      if (chosen_.size() == count) return true;
    }
  }
  give_back_all();
  return false;
}

// Finding first what each knot can give makes the bound exact across knots. Then only a resource can cause a
// step back from one knot into another, and the time is the sum of theirs and not the product.
bool Packer::take_exactly(std::uint32_t count) {
  std::uint32_t found = 0;
  for (const Knot& knot : knots_) found += knot.most;
  for (Knot& knot : knots_) {
    const std::uint32_t bound = sites_.are_rings() ? 1 : std::min(knot.nodes.count / query_.size, count);
    while (knot.most < bound && (found < count || search_->quota.binds())) {
      Knot alone{.nodes = knot.nodes, .most = knot.most + 1};
      if (!backtrack({&alone, 1}, alone.most)) break;
      give_back_all();
      ++knot.most;
      ++found;
    }
  }
  if (!search_->quota.binds()) reached_ = std::max(reached_, found);
  if (found < count || query_.budget < 0) return false;
  for (Knot& knot : knots_) knot.later = found -= knot.most;
  // Most of the budget may be gone, but what is left to do has been done once already.
  query_.budget = std::max(query_.budget, kBudget);
  return backtrack(knots_, count);
}

void Packer::tie_knots() {
  pieces_.clear();
  for (const auto& [rank, group] : ranked_) sites_.list(group, query_, pieces_);
  std::iota(parents_.begin(), parents_.end(), 0);
  const auto first_node = [&](const Piece& piece) {
    return sites_.are_rings() ? view_.groups()[piece.group].front() : nodes_of(piece).front();
  };
  for (const Piece& piece : pieces_) {
    if (query_.budget < 0) return knots_.clear();
    const hw::Thing root = root_of(first_node(piece));
    for (const hw::Thing node : nodes_of(piece)) parents_[root_of(node)] = root;
  }
  for (Piece& piece : pieces_) {
    piece.cost = root_of(first_node(piece));
    piece.order = std::ranges::min(nodes_of(piece));
  }
  std::ranges::sort(pieces_, {}, [](const Piece& piece) {
    return std::tuple(piece.cost, piece.order, piece.form, piece.anchor);
  });
  knots_.clear();
  for (std::uint32_t i = 0; i < pieces_.size(); ++i) {
    if (i == 0 || pieces_[i].cost != pieces_[i - 1].cost) knots_.push_back({.first = i});
    knots_.back().end = i + 1;
  }
}

hw::Thing Packer::root_of(hw::Thing node) {
  while (parents_[node] != node) node = parents_[node] = parents_[parents_[node]];
  return node;
}

bool Packer::entangle() {
  if (!tangle_.open(query_.size, pieces_.size())) query_.budget = -1;
  if (query_.budget < 0) return false;
  for (Knot& knot : knots_) {
    knot.nodes.first = tangle_.node_count();
    for (std::uint32_t i = knot.first; i < knot.end; ++i) tangle_.add(nodes_of(pieces_[i]));
    knot.nodes.count = tangle_.node_count() - knot.nodes.first;
  }
  tangle_.close();
  return true;
}

// Depth first: the most urgent piece is taken, or else struck out. The path is on the heap, since a job may
// have a hundred thousand segments. If it fails, all is given back.
bool Packer::backtrack(std::span<Knot> knots, std::uint32_t count) {
  path_.clear();
  for (Knot& knot : knots) knot.taken = 0;
  for (std::uint32_t at = 0; chosen_.size() < count && query_.budget >= 0;
       query_.budget -= tangle_.take_work()) {
    Knot& knot = knots[at];
    const auto [coverable, piece] = tangle_.look_at(knot.nodes);
    const std::uint32_t more = std::min(knot.most - knot.taken, coverable / query_.size);
    if (chosen_.size() + more + knot.later < count) {
      if (path_.empty()) break;
      at = step_back(knots);
    } else if (more == 0) {
      ++at;
    } else if (take(pieces_[piece])) {
      path_.push_back({at, piece, tangle_.mark()});
      tangle_.strike_overlapping(piece);
      ++knot.taken;
    } else {
      tangle_.strike(piece);
    }
  }
  tangle_.roll_back(0);
  if (chosen_.size() < count) give_back_all();
  return !chosen_.empty();
}

// Returns the knot in which the search goes on.
std::uint32_t Packer::step_back(std::span<Knot> knots) {
  const Step step = path_.back();
  path_.pop_back();
  give_back_last();
  --knots[step.knot].taken;
  tangle_.roll_back(step.mark);
  tangle_.strike(step.piece);
  return step.knot;
}

const hw::Things& Packer::nodes_of(const Piece& piece) {
  query_.budget -= query_.size;
  nodes_.clear();
  sites_.add_nodes(piece, nodes_);
  return nodes_;
}

bool Packer::take(const Piece& piece) {
  if (query_.budget < 0 || !free_.all(nodes_of(piece))) return false;
  const Quota& quota = search_->quota;
  bool fits = true;
  for (const hw::Thing node : nodes_) {
    fits = fits && quota.room(node) > 0;
    quota.take(node);
  }
  free_.reset(nodes_);
  chosen_.push_back(piece);
  if (fits && (query_.size < search_->count || !free_.any(search_->demand.required))) {
    reached_ = std::max<std::uint32_t>(reached_, chosen_.size());
    return true;
  }
  give_back_last();
  return false;
}

void Packer::give_back_last() {
  free_.set(nodes_of(chosen_.back()));
  for (const hw::Thing node : nodes_) search_->quota.give_back(node);
  chosen_.pop_back();
}

void Packer::give_back_all() {
  while (!chosen_.empty()) give_back_last();
}

}  // namespace tessera::partition::pieces
