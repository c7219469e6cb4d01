#pragma once

#include <concepts>
#include <type_traits>

#include "db/records.h"

// Which field of each record goes in which column. Writing and reading both walk this one list.
namespace tessera::db {

template <class T, class Record>
concept Is = std::same_as<std::remove_const_t<T>, Record>;

// Bytes that are not text.
template <class String>
struct Blob {
  String& bytes;
};
template <class String>
Blob(String&) -> Blob<String>;

void columns(Is<Owner> auto& owner, auto&& column) {
  column("uid", owner.uid);
  column("user", owner.name);
}

void columns(Is<Process> auto& process, auto&& column) {
  column("pid", process.pid);
  column("pid_birth", process.birth);
}

void columns(Is<Job> auto& job, auto&& column) {
  column("key", job.id);
  column("steps", job.steps);
  column("name", job.name);
  column("step_name", job.step_name);
  column("comment", job.comment);
  columns(job.owner, column);
  column("gid", job.gid);
  column("partition", job.partition);
  column("request", job.request);
  column("preferences", job.preferences);
  column("booked_block", job.booked_block);
  column("reservation", job.reservation);
  column("class", job.job_class);
  column("time_limit", job.time_limit);
  column("dependency", job.dependency);
  column("not_before", job.not_before);
  column("requeue", job.requeue);
  columns(job.attached, column);
  column("state", job.state);
  column("stopping", job.stopping);
  column("reason", job.reason);
  column("user_hold", job.user_hold);
  column("system_hold", job.system_hold);
  column("attempt", job.attempt);
  column("submit_time", job.submit_time);
  column("queue_time", job.queue_time);
  column("start_time", job.start_time);
  column("end_time", job.end_time);
  column("exit_status", job.exit_status);
  column("node_count", job.node_count);
  column("block", job.block);
  column("nodes", job.nodes);
  column("shape", job.shape);
  column("torus", job.torus);
  column("segment", job.segment);
}

void columns(Is<Claim> auto& claim, auto&& column) {
  column("nodes", claim.nodes);
  column("shape", claim.shape);
  column("torus", claim.torus);
  column("segment", claim.segment);
  column("wires", claim.wires);
  column("fenced", claim.fenced);
  column("needs", claim.needs);
  column("charges", claim.charges);
  column("shared", claim.shared);
}

void columns(Is<Block> auto& block, auto&& column) {
  column("name", block.name);
  column("partition", block.partition);
  column("request", block.request);
  columns(block.owner, column);
  column("users", block.users);
  column("state", block.state);
  column("transient", block.transient);
  column("booked", block.booked);
  column("job", block.job.number);
  column("step", block.job.step);
  column("ready_time", block.ready_time);
  columns(block.claim, column);
}

void columns(Is<Run> auto& run, auto&& column) {
  column("id", run.id);
  column("block", run.block);
  columns(run.owner, column);
  columns(run.process, column);
  column("nodes", run.nodes);
  column("core", run.core);
  column("overlap", run.overlap);
  column("executable", run.executable);
  column("ranks", run.ranks);
  column("mapping", run.mapping);
  column("ranks_per_node", run.ranks_per_node);
  column("sub_block", run.sub_block);
  column("start_time", run.start_time);
  column("end_time", run.end_time);
  column("exit_status", run.exit_status);
}

void columns(Is<Reservation> auto& reservation, auto&& column) {
  column("name", reservation.name);
  column("partition", reservation.partition);
  column("request", reservation.request);
  columns(reservation.owner, column);
  column("users", reservation.users);
  column("groups", reservation.groups);
  column("maintenance", reservation.maintenance);
  column("start_time", reservation.start_time);
  column("end_time", reservation.end_time);
  columns(reservation.claim, column);
}

void columns(Is<ItemStatus> auto& item, auto&& column) {
  column("machine", item.machine);
  column("location", item.location);
  column("status", item.status);
  column("reason", item.reason);
}

void columns(Is<Item> auto& item, auto&& column) {
  constexpr bool kConst = std::is_const_v<std::remove_reference_t<decltype(item)>>;
  columns(static_cast<std::conditional_t<kConst, const ItemStatus, ItemStatus>&>(item), column);
  column("kind", item.kind);
  column("parent", item.parent);
  column("peer", item.peer);
  column("position", item.position);
}

void columns(Is<ServiceAction> auto& action, auto&& column) {
  column("id", action.id);
  column("machine", action.machine);
  column("location", action.location);
  column("state", action.state);
  column("user", action.owner);
  column("reason", action.reason);
  column("open_time", action.open_time);
}

void columns(Is<Count> auto& count, auto&& column) {
  column("machine", count.machine);
  column("counter", count.counter);
  column("count", count.count);
}

void columns(Is<Usage> auto& usage, auto&& column) {
  column("machine", usage.machine);
  column("uid", usage.uid);
  column("node_seconds", usage.node_seconds);
  column("time", usage.time);
}

void columns(Is<Event> auto& event, auto&& column) {
  column("id", event.id);
  column("time", event.time);
  column("kind", event.kind);
  column("subject", event.subject);
  column("text", event.text);
}

void columns(Is<Launch> auto& launch, auto&& column) {
  column("key", launch.job);
  column("launch", Blob{launch.bytes});
}

void columns(Is<Receipt> auto& receipt, auto&& column) {
  column("token", receipt.token);
  column("uid", receipt.uid);
  column("time", receipt.time);
  column("reply", Blob{receipt.reply});
}

void columns(Is<SiteFiles::File> auto& file, auto&& column) {
  column("path", file.path);
  column("name", file.name);
  column("text", file.text);
}

}  // namespace tessera::db
