// tessera show --machine: the picture of a machine that no daemon runs.

#include <algorithm>

#include "control/kit/showing.h"
#include "control/offline/commands.h"
#include "control/offline/scene.h"
#include "control/protocol/failure.h"
#include "control/survey/survey.h"
#include "hw/text/words.h"

namespace tessera::offline {
namespace {

std::string caption_of(const Scene::Occupant& job, const hw::Machine& machine) {
  return fmt::format("job {}{}{}: {}", job.id, job.description.empty() ? "" : " ", job.description,
                     counted(std::int64_t{job.claim.units.size()} * machine.nodes_per_unit(), "node"));
}

survey::Standing standing_of(Scene& scene, const site::Partition& partition, const SlurmReport& slurm) {
  survey::Standing standing(partition, scene.engine(), scene.within_partition(scene.state()));
  standing.marks = scene.marks();
  standing.faults = scene.down();
  for (const Scene::Occupant& job : scene.occupants()) {
    standing.owners.push_back({job.id, caption_of(job, scene.machine())});
  }
  standing.running_jobs = scene.occupants().size();
  standing.waiting_jobs = std::ranges::count(slurm.jobs, "", &SlurmJob::nodes);
  return standing;
}

}  // namespace

int show(kit::Words words) {
  SceneOptions options;
  kit::Showing showing;
  kit::Arguments arguments("tessera show", "Draw a machine, with no daemon.",
                           "tessera show --machine mira --after '--bg-size 4096' --down R1A\n"
                           "tessera show --machine topology.conf --sinfo <(sinfo) --squeue <(squeue)");
  options.offer(arguments);
  showing.offer(arguments).parse(words);
  const SlurmReport slurm(options);
  Scene scene(options, slurm, showing.partition);
  protocol::Overview overview;
  for (const site::Partition& partition : scene.site().partitions) {
    const bool wanted = showing.partition.empty() ? partition.machine == scene.partition().machine
                                                  : &partition == &scene.partition();
    if (!wanted) continue;
    *overview.add_partitions() =
        survey::write_up(scene.site(), standing_of(scene, partition, slurm), showing.survey());
  }
  showing.print(overview);
  return kDone;
}

}  // namespace tessera::offline
