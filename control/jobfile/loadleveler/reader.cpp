#include "control/jobfile/loadleveler/reader.h"

#include <algorithm>
#include <set>

#include "control/jobfile/dialect.h"
#include "control/jobfile/loadleveler/launch.h"
#include "control/jobfile/moment.h"
#include "control/scheduler/dependency.h"
#include "hw/text/duration.h"
#include "hw/text/words.h"

namespace tessera::jobfile::loadleveler {
namespace {

using partition::Request;

constexpr std::pair<std::string_view, std::string_view> kBlueGeneOptions[] = {
    {"bg_rotate", "bg-rotate"},
    {"bg_connectivity", "bg-connectivity"},
    {"bg_shape", "bg-shape"},
    {"bg_size", "bg-size"}};

std::string one_of(std::string_view value, std::string_view keyword, std::vector<std::string> choices) {
  std::string word = lower(unquoted(value));
  if (std::ranges::find(choices, word) != choices.end()) return word;
  throw BadInput("{} is one of {}, not '{}'", keyword, join(choices, ", "), value);
}

std::string one_word(std::string_view value, std::string_view keyword) {
  std::string word = without_comment(value);
  if (split(word).size() != 1 || printable(word) != word)
    throw BadInput("{} is one word, not '{}'", keyword, value);
  return word;
}

// Sets an option of the request from a keyword, and complains in the keyword's name.
void set_option(Request& request, std::string_view option, std::string_view keyword, std::string_view value) {
  try {
    request.set(option, unquoted(value));
  } catch (const BadInput& problem) {
    std::string message = problem.what();
    const std::size_t at = message.find(fmt::format("--{}", option));
    throw BadInput("{}", at == std::string::npos ? message : message.replace(at, option.size() + 2, keyword));
  }
}

void read_blue_gene(const Keywords& keywords, JobFile::Step& origin, protocol::Step& step) {
  Request& request = origin.request;
  for (const auto& [keyword, option] : kBlueGeneOptions) {
    const Directive* directive = keywords.find(keyword);
    if (directive == nullptr) continue;
    directive->line.blame([&] { set_option(request, option, directive->keyword, directive->value); });
    origin.line = directive->line.number;
  }
  if (request.bg_size != 0 && request.bg_shape) {
    const Line& later =
        std::ranges::max(keywords.find("bg_size")->line, keywords.find("bg_shape")->line, {}, &Line::number);
    later.blame([&] { request.validate(); });
  }
  keywords.with("bg_block", [&](const std::string& value) {
    if (request.bg_size != 0 || request.bg_shape || request.bg_connectivity) {
      throw BadInput("bg_block names a whole block, so it excludes bg_size, bg_shape and bg_connectivity");
    }
    step.set_block(one_word(value, "bg_block"));
    origin = {keywords.find("bg_block")->line.number, origin.job_type, {}};
  });
  // The default is spelt out, since a bg_ option is what sends a step to a Blue Gene partition.
  if (step.block().empty() && !request.bg_connectivity) request.set("bg-connectivity", "Mesh");
}

void read_parallel(const Keywords& keywords, Request& request) {
  keywords.with("node", [&](const std::string& value) {
    const std::vector<std::string_view> bounds = split(value, ", \t");
    if (bounds.empty() || bounds.size() > 2)
      throw BadInput("node is a count or 'least,most', not '{}'", value);
    set_option(request, "nodes", "node",
               fmt::format("{}-{}", value.starts_with(',') ? "1" : bounds.front(), bounds.back()));
  });
  keywords.with("total_tasks",
                [&](const std::string& value) { set_option(request, "ntasks", "total_tasks", value); });
  keywords.with("tasks_per_node", [&](const std::string& value) {
    set_option(request, "ntasks-per-node", "tasks_per_node", value);
  });
  if (request.nodes.empty() && request.tasks == 0) request.set("nodes", "1");
}

JobFile::Step read_hardware(const Keywords& keywords, const Line& queue, protocol::Step& step) {
  JobFile::Step origin{queue.number, "serial"};
  keywords.with("job_type", [&](const std::string& value) {
    origin.job_type = one_of(value, "job_type", {"bluegene", "serial", "parallel", "mpich"});
  });
  if (origin.job_type == "bluegene") {
    read_blue_gene(keywords, origin, step);
    return origin;
  }
  for (const char* keyword : {"bg_size", "bg_shape", "bg_block", "bg_connectivity", "bg_rotate"}) {
    keywords.with(keyword, [&](const std::string&) {
      throw BadInput("{} needs job_type = bluegene, and this step is {}", keyword, origin.job_type);
    });
  }
  step.set_front_end(origin.job_type == "serial");
  if (!step.front_end()) read_parallel(keywords, origin.request);
  return origin;
}

void read_limits(std::string_view value, protocol::Step& step) {
  const auto hard = parse_wall_clock(value);
  step.set_time_limit(hard.value_or(0));
  const std::vector<std::string_view> limits = split(value, ",");
  const auto soft = limits.size() == 2 ? parse_wall_clock(limits.back()) : std::nullopt;
  if (soft && (!hard || *soft < *hard)) step.mutable_launch()->set_soft_limit(*soft);
}

class Reader {
 public:
  Reader(const Source& source, const Submitter& submitter) : source_(source), submitter_(submitter) {
    job_.dialect = protocol::Launch::LOADLEVELER;
    job_.file = source.name;
  }

  JobFile read() && {
    const Source plain = with_plain_blanks(source_);
    const std::vector<Directive> directives = directives_of(plain);
    const bool several = std::ranges::count(directives, "queue", &Directive::keyword) > 1;
    for (const Directive& directive : directives) {
      if (directive.keyword == "queue") {
        queue(directive.line, several);
      } else {
        keywords_.set(directive);
      }
    }
    const Line last = directives.empty() ? Line{source_.name, 1} : directives.back().line;
    if (job_.steps.empty()) last.fail("no queue statement: each step ends with '# @ queue'");
    if (directives.back().keyword != "queue") {
      job_.notes.push_back(
          fmt::format("{}:{}: no queue statement follows, so this has no effect", last.file, last.number));
    }
    return std::move(job_);
  }

 private:
  void queue(const Line& line, bool one_of_several) {
    if (job_.steps.empty()) read_titles();
    protocol::Step step;
    protocol::Launch& launch = *step.mutable_launch() = launch_of(keywords_, source_, submitter_);
    if (keywords_.find("executable") == nullptr) {  // the file is then the script
      job_.submit.common().script().empty() ? launch.set_script(source_.text)
                                            : launch.set_common_script(true);
    }
    if (one_of_several) job_.share(launch);
    JobFile::Step origin = read_hardware(keywords_, line, step);
    read_scheduling(step);
    read_order(step);
    line.blame([&] { job_.add(std::move(origin), std::move(step)); });
    keywords_.close_step();
  }

  void read_titles() {
    keywords_.with("job_name", [&](const std::string& value) {
      job_.submit.set_name(printable(without_comment(value)));
    });
    keywords_.with("comment",
                   [&](const std::string& value) { job_.submit.set_comment(printable(unquoted(value))); });
  }

  void read_scheduling(protocol::Step& step) const {
    step.set_reservation(printable(submitter_.variable("LL_RES_ID").value_or("")));
    keywords_.with("ll_res_id",
                   [&](const std::string& value) { step.set_reservation(one_word(value, "ll_res_id")); });
    keywords_.with("class", [&](const std::string& value) { step.set_class_(one_word(value, "class")); });
    keywords_.with("wall_clock_limit", [&](const std::string& value) { read_limits(unquoted(value), step); });
    keywords_.with("startdate", [&](const std::string& value) {
      step.set_not_before(parse_moment(unquoted(value), submitter_.now));
    });
    keywords_.with("restart",
                   [&](const std::string& value) { step.set_no_requeue(!parse_bool(value, "restart")); });
    keywords_.with("hold", [&](const std::string& value) {
      one_of(value, "hold", {"user", "system", "usersys"});
      step.set_hold(true);
    });
  }

  void read_order(protocol::Step& step) {
    keywords_.with("dependency", [&](const std::string& value) {
      dependency::rewrite(value, [&](const dependency::Comparison& comparison) {
        if (names_.contains(comparison.operand) || comparison.operand.starts_with("job:")) return "";
        throw BadInput("the dependency names '{}', which is no earlier step", comparison.operand);
      });
      step.set_dependency(value);
    });
    keywords_.with("step_name", [&](const std::string& value) {
      step.set_name(one_word(value, "step_name"));
      if (names_.contains(step.name())) throw BadInput("an earlier step is named {} too", step.name());
    });
    names_.insert(step.name().empty() ? std::to_string(job_.steps.size()) : step.name());
  }

  const Source& source_;
  const Submitter& submitter_;
  Keywords keywords_;
  std::set<std::string, std::less<>> names_;  // of the steps so far
  JobFile job_;
};

}  // namespace

JobFile read(const Source& source, const Submitter& submitter) { return Reader(source, submitter).read(); }

}  // namespace tessera::jobfile::loadleveler
