#include "partition/ghc/search/exact.h"

#include <algorithm>

namespace tessera::partition::ghc {
namespace {

constexpr std::int64_t kMostSteps = 8'000;

// So many nodes at one price.
struct Offer {
  std::int64_t price;
  std::uint32_t count;
};

}  // namespace

void ExactSearch::run() {
  if (stock_.sites().size() > kMostSites) return;
  for (std::uint32_t site = 0; site < stock_.sites().size(); ++site) measure_company(site);
  steps_left_ = kMostSteps;
  extend(0, true);
}

void ExactSearch::measure_company(std::uint32_t site) {
  const auto sites = stock_.sites();
  std::array<Offer, kMostSites> room;
  const auto offers = std::span(room).first(sites.size());
  for (std::uint32_t other = 0; other < sites.size(); ++other) {
    offers[other] = {selection_.distance(sites[site].point, sites[other].point),
                     sites[other].room - (other == site ? 1 : 0)};
  }
  std::ranges::sort(offers, {}, &Offer::price);
  auto& company = company_[site];
  std::uint32_t count = 0;
  for (const Offer& offer : offers) {
    for (std::uint32_t i = 0; i < offer.count && count < kMostCompany; ++i, ++count) {
      company[count + 1] = company[count] + offer.price;
    }
  }
}

// Whether sites from `first` on might complete the selection as well as the best. Each node to come pays
// its price now, and at least half of the distance to the nearest company that it could have.
bool ExactSearch::promising(std::uint32_t first) const {
  std::uint32_t lacking = selection_.lacking();
  const std::uint32_t others = std::min(lacking - 1, kMostCompany);
  std::array<Offer, kMostSites> room;
  const auto offers = std::span(room).first(stock_.sites().size() - first);
  for (std::uint32_t site = first; site < stock_.sites().size(); ++site) {
    offers[site - first] = {2 * selection_.price(stock_.sites()[site].point) + company_[site][others],
                            selection_.allowed(site)};
  }
  std::ranges::sort(offers, {}, &Offer::price);
  std::int64_t doubled = 2 * selection_.total();
  for (const Offer& offer : offers) {
    const std::uint32_t count = std::min(offer.count, lacking);
    doubled += count * offer.price;
    lacking -= count;
  }
  return lacking == 0 && (doubled + 1) / 2 <= judge_.cost().locality;
}

// Of two sites that are both partly taken, one gains by filling up from the other. So, unless a quota
// stands in the way, the best selection splits at most one.
void ExactSearch::extend(std::uint32_t first, bool may_split) {
  if (selection_.lacking() == 0) return judge_.consider(selection_);
  for (std::uint32_t site = first; steps_left_-- > 0 && promising(site); ++site) {
    const std::uint32_t room = stock_.sites()[site].room;
    for (std::uint32_t count = std::min(selection_.allowed(site), selection_.lacking());
         count > 0 && (may_split || count == room) && steps_left_ > 0; --count) {
      selection_.add(site, count);
      extend(site + 1, may_split && (count == room || stock_.quota().binds()));
      selection_.remove(site, count);
    }
  }
}

}  // namespace tessera::partition::ghc
