#include "control/web/questions.h"

namespace tessera::web {

using protocol::Request;

protocol::Daemon Questions::daemon() {
  Request request;
  request.mutable_ping();
  return client_.call(request).daemon();
}

protocol::Site Questions::site() {
  Request request;
  request.mutable_get_site();
  return std::move(*client_.call(request).mutable_site());
}

protocol::Overview Questions::survey(const protocol::Survey& wanted) {
  Request request;
  *request.mutable_survey() = wanted;
  return std::move(*client_.call(request).mutable_overview());
}

protocol::Jobs Questions::jobs(const protocol::ListJobs& wanted) {
  Request request;
  *request.mutable_list_jobs() = wanted;
  return std::move(*client_.call(request).mutable_jobs());
}

protocol::Reasons Questions::why(const protocol::Jobs& listed) {
  Request request;
  for (const protocol::Job& job : listed.jobs()) {
    if (job.state() != "running" && job.end_time() == 0) request.mutable_why()->add_jobs(selector_of(job));
  }
  return request.has_why() ? client_.call(request).reasons() : protocol::Reasons();
}

protocol::Blocks Questions::blocks(const std::string& only) {
  Request request;
  request.mutable_list_blocks()->set_name(only);
  return std::move(*client_.call(request).mutable_blocks());
}

protocol::Reservations Questions::reservations() {
  Request request;
  request.mutable_list_reservations();
  return client_.call(request).reservations();
}

protocol::Hardware Questions::hardware(const protocol::ListHardware& wanted) {
  Request request;
  *request.mutable_list_hardware() = wanted;
  return std::move(*client_.call(request).mutable_hardware());
}

protocol::Hardware Questions::faults(const std::string& machine) {
  protocol::ListHardware wanted;
  wanted.set_machine(machine);
  for (const char* status : {"drained", "missing", "error", "service", "failure"})
    wanted.add_statuses(status);
  return hardware(wanted);
}

protocol::Events Questions::last_events(std::uint32_t count) {
  Request request;
  request.mutable_list_events()->set_last(count);
  return client_.call(request).events();
}

}  // namespace tessera::web
