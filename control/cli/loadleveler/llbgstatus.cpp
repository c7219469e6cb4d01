#include <map>
#include <set>

#include "control/cli/fronts.h"
#include "control/cli/loadleveler/steps.h"
#include "control/cli/machine/blue_gene.h"
#include "control/kit/output.h"
#include "control/protocol/facts.h"
#include "hw/text/words.h"

namespace tessera::cli {
namespace {

std::string capitalized(std::string word) { return word.replace(0, 1, upper(word.substr(0, 1))); }

struct Midplane {
  protocol::Item item;
  std::vector<std::string> boards;
  Fields down;
  std::vector<std::string> blocks;
  int io_links = 0;  // that work
};

// By location. The location of whatever a midplane contains starts with the midplane's own.
using Midplanes = std::map<std::string, Midplane, std::less<>>;

Midplane* holder_of(Midplanes& midplanes, std::string_view location) {
  const auto after = midplanes.upper_bound(location);
  return after != midplanes.begin() && location.starts_with(std::prev(after)->first)
             ? &std::prev(after)->second
             : nullptr;
}

protocol::Blocks blocks_of(protocol::Client& client, const protocol::Partition& partition) {
  std::set<std::string> same_machine;
  const protocol::Overview overview = survey(client);
  for (const protocol::Partition& other : overview.partitions()) {
    if (other.machine() == partition.machine()) same_machine.insert(other.name());
  }
  protocol::Blocks blocks = list_blocks(client);
  keep_if(*blocks.mutable_blocks(),
          [&](const protocol::Block& block) { return same_machine.contains(block.partition()); });
  return blocks;
}

void add_blocks(Midplanes& midplanes, const protocol::Blocks& blocks) {
  for (const protocol::Block& block : blocks.blocks()) {
    if (block.state() == "free") continue;
    for (const std::string_view location : split(block.nodes(), ",")) {
      Midplane* midplane = holder_of(midplanes, location);
      if (midplane != nullptr && (midplane->blocks.empty() || midplane->blocks.back() != block.name()))
        midplane->blocks.push_back(block.name());
    }
  }
}

Midplanes midplanes_of(const protocol::Hardware& hardware, const Faults& faults) {
  Midplanes midplanes;
  for (const protocol::Item& item : hardware.items()) {
    if (item.kind() == "midplane")
      (midplanes[item.location()].item = item).set_status(faults.status_of(item));
  }
  for (const protocol::Item& item : hardware.items()) {
    Midplane* midplane = holder_of(midplanes, item.parent());
    if (midplane == nullptr) continue;
    if (item.kind() == "node_board") midplane->boards.push_back(item.location());
    if (item.kind() == "io_link" && faults.status_of(item) == "available") ++midplane->io_links;
  }
  for (const auto& [location, status] : faults.statuses) {
    Midplane* midplane = holder_of(midplanes, location);
    if (midplane != nullptr && location != midplane->item.location())
      midplane->down.emplace_back(location + " State", capitalized(status));
  }
  return midplanes;
}

void print_midplane(const Midplane& midplane) {
  Fields fields{{"Midplane Location", midplane.item.location()},
                {"Midplane State", capitalized(midplane.item.status())},
                {"Coordinates", midplane.item.position()},
                {"In Use", midplane.blocks.empty() ? "No" : "Yes"},
                {"ComputeBlock", join(midplane.blocks, ",")},
                {"Number of IOLinks", std::to_string(midplane.io_links)},
                {"Node Board List", join(midplane.boards, ",")}};
  fields.insert(fields.end(), midplane.down.begin(), midplane.down.end());
  loadleveler::print_keys(fields);
}

// The names that were asked for; with "all", those that there are.
template <class Items, class Name>
std::vector<std::string> or_all(const std::vector<std::string>& names, const Items& items, Name name) {
  if (!same_word(names.front(), "all")) return names;
  std::vector<std::string> all;
  all.reserve(items.size());
  for (const auto& item : items) all.push_back(std::invoke(name, item));
  return all;
}

void report_midplanes(protocol::Client& client, const protocol::Partition& partition,
                      const std::vector<std::string>& names, bool json) {
  Midplanes midplanes = midplanes_of(items_of(client, partition, {"midplane", "node_board", "io_link"}),
                                     Faults(client, partition));
  add_blocks(midplanes, blocks_of(client, partition));
  protocol::Hardware chosen;
  for (const std::string& name : or_all(names, midplanes, &Midplanes::value_type::first)) {
    const auto found = midplanes.find(upper(name));
    if (found == midplanes.end()) throw BadInput("{} has no midplane '{}'", partition.name(), name);
    *chosen.add_items() = found->second.item;
  }
  if (json) return kit::print_json(chosen);
  for (const protocol::Item& item : chosen.items()) print_midplane(midplanes.at(item.location()));
}

void report_blocks(protocol::Client& client, const protocol::Partition& partition,
                   const std::vector<std::string>& names, bool json) {
  protocol::Blocks chosen;
  for (const std::string& name :
       or_all(names, blocks_of(client, partition).blocks(), &protocol::Block::name)) {
    chosen.MergeFrom(list_blocks(client, name));
  }
  if (json) return kit::print_json(chosen);
  if (chosen.blocks().empty()) fmt::print("llbgstatus: There is currently no block to report.\n");
  for (const protocol::Block& block : chosen.blocks()) {
    loadleveler::print_keys(Fields{{"Block Name", block.name()},
                                   {"Block Status", capitalized(block.state())},
                                   {"Owner", block.owner()},
                                   {"Job Step", block.job()},
                                   {"Size", std::to_string(block.node_count())},
                                   {"Shape", block.shape()},
                                   {"Connectivity", fact(block.facts(), "connectivity")},
                                   {"Midplane List", fact(block.facts(), "midplanes")},
                                   {"Node Board List", fact(block.facts(), "node_boards")},
                                   {"IOLink List", fact(block.facts(), "io_links")}});
  }
}

void report_machine(const protocol::Partition& partition, bool full) {
  const Fields fields{{"Name", partition.name()},
                      {"Midplanes", fact(partition.facts(), "shape")},
                      {"c-nodes", fact(partition.facts(), "node_shape")},
                      {"Nodes", std::to_string(partition.node_count())},
                      {"Free", std::to_string(partition.free_nodes())},
                      {"Largest", std::to_string(partition.largest_job())},
                      {"InQ", std::to_string(partition.waiting_jobs() + partition.running_jobs())},
                      {"Run", std::to_string(partition.running_jobs())}};
  if (full) return loadleveler::print_keys(fields);
  std::vector<std::string> headings;
  for (const auto& [heading, value] : fields) headings.push_back(heading);
  kit::Table table(headings);
  for (const auto& [heading, value] : fields) table.add_cell(value);
  table.print();
}

}  // namespace

int llbgstatus(Words words) {
  std::vector<std::string> midplanes, blocks, more;
  std::string name;
  bool full = false;
  bool json = false;
  kit::Arguments("llbgstatus", "Report on a Blue Gene: the machine, its midplanes or its blocks.",
                 "llbgstatus\nllbgstatus -M R00-M0 R00-M1\nllbgstatus -B all")
      .list("-M", "MIDPLANES", midplanes, "These midplanes, or all")
      .list("-B", "BLOCKS", blocks, "These blocks, or all")
      .operands("MORE", more, "The rest of the list of -M or -B")
      .flag("-l", full, "The machine as Key: value")
      .option("-p,--partition", "NAME", name, "Which Blue Gene (default: the first)")
      .json(json)
      .state()
      .parse(words);
  if (!midplanes.empty() && !blocks.empty()) throw BadInput("-M and -B exclude each other; give one");
  std::vector<std::string>& list = midplanes.empty() ? blocks : midplanes;
  if (list.empty() && !more.empty()) throw BadInput("put -M or -B before '{}'", more.front());
  list.insert(list.end(), more.begin(), more.end());

  protocol::Client client;
  const protocol::Partition partition = blue_gene(client, name);
  if (!list.empty()) {
    (midplanes.empty() ? report_blocks : report_midplanes)(client, partition, list, json);
  } else if (json) {
    kit::print_json(partition);
  } else {
    report_machine(partition, full);
  }
  return kDone;
}

}  // namespace tessera::cli
