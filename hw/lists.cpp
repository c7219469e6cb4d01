#include "hw/lists.h"

#include <algorithm>
#include <vector>

#include "hw/mask.h"

namespace tessera::hw {

Things ascending(const Things& things) {
  std::vector<Run> runs(things.runs().begin(), things.runs().end());
  std::ranges::sort(runs, {}, &Run::first);
  Things sorted;
  Thing done = 0;
  for (const Run run : runs) {
    const Thing first = std::max(run.first, done);
    done = std::max(run.end(), done);
    sorted.add(first, done - first);
  }
  return sorted;
}

Things distinct(const Things& things) {
  if (things.runs().size() <= 1) return things;
  Mask seen(std::ranges::max(things.runs(), {}, &Run::end).end());
  Things firsts;
  for (const Thing thing : things) {
    if (!seen.test(thing)) firsts.add(thing);
    seen.set(thing);
  }
  return firsts;
}

}  // namespace tessera::hw
