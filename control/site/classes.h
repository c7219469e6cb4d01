#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hw/text/yaml.h"
#include "partition/demand.h"

namespace tessera::site {

// LoadLeveler's name for a queue with limits. Times are seconds, and 0 is unlimited.
struct JobClass {
  std::string name;
  std::uint32_t min_nodes = 0;
  std::uint32_t max_nodes = std::numeric_limits<std::int32_t>::max();
  std::int64_t max_time = 0;
  std::int64_t default_time = 0;
  int priority = 0;
  std::vector<std::uint32_t> torus_nodes;  // tori of these sizes belong to this class and no other
  bool by_name = false;                    // tried last for a job that names no class
};

std::vector<JobClass> read_classes(const Yaml& list);

// The class of a job: the one that it names, or else the first that fits. Null if there are no classes.
// `demand` is null for a step on the front end. Throws BadInput for an unknown name, and a Refusal that says
// which classes would do if the job breaks a limit.
const JobClass* choose_class(std::span<const JobClass> classes, std::string_view name,
                             const partition::Demand* demand, std::optional<std::int64_t> time_limit);

}  // namespace tessera::site
