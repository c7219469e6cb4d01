#include "control/jobfile/loadleveler/directives.h"

#include <algorithm>

#include "hw/text/words.h"

namespace tessera::jobfile::loadleveler {
namespace {

constexpr std::string_view kKeywords[] = {
    "arguments", "bg_block", "bg_connectivity", "bg_rotate", "bg_shape", "bg_size", "class", "comment",
    "dependency", "environment", "error", "executable", "hold", "initialdir", "input", "job_name", "job_type",
    "ll_res_id", "node", "output", "restart", "shell", "startdate", "step_name", "tasks_per_node",
    "total_tasks", "wall_clock_limit",
    // The rest have no effect here.
    "account_no", "adjust_wall_clock_limit", "as_limit", "bg_node_configuration", "bg_requirements",
    "bg_user_list", "blocking", "bulkxfer", "checkpoint", "ckpt_dir", "ckpt_execute_dir", "ckpt_file",
    "ckpt_subdir", "ckpt_time_limit", "cluster_input_file", "cluster_list", "cluster_option",
    "cluster_output_file", "collective_groups", "core_limit", "coschedule", "cpu_limit", "cpus_per_core",
    "data_limit", "dstg_environment", "dstg_in_script", "dstg_in_wall_clock_limit", "dstg_node",
    "dstg_out_script", "dstg_out_wall_clock_limit", "dstg_resources", "endpoints", "energy_policy_tag",
    "energy_saving_req", "env_copy", "file_limit", "first_node_tasks", "group", "host_file", "image_size",
    "imm_send_buffers", "island_count", "job_cpu_limit", "large_page", "locks_limit",
    "max_perf_decrease_allowed", "max_processors", "mcm_affinity_options", "memlock_limit", "min_processors",
    "minimize_time_to_solution", "network", "node_resources", "node_topology", "node_usage", "nofile_limit",
    "notification", "notify_user", "nproc_limit", "parallel_threads", "preferences", "recurring",
    "requirements", "resources", "restart_from_ckpt", "restart_on_same_nodes", "rset", "rss_limit", "smt",
    "stack_limit", "step_resources", "task_affinity", "task_geometry", "trace", "user_priority"};

// Adds the lines that continue `lines[at]`, and leaves `at` on the last of them.
std::string continued(std::string text, const std::vector<Line>& lines, std::size_t& at) {
  while (text.ends_with('\\')) {
    text.pop_back();
    if (at + 1 == lines.size()) lines[at].fail("the file ends after a \\ that continues a directive");
    const Line& next = lines[++at];
    if (directive_text(next.text))
      next.fail("the line above ends in \\, so this one must not start with # @");
    const std::string_view rest = trim(next.text);
    text += rest.starts_with('#') ? rest.substr(1) : rest;
  }
  return text;
}

Directive directive_of(const Line& line, std::string_view text) {
  const std::size_t equals = text.find('=');
  std::string keyword = lower(trim(text.substr(0, equals)));
  if (equals == std::string_view::npos) {
    if (keyword != "queue") line.fail("a directive is 'keyword = value' or 'queue', not '{}'", text);
    return {line, keyword, ""};
  }
  if (keyword == "queue") line.fail("queue takes no value");
  if (keyword == "bg_connection") keyword = "bg_connectivity";
  if (keyword == "bg_partition") keyword = "bg_block";
  if (keyword.starts_with("network.")) keyword = "network";
  if (std::ranges::find(kKeywords, keyword) == std::end(kKeywords))
    line.fail("unknown keyword '{}'", keyword);
  return {line, keyword, std::string(trim(text.substr(equals + 1)))};
}

}  // namespace

std::optional<std::string_view> directive_text(std::string_view line) {
  line = trim(line);
  if (!line.starts_with('#')) return std::nullopt;
  line = trim(line.substr(1));
  return line.starts_with('@') ? std::optional(trim(line.substr(1))) : std::nullopt;
}

std::vector<Directive> directives_of(const Source& source) {
  const std::vector<Line> lines = lines_of(source);
  std::vector<Directive> directives;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const Line& first = lines[at];
    const std::string_view text = directive_text(first.text).value_or("");
    if (!text.empty()) directives.push_back(directive_of(first, continued(std::string(text), lines, at)));
  }
  return directives;
}

}  // namespace tessera::jobfile::loadleveler
