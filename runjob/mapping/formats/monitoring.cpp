#include "runjob/mapping/formats/monitoring.h"

#include <filesystem>
#include <map>

#include "hw/text/words.h"
#include "runjob/mapping/formats/stream.h"

namespace tessera::mapping {
namespace {

namespace fs = std::filesystem;

struct ProfileName {
  std::string prefix;
  std::int64_t rank = 0;
};

std::optional<ProfileName> profile_name(const fs::path& file) {
  const std::string dotted = file.stem().extension();
  const auto rank =
      file.extension() == ".prof" && !dotted.empty() ? to_integer(dotted.substr(1)) : std::nullopt;
  if (!rank) return std::nullopt;
  return ProfileName{file.stem().stem(), *rank};
}

using Run = std::map<std::int64_t, std::string>;  // each rank's file

std::map<std::string, Run> runs_in(const fs::path& folder) {
  std::map<std::string, Run> runs;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder, unreadable)) {
    if (const auto name = profile_name(entry.path())) runs[name->prefix][name->rank] = entry.path();
  }
  return runs;
}

Run find_run(const fs::path& path) {
  std::error_code absent;
  if (fs::is_directory(path, absent)) {
    const auto runs = runs_in(path);
    if (runs.size() == 1) return runs.begin()->second;
    if (runs.size() > 1) {
      throw BadInput("{}: the folder has several profiles; name one, such as {}", path.string(),
                     printable((path / runs.begin()->first).string()));
    }
  }
  const auto name = profile_name(path);
  if (fs::exists(path, absent) && !fs::is_directory(path, absent) && !name) return {};
  return runs_in(path.parent_path())[name ? name->prefix : path.filename().string()];
}

// E is the program's own messages and I those inside collectives; C would count the latter again. S and R are
// one-sided puts and gets, and the bytes of a get flow from the peer.
void add_record(std::string_view text, int ranks, Tally& tally) {
  const std::vector<std::string_view> words = split(text);
  if (words.empty() || words[0].starts_with('#')) return;
  const std::string tag = upper(words[0]);
  if (tag == "D" && words.size() == 4 && words[1] == "MPI_COMM_WORLD" &&
      std::ssize(split(words[3], ",")) != ranks)
    throw BadInput("the run had {} ranks, but there are files for {}", split(words[3], ",").size(), ranks);
  if (tag == "C" || tag == "D" || tag == "O2A" || tag == "A2O" || tag == "A2A") return;
  if ((tag != "E" && tag != "I" && tag != "S" && tag != "R") || words.size() < 5 ||
      !same_word(words[4], "bytes"))
    throw BadInput("expected a line of Open MPI's monitoring, such as 'E SENDER RECEIVER N bytes ...'");
  const auto rank = [&](std::string_view word) {
    return static_cast<int>(parse_integer(word, "a rank that has a file", 0, ranks - 1));
  };
  const int own = rank(words[1]), peer = rank(words[2]);
  const auto bytes = static_cast<double>(parse_integer(words[3], "the byte count", 0, kMostBytes));
  tally.add(tag == "R" ? peer : own, tag == "R" ? own : peer, bytes);
}

}  // namespace

std::optional<Traffic> read_monitoring(const std::string& path) {
  const Run run = find_run(path);
  if (run.empty()) return std::nullopt;
  const int ranks = static_cast<int>(run.size());
  Tally tally(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    if (!run.contains(rank)) throw BadInput("{}: the profile of rank {} is missing", path, rank);
  }
  for (const auto& [rank, file] : run) {
    for (LineStream lines(file); lines.next();)
      lines.line().blame([&] { add_record(lines.line().text, ranks, tally); });
  }
  return std::move(tally).finish();
}

}  // namespace tessera::mapping
