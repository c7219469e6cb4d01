#include <map>
#include <set>

#include "control/cli/fronts.h"
#include "control/cli/slurm/command.h"
#include "control/cli/slurm/format.h"
#include "control/kit/output.h"
#include "hw/hostlist.h"
#include "hw/text/words.h"

namespace tessera::cli {
namespace slurm {
namespace {

constexpr Field kNodeFields[] = {{'P', "Partition", "PARTITION"},
                                 {'R', "PartitionName", "PARTITION"},
                                 {'a', "Available", "AVAIL"},
                                 {'l', "Time", "TIMELIMIT"},
                                 {'D', "Nodes", "NODES"},
                                 {'t', "StateCompact", "STATE"},
                                 {'T', "StateLong", "STATE"},
                                 {'N', "NodeList", "NODELIST"},
                                 {'n', "NodeHost", "HOSTNAMES"},
                                 {'F', "NodeAIOT", "NODES(A/I/O/T)"},
                                 {'A', "NodeAI", "NODES(A/I)"},
                                 {'G', "Gres", "GRES"},
                                 {'f', "Features", "AVAIL_FEATURES"}};

struct NodeState {
  std::string_view own;  // Tessera's
  std::string_view code;
  std::string_view name;
};

constexpr NodeState kNodeStates[] = {{"free", "idle", "idle"},        {"busy", "alloc", "allocated"},
                                     {"blocked", "block", "blocked"}, {"reserved", "resv", "reserved"},
                                     {"drained", "drain", "drained"}, {"down", "down", "down"},
                                     {"mixed", "mix", "mixed"},       {"draining", "drng", "draining"}};

const NodeState* node_state(std::string_view word) {
  const NodeState* state = std::ranges::find_if(kNodeStates, [&](const NodeState& known) {
    return same_word(word, known.own) || same_word(word, known.code) || same_word(word, known.name);
  });
  return state == std::end(kNodeStates) ? nullptr : state;
}

// As in Slurm, "drain" also selects the nodes that are still draining.
bool selects(std::string_view word, const NodeState& state) {
  return node_state(word) == &state || (same_word(word, "drain") && state.own == "draining");
}

// Whether the set has this location, or one that contains it, as R00-M0 does R00-M0-N07.
bool covers(const std::set<std::string>& locations, const std::string& location) {
  const std::size_t dash = location.rfind('-');
  return locations.contains(location) ||
         (dash != location.npos && covers(locations, location.substr(0, dash)));
}

// Nodes that print as one line.
struct Group {
  const protocol::Partition* partition = nullptr;
  const NodeState* state = nullptr;
  std::vector<std::string> lists;  // hostlists
  std::uint64_t busy = 0;
  std::uint64_t idle = 0;
  std::uint64_t total = 0;

  void add(const NodeState& of, std::string list, std::uint64_t count) {
    lists.push_back(std::move(list));
    busy += of.own == "busy" || of.own == "mixed" || of.own == "draining" ? count : 0;
    idle += of.own == "free" ? count : 0;
    total += count;
  }

  std::string nodes() const {
    if (lists.size() == 1) return lists.front();
    std::vector<std::string> names = hw::expand_hostlist(join(lists, ","));
    std::ranges::sort(names, hw::natural_less);
    return hw::fold_hostlist(names);
  }

  std::string value(char letter, bool is_default) const {
    switch (letter) {
      case 'P': return partition->name() + (is_default ? "*" : "");
      case 'R': return partition->name();
      case 'a': return "up";
      case 'l': return partition->max_time() == 0 ? "infinite" : span_text(partition->max_time());
      case 't': return std::string(state->code);
      case 'T': return std::string(state->name);
      case 'D': return std::to_string(total);
      case 'N':
      case 'n': return nodes();
      case 'F': return fmt::format("{}/{}/{}/{}", busy, idle, total - busy - idle, total);
      case 'A': return fmt::format("{}/{}", busy, idle);
      default: return "(null)";
    }
  }
};

struct Report {
  std::vector<std::string> partitions, states;
  std::string nodes;
  bool by_node = false;

  // As in Slurm, nodes share a line unless they differ in a field that it shows.
  std::vector<Group> groups(const protocol::Overview& overview, const std::string& letters) {
    for (const std::string& word : states) {
      if (node_state(word) == nullptr) throw BadInput("'{}' is not a node state", word);
    }
    for (std::string& name : hw::expand_hostlist(nodes)) wanted_.insert(std::move(name));
    by_node |= letters.find('n') != std::string::npos;
    std::ranges::copy_if(letters, std::back_inserter(dividing_), [](char letter) {
      return std::string_view("DNnFA").find(letter) == std::string_view::npos;
    });
    for (const protocol::Partition& partition : overview.partitions()) {
      if (!partitions.empty() && std::ranges::count(partitions, partition.name()) == 0) continue;
      for (const auto& listed : partition.states()) add({&partition, node_state(listed.state())}, listed);
    }
    if (by_node)
      std::ranges::stable_sort(groups_, hw::natural_less,
                               [](const Group& group) -> std::string_view { return group.lists.front(); });
    return std::move(groups_);
  }

 private:
  void add(const Group& kind, const protocol::Partition::Nodes& listed) {
    const auto chosen = [&](const std::string& word) { return selects(word, *kind.state); };
    if (kind.state == nullptr || (!states.empty() && std::ranges::none_of(states, chosen))) return;
    std::string key;
    for (const char letter : dividing_) key += kind.value(letter, false) + '\n';
    if (!by_node && nodes.empty())
      return group_for(kind, key).add(*kind.state, listed.nodes(), listed.count());
    std::vector<std::string> names = hw::expand_hostlist(listed.nodes());
    const bool single = names.size() == listed.count();
    if (!single) names = units_within(*kind.partition, {names.begin(), names.end()});
    for (const std::string& name : names) {
      if (nodes.empty() || (single ? wanted_.contains(name) : wants_any_of(name)))
        group_for(kind, by_node ? key + name : key).add(*kind.state, name, listed.count() / names.size());
    }
  }

  bool wants_any_of(const std::string& unit) const {
    const auto part = wanted_.lower_bound(unit + '-');
    return covers(wanted_, unit) || (part != wanted_.end() && part->starts_with(unit + '-'));
  }

  // Where nodes are handed out several at a time, as on a node board, those units stand for them.
  static std::vector<std::string> units_within(const protocol::Partition& partition,
                                               const std::set<std::string>& locations) {
    std::vector<std::string> units;
    for (const protocol::Partition::Panel& panel : partition.floor()) {
      for (const protocol::Partition::Cell& cell : panel.cells()) {
        std::ranges::copy_if(cell.units(), std::back_inserter(units),
                             [&](const std::string& unit) { return covers(locations, unit); });
      }
    }
    return units;
  }

  // Partitions may share nodes, so each has lines of its own.
  Group& group_for(const Group& kind, const std::string& key) {
    const auto [place, is_new] = places_.try_emplace({kind.partition, key}, groups_.size());
    return is_new ? groups_.emplace_back(kind) : groups_[place->second];
  }

  std::set<std::string> wanted_;
  std::string dividing_;
  std::vector<Group> groups_;
  std::map<std::pair<const protocol::Partition*, std::string>, std::size_t> places_;
};

void print_reasons(protocol::Client& client, bool heading, bool json) {
  const protocol::Hardware down = list_faults(client);
  if (json) return kit::print_json(down);
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> locations;
  for (const protocol::Item& item : down.items())
    locations[{item.reason(), item.status()}].push_back(item.location());
  const auto print = [](std::string_view reason, std::string_view status, std::string_view list) {
    fmt::print("{:<20} {:<9} {}\n", printable(reason.empty() ? "none" : reason), status, printable(list));
  };
  if (heading) print("REASON", "STATUS", "NODELIST");
  for (const auto& [key, names] : locations) print(key.first, key.second, hw::fold_hostlist(names));
}

// Wide enough for the longest names, as Slurm's "%#P" and "%#N" are.
std::string usual_layout(const protocol::Overview& overview, bool by_node, bool summary, bool full) {
  std::size_t width = std::string_view("PARTITION").size();
  std::size_t node_width = std::string_view("NODELIST").size();
  for (const protocol::Partition& partition : overview.partitions()) {
    width = std::max(width, partition.name().size() + 1);
    for (const protocol::Partition::Panel& panel : partition.floor()) {
      for (const protocol::Partition::Cell& cell : panel.cells()) {
        for (const std::string& unit : cell.units()) node_width = std::max(node_width, unit.size());
      }
    }
  }
  const std::string_view state = full ? "%.11T" : "%.6t";
  if (by_node) return fmt::format("%{}N %.6D %{}P {}", node_width, width, state);
  return fmt::format("%{}P %.5a %.10l {} %N", width, summary ? "%.24F" : fmt::format("%.6D {}", state));
}

}  // namespace
}  // namespace slurm

int sinfo(Words words) {
  slurm::Report report;
  std::string letters, names;
  bool bare = false;
  bool summary = false;
  bool full = false;
  bool reasons = false;
  slurm::CommandLine line("sinfo [OPTIONS]", "List partitions and the states of their nodes, as Slurm does.",
                          "sinfo -p gpu -t idle -h -o %N");
  const std::vector<std::string> operands =
      line.list("partition", 'p', "NAMES", report.partitions, "Only these partitions")
          .states(
              report.states, [](std::string_view word) { return slurm::node_state(word) != nullptr; },
              "Only nodes that are idle, alloc, mix, blocked, resv, drain or down")
          .option("nodes", 'n', "NODES", report.nodes, "Only these nodes")
          .flag("Node", 'N', report.by_node, "A line for each node")
          .flag("summarize", 's', summary, "A line for each partition")
          .flag("list-reasons", 'R', reasons, "What is out of service, and why")
          .flag("long", 'l', full, "Spell the states out")
          .option("format", 'o', "FORMAT", letters, "Such as '%P %.6D %t %N'")
          .option("Format", 'O', "FIELDS", names, "Such as Partition,Nodes,StateLong")
          .flag("noheader", 'h', bare, "Print no heading")
          .moot("all", 'a')
          .moot("exact", 'e')
          .moot("responding", 'r')
          .refuse("iterate", 'i')
          .refuse("sort", 'S')
          .refuse("reservation", 'T')
          .refuse("clusters", 'M')
          .parse(words);
  if (!operands.empty()) throw BadInput("'{}' is not an option; see 'sinfo --help'", operands.front());
  protocol::Client client;
  if (reasons) {
    slurm::print_reasons(client, !bare, line.json);
    return kDone;
  }
  protocol::Survey wanted;
  wanted.set_floor(!line.json && (report.by_node || !report.nodes.empty() || !(letters + names).empty()));
  const protocol::Overview overview = survey(client, wanted);
  if (line.json) {
    kit::print_json(overview);
    return kDone;
  }
  if (letters.empty()) letters = slurm::usual_layout(overview, report.by_node, summary, full);
  const auto format = names.empty() ? slurm::Format::of_letters(letters, slurm::kNodeFields)
                                    : slurm::Format::of_names(names, slurm::kNodeFields);
  std::string text;
  if (!bare) format.add_heading(text);
  // Among several partitions none is the default: a job goes to the first that can run it.
  for (const slurm::Group& group : report.groups(overview, format.letters())) {
    format.add_line(text, [&](char letter) { return group.value(letter, overview.partitions_size() == 1); });
  }
  fmt::print("{}", text);
  return kDone;
}

}  // namespace tessera::cli
