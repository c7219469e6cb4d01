#include "partition/ghc/search/lines.h"

#include <algorithm>
#include <limits>
#include <tuple>

namespace tessera::partition::ghc {

LineSearch::LineSearch(const Stock& stock, Selection& selection, Judge& judge)
    : stock_(stock), grid_(stock.cube().grid()), selection_(selection), judge_(judge) {
  stops_.reserve(std::ranges::max(grid_.extents()));
}

bool LineSearch::run() {
  if (!stock_.required().empty()) return false;
  if (stock_.wanted() <= stock_.richest()) try_switches();
  for (int d = 0; d < grid_.dimensions() && judge_.cost().locality > 0; ++d) {
    if (stock_.wanted() > std::uint64_t{stock_.richest()} * grid_.extent(d)) continue;
    grid_.each_line(d, [&](Point first) { try_line(first, d); });
  }
  return judge_.cost().locality == least_total();
}

// The job on as few switches as could hold it, each one fastest hop from the others.
std::int64_t LineSearch::least_total() const {
  std::int64_t weight = selection_.span();
  for (int d = 0; d < grid_.dimensions(); ++d) {
    if (grid_.extent(d) > 1) weight = std::min(weight, stock_.cube().network().weight(d));
  }
  const std::int64_t count = stock_.wanted();
  const std::int64_t full = stock_.richest();
  const std::int64_t rest = count % full;
  return weight * (count * count - (count - rest) * full - rest * rest) / 2;
}

// Of equally harmless switches, the one that fits most tightly.
void LineSearch::try_switches() {
  Cost best{std::numeric_limits<std::int64_t>::max()};
  stops_.clear();
  for (std::uint32_t site = 0; site < stock_.sites().size(); ++site) {
    if (selection_.allowed(site) < stock_.wanted()) continue;
    const Cost cost{judge_.harm(stock_.sites()[site].point), stock_.sites()[site].room};
    if (cost >= best) continue;
    best = cost;
    stops_.assign(1, {site, stock_.wanted()});
  }
  submit({});
}

void LineSearch::try_line(Point first, int d) {
  const Point end = first + grid_.stride(d + 1);
  std::uint32_t supply = 0;
  for (Point point = first; point < end; point += grid_.stride(d)) supply += stock_.supply()[point];
  if (supply < stock_.wanted()) return;
  stops_.clear();
  for (Point point = first; point < end; point += grid_.stride(d)) {
    if (stock_.supply()[point] == 0) continue;
    const std::uint32_t site = stock_.first_site(point);
    stops_.push_back({site, selection_.allowed(site), judge_.harm(point) - judge_.harm(point, d)});
  }
  trim_stops();
  Cost estimate{0, judge_.harm(first, d)};
  std::int64_t before = 0;
  for (const Stop& stop : stops_) {
    estimate.locality +=
        stop.count * std::exchange(before, before + stop.count) * stock_.cube().network().weight(d);
    estimate.room += stop.harm;
  }
  submit(estimate);
}

// Keeps the fullest stops, and for the remainder the most harmless one that holds it.
void LineSearch::trim_stops() {
  std::ranges::sort(stops_, [](const Stop& a, const Stop& b) {
    return std::tie(b.count, a.harm, a.site) < std::tie(a.count, b.harm, b.site);
  });
  std::uint32_t rest = stock_.wanted();
  auto last = stops_.begin();
  for (; last != stops_.end() && last->count < rest; ++last) rest -= last->count;
  if (last == stops_.end()) return stops_.clear();
  for (auto other = last; other != stops_.end() && other->count >= rest; ++other) {
    if (std::tie(other->harm, other->count) < std::tie(last->harm, last->count)) *last = *other;
  }
  last->count = rest;
  stops_.erase(last + 1, stops_.end());
}

// The estimate knows nothing of detours and quotas, so it can only be too low.
void LineSearch::submit(Cost estimate) {
  if (stops_.empty() || estimate >= judge_.cost()) return;
  for (const Stop& stop : stops_) {
    if (selection_.allowed(stop.site) >= stop.count) selection_.add(stop.site, stop.count);
  }
  if (selection_.lacking() == 0) judge_.consider(selection_);
  selection_.clear();
}

}  // namespace tessera::partition::ghc
