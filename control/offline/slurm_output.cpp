#include "control/offline/slurm_output.h"

#include <algorithm>
#include <optional>

#include "hw/text/words.h"

namespace tessera::offline {
namespace {

using Kind = hw::Mark::Kind;
using Cells = std::vector<std::string_view>;

bool among(std::string_view word, std::string_view words) {
  return std::ranges::any_of(split(words), [&](std::string_view one) { return same_word(one, word); });
}

// Between bars a cell may be empty or hold blanks. Otherwise only a reason in parentheses may hold them.
Cells cells_of(std::string_view text, bool bars) {
  text = trim(text);
  Cells cells;
  if (bars) {
    for (std::size_t at = 0, end = 0; at <= text.size(); at = end + 1) {
      end = std::min(text.find('|', at), text.size());
      cells.push_back(trim(text.substr(at, end - at)));
    }
    return cells;
  }
  cells = split(text);
  if (!text.ends_with(')')) return cells;
  int depth = 0;
  for (std::size_t i = cells.size(); i-- > 0;) {
    depth += std::ranges::count(cells[i], ')') - std::ranges::count(cells[i], '(');
    if (depth > 0) continue;
    cells[i] = text.substr(cells[i].data() - text.data());
    cells.resize(i + 1);
    break;
  }
  return cells;
}

// The date that --long prints first, the line that --clusters does, and a prompt that was copied along.
bool is_preamble(std::string_view text) {
  const Cells words = split(text);
  return words.empty() || words[0] == "CLUSTER:" || words[0] == "$" || words[0].starts_with('#') ||
         (words.size() == 5 && among(words[0], "Mon Tue Wed Thu Fri Sat Sun") && to_integer(words[4]));
}

bool has_heading(std::string_view text, std::string_view headings) {
  return std::ranges::any_of(split(text, " \t|"), [&](std::string_view word) {
    return word == upper(word) && among(word, headings);
  });
}

// One line of a table, with the headings that go with it.
struct Row {
  // The cell under the first of these headings that the table has.
  std::optional<std::string_view> find(std::string_view wanted) const {
    for (const std::string_view heading : split(wanted)) {
      const auto found = std::ranges::find(headings, heading);
      if (found != headings.end()) return cell(found - headings.begin());
    }
    return std::nullopt;
  }

  std::string_view operator[](std::string_view wanted) const { return find(wanted).value_or(""); }

  std::string_view need(std::string_view wanted, std::string_view advice) const {
    const auto found = find(wanted);
    if (!found) line.fail("there is no {} column; {}", split(wanted).front(), advice);
    return *found;
  }

  // Surplus words belong to a column of free text, and the columns after it count from the right.
  std::string_view cell(std::size_t column) const {
    if (cells.size() <= headings.size()) return column < cells.size() ? cells[column] : "";
    const std::size_t surplus = cells.size() - headings.size();
    const auto is_text = [](std::string_view name) { return among(name, "NAME REASON COMMENT COMMAND"); };
    const std::size_t text = std::ranges::find_if(headings, is_text) - headings.begin();
    if (column != text) return cells[column < text ? column : column + surplus];
    return {cells[column].begin(), cells[column + surplus].end()};
  }

  Line line;
  const Cells& headings;
  Cells cells;
};

// Calls `take` for each row. Before any heading line, `guess` gives the headings for a row's cells.
void each_row(std::span<const Line> lines, std::string_view telling_headings, auto guess, auto take) {
  Cells headings;
  bool bars = false;
  for (const Line& line : lines) {
    if (is_preamble(line.text)) continue;
    const bool heading = has_heading(line.text, telling_headings) && line.text == upper(line.text) &&
                         line.text.find_first_of("0123456789") == std::string_view::npos;
    if (heading || headings.empty()) bars = line.text.find('|') != std::string_view::npos;
    Cells cells = cells_of(line.text, bars);
    if (heading) {
      headings = std::move(cells);
    } else if (headings.empty()) {
      take(Row{line, split(guess(cells)), cells});
    } else {
      take(Row{line, headings, std::move(cells)});
    }
  }
}

struct NodeStates {
  Kind kind;
  std::string_view words;
};

// In the order in which they outrank each other in "idle+drain". A node that is planned for a later job, or
// is powered down to save energy, can still be given to a job.
constexpr NodeStates kNodeStates[] = {
    {Kind::down, "down fail failg failing unk unknown inval invalid invalid_reg futr future not_responding"},
    {Kind::drained, "drain drained drng draining boot reboot reboot_issued reboot_requested"},
    {Kind::busy, "alloc allocated mix mixed comp completing"},
    {Kind::reserved, "resv reserved maint maintenance npc perfctrs"},
    {Kind::blocked, "block blocked"},
    {Kind::free,
     "idle plnd planned cloud dynamic dynamic_norm pow_dn pow_up power_down power_up powered_down "
     "powering_down "
     "powering_up"},
};

std::optional<Kind> node_state(std::string_view text) {
  const std::string_view words = text.substr(0, text.find_last_not_of("*~#!%$@^-+") + 1);
  const std::string_view signs = text.substr(words.size());
  const Cells parts = split(words, "+");
  for (const auto& [kind, known] : kNodeStates) {
    if (std::ranges::none_of(parts, [known = known](std::string_view part) { return among(part, known); }))
      continue;
    if (signs.find('*') != std::string_view::npos) return Kind::down;  // not responding
    const bool withheld =
        signs.find_first_of("$@^") != std::string_view::npos;  // for maintenance or a reboot
    return withheld && kind == Kind::free ? Kind::drained : kind;
  }
  return std::nullopt;
}

std::string_view guess_sinfo(const Cells& cells) {
  if (cells.size() == 2) return node_state(cells[1]) ? "NODELIST STATE" : "STATE NODELIST";
  return cells.size() == 4 ? "NODELIST NODES PARTITION STATE"
                           : "PARTITION AVAIL TIMELIMIT NODES STATE NODELIST";
}

std::string_view guess_squeue(const Cells& cells) {
  if (cells.size() <= 2) return "JOBID NODELIST";
  return cells.size() == 3 ? "JOBID STATE NODELIST"
                           : "JOBID PARTITION NAME USER ST TIME NODES NODELIST(REASON)";
}

bool has_ended(std::string_view state) {
  return among(
      state,
      "CD COMPLETED CA CANCELLED F FAILED TO TIMEOUT NF NODE_FAIL PR PREEMPTED BF BOOT_FAIL DL DEADLINE "
      "OOM OUT_OF_MEMORY");
}

bool says_something(std::string_view cell) {
  return !cell.empty() && !cell.starts_with('(') && cell != "n/a";
}

}  // namespace

std::vector<SlurmNodes> read_sinfo(std::span<const Line> lines) {
  constexpr std::string_view kAdvice = "give the output of sinfo, sinfo -N or sinfo -o '%N %T'";
  std::vector<SlurmNodes> all;
  each_row(lines, "NODELIST HOSTNAMES STATE STATECOMPLETE", guess_sinfo, [&](const Row& row) {
    const std::string_view nodes = row.need("NODELIST HOSTNAMES", kAdvice);
    const std::string_view word = row.need("STATE STATECOMPLETE", kAdvice);
    if (word == "n/a") return;  // a partition without nodes
    const auto state = node_state(word);
    if (!state) row.line.fail("'{}' is not a state of a node; {}", word, kAdvice);
    if (nodes.empty()) row.line.fail("the line names no nodes; {}", kAdvice);
    const std::string_view partition = row["PARTITION"];
    all.push_back(
        {row.line, std::string(nodes), std::string(partition.substr(0, partition.find('*'))), *state});
  });
  return all;
}

std::vector<SlurmJob> read_squeue(std::span<const Line> lines) {
  constexpr std::string_view kAdvice = "give the output of squeue or squeue -o '%i %T %N'";
  constexpr std::pair<std::string_view, std::string_view> kOptions[] = {
      {"nodes", "NODES"}, {"partition", "PARTITION"}, {"nodelist", "REQ_NODES"}, {"exclude", "EXC_NODES"}};
  std::vector<SlurmJob> jobs;
  each_row(lines, "JOBID NODELIST NODELIST(REASON)", guess_squeue, [&](const Row& row) {
    SlurmJob job{row.line, std::string(row.need("JOBID", kAdvice)), std::string(row["NAME"]),
                 std::string(row["USER"])};
    if (job.id.find_first_of("0123456789") != 0) row.line.fail("'{}' is not a job's id; {}", job.id, kAdvice);
    const std::string_view nodes = row.need("NODELIST NODELIST(REASON)", kAdvice);
    const std::string_view state = row["ST STATE"];
    if (has_ended(state)) return;
    if (says_something(nodes) && !among(state, "PD PENDING")) job.nodes = nodes;
    for (const auto& [option, heading] : kOptions) {
      if (says_something(row[heading])) job.options.emplace_back(option, row[heading]);
    }
    jobs.push_back(std::move(job));
  });
  return jobs;
}

std::size_t start_of_squeue(std::span<const Line> lines) {
  return std::ranges::find_if(lines, [](const Line& line) { return has_heading(line.text, "JOBID"); }) -
         lines.begin();
}

}  // namespace tessera::offline
