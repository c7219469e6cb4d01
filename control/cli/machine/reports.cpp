#include "control/cli/machine/reports.h"

#include <algorithm>

#include "control/cli/requests.h"
#include "control/kit/output.h"
#include "hw/text/words.h"

namespace tessera::cli {
namespace {

std::string_view block_state(const std::string& start) {
  for (const std::string_view state : {"free", "allocated", "booting", "initialized", "terminating"}) {
    if (state.starts_with(lower(start))) return state;
  }
  throw BadInput("a block is free, allocated, booting, initialized or terminating, not '{}'", start);
}

}  // namespace

protocol::Blocks blocks_in(protocol::Blocks blocks, std::span<const std::string> states) {
  std::vector<std::string_view> wanted;
  for (const std::string& state : states) wanted.push_back(block_state(state));
  keep_if(*blocks.mutable_blocks(), [&](const protocol::Block& block) {
    return wanted.empty() || std::ranges::count(wanted, block.state()) != 0;
  });
  return blocks;
}

void print_block(const protocol::Block& block) {
  Fields fields{{"name", block.name()},       {"state", block.state()},
                {"owner", block.owner()},     {"users", joined(block.users())},
                {"job", block.job()},         {"partition", block.partition()},
                {"request", block.request()}, {"node_count", std::to_string(block.node_count())},
                {"nodes", block.nodes()},     {"shape", block.shape()},
                {"torus", block.torus()},     {"wires", block.wires()},
                {"needs", block.needs()}};
  add_facts(block.facts(), fields);
  kit::print_fields(fields);
}

void print_impact(const protocol::Impact& impact, std::string_view status, bool dry_run) {
  constexpr int kMostNamed = 8;
  const std::string items = impact.items().empty() || impact.items_size() > kMostNamed
                                ? counted(impact.items_size(), "item")
                                : joined(impact.items(), " ");
  fmt::print("{} {} to {}\n", dry_run ? "Would set" : "Set", printable(items), printable(status));
  kit::print_fields(
      {{"jobs requeued", joined(impact.requeued(), " ")},
       {"jobs failed", joined(impact.failed(), " ")},
       {"blocks freed", joined(impact.blocks(), " ")},
       {"reservations hit", joined(impact.reservations(), " ")},
       {"usable nodes", fmt::format("{} -> {}", impact.usable_nodes_before(), impact.usable_nodes_after())}});
}

}  // namespace tessera::cli
