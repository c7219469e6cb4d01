// The output of `sacct -P` or `sacct -p`: a line of headings, and a line for each job and each of its steps.
#include <algorithm>
#include <cctype>
#include <ctime>
#include <map>
#include <optional>

#include "control/replay/trace.h"
#include "hw/text/duration.h"
#include "hw/text/words.h"

namespace tessera::replay {
namespace {

constexpr std::string_view kSacctCommand = "sacct -aXP -o JobID,User,Submit,Start,End,NNodes,Timelimit";

using Cells = std::vector<std::string_view>;

Cells cells_of(std::string_view text) {
  Cells cells;
  for (std::size_t bar = 0; bar != text.npos; text.remove_prefix(bar + 1)) {
    bar = text.find('|');
    cells.push_back(trim(text.substr(0, bar)));
  }
  return cells;
}

bool is_unknown(std::string_view cell) {
  return cell.empty() || same_word(cell, "Unknown") || same_word(cell, "None");
}

// Dates carry no zone. They count as UTC, so that a log replays alike everywhere.
std::int64_t sacct_time(std::string_view cell) {
  if (to_integer(cell)) return parse_integer(cell, "a time", 0, kLongestTime);
  std::tm parts{};
  std::string text(cell);
  std::ranges::replace(text, ' ', 'T');
  const char* rest = ::strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
  const std::int64_t time = rest != nullptr && *rest == '\0' ? ::timegm(&parts) : -1;
  if (time < 0 || time > kLongestTime) {
    throw BadInput("'{}' is no time such as 2027-03-01T08:00:00; unset SLURM_TIME_FORMAT", printable(cell));
  }
  return time;
}

// Without --noconvert, sacct writes 2048 as 2K.
std::int64_t sacct_nodes(std::string_view cell) {
  cell = cell.substr(0, cell.find('-', 1));
  if (!cell.ends_with('K') && !cell.ends_with('k'))
    return parse_integer(cell, "the number of nodes", 0, kMostNodes);
  const std::size_t point = std::min(cell.find('.'), cell.size() - 1);
  const std::string hundredths = std::string(cell.substr(point, cell.size() - 1 - point)) + "00";
  return parse_integer(cell.substr(0, point), "the number of nodes", 0, kMostNodes / 1024 - 1) * 1024 +
         (hundredths[0] == '.'
              ? parse_integer(hundredths.substr(1, 2), "the number of nodes", 0, 99) * 1024 / 100
              : 0);
}

class SacctReader {
 public:
  explicit SacctReader(std::string_view headings) : headings_(cells_of(headings)) {
    if (!id_) lack("JobID");
    if (!submit_) lack("Submit");
    if (!nodes_) lack("NNodes");
    if (!elapsed_ && !seconds_ && !(start_ && end_)) lack("Elapsed, nor Start and End");
  }

  void add(std::string_view text) {
    const Cells cells = cells_of(text);
    if (cells.size() != headings_.size()) {
      throw BadInput(
          "here are {} fields for {} headings; leave out columns that may hold a '|', such as JobName",
          cells.size(), headings_.size());
    }
    const std::string_view id = cells[*id_];
    if (cells == headings_ || id.find('.') != id.npos) return;  // logs that were joined, or a step
    const bool ran =
        !(start_ && is_unknown(cells[*start_])) && !(end_ && is_unknown(cells[*end_])) &&
        !(state_ && (same_word(cells[*state_], "PENDING") || same_word(cells[*state_], "RUNNING")));
    const std::int64_t nodes = ran ? sacct_nodes(cells[*nodes_]) : 0;
    if (nodes == 0 || id.find('[') != id.npos) {
      ++trace.skipped;
      return;
    }
    trace.jobs.push_back(
        {.id = checked_id(id),
         .submit = sacct_time(cells[*submit_]),
         .run_time = run_time(cells),
         .limit = limit(cells),
         .nodes = static_cast<std::uint32_t>(nodes),
         .user = user_ ? users_.try_emplace(cells[*user_], users_.size()).first->second : 0});
  }

  Trace trace;

 private:
  using Column = std::optional<std::size_t>;

  Column column(std::initializer_list<std::string_view> names) const {
    for (const std::string_view name : names) {
      const auto found =
          std::ranges::find_if(headings_, [&](auto heading) { return same_word(heading, name); });
      if (found != headings_.end()) return found - headings_.begin();
    }
    return std::nullopt;
  }

  [[noreturn]] static void lack(std::string_view name) {
    throw BadInput("the headings have no {}; make the log with {}", name, kSacctCommand);
  }

  static std::string checked_id(std::string_view id) {
    const auto digit = [](unsigned char c) { return std::isdigit(c) != 0; };
    if (id.empty() || !digit(id[0]) ||
        !std::ranges::all_of(id, [&](char c) { return digit(c) || c == '_' || c == '+'; })) {
      throw BadInput("'{}' is no job id", printable(id));
    }
    return std::string(id);
  }

  // Elapsed is right across a change of the clocks, which End less Start is not.
  std::int64_t run_time(const Cells& cells) const {
    if (seconds_) return parse_integer(cells[*seconds_], "ElapsedRaw", 0, kLongestTime);
    if (elapsed_) return parse_slurm_seconds(cells[*elapsed_]).value_or(0);
    return std::max<std::int64_t>(sacct_time(cells[*end_]) - sacct_time(cells[*start_]), 0);
  }

  // UNLIMITED, Partition_Limit and INVALID are all no limit that the log knows. A bare number is minutes.
  std::int64_t limit(const Cells& cells) const {
    const std::string_view cell = limit_ ? cells[*limit_] : "";
    if (cell.empty() || same_word(cell, "Partition_Limit") || same_word(cell, "INVALID")) return 0;
    return parse_slurm_seconds(cell).value_or(0);
  }

  Cells headings_;
  Column id_ = column({"JobID", "JobIDRaw"});
  Column user_ = column({"User", "UID"});
  Column submit_ = column({"Submit"});
  Column start_ = column({"Start"});
  Column end_ = column({"End"});
  Column elapsed_ = column({"Elapsed"});
  Column seconds_ = column({"ElapsedRaw"});
  Column nodes_ = column({"NNodes", "AllocNodes", "ReqNodes"});
  Column limit_ = column({"Timelimit", "TimelimitRaw"});
  Column state_ = column({"State"});
  std::map<std::string_view, std::uint32_t> users_;
};

}  // namespace

Trace read_sacct(const std::vector<Line>& lines) {
  SacctReader reader = lines.front().blame([&] { return SacctReader(lines.front().text); });
  for (const Line& line : lines) line.blame([&] { reader.add(line.text); });
  return std::move(reader.trace);
}

}  // namespace tessera::replay
