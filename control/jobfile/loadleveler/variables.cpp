#include "control/jobfile/loadleveler/variables.h"

#include "control/jobfile/dialect.h"
#include "control/protocol/facts.h"
#include "hw/text/error.h"
#include "hw/text/words.h"

namespace tessera::jobfile::loadleveler {
namespace {

// All but $(job_name), which may itself be made of these.
std::optional<std::string> simple_variable(const std::string& name, const Occasion& occasion) {
  const protocol::Job& job = occasion.job;
  if (name == "jobid" || name == "cluster") return std::to_string(job.id());
  if (name == "stepid" || name == "process") return std::to_string(job.step());
  if (name == "host" || name == "hostname" || name == "schedd_host" || name == "schedd_hostname") {
    return occasion.host;
  }
  if (name == "user") return job.user();
  if (name == "home") return occasion.home;
  if (name == "class") return job.class_();
  if (name == "step_name") return job.step_name();
  if (name == "comment") return job.comment();
  return std::nullopt;
}

std::string expand(std::string_view text, const Occasion& occasion) {
  return substitute(text, [&](const std::string& name) {
    return name == "job_name" ? job_name(occasion) : simple_variable(name, occasion);
  });
}

void define_block(Process& process, const protocol::Job& job) {
  define(process, "LOADL_BG_BLOCK", job.block());
  define(process, "LOADL_BG_SIZE", job.node_count());
  define(process, "LOADL_BG_SHAPE", job.shape());
  define(process, "LOADL_BG_CONNECTIVITY", fact(job.facts(), "connectivity"));
  define(process, "LOADL_BG_MPS", fact(job.facts(), "midplanes"));
  define(process, "LOADL_BG_IOLINKS", fact(job.facts(), "io_links"));
}

void define_step(Process& process, const Occasion& occasion) {
  const protocol::Job& job = occasion.job;
  const auto or_null = [](const std::string& path) { return path.empty() ? "/dev/null" : path; };
  define(process, "LOADLBATCH", "yes");
  define(process, "LOADL_JOB_NAME", job_name(occasion));
  define(process, "LOADL_STEP_ID", fmt::format("{}.{}.{}", occasion.host, job.id(), job.step()));
  define(process, "LOADL_STEP_NAME", job.step_name());
  define(process, "LOADL_STEP_NUMBER", job.step());
  define(process, "LOADL_STEP_CLASS", job.class_());
  define(process, "LOADL_STEP_OWNER", job.user());
  define(process, "LOADL_STEP_IN", or_null(process.input));
  define(process, "LOADL_STEP_OUT", or_null(process.output));
  define(process, "LOADL_STEP_ERR", or_null(process.error));
  define(process, "LOADL_STEP_INITDIR", process.directory);
}

}  // namespace

std::string substitute(std::string_view text,
                       const std::function<std::optional<std::string>(const std::string&)>& value_of) {
  constexpr std::size_t kLongestName = 32;
  const std::size_t longest = text.size() + (std::size_t{64} << 10);
  std::string result;
  for (std::size_t open = 0; (open = text.find("$(")) != std::string_view::npos;) {
    result += text.substr(0, open);
    text.remove_prefix(open + 2);
    const std::size_t close = text.substr(0, kLongestName).find(')');
    const auto value =
        close == std::string_view::npos ? std::nullopt : value_of(lower(text.substr(0, close)));
    result += value.value_or("$(");
    if (value) text.remove_prefix(close + 1);
    if (result.size() > longest) throw BadInput("its variables make a value grow by more than 64 KiB");
  }
  return result.append(text);
}

bool is_job_variable(const std::string& name) {
  return name == "job_name" || simple_variable(name, {protocol::Job::default_instance()});
}

std::string job_name(const Occasion& occasion) {
  const std::string& name = occasion.job.name();
  return substitute(name.empty() ? "$(host).$(jobid)" : name,
                    [&](const std::string& variable) { return simple_variable(variable, occasion); });
}

void adapt(Process& process, const protocol::Launch& launch, const Occasion& occasion) {
  for (std::string& word : process.command) word = expand(word, occasion);
  for (std::string* path : {&process.directory, &process.input, &process.output, &process.error}) {
    *path = expand(*path, occasion);
  }
  // Only what the job file assigns is expanded: a copied value may hold a shell's own $(host).
  const std::string assignments = setting(launch, kAssignments);
  for (const std::string_view entry : split(assignments, "\n")) {
    process.environment.push_back(expand(entry, occasion));
  }
  define_step(process, occasion);
  if (!occasion.job.block().empty()) define_block(process, occasion.job);
}

}  // namespace tessera::jobfile::loadleveler
