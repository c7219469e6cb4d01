#include "control/offline/report.h"

#include <fmt/core.h>
#include <google/protobuf/struct.pb.h>

#include <algorithm>

#include "control/kit/output.h"
#include "hw/text/words.h"

namespace tessera::offline {
namespace {

using google::protobuf::Value;

constexpr std::size_t kMostItems = 24;  // on one line

// Items that could not be told apart between commas, such as requests, get a line each.
void print_facts(const hw::Facts& facts) {
  std::vector<std::pair<std::string, std::string>> fields;
  for (const hw::Fact& fact : facts) {
    std::string key = fact.key;
    std::ranges::replace(key, '_', ' ');
    const auto* items = std::get_if<std::vector<std::string>>(&fact.value);
    const auto compound = [](const std::string& item) {
      return item.starts_with('-') || item.find_first_of(" ,") != std::string::npos;
    };
    if (items && std::ranges::any_of(*items, compound)) {
      for (const std::string& item : *items) fields.emplace_back(key, item);
    } else if (items && items->size() > kMostItems) {
      fields.emplace_back(key, fmt::format("{}, from {} to {}; --json lists them", items->size(),
                                           items->front(), items->back()));
    } else {
      fields.emplace_back(key, fact.text());
    }
  }
  kit::print_fields(fields);
}

void fill(Value& item, const hw::Facts& facts) {
  kit::add_facts(facts, *item.mutable_struct_value());
  for (auto& [key, value] : *item.mutable_struct_value()->mutable_fields()) {
    if (value.has_string_value() && value.string_value().empty()) value.set_null_value({});
  }
}

}  // namespace

void Report::add(const hw::Facts& more) {
  for (const hw::Fact& fact : more) {
    if (std::ranges::count(facts, fact.key, &hw::Fact::key) == 0) facts.push_back(fact);
  }
}

void Report::print(bool json) const {
  if (!json) {
    print_facts(facts);
    for (const hw::Facts& item : list) {
      fmt::print("\n");
      print_facts(item);
    }
    return;
  }
  google::protobuf::Struct object;
  kit::add_facts(facts, object);
  if (!list_key.empty()) {
    Value& items = (*object.mutable_fields())[list_key];
    keyed ? void(items.mutable_struct_value()) : void(items.mutable_list_value());
    for (const hw::Facts& item : list) {
      fill(keyed ? (*items.mutable_struct_value()->mutable_fields())[item.front().text()]
                 : *items.mutable_list_value()->add_values(),
           item);
    }
  }
  kit::print_json(object);
}

}  // namespace tessera::offline
