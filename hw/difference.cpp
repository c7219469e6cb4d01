#include "hw/difference.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "hw/hostlist.h"
#include "hw/text/reading.h"
#include "hw/text/words.h"

namespace tessera::hw {
namespace {

using Lines = std::vector<std::string>;

constexpr std::size_t kMostLinesOfAKind = 40;
constexpr std::size_t kLongestValue = 200;

std::string abridged(std::string_view text) { return excerpt(text, kLongestValue); }

void append_few(Lines& lines, Lines more, std::string_view what) {
  const std::size_t shown = std::min(more.size(), kMostLinesOfAKind);
  std::move(more.begin(), more.begin() + shown, std::back_inserter(lines));
  if (shown < more.size()) lines.push_back(fmt::format("... and {} more {}", more.size() - shown, what));
}

// A machine's inventory, in its own order and by location.
struct Stock {
  explicit Stock(const Machine& machine) {
    machine.inventory([&](const Item& item) { items.push_back(item); });
    for (const Item& item : items) by_location.emplace(item.location, &item);
  }

  const Item* find(const std::string& location) const {
    const auto found = by_location.find(location);
    return found == by_location.end() ? nullptr : found->second;
  }

  std::vector<Item> items;
  std::unordered_map<std::string_view, const Item*> by_location;
};

// Collects locations by their kind, for one line each.
class ByKind {
 public:
  void add(const Item& item) { locations_[item.kind].push_back(item.location); }

  void report(std::string_view verb, Lines& lines) const {
    for (const auto& [kind, locations] : locations_) {
      std::string noun(kind);
      std::ranges::replace(noun, '_', ' ');
      lines.push_back(fmt::format("{} {}: {}", verb, counted(std::ssize(locations), noun),
                                  abridged(fold_hostlist(locations))));
    }
  }

 private:
  std::map<std::string_view, Lines> locations_;
};

void report_missing(const Stock& stock, const Stock& other, std::string_view verb, Lines& lines) {
  ByKind missing;
  for (const Item& item : stock.items) {
    if (!other.find(item.location)) missing.add(item);
  }
  missing.report(verb, lines);
}

void report_rewired(const Stock& before, const Stock& after, const Machine& machine, Lines& lines) {
  ByKind shifted;
  Lines rewired;
  for (const Item& item : after.items) {
    const Item* old = before.find(item.location);
    if (!old) continue;
    const bool unit = machine.find(item.location).value_or(machine.unit_count()) < machine.unit_count();
    if (old->peer != item.peer) {
      rewired.push_back(fmt::format("{} leads to {}, not {}", item.location, item.peer, old->peer));
    } else if (old->parent != item.parent && !unit) {  // units are reported for each topology
      rewired.push_back(fmt::format("moved {} from {} to {}", item.location,
                                    old->parent.empty() ? "the top" : old->parent,
                                    item.parent.empty() ? "the top" : item.parent));
    } else if (old->parent == item.parent && old->position != item.position && item.parent.empty()) {
      shifted.add(item);
    }
  }
  append_few(lines, std::move(rewired), "changes of wiring");
  shifted.report("new positions for", lines);
}

void report_facts(const Topology& before, const Topology& after, Lines& lines) {
  std::map<std::string, std::pair<std::string, std::string>> values;
  for (const Fact& fact : before.describe()) values[fact.key].first = fact.text();
  for (const Fact& fact : after.describe()) values[fact.key].second = fact.text();
  const auto shown = [](const std::string& value) { return value.empty() ? "none" : abridged(value); };
  for (const auto& [key, value] : values) {
    if (value.first == value.second) continue;
    lines.push_back(fmt::format("{}: {} -> {}", key, shown(value.first), shown(value.second)));
  }
}

// By unit: the midplane, block or switch that it is drawn in.
Lines cell_labels(const Machine& machine, const Topology& topology) {
  Lines labels(machine.unit_count());
  for (const Floor::Panel& panel : topology.floor().panels) {
    for (const Floor::Cell& cell : panel.cells) {
      for (const Thing unit : cell.units) labels[unit] = cell.label;
    }
  }
  return labels;
}

class Comparison {
 public:
  Comparison(const Machine& before, const Machine& after) : before_(before), after_(after) {}

  Lines run() && {
    const Stock old_stock(before_);
    const Stock new_stock(after_);
    report_missing(new_stock, old_stock, "added", lines_);
    report_missing(old_stock, new_stock, "removed", lines_);
    report_rewired(old_stock, new_stock, after_, lines_);
    compare_topologies();
    return std::move(lines_);
  }

 private:
  // An only topology matches whatever it is called, since topology.conf gives it no name.
  const Topology* match(const Topology& topology, const Machine& other) const {
    if (before_.topologies().size() == 1 && after_.topologies().size() == 1)
      return other.topologies()[0].get();
    for (const auto& candidate : other.topologies()) {
      if (candidate->name() == topology.name()) return candidate.get();
    }
    return nullptr;
  }

  void compare_topologies() {
    for (const auto& old : before_.topologies()) {
      if (!match(*old, after_)) lines_.push_back(fmt::format("removed topology {}", old->name()));
    }
    for (const auto& topology : after_.topologies()) {
      const Topology* old = match(*topology, before_);
      if (!old) lines_.push_back(fmt::format("added topology {} ({})", topology->name(), topology->kind()));
      if (old) compare(*old, *topology);
    }
    const Topology& first = *after_.topologies()[0];
    if (match(first, before_) != before_.topologies()[0].get()) {
      lines_.push_back(
          fmt::format("default topology: {} -> {}", before_.topologies()[0]->name(), first.name()));
    }
  }

  void compare(const Topology& before, const Topology& after) {
    Lines changes;
    if (before.kind() != after.kind()) {
      changes.push_back(fmt::format("kind: {} -> {}", before.kind(), after.kind()));
    } else {
      report_facts(before, after, changes);
      append_few(changes, moves(before, after), "moves");
    }
    // What only the topology knows, such as the order of a ring.
    const bool only = after_.topologies().size() == 1;
    if (changes.empty() && (lines_.empty() || !only))
      append_few(changes, new_listing(before, after), "lines");
    for (const std::string& change : changes) lines_.push_back(only ? change : after.name() + ": " + change);
  }

  Lines moves(const Topology& before, const Topology& after) const {
    const Lines old_labels = cell_labels(before_, before);
    const Lines new_labels = cell_labels(after_, after);
    std::map<std::pair<std::string_view, std::string_view>, Things> moved;
    for (Thing unit = 0; unit < after_.unit_count(); ++unit) {
      const Thing old = before_.find(after_.name_of(unit)).value_or(before_.unit_count());
      if (old >= before_.unit_count() || old_labels[old] == new_labels[unit]) continue;
      moved[{old_labels[old], new_labels[unit]}].add(unit);
    }
    Lines lines;
    for (const auto& [way, units] : moved) {
      lines.push_back(fmt::format("moved {} from {} to {}", abridged(after_.spell(units)),
                                  way.first.empty() ? "outside" : way.first,
                                  way.second.empty() ? "outside" : way.second));
    }
    return lines;
  }

  static Lines new_listing(const Topology& before, const Topology& after) {
    const Lines old_lines = before.listing();
    const Lines new_lines = after.listing();
    Lines changed;
    const auto add_missing = [&](const Lines& lines, const Lines& from, std::string_view prefix) {
      const std::unordered_set<std::string_view> known(from.begin(), from.end());
      for (const std::string& line : lines) {
        if (!known.contains(line)) changed.push_back(fmt::format("{}: {}", prefix, abridged(line)));
      }
    };
    add_missing(new_lines, old_lines, "now");
    if (changed.empty()) add_missing(old_lines, new_lines, "no longer");
    return changed;
  }

  const Machine& before_;
  const Machine& after_;
  Lines lines_;
};

}  // namespace

std::vector<std::string> difference(const Machine& before, const Machine& after) {
  return Comparison(before, after).run();
}

}  // namespace tessera::hw
