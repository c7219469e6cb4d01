// tessera map: ranks to nodes, by their traffic.

#include <fmt/format.h>

#include <charconv>
#include <chrono>
#include <cmath>

#include "control/map/commands.h"
#include "control/map/mapping_file.h"
#include "control/map/report.h"
#include "control/protocol/failure.h"
#include "hw/text/words.h"
#include "runjob/mapping/formats/traffic_file.h"
#include "runjob/mapping/methods/orders.h"

namespace tessera::map {
namespace {

// For an option whose value is a number from 0 up to `most`.
template <class Number>
std::function<void(const std::string&)> real(Number& value, std::string_view option, double most) {
  return [&value, option, most](const std::string& text) {
    double read = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), read);
    if (error != std::errc() || end != text.data() + text.size() || std::isnan(read) || read < 0 ||
        read > most)
      throw BadInput("{} must be a number from 0 to {}, not '{}'", option, most, text);
    value = read;
  };
}

struct MapOptions : TargetOptions {
  std::string matrix;
  std::optional<Format> format;
  mapping::Options search;
  std::string scored;
  std::string placed;
  std::optional<double> noise;
  std::optional<double> global_sum;
  double latency = 0;
  Step step;
  bool verbose = false;
  bool quiet = false;
  bool json = false;

  explicit MapOptions(kit::Words words) {
    int seed = 1;
    kit::Arguments arguments(
        "tessera map", "Place ranks on nodes so that their traffic crosses few links.",
        "tessera map --matrix app.mtx --target torus:4x4x4x4x2 --ranks-per-node 16 --format bgq\n"
        "tessera map --matrix stencil:16x16x16 --target mira --bg-size 512 --ranks-per-node 8\n"
        "tessera map --matrix app.mtx --format slurm >hosts   # inside a Slurm allocation");
    arguments.option(
        "--matrix,--traffic", "F", matrix,
        "Matrix Market, dense text, Open MPI's monitoring files, or a pattern such as stencil:8x8x8");
    offer(arguments);
    arguments
        .option(
            "--format", "FORMAT", [&](const std::string& word) { format = parse_format(word); },
            "nodes, bgq, rankfile, slurm or mpich (default: nodes; slurm for a Slurm job's nodes)")
        .option(
            "--effort", "EFFORT",
            [&](const std::string& word) { search.effort = mapping::parse_effort(word); },
            "fast, normal (the default) or best")
        .number("--seed", seed, "Of the search (default: 1)")
        .number("--threads", search.threads, "The mapping is the same with any number (default: all cores)",
                1)
        .flag("--exact", search.exact,
              fmt::format("Search all mappings, of up to {} ranks", mapping::kMostExactRanks))
        .option("--sparse-factor", "F", real(search.sparse_factor, "--sparse-factor", 1),
                "Search on the pairs above F times the heaviest only")
        .option("--score", "FILE", scored, "Report on this mapping instead of making one")
        .option("--placed", "FILE", placed, "The ranks run as this mapping says; print each one's new number")
        .option("--noise", "K", real(noise, "--noise", 1000),
                "Check the mapping under four models of noise of width K")
        .option("--global-sum", "BYTES", real(global_sum, "--global-sum", 1e18),
                "Instead of mapping, estimate a global sum and broadcast on a hypercube")
        .option("--latency", "SECONDS", real(latency, "--latency", 1e3), "With it: of each exchange")
        .option("--compute", "SECONDS", real(step.compute, "--compute", 1e9),
                "With it: one node's time between sums, for the speed-up")
        .option("--serial", "SHARE", real(step.serial, "--serial", 1),
                "With it: the share of that time which stays serial")
        .flag("-v,--verbose", verbose, "Show each stage, and what each method achieved")
        .flag("-q,--quiet", quiet, "No report and no progress")
        .json(json)
        .request(request)
        .parse(words);
    search.seed = seed;
    if (matrix.empty() == !global_sum)
      throw BadInput("give either --matrix or --global-sum; see 'tessera map --help'");
    if (!scored.empty() && !placed.empty()) throw BadInput("--score excludes --placed");
    if (noise && !placed.empty()) throw BadInput("--noise excludes --placed");
  }
};

// Silent until a run proves long.
std::function<void(std::string_view)> progress_meter(bool at_once) {
  using Clock = std::chrono::steady_clock;
  constexpr double kPatience = 2;
  return [at_once, start = Clock::now()](std::string_view stage) {
    const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
    if (at_once || seconds > kPatience) fmt::print(stderr, "{:7.2f} s  {}\n", seconds, stage);
  };
}

mapping::Mapping read_given(const std::string& path, const MapOptions& options,
                            const Destination& destination, int ranks) {
  return read_mapping(read_source(path, std::size_t{256} << 20), options.format, destination, ranks);
}

mapping::Result judged(const mapping::Traffic& traffic, const Destination& destination,
                       const MapOptions& options) {
  mapping::Result result{.mapping = read_given(options.scored, options, destination, traffic.ranks()),
                         .method = printable(options.scored)};
  if (const auto order = mapping::best_order(traffic, destination.target, options.search.threads))
    result.best_order = {order->letters, order->cost};
  return result;
}

void map_traffic(const MapOptions& options, Destination& destination) {
  const std::int64_t slots = std::min<std::int64_t>(destination.target.total_slots(), INT32_MAX);
  const mapping::Traffic traffic = mapping::read_traffic(options.matrix, static_cast<int>(slots));
  const Format format = options.format.value_or(destination.is_slurm_job ? Format::slurm : Format::nodes);
  const bool scoring = !options.scored.empty(), renumbering = !options.placed.empty();
  if (!scoring && !renumbering) fit_to_format(destination, format, traffic.ranks());
  const mapping::Mapping before = renumbering
                                      ? read_given(options.placed, options, destination, traffic.ranks())
                                      : mapping::identity(traffic.ranks(), destination.target);
  mapping::Options search = options.search;
  if (!options.quiet) search.progress = progress_meter(options.verbose);
  const mapping::Target& target = destination.target;

  Report report{traffic, destination};
  report.result = scoring       ? judged(traffic, destination, options)
                  : renumbering ? mapping::remap(traffic, target, before, search)
                                : mapping::map(traffic, target, search);
  const mapping::Mapping& after = report.result.mapping;
  if (renumbering) report.renumbering = mapping::renumbering(before, after);
  if (!options.json && !scoring) {
    fmt::print("{}", renumbering ? fmt::format("{}\n", fmt::join(report.renumbering, "\n"))
                                 : mapping_text(after, destination, format));
    std::fflush(stdout);
    if (options.quiet && !options.noise) return;
  }
  if (options.noise)
    std::ranges::copy(mapping::check_noise(traffic, target, after, *options.noise, search),
                      std::back_inserter(report.noise));
  report.before = mapping::score(traffic, target, before.node, search.threads);
  report.after = mapping::score(traffic, target, after.node, search.threads);
  options.json ? report.print_json() : report.print(scoring ? stdout : stderr, options.verbose);
}

}  // namespace

int map(kit::Words words) {
  const MapOptions options(words);
  Destination destination = find_destination(options);
  if (options.global_sum) {
    print_estimate(
        mapping::global_sum_times(destination.target.layout().axes, *options.global_sum, options.latency),
        options.step, options.json);
  } else {
    map_traffic(options, destination);
  }
  return kDone;
}

}  // namespace tessera::map
