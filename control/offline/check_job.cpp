#include "control/offline/check_job.h"

#include <map>

#include "control/jobfile/job_file.h"
#include "control/offline/report.h"
#include "hw/hostlist.h"
#include "hw/text/words.h"
#include "partition/ignored.h"

namespace tessera::offline {
namespace {

// Output files are shown as they would be named for this job.
constexpr std::uint32_t kExampleId = 42;
constexpr const char* kExampleHost = "fen1";

using FactValue = decltype(hw::Fact::value);

FactValue number_or_none(std::int64_t number) {
  return number != 0 ? FactValue(number) : FactValue(std::string());
}

// What a site makes of one step.
struct Prospect {
  std::int64_t nodes = 0;  // rounded
  std::string job_class;
  std::string refusal;
  std::vector<std::string> alternatives;
  std::string ignored;  // the options that have no effect there
};

class Judge {
 public:
  explicit Judge(const SiteOptions& options)
      : site_(site_of(options)), has_partitions_(!options.config.empty()) {}

  Prospect judge(const partition::Request& request, const protocol::Step& step) {
    const site::Partition& partition = partition_for(request);
    Prospect prospect;
    std::optional<partition::Demand> demand;
    if (!step.front_end() && step.block().empty()) {
      auto engine = engines_.find(partition.machine);
      if (engine == engines_.end())
        engine = engines_.emplace(partition.machine, engine_of(*site_, partition.machine)).first;
      demand = engine->second.prepare(settled(request, partition), partition.view);
      prospect = try_out(engine->second, *demand);
      prospect.ignored = partition::ignored_options(site_->topology(partition), demand->request);
    }
    if (prospect.refusal.empty()) classify(step, partition, demand ? &*demand : nullptr, prospect);
    return prospect;
  }

 private:
  // A machine's file alone cannot know a site's partitions, so then any name means its default.
  const site::Partition& partition_for(const partition::Request& request) const {
    try {
      return request.partition.empty() ? site_->partitions.front() : site_->partition(request.partition);
    } catch (const BadInput&) {
      if (has_partitions_) throw;
      return site_->partitions.front();
    }
  }

  static Prospect try_out(partition::Engine& engine, const partition::Demand& demand) {
    Prospect prospect{demand.least_nodes()};
    if (engine.possible(demand)) return prospect;
    const partition::Explanation explanation = engine.explain(demand, engine.empty_state());
    prospect.refusal = explanation.reason;
    for (const partition::Request& request : explanation.alternatives)
      prospect.alternatives.push_back(request.text());
    return prospect;
  }

  void classify(const protocol::Step& step, const site::Partition& partition, const partition::Demand* demand,
                Prospect& prospect) const {
    const auto limit = step.has_time_limit() ? std::optional<std::int64_t>(step.time_limit()) : std::nullopt;
    try {
      const auto* chosen =
          site::choose_class(site_->machines[partition.machine].classes, step.class_(), demand, limit);
      if (chosen) prospect.job_class = chosen->name;
    } catch (const Refusal& refusal) {
      prospect.refusal = refusal.what();
    }
  }

  std::shared_ptr<const site::Site> site_;
  bool has_partitions_;
  std::map<std::size_t, partition::Engine> engines_;  // by machine
};

hw::Facts blue_gene_facts(const jobfile::JobFile::Step& origin) {
  const partition::Request& request = origin.request;
  const auto [a, b, c, d] = request.bg_shape.value_or(std::array<int, 4>{});
  const std::string connectivity = partition::connectivity_text(
      request.bg_connectivity.value_or(std::array<partition::Connectivity, 4>{}));
  return {
      {"job_type", origin.job_type},
      {"bg_size", number_or_none(request.bg_size)},
      {"shape", request.bg_shape ? fmt::format("{}x{}x{}x{}", a, b, c, d) : ""},
      {"rotate", request.bg_shape ? FactValue(request.bg_rotate.value_or(true)) : FactValue(std::string())},
      {"connectivity", origin.job_type == "bluegene" ? connectivity : ""}};
}

hw::Facts step_facts(const jobfile::JobFile& job, int index, const Prospect& prospect) {
  const protocol::Step& step = job.submit.steps(index);
  Report report{{{"name", step.name().empty() ? std::to_string(index) : step.name()}}};
  if (job.dialect == protocol::Launch::LOADLEVELER) report.add(blue_gene_facts(job.steps[index]));
  report.add({{"request", step.request()},
              {"block", step.block()},
              {"nodes", prospect.nodes},
              {"wall_seconds", number_or_none(step.time_limit())},
              {"class", step.class_()},
              {"runs_in_class", prospect.job_class},
              {"dependency", step.dependency()},
              {"output", job.output_of(index, kExampleId, kExampleHost)},
              {"can_never_run", prospect.refusal},
              {"alternatives", prospect.alternatives}});
  return report.facts;
}

// A script for sbatch is one request, so its facts also stand at the top.
hw::Facts script_facts(const jobfile::JobFile& job, const Prospect& prospect) {
  const partition::Request& request = job.steps.front().request;
  const bool expandable = request.exclude.find('{') == std::string::npos;
  return {{"nodes", prospect.nodes},
          {"segment", std::int64_t{request.segment}},
          {"time_limit_minutes", std::int64_t{job.submit.steps(0).time_limit() / 60}},
          {"exclude", expandable ? hw::expand_hostlist(request.exclude) : std::vector{request.exclude}}};
}

}  // namespace

Status check_job(const Source& source, const SiteOptions& options, bool json) {
  const jobfile::JobFile job = jobfile::read_job_file(source, jobfile::Submitter::here());
  const bool script = job.dialect != protocol::Launch::LOADLEVELER;
  // Fermi is the default only for Blue Gene's files. A script is then read, but not judged.
  std::optional<Judge> judge;
  if (!script || !options.machines.empty() || !options.config.empty()) judge.emplace(options);

  Report report{{{"kind", std::string("job")}, {"name", job.submit.name()}}, "steps"};
  Status status = kDone;
  Prospect prospect;
  for (int i = 0; i < job.submit.steps_size(); ++i) {
    const partition::Request& request = job.steps[i].request;
    const bool array_task = script && i > 0;  // like the first
    if (!judge && !request.nodes.empty()) prospect.nodes = request.nodes.front().least;
    if (judge && !array_task) {
      prospect =
          Line{job.file, job.steps[i].line}.blame([&] { return judge->judge(request, job.submit.steps(i)); });
      if (!prospect.ignored.empty()) fmt::print(stderr, "{}\n", prospect.ignored);
    }
    if (!prospect.refusal.empty()) status = kNever;
    if (json || !array_task) report.list.push_back(step_facts(job, i, prospect));
  }
  if (script && json) report.add(script_facts(job, prospect));
  if (script && job.steps.size() > 1) report.add({{"array_tasks", std::ssize(job.steps)}});
  for (const std::string& note : job.notes) fmt::print(stderr, "{}\n", printable(note));
  report.print(json);
  return status;
}

}  // namespace tessera::offline
