#include <algorithm>

#include "control/cli/commands.h"
#include "control/cli/requests.h"
#include "control/kit/output.h"
#include "hw/text/words.h"

namespace tessera::cli {
namespace {

void print_partition(const protocol::Partition& partition) {
  fmt::print("{} ({}): {}, {} free, largest job that fits now {}; {} running, {} waiting\n",
             printable(partition.name()), partition.kind(), counted(partition.node_count(), "node"),
             partition.free_nodes(), partition.largest_job(), partition.running_jobs(),
             partition.waiting_jobs());
  Fields fields;
  for (const auto& nodes : partition.states()) {
    if (nodes.count() != 0 && nodes.state() != "free")
      fields.emplace_back(nodes.state(), counted(nodes.count(), "node"));
  }
  add_facts(partition.facts(), fields);
  kit::print_fields(fields);
  if (!partition.picture().empty()) fmt::print("\n{}", partition.picture());
  for (const std::string& line : partition.listing()) fmt::print("{}\n", printable(line));
}

}  // namespace

int show(Words words) {
  if (std::ranges::any_of(words, [](std::string_view word) {
        return word == "--machine" || word.starts_with("--machine=");
      })) {
    kit::exec(kit::installed("libexec/tessera/tessera-show"), words);
  }
  protocol::Survey wanted;
  std::string machine;
  int width = kit::terminal_width();
  bool colour = kit::terminal_has_colour();
  bool listing = false;
  bool json = false;
  const auto set_colour = [&colour](const std::string& when) {
    if (when != "auto")
      colour = when.empty() || when == "always" || (when != "never" && parse_bool(when, "--color"));
  };
  kit::Arguments("tessera show",
                 "Draw each partition, and say what is free and the largest job that fits now.",
                 "tessera show\ntessera show --machine sequoia")
      .operand("PARTITION", *wanted.mutable_partition(), "Only this one", kit::Arguments::kOptional)
      .option("-p,--partition", "NAME", *wanted.mutable_partition(), "The same")
      .option("--machine", "M", machine, "Draw this machine, empty, with no daemon")
      .option("--color,--colour", "", set_colour,
              "Colour even where this is no terminal; or =always, never, auto")
      .option(
          "--no-color,--no-colour", "", [&colour](const std::string&) { colour = false; },
          "No colour, as with NO_COLOR")
      .number("--width", width, "Columns (default: the terminal's)", 20)
      .flag("--list", listing, "List the topology's parts instead of drawing them")
      .json(json)
      .state()
      .parse(words);
  wanted.set_picture_width(json || listing ? 0 : width);
  wanted.set_colour(colour);
  wanted.set_listing(listing);
  protocol::Client client;
  const protocol::Overview overview = survey(client, wanted);
  if (json) {
    kit::print_json(overview);
    return kDone;
  }
  for (const protocol::Partition& partition : overview.partitions()) {
    if (&partition != &overview.partitions(0)) fmt::print("\n");
    print_partition(partition);
  }
  return kDone;
}

}  // namespace tessera::cli
