#include "control/map/report.h"

#include <fmt/core.h>
#include <google/protobuf/struct.pb.h>

#include "control/kit/output.h"
#include "hw/text/words.h"

namespace tessera::map {
namespace {

using google::protobuf::Struct;
using google::protobuf::Value;
using mapping::Bytes;

Value& field(Struct& object, const std::string& key) { return (*object.mutable_fields())[key]; }

Struct& add_item(Struct& object, const std::string& key) {
  return *field(object, key).mutable_list_value()->add_values()->mutable_struct_value();
}

// In the units of the input, which may have had fractions.
struct Figures {
  double scale;

  double operator()(Bytes bytes) const { return static_cast<double>(bytes) / scale; }
  std::string text(Bytes bytes) const {
    return scale == 1 ? std::to_string(bytes) : fmt::format("{:.10g}", (*this)(bytes));
  }
};

void fill_score(Struct& object, const mapping::Score& score, Figures figures,
                const Destination& destination) {
  field(object, "hop_bytes").set_number_value(figures(score.hop_bytes));
  field(object, "sum_com").set_number_value(figures(score.sum_com));
  field(object, "max_com").set_number_value(figures(score.max_com));
  if (!score.busiest_link) return;
  Struct& link = *field(object, "busiest_link").mutable_struct_value();
  kit::add_facts({{"from", destination.name(score.busiest_link->from)},
                  {"to", destination.name(score.busiest_link->to)}},
                 link);
  field(link, "bytes").set_number_value(figures(score.busiest_link->bytes));
}

std::vector<std::int64_t> widened(const std::vector<int>& numbers) {
  return {numbers.begin(), numbers.end()};
}

}  // namespace

void Report::print(std::FILE* out, bool verbose) const {
  const Figures figures{traffic.scale()};
  const auto row = [&](std::string_view name, Bytes was, Bytes is, std::string_view remark = "") {
    const std::string ratio =
        was > 0 ? fmt::format("{:.3f}", static_cast<double>(is) / static_cast<double>(was)) : "-";
    fmt::print(out, "{:<12} {:>16} {:>16} {:>6}{}\n", name, figures.text(was), figures.text(is), ratio,
               remark);
  };
  fmt::print(
      out, "{} on {}, by {}{}\n", counted(traffic.ranks(), "rank"),
      counted(std::ssize(destination.target.usable_nodes()), destination.is_one_host ? "core" : "node"),
      printable(result.method), result.optimal ? " (proven optimal)" : "");
  fmt::print(out, "{:<12} {:>16} {:>16} {:>6}\n", "", "BEFORE", "AFTER", "RATIO");
  row("Hop-Byte", before.hop_bytes, after.hop_bytes);
  row("Sum-Com", before.sum_com, after.sum_com);
  row("Max-Com", before.max_com, after.max_com);
  if (destination.target.is_grid()) {
    const mapping::LinkLoad link = after.busiest_link.value_or(mapping::LinkLoad());
    row("busiest link", before.busiest_link.value_or(mapping::LinkLoad()).bytes, link.bytes,
        link.bytes == 0 ? ""
                        : fmt::format("  {} to {}", destination.name(link.from), destination.name(link.to)));
  }
  if (const auto& order = result.best_order)
    fmt::print(out, "best order: {}, with Sum-Com {}\n", order->method, figures.text(order->sum_com));
  if (verbose && !result.attempts.empty()) {
    fmt::print(out, "\n{:<42} {:>16}\n", "METHOD", "SUM-COM");
    for (const auto& [method, cost] : result.attempts)
      fmt::print(out, "{:<42} {:>16}\n", method, figures.text(cost));
  }
  if (!noise.empty()) fmt::print(out, "\n{:<14} {:>6} {:>7}\n", "NOISE", "STALE", "MISLED");
  for (const auto& [model, stale, misled] : noise)
    fmt::print(out, "{:<14} {:>6.3f} {:>7.3f}\n", model, stale, misled);
}

void Report::print_json() const {
  const Figures figures{traffic.scale()};
  std::vector<std::int64_t> indexes = widened(result.mapping.node);
  for (std::int64_t& node : indexes) node = destination.indexes[node];
  Struct object;
  kit::add_facts({{"ranks", std::int64_t{traffic.ranks()}},
                  {"node_count", std::ssize(destination.target.usable_nodes())},
                  {"method", result.method},
                  {"optimal", result.optimal},
                  {"nodes", std::move(indexes)},
                  {"slots", widened(result.mapping.slot)},
                  {"renumbering", widened(renumbering)}},
                 object);
  fill_score(*field(object, "before").mutable_struct_value(), before, figures, destination);
  fill_score(*field(object, "after").mutable_struct_value(), after, figures, destination);
  const auto fill_attempt = [&](Struct& item, const char* key, const mapping::Attempt& attempt) {
    field(item, key).set_string_value(attempt.method);
    field(item, "sum_com").set_number_value(figures(attempt.sum_com));
  };
  if (result.best_order)
    fill_attempt(*field(object, "best_order").mutable_struct_value(), "order", *result.best_order);
  for (const char* list : {"attempts", "noise"}) field(object, list).mutable_list_value();
  for (const mapping::Attempt& attempt : result.attempts)
    fill_attempt(add_item(object, "attempts"), "method", attempt);
  for (const auto& [model, stale, misled] : noise) {
    Struct& item = add_item(object, "noise");
    field(item, "model").set_string_value(std::string(model));
    field(item, "stale").set_number_value(stale);
    field(item, "misled").set_number_value(misled);
  }
  kit::print_json(object);
}

void print_estimate(std::span<const mapping::CollectiveTime> times, const Step& step, bool json) {
  kit::Table table({">NODES", ">Mb/s", ">SECONDS", ">SPEED-UP"});
  Struct object;
  field(object, "estimates").mutable_list_value();
  for (const auto& [nodes, speed, seconds] : times) {
    const double share = step.serial + (1 - step.serial) / static_cast<double>(nodes);
    const double speed_up = step.compute > 0 ? step.compute / (step.compute * share + seconds) : 0;
    table.add({std::to_string(nodes), std::to_string(speed), fmt::format("{:.6f}", seconds),
               speed_up > 0 ? fmt::format("{:.1f}", speed_up) : "-"});
    Struct& item = add_item(object, "estimates");
    kit::add_facts({{"node_count", nodes}, {"speed", speed}}, item);
    field(item, "seconds").set_number_value(seconds);
    if (speed_up > 0) field(item, "speed_up").set_number_value(speed_up);
  }
  json ? kit::print_json(object) : table.print();
}

}  // namespace tessera::map
