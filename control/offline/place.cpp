// tessera place: one decision.

#include "control/kit/output.h"
#include "control/offline/commands.h"
#include "control/offline/report.h"
#include "control/offline/scene.h"
#include "control/protocol/failure.h"
#include "hw/culprits.h"
#include "hw/text/words.h"
#include "partition/ignored.h"

namespace tessera::offline {
namespace {

using partition::Claim;
using partition::Verdict;

struct PlaceOptions : SceneOptions {
  partition::Request request;
  std::string job;
  bool all = false;
  bool sbatch = false;
  bool json = false;

  explicit PlaceOptions(kit::Words words) {
    kit::Arguments arguments("tessera place", "Decide where a request would run, with no daemon.",
                             "tessera place --machine mira --bg-size 4096 --bg-connectivity Torus\n"
                             "sinfo | tessera place --machine topology.conf --sinfo - -N16 --segment=4");
    offer(arguments);
    arguments.option("--job", "ID", job, "Start from the request of this waiting job in --squeue")
        .flag("--all", all, "List the best placement of every shape that would serve")
        .flag("--sbatch", sbatch, "Print only the options that give sbatch these nodes")
        .json(json)
        .request(request)
        .parse(words);
    if (sbatch && (all || json)) throw BadInput("--sbatch excludes --all and --json");
  }
};

class Decision {
 public:
  Decision(Scene& scene, const partition::Request& request)
      : scene_(scene),
        engine_(scene.engine()),
        demand_(scene.prepare(request)),
        typed_exclude_(request.exclude) {
    const std::string ignored =
        partition::ignored_options(*scene.machine().topologies()[demand_.topology], demand_.request);
    if (!ignored.empty()) fmt::print(stderr, "tessera place: {}\n", ignored);
    const auto [verdict, claim] = engine_.decide(demand_, scene.state());
    verdict_ = verdict;
    if (!claim) {
      explanation_ = engine_.explain(demand_, scene.state());
    } else if (const auto broken = engine_.check(demand_, claim_ = *claim, scene.state())) {
      throw Refusal(kFailed, "the checker refuses the engine's choice, which is a bug: {}", *broken);
    }
  }

  Status status() const {
    return verdict_ == Verdict::placed ? kDone : verdict_ == Verdict::wait ? kWait : kNever;
  }

  void print_for_sbatch() const {
    if (verdict_ != Verdict::placed) throw Refusal(status(), "{}: {}", verdict(), explanation_.reason);
    fmt::print("--nodes={} --nodelist={}\n", node_count(claim_),
               printable(scene_.machine().spell(claim_.units)));
  }

  void print(bool all, bool json) const {
    Report report{{{"verdict", verdict()}, {"reason", explanation_.reason}}};
    if (verdict_ == Verdict::placed) report.add(placement(claim_));
    if (verdict_ != Verdict::placed) report.add(obstacles());
    if (json) report.add({{"nodes", std::string()}, {"node_count", std::int64_t{0}}});
    if (!all) return report.print(json);
    const std::vector<Claim> claims = engine_.every_shape(demand_, scene_.state());
    if (!json && !claims.empty()) return print_table(claims);
    report.list_key = "placements";
    for (const Claim& claim : claims) report.list.push_back(placement(claim));
    report.print(json);
  }

 private:
  std::string verdict() const { return status() == kDone ? "placed" : status() == kWait ? "wait" : "never"; }
  std::int64_t node_count(const Claim& claim) const {
    return claim.units.size() * scene_.machine().nodes_per_unit();
  }

  hw::Facts placement(const Claim& claim) const {
    Report report{{{"nodes", scene_.machine().spell(claim.units)}, {"node_count", node_count(claim)}}};
    if (claim.shape.axes != 0)
      report.add({{"shape", claim.shape.lengths_text()}, {"torus", claim.shape.torus_text()}});
    report.add(scene_.machine().topologies()[demand_.topology]->describe(claim));
    if (!claim.wires.empty()) report.add({{"cables", names(claim.wires)}});
    if (!claim.fenced.empty()) report.add({{"blocked", scene_.machine().spell(claim.fenced)}});
    std::vector<std::string> charges;
    charges.reserve(claim.charges.size());
    for (const auto& [counter, amount] : claim.charges) {
      charges.push_back(fmt::format("{} of {}", amount, engine_.counter_name(counter)));
    }
    report.add({{"charges", std::move(charges)}});
    return report.facts;
  }

  hw::Facts obstacles() const {
    std::vector<std::string> alternatives;
    for (partition::Request request : explanation_.alternatives) {
      // What the partition excludes is not the user's to change, nor to repeat.
      if (request.exclude != demand_.request.exclude && typed_exclude_ != demand_.request.exclude) continue;
      if (!request.exclude.empty()) request.exclude = typed_exclude_;
      alternatives.push_back(request.text());
    }
    const partition::View view{.topology = demand_.topology};
    const partition::State& state = verdict_ == Verdict::wait ? scene_.state() : engine_.empty_state();
    return {{"in_the_way", scene_.in_the_way(explanation_)},
            {"failed", hw::culprits(scene_.machine(), scene_.down(), explanation_.failed)},
            {"largest_job", std::int64_t{engine_.largest(view, scene_.within_partition(state))}},
            {"alternatives", std::move(alternatives)}};
  }

  std::vector<std::string> names(const hw::Things& things) const {
    std::vector<std::string> all;
    for (const hw::Thing thing : things) all.push_back(scene_.machine().name_of(thing));
    return all;
  }

  void print_table(const std::vector<Claim>& claims) const {
    kit::Table table({"SHAPE", "TORUS", ">NODES", "WHERE"});
    for (const Claim& claim : claims) {
      const bool shaped = claim.shape.axes != 0;
      table.add({shaped ? claim.shape.lengths_text() : "-", shaped ? claim.shape.torus_text() : "-",
                 std::to_string(node_count(claim)), scene_.machine().spell(claim.units)});
    }
    table.print();
  }

  Scene& scene_;
  partition::Engine& engine_;
  partition::Demand demand_;
  std::string typed_exclude_;
  Verdict verdict_;
  Claim claim_;
  partition::Explanation explanation_;
};

}  // namespace

int place(kit::Words words) {
  const PlaceOptions options(words);
  const SlurmReport slurm(options);
  partition::Request request = options.job.empty() ? partition::Request() : slurm.request_of(options.job);
  request.overlay(options.request);
  Scene scene(options, slurm, request.partition);
  const Decision decision(scene, request);
  options.sbatch ? decision.print_for_sbatch() : decision.print(options.all, options.json);
  return decision.status();
}

}  // namespace tessera::offline
