#include "control/kit/site_options.h"

#include <filesystem>

#include "control/site/named_option.h"

namespace tessera::kit {
namespace {

// What is not a file here may be a built-in, a formula or "none".
std::string from_root(const std::string& path) {
  std::error_code unreadable;
  const bool plain_name = path.find_first_of("./") == std::string::npos;
  const bool is_file = !plain_name || std::filesystem::is_regular_file(path, unreadable);
  return is_file ? std::filesystem::absolute(path).lexically_normal().native() : path;
}

std::string named_from_root(const std::string& option) {
  const auto [name, path] = name_and_value(option);
  return name.empty() ? from_root(path) : name + "=" + from_root(path);
}

}  // namespace

void SiteOptions::offer(Arguments& arguments) {
  arguments
      .option(
          "--machine", "[NAME=]M",
          [this](const std::string& text) { machines.push_back(named_from_root(text)); },
          "A built-in, a formula or a file; repeat it for more machines")
      .option(
          "--resources-file", "[NAME=]F",
          [this](const std::string& text) { resources = named_from_root(text); },
          "Hierarchical resources, as in Slurm's resources.yaml; 'none' drops them")
      .option(
          "--config", "F", [this](const std::string& text) { config = from_root(text); },
          "The site's machines, partitions, classes and operators; 'none' drops it");
}

}  // namespace tessera::kit
