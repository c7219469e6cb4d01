#include "control/web/metrics.h"

#include <map>
#include <set>

#include "control/web/questions.h"

namespace tessera::web {
namespace {

// Samples that have the same labels add up, so a series can be declared with 0, and does not come and go.
class Gauge {
 public:
  using Labels = std::initializer_list<std::pair<std::string_view, std::string_view>>;

  Gauge(std::string_view name, std::string_view help) : name_(name), help_(help) {}

  Gauge& add(Labels labels, double value) {
    std::string text;
    for (const auto& [label, word] : labels)
      text += fmt::format("{}{}=\"{}\"", text.empty() ? "{" : ",", label, escaped(word));
    samples_[text.empty() ? text : text + '}'] += value;
    return *this;
  }

  std::string text() const {
    std::string text = fmt::format("# HELP tessera_{0} {1}\n# TYPE tessera_{0} gauge\n", name_, help_);
    for (const auto& [labels, value] : samples_)
      text += fmt::format("tessera_{}{} {}\n", name_, labels, value);
    return text;
  }

 private:
  static std::string escaped(std::string_view word) {
    std::string text;
    for (const char c : word) {
      if (c == '\\' || c == '"' || c == '\n') text += '\\';
      text += c == '\n' ? 'n' : c;
    }
    return text;
  }

  std::string_view name_;
  std::string_view help_;
  std::map<std::string, double> samples_;
};

std::string node_metrics(const protocol::Overview& overview) {
  Gauge nodes("nodes", "Nodes in each state.");
  Gauge largest("largest_job_nodes", "The largest job that fits now.");
  for (const protocol::Partition& partition : overview.partitions()) {
    for (const char* state : {"free", "busy", "mixed", "draining", "blocked", "reserved", "drained", "down"})
      nodes.add({{"partition", partition.name()}, {"state", state}}, 0);
    for (const auto& each : partition.states())
      nodes.add({{"partition", partition.name()}, {"state", each.state()}}, each.count());
    largest.add({{"partition", partition.name()}}, partition.largest_job());
  }
  return nodes.text() + largest.text();
}

std::string job_metrics(const protocol::Overview& overview) {
  Gauge jobs("jobs", "Job steps in each state. The front end's partition is empty.");
  Gauge nodes("job_nodes", "Nodes that those steps have or ask for.");
  Gauge oldest("oldest_job_submit_time_seconds", "When the oldest of those steps was submitted.");
  for (const protocol::Partition& partition : overview.partitions()) {
    for (const char* state : {"queued", "held", "deferred", "running"}) {
      for (Gauge* gauge : {&jobs, &nodes}) gauge->add({{"partition", partition.name()}, {"state", state}}, 0);
    }
  }
  for (const protocol::Tally& tally : overview.tallies()) {
    const Gauge::Labels labels{{"partition", tally.partition()}, {"state", tally.state()}};
    jobs.add(labels, tally.jobs());
    nodes.add(labels, tally.nodes());
    oldest.add(labels, tally.oldest_submit_time());
  }
  return jobs.text() + nodes.text() + oldest.text();
}

std::string resource_metrics(const protocol::Overview& overview) {
  Gauge limit("resource_limit", "What a resource layer holds, unless it is unlimited.");
  Gauge used("resource_used", "What jobs and base loads take of it.");
  std::set<std::string_view> machines;  // each partition reports its whole machine's layers
  for (const protocol::Partition& partition : overview.partitions()) {
    if (!machines.insert(partition.machine()).second) continue;
    for (const protocol::Partition::Layer& layer : partition.layers()) {
      const Gauge::Labels labels{
          {"machine", partition.machine()}, {"resource", layer.resource()}, {"layer", layer.nodes()}};
      if (layer.count() >= 0) limit.add(labels, layer.count());
      used.add(labels, layer.base() + layer.used());
    }
  }
  return limit.text() + used.text();
}

std::string fault_metrics(const protocol::Hardware& hardware) {
  Gauge faults("hardware_faults", "Items of hardware that are not available.");
  for (const protocol::Item& item : hardware.items())
    faults.add({{"machine", item.machine()}, {"kind", item.kind()}, {"status", item.status()}}, 1);
  return faults.text();
}

std::string booking_metrics(const protocol::Blocks& listed, const protocol::Reservations& booked) {
  Gauge blocks("blocks", "Operators' blocks in each state.");
  for (const protocol::Block& block : listed.blocks()) {
    if (!block.transient()) blocks.add({{"partition", block.partition()}, {"state", block.state()}}, 1);
  }
  Gauge reservations("reservations", "Reservations in each state.");
  for (const protocol::Reservation& each : booked.reservations())
    reservations.add({{"partition", each.partition()}, {"state", each.state()}}, 1);
  return blocks.text() + reservations.text();
}

}  // namespace

std::string metrics() {
  Gauge up("up", "Whether the daemon answers.");
  try {
    Questions ask;
    const protocol::Overview overview = ask.survey();
    const std::string text =
        Gauge("daemon_info", "The daemon's version.").add({{"version", ask.daemon().version()}}, 1).text() +
        node_metrics(overview) + job_metrics(overview) + resource_metrics(overview) +
        fault_metrics(ask.faults()) + booking_metrics(ask.blocks(), ask.reservations());
    return up.add({}, 1).text() + text;
  } catch (const Refusal&) {
    return up.add({}, 0).text();
  }
}

}  // namespace tessera::web
