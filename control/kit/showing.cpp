#include "control/kit/showing.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "hw/text/words.h"

namespace tessera::kit {
namespace {

// A line for each resource, by its fullest layer: there may be thousands.
void add_resources(const protocol::Partition& partition,
                   std::vector<std::pair<std::string, std::string>>& fields) {
  using Layer = protocol::Partition::Layer;
  const auto share = [](const Layer& layer) {
    return layer.count() > 0 ? (layer.used() + layer.base()) / layer.count() : -1;
  };
  std::map<std::string_view, const Layer*> fullest;
  for (const Layer& layer : partition.layers()) {
    const Layer*& known = fullest[layer.resource()];
    if (known == nullptr || share(layer) > share(*known)) known = &layer;
  }
  for (const auto& [resource, layer] : fullest) {
    if (layer->count() <= 0) continue;
    fields.emplace_back(resource, fmt::format("{:.0f} of {:.0f} used in the fullest layer, {}",
                                              layer->used() + layer->base(), layer->count(), layer->nodes()));
  }
}

void print_partition(const protocol::Partition& partition) {
  fmt::print("{} ({}): {}, {} free, largest job that fits now {}; {} running, {} waiting\n",
             printable(partition.name()), partition.kind(), counted(partition.node_count(), "node"),
             partition.free_nodes(), partition.largest_job(), partition.running_jobs(),
             partition.waiting_jobs());
  std::vector<std::pair<std::string, std::string>> fields;
  for (const auto& nodes : partition.states()) {
    if (nodes.count() != 0 && nodes.state() != "free")
      fields.emplace_back(nodes.state(), counted(nodes.count(), "node"));
  }
  for (const protocol::Fact& fact : partition.facts()) {
    if (fact.key() == "kind" || fact.key() == "nodes") continue;  // the heading has them
    std::ranges::replace(fields.emplace_back(fact.key(), fact.value()).first, '_', ' ');
  }
  add_resources(partition, fields);
  print_fields(fields);
  if (!partition.picture().empty()) fmt::print("\n{}", partition.picture());
  for (const std::string& line : partition.listing()) fmt::print("{}\n", printable(line));
}

}  // namespace

Arguments& Showing::offer(Arguments& arguments) {
  const auto set_colour = [this](const std::string& when) {
    if (when != "auto")
      colour = when.empty() || when == "always" || (when != "never" && parse_bool(when, "--color"));
  };
  return arguments.operand("PARTITION", partition, "Only this one", Arguments::kOptional)
      .option("-p,--partition", "NAME", partition, "The same")
      .option("--color,--colour", "", set_colour,
              "Colour even where this is no terminal; or =always, never, auto")
      .option(
          "--no-color,--no-colour", "", [this](const std::string&) { colour = false; },
          "No colour, as with NO_COLOR")
      .number("--width", width, "Columns (default: the terminal's)", 20)
      .flag("--list", listing, "List the topology's parts instead of drawing them")
      .json(json);
}

protocol::Survey Showing::survey() const {
  protocol::Survey wanted;
  wanted.set_partition(partition);
  wanted.set_picture_width(json || listing ? 0 : width);
  wanted.set_colour(colour);
  wanted.set_listing(listing);
  return wanted;
}

void Showing::print(const protocol::Overview& overview) const {
  if (json) return print_json(overview);
  for (const protocol::Partition& each : overview.partitions()) {
    if (&each != &overview.partitions(0)) fmt::print("\n");
    print_partition(each);
  }
}

}  // namespace tessera::kit
