#include "control/site/classes.h"

#include <algorithm>

#include "control/protocol/failure.h"
#include "hw/text/duration.h"
#include "hw/text/words.h"

namespace tessera::site {
namespace {

constexpr std::uint32_t kMidplaneNodes = 512;

std::int64_t seconds_of(const Yaml& value) {
  const std::string& text = value.text();
  return value.line().blame([&] { return parse_wall_clock(text).value_or(0); });
}

JobClass read_class(const Yaml& entry) {
  entry.allow({"name", "min_nodes", "max_nodes", "max_time", "default_time", "priority", "torus_midplanes",
               "by_name"});
  JobClass limits{.name = entry.required("name").text()};
  if (const Yaml value = entry["min_nodes"]) limits.min_nodes = value.integer();
  if (const Yaml value = entry["max_nodes"]) limits.max_nodes = value.integer(limits.min_nodes);
  if (const Yaml value = entry["max_time"]) limits.default_time = limits.max_time = seconds_of(value);
  if (const Yaml value = entry["default_time"]) {
    limits.default_time = seconds_of(value);
    if (limits.max_time != 0 && (limits.default_time == 0 || limits.default_time > limits.max_time)) {
      value.line().fail("default_time is longer than max_time");
    }
  }
  if (const Yaml value = entry["priority"]) limits.priority = static_cast<int>(value.integer(-1000, 1000));
  if (const Yaml value = entry["by_name"]) limits.by_name = value.boolean();
  const Yaml tori = entry["torus_midplanes"];
  for (const Yaml& size : tori.items())
    limits.torus_nodes.push_back(size.integer(1, 1 << 20) * kMidplaneNodes);
  return limits;
}

const JobClass* owner_of_torus(std::span<const JobClass> classes, const partition::Demand* demand) {
  if (demand == nullptr || !demand->request.bg_connectivity) return nullptr;
  if (std::ranges::count(*demand->request.bg_connectivity, partition::Connectivity::torus) != 4)
    return nullptr;
  const auto owner = std::ranges::find_if(classes, [&](const JobClass& limits) {
    return std::ranges::count(limits.torus_nodes, demand->least_nodes()) != 0;
  });
  return owner == classes.end() ? nullptr : &*owner;
}

struct Applicant {
  std::optional<std::uint32_t> nodes;
  std::optional<std::int64_t> time_limit;
  const JobClass* owner = nullptr;

  bool too_long_for(const JobClass& limits) const {
    return time_limit && limits.max_time != 0 && (*time_limit == 0 || *time_limit > limits.max_time);
  }

  bool fits(const JobClass& limits) const {
    if (too_long_for(limits)) return false;
    if (owner != nullptr) return owner == &limits;
    return !nodes || (*nodes >= limits.min_nodes && *nodes <= limits.max_nodes);
  }

  std::string objection(const JobClass& limits) const {
    if (owner != nullptr && owner != &limits)
      return fmt::format("{} takes no torus of {} nodes", limits.name, *nodes);
    if (too_long_for(limits))
      return fmt::format("{} allows at most {}", limits.name, duration_text(limits.max_time));
    if (*nodes < limits.min_nodes)
      return fmt::format("{} takes at least {} nodes", limits.name, limits.min_nodes);
    return fmt::format("{} takes at most {} nodes", limits.name, limits.max_nodes);
  }
};

}  // namespace

std::vector<JobClass> read_classes(const Yaml& list) {
  std::vector<JobClass> classes;
  for (const Yaml& entry : list.items()) {
    JobClass limits = read_class(entry);
    if (std::ranges::count(classes, limits.name, &JobClass::name) != 0) {
      entry.line().fail("the class {} is defined twice", limits.name);
    }
    classes.push_back(std::move(limits));
  }
  std::ranges::stable_partition(classes, [](const JobClass& limits) { return !limits.by_name; });
  return classes;
}

const JobClass* choose_class(std::span<const JobClass> classes, std::string_view name,
                             const partition::Demand* demand, std::optional<std::int64_t> time_limit) {
  if (classes.empty()) return nullptr;
  Applicant job{std::nullopt, time_limit, owner_of_torus(classes, demand)};
  if (demand != nullptr) job.nodes = demand->least_nodes();

  const auto fitting =
      std::ranges::find_if(classes, [&](const JobClass& limits) { return job.fits(limits); });
  if (name.empty() && fitting != classes.end()) return &*fitting;
  const auto named =
      std::ranges::find_if(classes, [&](const JobClass& limits) { return same_word(limits.name, name); });
  if (named != classes.end() && job.fits(*named)) return &*named;
  if (named != classes.end() && fitting != classes.end()) {
    throw Refusal(kNever, "the class {}; the class {} would take this job", job.objection(*named),
                  fitting->name);
  }

  const bool unknown = !name.empty() && named == classes.end();
  std::vector<std::string> clauses;
  for (const JobClass& limits : classes) clauses.push_back(unknown ? limits.name : job.objection(limits));
  if (unknown) throw BadInput("there is no class '{}'; the classes are {}", name, join(clauses, ", "));
  throw Refusal(kNever, "no class takes this job: {}", join(clauses, "; "));
}

}  // namespace tessera::site
