#pragma once

#include "control/daemon/daemon.h"

// What the daemon does for each request of tessera.proto. A handler that throws has changed nothing, and the
// exception is its answer.
namespace tessera::daemon {

// Applies the request to the scheduler and fills in the reply, which the daemon sends after the commit.
using Change = void (*)(Daemon&, Call&);
// Sees only what is committed, and sees to the sending itself: at once, by a worker, or after a wait.
using Question = void (*)(Daemon&, const CallPtr&);

Change change_for(const protocol::Request& request);  // null for a question
Question question_for(const protocol::Request& request);
// Sends the reply to a change that has been committed.
void answer_change(Daemon& daemon, const CallPtr& call);

// site.cpp
void ping(Daemon& daemon, const CallPtr& call);
void shut_down(Daemon& daemon, const CallPtr& call);
void reload(Daemon& daemon, const CallPtr& call);
void get_site(Daemon& daemon, const CallPtr& call);

// jobs.cpp
void submit(Daemon& daemon, Call& call);
void steer(Daemon& daemon, Call& call);
void finish(Daemon& daemon, Call& call);
void list_jobs(Daemon& daemon, const CallPtr& call);
void wait_for_job(Daemon& daemon, const CallPtr& call);

// planning.cpp
void reserve(Daemon& daemon, Call& call);
void unreserve(Daemon& daemon, Call& call);
void list_reservations(Daemon& daemon, const CallPtr& call);
void why(Daemon& daemon, const CallPtr& call);

// blocks.cpp
void change_block(Daemon& daemon, Call& call);
void await_block(Daemon& daemon, const CallPtr& call);
void list_blocks(Daemon& daemon, const CallPtr& call);
void get_allocation(Daemon& daemon, const CallPtr& call);

// runs.cpp
void begin_run(Daemon& daemon, Call& call);
void end_run(Daemon& daemon, Call& call);
void signal_run(Daemon& daemon, Call& call);
void probe_hosts(Daemon& daemon, const CallPtr& call);
void list_runs(Daemon& daemon, const CallPtr& call);

// hardware.cpp
void set_status(Daemon& daemon, Call& call);
void service(Daemon& daemon, Call& call);
void set_count(Daemon& daemon, Call& call);
void list_hardware(Daemon& daemon, const CallPtr& call);
void list_services(Daemon& daemon, const CallPtr& call);

// reports.cpp
void take_survey(Daemon& daemon, const CallPtr& call);
void query(Daemon& daemon, const CallPtr& call);
void list_events(Daemon& daemon, const CallPtr& call);

}  // namespace tessera::daemon
