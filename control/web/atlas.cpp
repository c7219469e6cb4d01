#include "control/web/atlas.h"

#include <algorithm>

#include "hw/load.h"
#include "hw/text/error.h"
#include "hw/text/words.h"

namespace tessera::web {
namespace {

// The first coordinate in which two positions differ.
std::uint32_t axis_between(std::string_view a, std::string_view b) {
  return std::count(a.begin(), std::ranges::mismatch(a, b).in1, ',');
}

}  // namespace

Chart::Chart(const protocol::Site::Machine& machine)
    : text_(machine.text()), machine_(hw::parse_machine({machine.file(), machine.text()})) {
  std::map<std::string, std::string> positions;
  machine_->inventory([&](const hw::Item& item) {
    if (!item.peer.empty()) {
      view::Subject::Cable& cable = cables_[item.location];
      cable.set_name(item.location);
      cable.set_from(item.parent);
      cable.set_to(item.peer);
    } else if (item.kind != "node") {
      positions[item.location] = item.position;
    }
  });
  for (auto& [name, cable] : cables_)
    cable.set_axis(axis_between(positions[cable.from()], positions[cable.to()]));
}

void Chart::add_units(std::string_view list, view::Subject& to) const {
  if (list.empty()) return;
  std::vector<std::string> names;
  for (const hw::Thing unit : machine_->select(list)) names.push_back(machine_->name_of(unit));
  to.set_units(join(names, " "));
}

bool Chart::add_cable(std::string_view name, view::Subject& to) const {
  const auto found = cables_.find(name);
  if (found != cables_.end()) *to.add_cables() = found->second;
  return found != cables_.end();
}

const Chart& Atlas::chart(Questions& ask, const std::string& machine) {
  const protocol::Site site = ask.site();
  const auto described = std::ranges::find(site.machines(), machine, &protocol::Site::Machine::name);
  if (described == site.machines().end()) throw BadInput("there is no machine '{}'", machine);
  const auto known = charts_.find(machine);
  if (known != charts_.end() && known->second.text() == described->text()) return known->second;
  return charts_.insert_or_assign(machine, Chart(*described)).first->second;
}

}  // namespace tessera::web
