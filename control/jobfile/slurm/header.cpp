#include "control/jobfile/slurm/header.h"

#include <algorithm>

#include "hw/text/duration.h"
#include "hw/text/words.h"

namespace tessera::jobfile::slurm {
namespace {

using Words = std::vector<std::string>;

// Up to an unquoted #, which ends the line even within a word.
Words words_of(std::string_view text) {
  char quote = 0;
  std::size_t end = 0;
  for (; end < text.size() && (quote != 0 || text[end] != '#'); ++end) {
    const char c = text[end];
    if (c == '\\' && quote != '\'') {
      ++end;
    } else if (quote != 0 ? c == quote : c == '"' || c == '\'') {
      quote = quote != 0 ? '\0' : c;
    }
  }
  return shell_words(text.substr(0, end));
}

// PBS's options that take a value, and sbatch's for each. Those with none only restate sbatch's defaults.
constexpr std::pair<char, std::string_view> kPbsOptions[] = {
    {'A', "account"},  {'e', "error"},  {'J', "array"},     {'j', ""}, {'M', "mail-user"}, {'m', "mail-type"},
    {'N', "job-name"}, {'o', "output"}, {'q', "partition"}, {'S', ""}, {'t', "array"}};
constexpr std::pair<std::string_view, std::string_view> kPbsResources[] = {
    {"nodes", "nodes"},   {"select", "nodes"}, {"ppn", "ntasks-per-node"}, {"mpiprocs", "ntasks-per-node"},
    {"ncpus", "mincpus"}, {"mem", "mem"},      {"pmem", "mem-per-cpu"}};

// "nodes=2:ppn=8,walltime=1:00:00"
void translate_resources(std::string_view list, Words& words) {
  for (const std::string_view item : split(list, ",")) {
    if (item.starts_with("walltime=")) {
      words.push_back("--time=" +
                      duration_text(parse_wall_clock(item.substr(item.find('=') + 1)).value_or(0)));
      continue;
    }
    for (const std::string_view part : split(item, ":")) {
      const std::string_view name = part.substr(0, part.find('='));
      const auto* known = std::ranges::find(kPbsResources, name, [](const auto& row) { return row.first; });
      if (known == std::end(kPbsResources)) throw BadInput("#PBS -l {} is not supported", name);
      words.push_back(fmt::format("--{}{}", known->second, part.substr(name.size())));
    }
  }
}

Words translate_pbs(const Words& given) {
  Words words;
  for (auto word = given.begin(); word != given.end(); ++word) {
    if (*word == "-h") words.emplace_back("--hold");
    if (*word == "-h" || *word == "-V") continue;
    const char letter = word->size() >= 2 && word->starts_with('-') ? (*word)[1] : '\0';
    const auto* known = std::ranges::find(kPbsOptions, letter, [](const auto& row) { return row.first; });
    if (known == std::end(kPbsOptions) && letter != 'l') {
      throw BadInput("#PBS {} is not supported; sbatch --ignore-pbs skips such lines", *word);
    }
    if (word->size() == 2 && word + 1 == given.end()) throw BadInput("#PBS {} needs a value", *word);
    const std::string value = word->size() > 2 ? word->substr(2) : *++word;
    if (letter == 'l') {
      translate_resources(value, words);
    } else if (!known->second.empty()) {
      words.push_back(fmt::format("--{}={}", known->second, value));
    }
  }
  return words;
}

void add(Header& header, const Line& line, const Words& words) {
  header.words.insert(header.words.end(), words.begin(), words.end());
  header.lines.resize(header.words.size(), line);
}

}  // namespace

Header header_of(const Source& script, bool pbs) {
  constexpr std::string_view kSbatch = "#SBATCH";
  constexpr std::string_view kPbs = "#PBS";
  const std::vector<Line> lines = lines_of(script);
  const auto end = std::ranges::find_if(
      lines, [](const Line& line) { return !trim(line.text).empty() && !trim(line.text).starts_with('#'); });
  Header header;
  for (auto line = lines.begin(); pbs && line != end; ++line) {
    if (!line->text.starts_with(kPbs)) continue;
    add(header, *line, line->blame([&] { return translate_pbs(words_of(line->text.substr(kPbs.size()))); }));
  }
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    if (line < end && line->text.starts_with(kSbatch)) {
      add(header, *line, line->blame([&] { return words_of(line->text.substr(kSbatch.size())); }));
    } else if (header.notes.empty() && same_word(trim(line->text).substr(0, kSbatch.size()), kSbatch)) {
      header.notes.push_back(
          fmt::format("{}:{}: this is a comment: a directive is #SBATCH in capitals, in column 1, before the "
                      "first command",
                      line->file, line->number));
    }
  }
  return header;
}

}  // namespace tessera::jobfile::slurm
