#include "control/jobfile/slurm/batch.h"

#include <algorithm>
#include <filesystem>

#include "control/jobfile/dialect.h"
#include "control/jobfile/signal.h"
#include "control/jobfile/slurm/header.h"
#include "hw/text/words.h"

namespace tessera::jobfile::slurm {
namespace {

// The variables that are not simply SBATCH_ and an option's name.
constexpr std::pair<std::string_view, std::string_view> kOddVariables[] = {{"timelimit", "time"},
                                                                           {"segment-size", "segment"},
                                                                           {"array-inx", "array"},
                                                                           {"req-switch", "switches"},
                                                                           {"mem-per-node", "mem"}};

auto flag_into(bool& flag) {
  return [&flag](const std::string&) { flag = true; };
}

void read_variables(const Options& options, const Submitter& submitter) {
  constexpr std::string_view kPrefix = "SBATCH_";
  for (const std::string& entry : submitter.environment) {
    const std::size_t equals = entry.find('=');
    if (!entry.starts_with(kPrefix) || equals == std::string::npos || equals + 1 == entry.size()) continue;
    std::string name = lower(entry.substr(kPrefix.size(), equals - kPrefix.size()));
    std::ranges::replace(name, '_', '-');
    for (const auto& [variable, option] : kOddVariables) {
      if (name == variable) name = option;
    }
    const auto option = std::ranges::find(options, name, &Option::name);
    if (option == options.end()) continue;
    std::string value = entry.substr(equals + 1);
    if (option->value == Option::Value::none && (value == "0" || same_word(value, "no"))) continue;
    if (option->value != Option::Value::required && (value == "1" || value == name)) value.clear();
    try {
      option->take(value);
    } catch (const BadInput& problem) {
      throw BadInput("{}: {}", entry.substr(0, equals), problem.what());
    }
  }
}

void read_header(const Options& options, const Header& header) {
  const std::size_t end = read_options(options, header.words, header.lines);
  if (end == header.words.size()) return;
  const std::string& word = header.words[end];
  if (word == "hetjob" || word == "packjob") header.lines[end].fail("{} is not supported", word);
  header.lines[end].fail("'{}' is neither an option nor the value of one", word);
}

// Where the script asks for its nodes, or else its first directive.
std::size_t request_line(const Header& header) {
  const auto word = std::ranges::find_if(header.words, [](std::string_view text) {
    return text.starts_with("-N") || text.starts_with("--nodes");
  });
  return header.words.empty()
             ? 1
             : header.lines[word == header.words.end() ? 0 : word - header.words.begin()].number;
}

void validate(const Settings& settings) {
  settings.request.validate();
  const bool counted = !settings.request.nodes.empty() || !settings.request.nodelist.empty();
  if (!counted && std::ranges::count(settings.harmless, "--gpus") != 0) {
    throw BadInput("--gpus does not choose a number of nodes here; give -N too");
  }
}

protocol::Launch launch_of(const BatchSettings& settings, const Submitter& submitter) {
  protocol::Launch launch = submitter.launch(protocol::Launch::SLURM);
  settings.export_to(launch, submitter);
  launch.add_environment("SLURM_SUBMIT_DIR=" + submitter.directory);
  launch.set_directory(submitter.absolute(settings.directory));
  launch.set_input(settings.input);
  const char* usual = settings.array.indexes.empty() ? "slurm-%j.out" : "slurm-%A_%a.out";
  launch.set_output(settings.output.empty() ? usual : settings.output);
  launch.set_error(settings.error);
  if (settings.append) (*launch.mutable_settings())[kAppend] = "";
  if (!settings.warning.empty()) (*launch.mutable_settings())[kWarning] = settings.warning;
  return launch;
}

// An array has a step for each task. A limit of n at once makes n chains, in which each task waits for the
// one before it.
void add_steps(JobFile& job, const JobFile::Step& origin, protocol::Step model, const Array& array) {
  if (array.indexes.empty()) return job.add(origin, std::move(model));
  protocol::Launch& launch = *model.mutable_launch();
  launch.add_environment(fmt::format("SLURM_ARRAY_TASK_COUNT={}", array.indexes.size()));
  launch.add_environment(fmt::format("SLURM_ARRAY_TASK_MIN={}", array.indexes.front()));
  launch.add_environment(fmt::format("SLURM_ARRAY_TASK_MAX={}", array.indexes.back()));
  if (array.indexes.size() > 1) job.share(launch);
  for (std::size_t i = 0; i < array.indexes.size(); ++i) {
    protocol::Step task = model;
    task.set_name(fmt::format("{}{}", kTaskPrefix, array.indexes[i]));

    if (array.at_once != 0 && i >= array.at_once) {
      const std::string shared =
          model.dependency().empty() ? "" : fmt::format("({}) && ", model.dependency());
      task.set_dependency(fmt::format("{}{}{} >= 0", shared, kTaskPrefix, array.indexes[i - array.at_once]));
    }
    job.add(origin, std::move(task));
  }
}

}  // namespace

Options batch_options(BatchSettings& settings, std::int64_t now) {
  using enum Option::Value;
  Options options{
      {"help", 'h', none, "", "Print this help", flag_into(settings.help)},
      {"version", 'V', none, "", "Print the version", flag_into(settings.version)},
      {"state", 0, required, "DIR", "The daemon's state folder",
       [&settings](const std::string& value) { settings.state = value; }},
      {"json", 0, none, "", "Print JSON", flag_into(settings.json)},
      {"parsable", 0, none, "", "Print the job's id alone", flag_into(settings.parsable)},
      {"wait", 'W', none, "", "Wait for the job, and exit with its status", flag_into(settings.wait)},
      {"wrap", 0, required, "COMMAND", "Run this shell command instead of a script",
       [&settings](const std::string& value) { settings.wrap = value; }},
      {"array", 'a', required, "INDEXES", "A job array, such as 0-15 or 1-99:2%4",
       [&settings](const std::string& value) { settings.array = Array::parse(value); }},
      {"signal", 0, required, "[B:]SIGNAL[@SECONDS]",
       "Warn the tasks, or with B: the script, of the time limit",
       [&settings](const std::string& value) {
         Warning::parse(value);
         settings.warning = value;
       }},
      {"requeue", 0, none, "", "Run again after a hardware fault (default)",
       [&settings](const std::string&) { settings.step.set_no_requeue(false); }},
      {"no-requeue", 0, none, "", "Fail after a hardware fault",
       [&settings](const std::string&) { settings.step.set_no_requeue(true); }},
      {"ignore-pbs", 0, none, "", "Skip #PBS lines", flag_into(settings.ignore_pbs)}};
  add_shared_options(options, settings, now);
  return options;
}

Batch read_batch(const Source& script, std::span<const std::string> options,
                 std::span<const std::string> arguments, const Submitter& submitter) {
  if (trim(script.text).empty()) throw BadInput("{}:1: the script is empty", script.name);
  Batch batch;
  BatchSettings& settings = batch.settings;
  const Options known = batch_options(settings, submitter.now);
  const auto read_overrides = [&] {
    read_variables(known, submitter);
    read_options(known, options);
  };
  read_overrides();  // once ahead of the header too, for --ignore-pbs
  const Source plain = with_plain_blanks(script);
  Header header = header_of(plain, !settings.ignore_pbs);
  read_header(known, header);
  read_overrides();

  JobFile& job = batch.job;
  job.dialect = protocol::Launch::SLURM;
  job.file = script.name;
  job.submit.set_name(printable(settings.name.empty() ? std::filesystem::path(script.name).filename().string()
                                                      : settings.name));
  job.submit.set_comment(printable(settings.comment));
  job.quiet = settings.quiet;
  if (!settings.quiet) job.notes = std::move(header.notes);
  if (const auto note = settings.note()) job.notes.push_back(*note);

  protocol::Step step = settings.step;
  protocol::Launch& launch = *step.mutable_launch() = launch_of(settings, submitter);
  launch.set_script(script.text);
  launch.mutable_command()->Add(arguments.begin(), arguments.end());
  const Line line{script.name, request_line(header)};
  line.blame([&] {
    validate(settings);
    add_steps(job, {line.number, "", settings.request}, std::move(step), settings.array);
  });
  return batch;
}

}  // namespace tessera::jobfile::slurm
