#include "control/daemon/messages.h"

#include "control/survey/survey.h"

namespace tessera::daemon {

void write_job(const db::Job& job, protocol::Job& to) {
  // Setting an empty string would allocate one, and most of a waiting job's are empty.
  const auto copy = [&](const std::string& text, std::string* (protocol::Job::*field)()) {
    if (!text.empty()) *(to.*field)() = text;
  };
  using J = protocol::Job;
  to.set_id(job.id.number);
  to.set_step(job.id.step);
  to.set_steps(job.steps);
  copy(job.name, &J::mutable_name);
  copy(job.step_name, &J::mutable_step_name);
  copy(job.owner.name, &J::mutable_user);
  *to.mutable_state() = name_of(job.state);
  copy(job.reason, &J::mutable_reason);
  copy(job.partition, &J::mutable_partition);
  copy(job.job_class, &J::mutable_class_);
  copy(job.request, &J::mutable_request);
  to.set_node_count(job.node_count);
  if (job.start_time != 0) {  // a requeued job remembers where it was, but is not there
    copy(job.nodes, &J::mutable_nodes);
    copy(job.shape, &J::mutable_shape);
    copy(job.torus, &J::mutable_torus);
  }
  copy(job.block.empty() ? job.booked_block : job.block, &J::mutable_block);
  to.set_submit_time(job.submit_time);
  to.set_start_time(job.start_time);
  to.set_end_time(job.end_time);
  to.set_time_limit(job.time_limit);
  if (job.exit_status) to.set_exit_status(*job.exit_status);
  to.set_user_hold(job.user_hold);
  to.set_system_hold(job.system_hold);
  copy(job.dependency, &J::mutable_dependency);
  copy(job.reservation, &J::mutable_reservation);
  to.set_attempt(job.attempt);
  copy(job.comment, &J::mutable_comment);
}

void write_facts(const site::Site& site, const db::Job& job, FactList& to) {
  if (job.state != db::JobState::running || job.nodes.empty()) return;
  const site::Partition& partition = site.partition(job.partition);
  const hw::Placement placement = scheduler::placement_of(*site.machines[partition.machine].hardware, job);
  survey::add_facts(site.topology(partition).describe(placement), to);
}

void write_block(const scheduler::Block& block, protocol::Block& to) {
  to.set_name(block.name);
  to.set_partition(block.partition);
  *to.mutable_state() = name_of(block.state);
  to.set_owner(block.owner.name);
  to.set_request(block.request);
  to.set_node_count(block.hardware.units.size() * block.system->machine().nodes_per_unit());
  to.set_nodes(block.claim.nodes);
  to.set_shape(block.claim.shape);
  to.set_torus(block.claim.torus);
  to.set_wires(block.claim.wires);
  to.set_needs(block.claim.needs);
  to.set_transient(block.transient);
  if (block.job) to.set_job(block.job.text());
  for (const std::string& user : block.users) to.add_users(user);
}

void write_run(const db::Run& run, protocol::Run& to) {
  to.set_id(run.id);
  to.set_block(run.block);
  to.set_user(run.owner.name);
  to.set_state(run.end_time == 0 ? "running" : run.exit_status ? "terminated" : "error");
  to.set_executable(run.executable);
  to.set_ranks(run.ranks);
  to.set_start_time(run.start_time);
  to.set_end_time(run.end_time);
  if (run.exit_status) to.set_exit_status(*run.exit_status);
  to.set_mapping(run.mapping);
  to.set_ranks_per_node(run.ranks_per_node);
  to.set_sub_block(run.sub_block);
}

}  // namespace tessera::daemon
