#pragma once

#include <google/protobuf/repeated_ptr_field.h>

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "control/jobfile/job_file.h"
#include "control/protocol/client.h"

// What Tessera's own commands share with the fronts that speak LoadLeveler's and Slurm's words.
namespace tessera::cli {

using Texts = google::protobuf::RepeatedPtrField<std::string>;

inline void assign(Texts* field, const std::vector<std::string>& values) {
  field->Assign(values.begin(), values.end());
}
std::string joined(const Texts& texts, std::string_view separator = ",");
inline std::string_view or_dash(std::string_view text) { return text.empty() ? "-" : text; }

template <class Message, class Wanted>
void keep_if(google::protobuf::RepeatedPtrField<Message>& messages, Wanted wanted) {
  messages.erase(std::remove_if(messages.begin(), messages.end(), std::not_fn(wanted)), messages.end());
}

// For kit::print_fields(). A fact that repeats a field is left out.
using Fields = std::vector<std::pair<std::string, std::string>>;
void add_facts(const google::protobuf::RepeatedPtrField<protocol::Fact>& facts, Fields& fields);

// To standard error, as "COMMAND: text".
void note(std::string_view command, std::string_view text);

// Prints the job's notes, and the daemon's. A refusal names the file and the line of the step at fault.
protocol::Submitted submit_job(protocol::Client& client, const jobfile::JobFile& job,
                               std::string_view command);

protocol::Daemon ping(protocol::Client& client);

// An id is a selector, "42_3" or "42_[1-5]" for tasks of an array, or a list of those with commas.
void add_selectors(protocol::Client& client, std::span<const std::string> ids, Texts& selectors);

protocol::Jobs list_jobs(protocol::Client& client, protocol::ListJobs filter);
// Those that have ended too.
protocol::Jobs steps_of(protocol::Client& client, const std::string& selector);
protocol::Lines steer_jobs(protocol::Client& client, protocol::Steer steer);
protocol::Jobs await_job(protocol::Client& client, const std::string& selector);

// The first status that is not 0 among an ended job's steps. Says so if a step did not end by itself.
int status_of(const protocol::Jobs& steps, std::string_view command);

// The reason, the expected start and the advice, a line each.
void print_reason(const protocol::Reason& why);

// "42", or "42.1" for a step among several.
std::string id_of(const protocol::Job& job);
// Of a job or a run; empty if it has none.
template <class Ended>
std::string exit_of(const Ended& ended) {
  return ended.has_exit_status() ? std::to_string(ended.exit_status()) : "";
}
// How long it has run, in seconds.
std::int64_t elapsed(const protocol::Job& job, std::int64_t now);

protocol::Blocks list_blocks(protocol::Client& client, const std::string& name = "");
protocol::Blocks change_block(protocol::Client& client, protocol::ChangeBlock change);
protocol::Blocks change_block(protocol::Client& client, protocol::ChangeBlock::Action action,
                              const std::string& name, bool force = false);
// Of runjob and srun. An id of 0 and an empty block select all.
protocol::Runs list_runs(protocol::Client& client, std::uint32_t id, bool ended,
                         const std::string& block = "");
void signal_run(protocol::Client& client, std::uint32_t id, int signal);
protocol::Hardware list_hardware(protocol::Client& client, protocol::ListHardware filter);
// The items that are not available, of one machine or of all.
protocol::Hardware list_faults(protocol::Client& client, const std::string& machine = "");
protocol::Overview survey(protocol::Client& client, protocol::Survey wanted = {});

}  // namespace tessera::cli
