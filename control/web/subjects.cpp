#include "control/web/subjects.h"

#include <algorithm>

#include "hw/text/error.h"
#include "hw/text/words.h"

namespace tessera::web {

view::Subject Subjects::job(const std::string& selector) {
  protocol::ListJobs wanted;
  wanted.set_which(protocol::ListJobs::ALL);
  wanted.add_jobs(selector);
  wanted.set_first(1);
  const protocol::Jobs listed = ask_.jobs(wanted);
  if (listed.jobs().empty()) throw BadInput("there is no job {}", selector);
  const protocol::Job& found = listed.jobs(0);
  view::Subject subject =
      found.state() == "running" && !found.block().empty() ? block(found.block()) : view::Subject();
  *subject.mutable_job() = found;
  const protocol::Reasons reasons = ask_.why(listed);
  if (!reasons.jobs().empty()) *subject.mutable_reason() = reasons.jobs(0);
  return subject;
}

view::Subject Subjects::block(const std::string& name) {
  if (name.empty()) throw BadInput("name a block");
  view::Subject subject;
  const protocol::Block& found = *subject.mutable_block() = ask_.blocks(name).blocks(0);
  const Chart& chart = chart_for(partition_named(found.partition()).machine(), subject);
  chart.add_units(found.nodes(), subject);
  for (const std::string_view wire : split(found.wires(), ",")) chart.add_cable(wire, subject);
  for (const std::string_view need : split(found.needs(), ",")) {
    if (need.ends_with("/pass-through")) subject.add_passes(std::string(need.substr(0, need.rfind('/'))));
    chart.add_cable(need, subject);
  }
  return subject;
}

view::Subject Subjects::reservation(const std::string& name) {
  const protocol::Reservations all = ask_.reservations();
  const auto found = std::ranges::find(all.reservations(), name, &protocol::Reservation::name);
  if (found == all.reservations().end()) throw BadInput("there is no reservation '{}'", name);
  view::Subject subject;
  *subject.mutable_reservation() = *found;
  chart_for(partition_named(found->partition()).machine(), subject).add_units(found->nodes(), subject);
  return subject;
}

view::Subject Subjects::layer(const std::string& partition, int index) {
  const protocol::Partition surveyed = partition_named(partition);
  if (index >= surveyed.layers_size()) throw BadInput("{} has no layer {}", surveyed.name(), index);
  view::Subject subject;
  *subject.mutable_layer() = surveyed.layers(index);
  chart_for(surveyed.machine(), subject).add_units(subject.layer().nodes(), subject);
  return subject;
}

view::Subject Subjects::hardware(const std::string& partition, const std::string& location) {
  if (location.empty()) throw BadInput("name some hardware");
  protocol::ListHardware wanted;
  wanted.set_location(location);
  const protocol::Hardware listed = ask_.hardware(wanted);
  const std::string preferred = partition_named(partition).machine();
  view::Subject subject;
  for (const protocol::Item& item : listed.items()) {
    if (same_word(item.location(), location) && (!subject.has_item() || item.machine() == preferred))
      *subject.mutable_item() = item;
  }
  for (const protocol::Item& item : listed.items()) {
    const bool inside =
        item.machine() == subject.item().machine() && item.parent() == subject.item().location();
    if (inside && item.status() != "available") *subject.add_faults() = item;
  }
  const Chart& chart = chart_for(subject.item().machine(), subject);
  if (chart.add_cable(subject.item().location(), subject)) return subject;
  // Its place on the floor is the units that would be lost with it.
  const hw::Machine& machine = chart.machine();
  const hw::Mask left = machine.health(std::array{subject.item().location()});
  hw::Things lost;
  for (hw::Thing unit = 0; unit < machine.unit_count(); ++unit) lost.add(unit, left.test(unit) ? 0 : 1);
  chart.add_units(machine.spell(lost), subject);
  return subject;
}

protocol::Partition Subjects::partition_named(const std::string& name) {
  protocol::Survey wanted;
  wanted.set_partition(name);
  return ask_.survey(wanted).partitions(0);
}

const Chart& Subjects::chart_for(const std::string& machine, view::Subject& subject) {
  subject.set_machine(machine);
  return atlas_.chart(ask_, machine);
}

}  // namespace tessera::web
