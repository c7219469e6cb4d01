#include "control/map/naming.h"

#include "hw/text/words.h"
#include "runjob/mapping/support/indexes.h"

namespace tessera::map {

NumberRange::NumberRange(std::string_view text, std::string_view what, std::int64_t most)
    : first(parse_integer(text.substr(0, text.find('-')), what, 0, most)),
      last(parse_integer(text.substr(text.find('-') + 1), what, first, most)) {}

NodeFinder::NodeFinder(const Destination& destination)
    : destination_(destination),
      node_at_(mapping::positions_in(destination.indexes, destination.target.nodes())) {}

const std::vector<int>& NodeFinder::named(std::string_view name) {
  if (named_.empty()) {
    for (int node = 0; node < destination_.target.nodes(); ++node)
      named_[destination_.name(node)].push_back(node);
  }
  return named_[std::string(name)];
}

}  // namespace tessera::map
