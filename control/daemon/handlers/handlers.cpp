#include "control/daemon/handlers/handlers.h"

namespace tessera::daemon {

using protocol::Request;

Change change_for(const Request& request) {
  switch (request.action_case()) {
    case Request::kSubmit: return submit;
    case Request::kSteer: return steer;
    case Request::kFinish: return finish;
    case Request::kReserve: return reserve;
    case Request::kUnreserve: return unreserve;
    case Request::kChangeBlock: return change_block;
    case Request::kBeginRun: return begin_run;
    case Request::kEndRun: return request.end_run().unreachable().empty() ? end_run : nullptr;
    case Request::kSignalRun: return signal_run;
    case Request::kSetStatus: return set_status;
    case Request::kService: return service;
    case Request::kSetCount: return set_count;
    default: return nullptr;
  }
}

Question question_for(const Request& request) {
  switch (request.action_case()) {
    case Request::kPing: return ping;
    case Request::kShutdown: return shut_down;
    case Request::kReload: return reload;
    case Request::kGetSite: return get_site;
    case Request::kListJobs: return list_jobs;
    case Request::kWait: return wait_for_job;
    case Request::kWhy: return why;
    case Request::kListReservations: return list_reservations;
    case Request::kListBlocks: return list_blocks;
    case Request::kGetAllocation: return get_allocation;
    case Request::kEndRun: return probe_hosts;
    case Request::kListRuns: return list_runs;
    case Request::kListHardware: return list_hardware;
    case Request::kListServices: return list_services;
    case Request::kSurvey: return take_survey;
    case Request::kQuery: return query;
    case Request::kListEvents: return list_events;
    default: throw BadInput("the request has no action that this daemon knows");
  }
}

void answer_change(Daemon& daemon, const CallPtr& call) {
  call->request.has_change_block() && !call->reply.has_failure() ? await_block(daemon, call) : call->send();
}

}  // namespace tessera::daemon
