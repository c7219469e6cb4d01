#include <algorithm>
#include <array>

#include "control/cli/commands.h"
#include "control/cli/machine/reports.h"
#include "control/cli/requests.h"
#include "control/kit/output.h"
#include "hw/text/words.h"

namespace tessera::cli {
namespace {

using protocol::Block;
using protocol::ChangeBlock;

void print_outcome(const protocol::Blocks& blocks, bool json) {
  if (json) return kit::print_json(blocks);
  for (const Block& block : blocks.blocks()) {
    fmt::print("{} is {}: {} on {}\n", block.name(), block.state(), counted(block.node_count(), "node"),
               printable(block.nodes()));
  }
}

int create_block(Words words) {
  ChangeBlock change;
  partition::Request request;
  std::vector<std::string> users;
  bool json = false;
  kit::Arguments(
      "tessera block create", "Define a block. It takes no hardware until it is allocated or booted.",
      "tessera block create b64 --bg-size 64 --corner R11-M1-N14\ntessera block create rack3 -w 'r3n[01-18]'")
      .operand("NAME", *change.mutable_name(), "Up to 32 letters, digits, _ and -")
      .list("--users", "USERS", users, "Who may run in it besides operators")
      .option("--like", "BLOCK", *change.mutable_original(), "Copy this block's definition")
      .request(request)
      .json(json)
      .state()
      .parse(words);
  if ((request == partition::Request{}) == change.original().empty()) {
    throw BadInput("give either a request, such as --bg-size 512 or -N 18, or --like");
  }
  change.set_action(change.original().empty() ? ChangeBlock::CREATE : ChangeBlock::COPY);
  change.set_request(request.text());
  assign(change.mutable_users(), users);
  protocol::Client client;
  print_outcome(change_block(client, change), json);
  return kDone;
}

int move_blocks(ChangeBlock::Action action, const std::string& summary, Words words) {
  const std::string command = "tessera block " + lower(ChangeBlock::Action_Name(action));
  std::vector<std::string> names;
  bool force = false;
  bool json = false;
  kit::Arguments arguments(command, summary, command + " b64");
  arguments.operands("NAME", names, "Blocks", kit::Arguments::kRequired);
  if (action == ChangeBlock::FREE) arguments.flag("--force", force, "End whatever runs in it");
  arguments.json(json).state().parse(words);
  protocol::Client client;
  protocol::Blocks changed;
  for (const std::string& name : names) {
    const protocol::Blocks one = change_block(client, action, name, force);
    changed.MergeFrom(one);
    if (json) continue;
    if (action == ChangeBlock::DELETE) {
      fmt::print("{} is deleted\n", name);
    } else {
      print_outcome(one, false);
    }
  }
  if (json) kit::print_json(changed);
  return kDone;
}

int allocate_blocks(Words words) {
  return move_blocks(ChangeBlock::ALLOCATE, "Take a block's hardware, without booting it.", words);
}
int boot_blocks(Words words) {
  return move_blocks(ChangeBlock::BOOT, "Allocate and boot a block, and return when it is initialized.",
                     words);
}
int free_blocks(Words words) {
  return move_blocks(ChangeBlock::FREE, "Give a block's hardware back. Its definition stays.", words);
}
int delete_blocks(Words words) { return move_blocks(ChangeBlock::DELETE, "Forget a free block.", words); }

int print_blocks(Words words) {
  std::vector<std::string> states;
  bool json = false;
  kit::Arguments("tessera block list", "List the operators' blocks, and those of running jobs.",
                 "tessera block list --status initialized")
      .list("--status", "STATES", states, "Only free, allocated, booting, initialized or terminating ones")
      .json(json)
      .state()
      .parse(words);
  protocol::Client client;
  const protocol::Blocks blocks = blocks_in(list_blocks(client), states);
  if (json) {
    kit::print_json(blocks);
    return kDone;
  }
  kit::Table table({"NAME", "STATE", "OWNER", "PARTITION", ">NODES", "SHAPE", "TORUS", "JOB", "WHERE"});
  for (const Block& block : blocks.blocks()) {
    table.add({block.name(), block.state(), block.owner(), block.partition(),
               std::to_string(block.node_count()), or_dash(block.shape()), or_dash(block.torus()),
               or_dash(block.job()), block.nodes()});
  }
  table.print();
  return kDone;
}

int show_block(Words words) {
  std::string name;
  bool json = false;
  kit::Arguments("tessera block show", "Print all about one block.", "tessera block show b64")
      .operand("NAME", name, "The block")
      .json(json)
      .state()
      .parse(words);
  protocol::Client client;
  const protocol::Blocks blocks = list_blocks(client, name);
  if (json) {
    kit::print_json(blocks);
  } else {
    for (const Block& block : blocks.blocks()) print_block(block);
  }
  return kDone;
}

}  // namespace

int block(Words words) {
  static constexpr std::array kVerbs{
      kit::Command{"create", "Define a block, by request or at an exact location", create_block},
      kit::Command{"allocate", "Take its hardware", allocate_blocks},
      kit::Command{"boot", "Take its hardware and boot it", boot_blocks},
      kit::Command{"free", "Give its hardware back", free_blocks},
      kit::Command{"delete", "Forget a free block", delete_blocks},
      kit::Command{"list", "List blocks", print_blocks},
      kit::Command{"show", "Print all about one block", show_block}};
  return kit::dispatch("tessera block", kVerbs,
                       "tessera block create b512 --bg-size 512 && tessera block boot b512", words);
}

}  // namespace tessera::cli
