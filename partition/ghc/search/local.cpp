#include "partition/ghc/search/local.h"

#include <algorithm>
#include <limits>

namespace tessera::partition::ghc {
namespace {

constexpr std::int64_t kClimbPerNode = 8000;  // the steps of one climb, for each node of the job
constexpr int kMostRounds = 30;               // of one descent
constexpr int kHope = 12;            // a descent is expected to gain at most so many times its last round
constexpr int kValuesTried = 8;      // when a jolt moves a slice
constexpr int kPartners = 12;        // free sites tried for each selected one
constexpr int kPatience = 12;        // selected sites that may find no partner in a round
constexpr std::size_t kSorted = 48;  // contenders that are put in order, on each side
constexpr std::int64_t kNever = std::numeric_limits<std::int64_t>::max();

// Puts the best few in order, and drops those that a round will not get to.
std::span<Scored> shortlist(std::span<Scored> all, std::size_t most) {
  if (all.size() > most) std::nth_element(all.begin(), all.begin() + most, all.end());
  const auto kept = all.first(std::min(most, all.size()));
  std::sort(kept.begin(), kept.end());
  return kept;
}

}  // namespace

LocalSearch::LocalSearch(const Stock& stock, Selection& selection, Judge& judge)
    : stock_(stock),
      grid_(stock.cube().grid()),
      selection_(selection),
      judge_(judge),
      flats_(stock),
      scan_(stock),
      scores_(grid_),
      peak_shared_(grid_) {
  peak_.reserve(stock.cube().nodes().size());
  outs_.reserve(stock.cube().nodes().size());
}

// A job that takes much of the machine has few places to choose from.
std::int64_t LocalSearch::budget() const {
  const std::int64_t base = stock_.wanted() > stock_.total() / 3 ? 700'000 : 3'000'000;
  return std::min<std::int64_t>(16'000 * std::ssize(stock_.sites()), base + 190 * grid_.size());
}

// Each climb takes the best of some new starts, and jolts it for as long again. A small job reaches its peak
// soon, and gains more from other places than from more jolts.
void LocalSearch::run() {
  dice_ = {};
  flats_.forget();
  work_ = 0;
  const std::int64_t climbs = std::clamp<std::int64_t>(budget() / (kClimbPerNode * stock_.wanted()), 2, 16);
  const std::int64_t half = budget() / climbs / 2;
  for (int climb = 0; climb < climbs; ++climb) {
    peak_total_ = kNever;
    do {
      start();
      attempt();
    } while (work_ < (2 * climb + 1) * half);
    while (work_ < (2 * climb + 2) * half) {
      jolt();
      attempt();
    }
  }
}

void LocalSearch::start() {
  if (dice_.roll(4) == 0) return flats_.draw_ball(dice_, scores_);
  work_ += 2 * flats_.draw(dice_, scores_);
}

// Gains shrink fast from round to round, so a descent that lags far behind the peak is given up.
void LocalSearch::attempt() {
  fill();
  for (int round = 0; round < kMostRounds; ++round) {
    const std::int64_t gain = swap_round();
    if (gain == 0 || selection_.total() - kHope * gain > peak_total_) break;
  }
  if (selection_.total() <= peak_total_) {
    judge_.consider(selection_);
    peak_.assign(selection_.picks().begin(), selection_.picks().end());
    peak_shared_ = selection_.shared();
    peak_total_ = selection_.total();
    work_ += std::ssize(peak_) * 4 * grid_.dimensions();
  }
  selection_.clear();
  work_ += 2 * scan_.take_work() + 500;
}

void LocalSearch::jolt() {
  scores_ = peak_shared_;
  for (std::int64_t& score : scores_.cells()) score = 16 * score + dice_.roll(16);
  for (int jolts = 1 + dice_.roll(2); jolts > 0; --jolts) {
    const int d = dice_.roll(grid_.dimensions());
    const auto row = scores_.row(d);
    const std::int64_t top = std::ranges::max(row);
    const int used = grid_.coordinate(stock_.sites()[peak_[dice_.roll(peak_.size())].site].point, d);
    switch (dice_.roll(6)) {
      case 0:
      case 1: std::swap(row[used], row[inviting_value(d, used)]); break;
      case 2: row[inviting_value(d, used)] = top; break;
      case 3: row[used] = dice_.roll(2) * 2 * top; break;
      default:
        for (std::int64_t& score : row) score = (score * dice_.roll(256) + top * dice_.roll(64)) / 128;
    }
  }
}

// Of some values that the peak uses less than this one, the one where most of its nodes would find room.
int LocalSearch::inviting_value(int d, int used) {
  std::pair<std::int64_t, int> best{-1, (used + 1) % grid_.extent(d)};
  for (int tries = std::min(grid_.extent(d), kValuesTried); tries > 0; --tries) {
    const int value = dice_.roll(grid_.extent(d));
    if (2 * peak_shared_.at(d, value) > peak_shared_.at(d, used)) continue;
    std::int64_t room = 0;
    for (const Pick pick : peak_)
      room += stock_.supply()[grid_.moved(stock_.sites()[pick.site].point, d, value)];
    best = std::max(best, {room, value});
    work_ += 2 * std::ssize(peak_);
  }
  return best.second;
}

// Completes the selection with the sites that score best. It lowers the bar until they are enough.
void LocalSearch::fill() {
  scan_.load(scores_);
  const std::int64_t range = scan_.highest() - scan_.lowest();
  std::int64_t drop = stock_.wanted() > stock_.total() / 4 ? range : range / 8;
  for (; selection_.lacking() > 0; drop += drop / 2 + 1) take_best(scan_.from(scan_.highest() - drop));
}

void LocalSearch::take_best(std::span<Scored> found) {
  found = {found.begin(), std::remove_if(found.begin(), found.end(), [&](const Scored& one) {
             return selection_.allowed(one.site) == 0;
           })};
  work_ += 8 * std::ssize(found);
  if (stock_.richest() > 1 || stock_.quota().binds()) {
    found = shortlist(found, stock_.quota().binds() ? found.size() : selection_.lacking());
    work_ += 30 * std::ssize(found);
  } else if (found.size() > selection_.lacking()) {
    std::nth_element(found.begin(), found.begin() + selection_.lacking(), found.end());
  }
  for (const Scored& one : found) {
    if (selection_.lacking() == 0) break;
    const std::uint32_t count = std::min(selection_.allowed(one.site), selection_.lacking());
    if (count > 0) selection_.add(one.site, count);
    work_ += 10 + 2 * grid_.dimensions();
  }
}

// Fills `outs_` with the selected sites, weakest first, and returns the free ones that might replace one,
// strongest first. The weakest's score is the highest, since theirs are negated.
std::span<Scored> LocalSearch::gather_contenders() {
  scan_.load(selection_.shared());
  const auto detoured = selection_.detoured();
  std::int64_t weakest = kNever;
  outs_.clear();
  for (const Pick pick : selection_.picks()) {
    const Point point = stock_.sites()[pick.site].point;
    const std::int64_t pull = scan_.score(point) - detoured[point];
    outs_.push_back({-pull, pick.site});
    weakest = std::min(weakest, pull);
  }
  const std::int64_t slack = selection_.span() * stock_.richest();
  const auto found = scan_.from(weakest - slack + 1);
  std::size_t count = 0;
  std::int64_t strongest = weakest - slack;
  for (const Scored one : found) {
    if (selection_.spare(one.site) == 0) continue;
    found[count++] = {one.score - detoured[stock_.sites()[one.site].point], one.site};
    strongest = std::max(strongest, one.score);
  }
  work_ += 4 * std::ssize(outs_) + 3 * std::ssize(found);
  std::erase_if(outs_, [&](const Scored& out) { return -out.score >= strongest + slack; });
  const std::size_t most =
      stock_.quota().binds() ? found.size() : std::max(kSorted, selection_.picks().size() / 8);
  work_ += 8 * (count + outs_.size()) + 20 * (std::min(count, most) + std::min(outs_.size(), most));
  outs_.resize(shortlist(outs_, most).size());
  return shortlist(found.first(count), most);
}

std::int64_t LocalSearch::swap_round() {
  const std::int64_t before = selection_.total();
  std::span<const Scored> ins = gather_contenders();
  int patience = stock_.quota().binds() ? 4 * kPatience : kPatience;
  for (const Scored& out : outs_) {
    while (!ins.empty() && selection_.spare(ins.front().site) == 0) ins = ins.subspan(1);
    if (!replace(out, ins) && --patience == 0) break;
  }
  return before - selection_.total();
}

// A swap that gains nothing is made too, since it may open one that does.
bool LocalSearch::replace(const Scored& out, std::span<const Scored> ins) {
  const Site& from = stock_.sites()[out.site];
  const Quota& quota = stock_.quota();
  const std::int64_t taken = selection_.taken(out.site);
  const std::int64_t pull = selection_.pull(from.point);
  int partners = kPartners;
  for (const Scored& in : ins) {
    if (in.score + out.score + taken * selection_.span() < 0) break;
    const Site& to = stock_.sites()[in.site];
    quota.give_back(from.first, taken);
    const std::int64_t count = std::min<std::int64_t>(taken, selection_.allowed(in.site));
    quota.take(from.first, taken);
    work_ += 4;
    if (count == 0 || in.site == out.site) continue;
    work_ += 3 * grid_.dimensions();
    if (selection_.pull(to.point) - pull + count * selection_.distance(from.point, to.point) >= 0) {
      selection_.remove(out.site, count);
      selection_.add(in.site, count);
      work_ += 20 + 4 * grid_.dimensions();
      return true;
    }
    if (--partners == 0) break;
  }
  return false;
}

}  // namespace tessera::partition::ghc
