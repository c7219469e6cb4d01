#include "control/daemon/handlers/handlers.h"
#include "control/daemon/messages.h"
#include "control/survey/survey.h"

namespace tessera::daemon {
namespace {

using protocol::ChangeBlock;

void write_layout(hw::Layout layout, protocol::Allocation& to) {
  for (const hw::Axis& axis : layout.axes) {
    protocol::Allocation::Axis& added = *to.add_axes();
    added.set_kind(static_cast<std::uint32_t>(axis.kind));
    added.set_extent(axis.extent);
    added.set_cost(axis.cost);
    added.set_speed(axis.speed);
  }
  for (std::string& node : layout.nodes) to.add_nodes(std::move(node));
  to.mutable_coordinates()->Add(layout.coordinates.begin(), layout.coordinates.end());
  to.set_cores(layout.cores);
}

}  // namespace

void change_block(Daemon& daemon, Call& call) {
  call.need_operator("change blocks");
  const ChangeBlock& asked = call.request.change_block();
  scheduler::Scheduler& scheduler = daemon.scheduler();
  scheduler::Blocks& blocks = scheduler.blocks;
  switch (asked.action()) {
    case ChangeBlock::CREATE:
      blocks.create(asked.name(), *scheduler.asks.runnable(asked.request()), call.caller(),
                    strings(asked.users()));
      break;
    case ChangeBlock::COPY: blocks.copy(asked.name(), blocks.named(asked.original()), call.caller()); break;
    case ChangeBlock::ALLOCATE: blocks.allocate(blocks.named(asked.name())); break;
    case ChangeBlock::BOOT: blocks.boot(blocks.named(asked.name())); break;
    case ChangeBlock::FREE:
      scheduler.free_block(blocks.named(asked.name()), asked.force(), call.caller());
      break;
    case ChangeBlock::DELETE: scheduler.delete_block(blocks.named(asked.name())); break;
    default: throw BadInput("unknown action");
  }
}

// Booting and freeing take time, and are answered when they are over.
void await_block(Daemon& daemon, const CallPtr& call) {
  daemon.waits().add(call, Waits::block(call->request.change_block().name()),
                     [&daemon](const CallPtr& waiting) {
                       const ChangeBlock& asked = waiting->request.change_block();
                       protocol::Blocks& listed = *waiting->reply.mutable_blocks();
                       const auto& blocks = daemon.scheduler().blocks.all();
                       if (const auto found = blocks.find(asked.name()); found != blocks.end()) {
                         const db::BlockState state = found->second.state;
                         if (asked.action() == ChangeBlock::FREE && state == db::BlockState::terminating)
                           return false;
                         if (asked.action() == ChangeBlock::BOOT && state == db::BlockState::booting)
                           return false;
                         if (asked.action() == ChangeBlock::BOOT && state != db::BlockState::initialized) {
                           throw Refusal(kFailed, "the block {} was freed while it booted", asked.name());
                         }
                         write_block(found->second, *listed.add_blocks());
                       }
                       waiting->send();
                       return true;
                     });
}

void list_blocks(Daemon& daemon, const CallPtr& call) {
  scheduler::Scheduler& scheduler = daemon.scheduler();
  protocol::Blocks& listed = *call->reply.mutable_blocks();
  if (const std::string& name = call->request.list_blocks().name(); name.empty()) {
    for (const auto& [each, block] : scheduler.blocks.all()) write_block(block, *listed.add_blocks());
  } else {
    const scheduler::Block& block = scheduler.blocks.named(name);
    protocol::Block& added = *listed.add_blocks();
    write_block(block, added);
    const hw::Topology& topology = scheduler.site->topology(scheduler.site->partition(block.partition));
    survey::add_facts(topology.describe(block.hardware), *added.mutable_facts());
  }
  call->send();
}

void get_allocation(Daemon& daemon, const CallPtr& call) {
  const scheduler::Block& block =
      daemon.scheduler().blocks.ready(call->request.get_allocation().block(), call->caller());
  write_block(block, *call->reply.mutable_allocation()->mutable_block());
  daemon.report(call, [call, site = daemon.scheduler().site,
                       placement = hw::Placement(block.hardware)](const db::Reader&) {
    protocol::Allocation& allocation = *call->reply.mutable_allocation();
    const site::Partition& partition = site->partition(allocation.block().partition());
    write_layout(site->topology(partition).layout(placement), allocation);
    if (partition.view.cores_per_node != 0) allocation.set_cores(partition.view.cores_per_node);
    allocation.set_max_ranks(site->max_ranks);
    allocation.set_real_hosts(partition.real_hosts);
    allocation.set_ssh(partition.ssh);
  });
}

}  // namespace tessera::daemon
