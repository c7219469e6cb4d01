// The console's commands that boot, free and report on blocks.

#include "control/cli/console/console.h"
#include "control/cli/machine/blue_gene.h"
#include "control/cli/machine/reports.h"
#include "control/kit/output.h"
#include "control/protocol/allocation.h"
#include "control/protocol/facts.h"
#include "hw/text/words.h"
#include "runjob/order/order.h"

namespace tessera::cli::console {
namespace {

using protocol::ChangeBlock;

protocol::Block block_named(Session& session, const std::string& name) {
  return list_blocks(session.client, name).blocks().at(0);
}

void select_block(Session& session, Words words) { session.selected = block_named(session, words[0]).name(); }
void deselect_block(Session& session, Words) { session.selected.clear(); }

void list_selected_block(Session& session, Words words) {
  const std::string& name = session.block(words);
  session.succeed();
  fmt::print("{}\n", name);
}

void allocate_block(Session& session, Words words) {
  change_block(session.client, ChangeBlock::ALLOCATE, words[0]);
  session.selected = words[0];
}

void allocate(Session& session, Words words) {
  change_block(session.client, ChangeBlock::BOOT, words[0]);
  session.selected = words[0];
}

void boot_block(Session& session, Words) {
  change_block(session.client, ChangeBlock::BOOT, session.block({}));
}

// boot_block has waited already, so this finds a block booting only if someone else started it.
void wait_boot(Session& session, Words words) {
  const std::int64_t minutes = words.empty() ? 20 : parse_integer(words[0], "minutes");
  std::string state;
  await(std::chrono::minutes(minutes),
        [&] { return (state = block_named(session, session.block({})).state()) != "booting"; });
  if (state != "initialized") throw Refusal(kFailed, "the block {} is {}", session.selected, state);
}

bool is_abnormal(Words words) {
  if (!words.empty() && !same_word(words[0], "abnormal"))
    throw BadInput("the only option is abnormal, not '{}'", words[0]);
  return !words.empty();
}

void free_named(Session& session, Words words) {
  change_block(session.client, ChangeBlock::FREE, words[0], is_abnormal(words.subspan(1)));
}
void free_block(Session& session, Words words) {
  change_block(session.client, ChangeBlock::FREE, session.block({}), is_abnormal(words));
}

void free_all(Session& session, Words words) {
  const std::string which = words.empty() ? "compute" : lower(words[0]);
  if (which == "io") throw BadInput("free_all io is not supported: I/O nodes need no block here");
  if (which != "compute" && which != "both") throw BadInput("usage: free_all [compute|both]");
  const std::string user = ping(session.client).user();
  const protocol::Blocks blocks = list_blocks(session.client);
  for (const protocol::Block& block : blocks.blocks()) {
    if (block.owner() == user && block.state() != "free" && block.job().empty())
      change_block(session.client, ChangeBlock::FREE, block.name());
  }
}

void list_some_blocks(Session& session, Words words) {
  std::string name;
  std::string letters;
  bool all = false;
  kit::Arguments("list_blocks", "", "")
      .operand("ID", name, "", kit::Arguments::kOptional)
      .option("--status", "FABIT", letters, "")
      .flag("--all", all, "")
      .option(
          "--io", "",
          [](const std::string&) { throw BadInput("--io is not supported: I/O nodes need no block here"); },
          "")
      .parse(words);
  if (letters.empty() && !all && name.empty()) letters = "ABIT";
  std::vector<std::string> states;
  for (const char letter : letters) states.emplace_back(1, letter);
  const protocol::Blocks blocks = blocks_in(list_blocks(session.client, name), states);
  kit::Table table({"Block", "Status", "User", ">Nodes", "Job", "Location"});
  for (const protocol::Block& block : blocks.blocks()) {
    table.add({block.name(), upper(block.state().substr(0, 1)), block.owner(),
               std::to_string(block.node_count()), or_dash(block.job()), block.nodes()});
  }
  session.succeed();
  if (!blocks.blocks().empty()) table.print();
}

void list_midplanes(Session& session, Words) {
  const protocol::Partition partition = blue_gene(session.client, session.partition_name);
  const protocol::Hardware midplanes = items_of(session.client, partition, {"midplane"});
  const Faults faults(session.client, partition);
  kit::Table table({"Location", "Status", "Coordinates"});
  for (const protocol::Item& item : midplanes.items())
    table.add({item.location(), faults.status_of(item), item.position()});
  session.succeed();
  table.print();
}

void list_io_links(Session& session, Words words) {
  const protocol::Block block = block_named(session, session.block(words));
  const std::string text = fact(block.facts(), "io_links");
  const std::vector<std::string_view> own = split(text, ",");
  const protocol::Partition partition = blue_gene(session.client, block.partition());
  const protocol::Hardware links = items_of(session.client, partition, {"io_link"});
  const Faults faults(session.client, partition);
  kit::Table table({"Link", "I/O node", "Status"});
  for (const protocol::Item& link : links.items()) {
    if (std::ranges::count(own, link.location()) != 0)
      table.add({link.location(), link.peer(), faults.status_of(link)});
  }
  session.succeed();
  table.print();
}

void get_block_info(Session& session, Words words) {
  const protocol::Block block = block_named(session, session.block(words));
  session.succeed();
  print_block(block);
}

void get_block_size(Session& session, Words words) {
  const protocol::Block block = block_named(session, session.block(words));
  session.succeed();
  fmt::print("{} ({})\n", block.node_count(), fact(block.facts(), "node_shape"));
}

// " A-=R00-M0-N01-J03 A+=...", of a grid in row-major order. A mesh has none past its edge.
std::string neighbours_of(const hw::Layout& layout, std::size_t node) {
  std::string text;
  std::int64_t stride = std::ssize(layout.nodes);
  for (std::size_t d = 0; d < layout.axes.size(); ++d) {
    const hw::Axis& axis = layout.axes[d];
    const int at = layout.coordinates_of(node)[d];
    stride /= axis.extent;
    for (const int step : {-1, 1}) {
      const int next = (at + step + axis.extent) % axis.extent;
      if (next != at + step && axis.kind != hw::Axis::Kind::torus) continue;
      text += fmt::format(" {}{}={}", runjob::kLetters[d], step < 0 ? '-' : '+',
                          layout.nodes[node + (next - at) * stride]);
    }
  }
  return text;
}

void locate(Session& session, Words words) {
  if (!words.empty() && !same_word(words[0], "neighbors")) throw BadInput("usage: locate [neighbors]");
  const hw::Layout layout = layout_of(session, session.block({}));
  if (!words.empty() && !runjob::has_abcde(layout))
    throw BadInput("only the nodes of a Blue Gene block have neighbors");
  session.succeed();
  for (std::size_t node = 0; node < layout.nodes.size(); ++node) {
    std::vector<std::string> coordinates;
    for (const int value : layout.coordinates_of(node)) coordinates.push_back(std::to_string(value));
    fmt::print("{{{}}} {} ({}){}\n", node, layout.nodes[node], join(coordinates, ","),
               words.empty() ? "" : neighbours_of(layout, node));
  }
}

constexpr Verb kBlockVerbs[] = {
    {"allocate", "<id>", 1, 1, "Select, allocate and boot a block, and wait until it is initialized",
     allocate},
    {"allocate_block", "<id>", 1, 1, "Select a block and take its hardware, without booting", allocate_block},
    {"select_block", "<id>", 1, 1, "Choose the block that other commands act on", select_block},
    {"deselect_block", "", 0, 0, "Choose none", deselect_block},
    {"list_selected_block", "", 0, 0, "Print its name", list_selected_block},
    {"boot_block", "", 0, 0, "Boot the selected block", boot_block},
    {"wait_boot", "[minutes]", 0, 1, "Wait until the selected block is initialized", wait_boot},
    {"free", "<id> [abnormal]", 1, 2, "Give a block's hardware back; abnormal also ends what runs in it",
     free_named},
    {"free_block", "[abnormal]", 0, 1, "Free the selected block", free_block},
    {"free_all", "[compute|both]", 0, 1, "Free each block of yours that no batch job is using", free_all},
    {"list_blocks", "[--all] [--status FABIT] [id]", 0, kAny, "List the blocks that are not free, or others",
     list_some_blocks},
    {"list_midplanes", "", 0, 0, "List the midplanes with their status and coordinates", list_midplanes},
    {"list_io_links", "[id]", 0, 1, "List a block's I/O links", list_io_links},
    {"get_block_info", "[id]", 0, 1, "Print all about a block", get_block_info},
    {"get_block_size", "[id]", 0, 1, "Print a block's node count, and its shape in nodes", get_block_size},
    {"locate", "[neighbors]", 0, 1, "List the nodes of the selected block with their coordinates", locate}};

}  // namespace

std::span<const Verb> block_verbs() { return kBlockVerbs; }

hw::Layout layout_of(Session& session, const std::string& block) {
  protocol::Request request;
  request.mutable_get_allocation()->set_block(block);
  return protocol::layout_of(session.client.call(request).allocation());
}

}  // namespace tessera::cli::console
