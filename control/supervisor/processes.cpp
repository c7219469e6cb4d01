#include "control/supervisor/processes.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <array>
#include <filesystem>
#include <map>

#include "hw/descriptor.h"
#include "hw/text/words.h"

namespace tessera::supervisor {

std::optional<Kin> kin_of(int pid) {
  const Descriptor file(::open(fmt::format("/proc/{}/stat", pid).c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 1024> bytes;
  const ssize_t size = ::read(file.get(), bytes.data(), bytes.size());
  if (size <= 0) return std::nullopt;
  // Fields are counted from the one after the name, which may hold anything.
  enum Field : std::size_t { kState = 0, kParent = 1, kSession = 3, kThreads = 17, kBirth = 19 };
  const std::string_view text(bytes.data(), size);
  const std::vector<std::string_view> fields = split(text.substr(text.rfind(')') + 1));
  if (fields.size() <= kBirth || (fields[kState] == "Z" && fields[kThreads] == "1")) return std::nullopt;
  const auto number = [&](Field field) { return to_integer(fields[field]).value_or(0); };
  const std::string_view name = text.substr(0, text.rfind(')')).substr(text.find('(') + 1);
  return Kin{{pid, number(kBirth)},
             static_cast<int>(number(kParent)),
             static_cast<int>(number(kSession)),
             name == "runjob" || name == "srun"};
}

std::vector<Kin> every_process() {
  std::vector<Kin> all;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const auto pid = to_integer(entry.path().filename().native());
    if (const auto kin = pid ? kin_of(static_cast<int>(*pid)) : std::nullopt) all.push_back(*kin);
  }
  return all;
}

std::vector<int> descendants_of(int pid, bool below_launchers) {
  std::multimap<int, int> children;
  const std::vector<Kin> all = every_process();
  for (const Kin& kin : all) children.emplace(kin.parent, kin.process.pid);
  for (const Kin& kin : all) {
    if (kin.is_launcher && !below_launchers) children.erase(kin.process.pid);
  }
  std::vector<int> found{pid};
  for (std::size_t i = 0; i < found.size(); ++i) {
    while (const auto child = children.extract(found[i])) found.push_back(child.mapped());
  }
  found.erase(found.begin());
  return found;
}

}  // namespace tessera::supervisor
