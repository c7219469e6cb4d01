// The value of --resources.

#include <algorithm>

#include "hw/text/words.h"
#include "partition/resources/resource.h"

namespace tessera::partition {
namespace {

template <class Named>
const Named* find_named(std::span<const Named> all, std::string_view name) {
  const auto found = std::ranges::find_if(all, [&](const Named& one) { return same_word(one.name, name); });
  return found == all.end() ? nullptr : &*found;
}

template <class Named>
std::string names_of(std::span<const Named> all) {
  std::vector<std::string> names;
  for (const Named& one : all) names.push_back(one.name);
  return names.empty() ? "none" : join(names, ", ");
}

std::int64_t amount_of(const Resource& resource, std::string_view word) {
  if (const auto* variable = find_named(std::span(resource.variables), word)) return variable->value;
  if (word.find_first_not_of("-0123456789") == std::string_view::npos) {
    return parse_integer(word, "the amount of " + resource.name, 0, Resource::kLargestAmount);
  }
  throw BadInput("--resources: '{}' is neither a whole number nor a variable of {}, which has {}", word,
                 resource.name, names_of(std::span(resource.variables)));
}

// An amount alone is enough where only one resource can be meant.
const Resource& meant_by(std::span<const Resource> resources, std::string_view amount) {
  const Resource* meant = nullptr;
  for (const Resource& resource : resources) {
    if (!to_integer(amount) && !find_named(std::span(resource.variables), amount)) continue;
    if (meant) {
      throw BadInput("--resources: {0} could mean {1} or {2}; write {1}:{0}", amount, meant->name,
                     resource.name);
    }
    meant = &resource;
  }
  if (!meant)
    throw BadInput("--resources: no resource is named {}; there are: {}", amount, names_of(resources));
  return *meant;
}

Demand::Amount read_amount(std::span<const Resource> resources, std::string_view item) {
  const std::size_t separator = item.find_first_of(":=");
  const std::string_view name = trim(item.substr(0, separator));
  const bool alone = separator == std::string_view::npos;
  const Resource* named = find_named(resources, name);
  if (!named && !alone) {
    throw BadInput("--resources: no resource is named {}; there are: {}", name, names_of(resources));
  }
  const Resource& resource = named ? *named : meant_by(resources, name);
  const std::string_view amount = !named ? name : alone ? "1" : trim(item.substr(separator + 1));
  return {static_cast<std::uint32_t>(&resource - resources.data()), amount_of(resource, amount)};
}

void check_amounts(std::span<const Resource> resources, std::span<const Demand::Amount> amounts) {
  const Resource* per_node = nullptr;
  for (const auto& [index, amount] : amounts) {
    const Resource& resource = resources[index];
    if (amount > Resource::kLargestAmount) {
      throw BadInput("--resources: the amounts of {} add up to over {}", resource.name,
                     Resource::kLargestAmount);
    }
    if (resource.mode != Resource::Mode::every_node) continue;
    if (per_node) {
      throw BadInput("--resources: {} and {} are both of mode 3, and a job may ask for only one such",
                     per_node->name, resource.name);
    }
    per_node = &resource;
  }
}

}  // namespace

std::vector<Demand::Amount> read_amounts(std::span<const Resource> resources, std::string_view text) {
  std::vector<Demand::Amount> amounts;
  for (const std::string_view item : split(text, ",")) {
    if (trim(item).empty()) continue;
    const Demand::Amount asked = read_amount(resources, item);
    const auto earlier = std::ranges::find(amounts, asked.resource, &Demand::Amount::resource);
    if (earlier != amounts.end()) {
      earlier->amount += asked.amount;
    } else if (asked.amount > 0) {
      amounts.push_back(asked);
    }
  }
  check_amounts(resources, amounts);
  return amounts;
}

std::string amounts_text(std::span<const Resource> resources, std::span<const Demand::Amount> amounts) {
  std::vector<std::string> items;
  for (const auto& [resource, amount] : amounts) {
    if (amount > 0) items.push_back(fmt::format("{}:{}", resources[resource].name, amount));
  }
  return join(items, ",");
}

}  // namespace tessera::partition
