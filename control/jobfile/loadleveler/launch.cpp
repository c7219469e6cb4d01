#include "control/jobfile/loadleveler/launch.h"

#include <filesystem>
#include <set>

#include "control/jobfile/dialect.h"
#include "control/jobfile/loadleveler/variables.h"
#include "hw/text/words.h"

namespace tessera::jobfile::loadleveler {
namespace {

// The keywords that name files. Each is also a variable for those that are read after it.
class Paths {
 public:
  Paths(const Keywords& keywords, const Source& source) {
    paths_["executable"] = std::filesystem::path(source.name).filename();
    for (const char* keyword : {"initialdir", "executable", "input", "output", "error"}) {
      keywords.with(keyword,
                    [&](const std::string& value) { paths_[keyword] = resolve(without_comment(value)); });
      paths_.try_emplace(keyword);
    }
  }

  const std::string& operator[](const char* keyword) const { return paths_.at(keyword); }

  // Other variables stay as they are: in an argument, $(date) may be meant for a shell.
  std::string fill(std::string_view text) const {
    return substitute(text, [this](const std::string& name) { return value_of(name); });
  }

 private:
  std::optional<std::string> value_of(const std::string& name) const {
    if (name == "base_executable") return std::filesystem::path(paths_.at("executable")).filename();
    const auto found = paths_.find(name);
    return found == paths_.end() ? std::nullopt : std::optional(found->second);
  }

  std::string resolve(std::string_view path) const {
    if (path == "~" || path.starts_with("~/")) return "$(home)" + resolve(path.substr(1));
    return substitute(path, [this](const std::string& name) {
      auto value = value_of(name);
      if (!value && !is_job_variable(name))
        throw BadInput("$({}) is not a variable that has a value here", name);
      return value;
    });
  }

  std::map<std::string, std::string> paths_;
};

// The pieces between the semicolons that stand outside double quotes.
std::vector<std::string_view> environment_items(std::string_view text) {
  std::vector<std::string_view> items;
  bool quoted = false;
  for (std::size_t start = 0, i = 0; i <= text.size(); ++i) {
    if (i < text.size() && text[i] == '"') quoted = !quoted;
    if (i < text.size() && (quoted || text[i] != ';')) continue;
    if (const std::string_view item = trim(text.substr(start, i - start)); !item.empty())
      items.push_back(item);
    start = i + 1;
  }
  if (quoted) throw BadInput("a \" quote is not closed");
  return items;
}

std::string_view variable_name(std::string_view name, std::string_view item) {
  name = trim(name);
  const auto is_letter = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (name.empty() || !std::ranges::all_of(name, is_letter)) {
    throw BadInput("environment takes COPY_ALL, NAME=value, $NAME and !NAME between semicolons, not '{}'",
                   item);
  }
  return name;
}

void read_environment(std::string_view text, const Submitter& submitter, protocol::Launch& launch) {
  bool copy_all = false;
  std::set<std::string_view> copied;
  std::set<std::string_view> withheld;
  for (const std::string_view item : environment_items(text)) {
    if (same_word(item, "COPY_ALL")) {
      copy_all = true;
    } else if (item.starts_with('$') || item.starts_with('!')) {
      (item.starts_with('$') ? copied : withheld).insert(variable_name(item.substr(1), item));
    } else {
      const std::size_t equals = item.find('=');
      const std::string_view name = variable_name(item.substr(0, equals == item.npos ? 0 : equals), item);
      (*launch.mutable_settings())[kAssignments] +=
          fmt::format("{}={}\n", name, unquoted(trim(item.substr(equals + 1))));
    }
  }
  for (const std::string& entry : submitter.environment) {
    const std::string_view name = std::string_view(entry).substr(0, entry.find('='));
    if ((copy_all || copied.contains(name)) && !withheld.contains(name)) launch.add_environment(entry);
  }
}

// LoadLeveler looks for a bare name in the step's directory. One that is not there is looked up on PATH,
// and so is IBM's own runjob, which files written for a real machine name by its full path.
std::string program_of(const std::string& executable, const std::string& directory) {
  if (executable.starts_with("/bgsys/") && executable.ends_with("/runjob")) return "runjob";
  std::error_code absent;
  const bool local = executable.find('/') == std::string::npos &&
                     std::filesystem::is_regular_file(directory + '/' + executable, absent);
  return local ? "./" + executable : executable;
}

}  // namespace

std::string without_comment(std::string_view value) {
  const std::string_view bare = unquoted(value);
  if (bare == value && (value.find(" #") != value.npos || value.find("\t#") != value.npos)) {
    throw BadInput("a comment needs a line of its own; put quotes round '{}' if it is meant whole", value);
  }
  return std::string(bare);
}

protocol::Launch launch_of(const Keywords& keywords, const Source& source, const Submitter& submitter) {
  protocol::Launch launch = submitter.launch(protocol::Launch::LOADLEVELER);
  const Paths paths(keywords, source);
  const std::string& directory = paths["initialdir"];
  launch.set_directory(directory.starts_with("$(home)") ? directory : submitter.absolute(directory));
  launch.set_input(paths["input"]);
  launch.set_output(paths["output"]);
  launch.set_error(paths["error"]);
  if (keywords.find("executable") != nullptr) {
    launch.add_command(program_of(paths["executable"], launch.directory()));
  }
  keywords.with("arguments", [&](const std::string& value) {
    for (const std::string& word : shell_words(value)) launch.add_command(paths.fill(word));
  });
  if (const auto login = submitter.variable("SHELL")) (*launch.mutable_settings())[kShell] = *login;
  keywords.with("shell", [&](const std::string& value) {
    (*launch.mutable_settings())[kShell] = without_comment(value);
  });
  keywords.with("environment",
                [&](const std::string& value) { read_environment(paths.fill(value), submitter, launch); });
  return launch;
}

}  // namespace tessera::jobfile::loadleveler
