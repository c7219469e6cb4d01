// The console's commands that define blocks. Each is a request that is pinned to a corner.

#include "control/cli/console/console.h"
#include "control/cli/machine/blue_gene.h"
#include "hw/text/words.h"

namespace tessera::cli::console {
namespace {

using protocol::ChangeBlock;

protocol::Block define(Session& session, const std::string& name, partition::Request request) {
  request.partition = session.partition_name;
  ChangeBlock change;
  change.set_action(ChangeBlock::CREATE);
  change.set_name(name);
  change.set_request(request.text());
  return change_block(session.client, change).blocks().at(0);
}

partition::Request torus_at(const std::string& corner, const std::string& shape) {
  partition::Request request;
  request.set("corner", corner);
  request.set("bg-shape", shape);
  request.set("bg-rotate", "false");
  request.set("bg-connectivity", "Torus");
  return request;
}

void gen_block(Session& session, Words words) { define(session, words[0], torus_at(words[1], "1x1x1x1")); }

void gen_blocks(Session& session, Words words) {
  const protocol::Hardware midplanes =
      items_of(session.client, blue_gene(session.client, session.partition_name), {"midplane"});
  for (const protocol::Item& midplane : midplanes.items()) {
    define(session, (words.empty() ? "" : words[0]) + midplane.location(),
           torus_at(midplane.location(), "1x1x1x1"));
  }
}

void gen_full_block(Session& session, Words words) {
  partition::Request request{.bg_size = blue_gene(session.client, session.partition_name).node_count()};
  request.set("bg-connectivity", "Torus");
  define(session, words[0], request);
}

void gen_midplane_block(Session& session, Words words) {
  partition::Request request = torus_at(words[1], join(words.subspan(2, 4), "x"));
  if (const Words patterns = words.subspan(6); !patterns.empty()) {
    request.bg_connectivity.reset();
    request.set("bg-pattern", join(patterns, ","));
  }
  define(session, words[0], request);
}

void gen_small_block(Session& session, Words words) {
  const std::int64_t size = to_integer(words[2]).value_or(0);
  if (size != 32 && size != 64 && size != 128 && size != 256)
    throw BadInput("a small block has 32, 64, 128 or 256 nodes, not '{}'", words[2]);
  partition::Request request{.bg_size = static_cast<std::uint32_t>(size)};
  request.set("corner", words[1] + '-' + words[3]);
  const protocol::Block block = define(session, words[0], request);
  if (block.node_count() == size) return;
  // A job's size is rounded up, but an operator means exactly these boards.
  change_block(session.client, ChangeBlock::DELETE, block.name());
  throw Refusal(kNever, "the smallest block at {} has {} nodes", request.corner, block.node_count());
}

void copy_block(Session& session, Words words) {
  ChangeBlock change;
  change.set_action(ChangeBlock::COPY);
  change.set_original(words[0]);
  change.set_name(words[1]);
  change_block(session.client, change);
}

void delete_block(Session& session, Words words) {
  change_block(session.client, ChangeBlock::DELETE, words[0]);
  if (session.selected == words[0]) session.selected.clear();
}

void delete_row(Session& session, Words words) {
  if (!same_word(words[0], "bgqblock"))
    throw BadInput("only a bgqblock can be deleted, not a '{}'", words[0]);
  delete_block(session, words.subspan(1));
}

constexpr Verb kDefiningVerbs[] = {
    {"gen_block", "<id> <midplane>", 2, 2, "Define a block of one midplane", gen_block},
    {"gen_blocks", "[prefix]", 0, 1, "Define a block on each midplane, named by the prefix and its location",
     gen_blocks},
    {"gen_full_block", "<id>", 1, 1, "Define a block of the whole machine", gen_full_block},
    {"gen_midplane_block", "<id> <corner> <a> <b> <c> <d> [aPT bPT cPT dPT]", 6, 10,
     "Define a torus of midplanes; a PT is T or M, then 1 for a member and 0 for pass-through",
     gen_midplane_block},
    {"gen_small_block", "<id> <midplane> <32|64|128|256> <Nxx>", 4, 4, "Define a block of node boards",
     gen_small_block},
    {"copy_block", "<old> <new>", 2, 2, "Define a block as another is defined", copy_block},
    {"delete_block", "<id>", 1, 1, "Forget a free block", delete_block},
    {"delete", "bgqblock <id>", 2, 2, "The same as delete_block", delete_row}};

}  // namespace

std::span<const Verb> defining_verbs() { return kDefiningVerbs; }

}  // namespace tessera::cli::console
