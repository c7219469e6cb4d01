// Resources and shared nodes on every kind of topology, against a model that tries every set of nodes.

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <bit>
#include <functional>

#include "hw/text/words.h"
#include "tests/partition/engine/common.h"

namespace tessera::partition {
namespace {

using Set = unsigned;  // of places, which are nodes or midplanes

constexpr int kCores = 4;

int pick(int least, int most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

struct Ground {
  std::string machine;
  int places;
  std::function<bool(Set)> legal;
  bool adds_to_list = true;  // whether -w may name fewer nodes than the job takes
};

bool any_set(Set /*set*/) { return true; }

// Blocks of three, with sizes 3 and 6.
bool in_fewest_blocks(Set set) {
  const auto touched = [&](int size) {
    int groups = 0;
    for (Set rest = set; rest != 0; rest >>= size) groups += (rest & ((1U << size) - 1)) != 0 ? 1 : 0;
    return groups;
  };
  const int count = std::popcount(set);
  return count <= 3 ? touched(3) == 1 : touched(6) <= (count + 5) / 6;
}

bool on_an_arc_of_eight(Set set) { return set == 0xFF || std::popcount(set & ~(set << 1 | set >> 7)) == 1; }

// The midplanes of a 2x2 machine, in any order in which 0 and 3 are opposite.
bool in_a_box(Set set) { return std::popcount(set) != 3 && set != 0b1001 && set != 0b0110; }

struct ModelLayer {
  Set places;
  int count;
  int base;
  int used = 0;
};

struct ModelResource {
  int mode;
  std::vector<ModelLayer> layers;
};

struct Job {
  int places = 0;  // at most; ranges start at `least`
  int least = 0;
  int cores = 0;  // 0 for whole nodes
  Set listed = 0;
  Set excluded = 0;
  std::vector<int> amounts;
};

// The rules as the manual has them.
struct Model {
  int weight = 1;  // nodes in a place
  std::vector<ModelResource> resources;
  std::vector<int> cores;  // in use, by place

  static bool inside(Set inner, Set outer) { return (inner & ~outer) == 0; }

  static bool has(const ModelResource& resource, const ModelLayer& layer, int amount) {
    int base = 0;
    for (const ModelLayer& other : resource.layers) {
      if (&other == &layer || (resource.mode == 3 && inside(other.places, layer.places))) base += other.base;
    }
    return layer.count == -1 || layer.count - base - layer.used >= amount;
  }

  int due(const ModelResource& resource, const ModelLayer& layer, Set set, int amount) const {
    const int overlap = std::popcount(set & layer.places);
    return amount * (resource.mode == 3 ? overlap * weight : std::min(overlap, 1));
  }

  bool affords(const ModelResource& resource, Set set, int amount) const {
    Set served = 0;
    for (const ModelLayer& layer : resource.layers) {
      const bool enough = has(resource, layer, due(resource, layer, set, amount));
      if (resource.mode != 1 && (set & layer.places) != 0 && !enough) return false;
      const auto below = [&](const ModelLayer& other) {
        return &other != &layer && inside(other.places, layer.places);
      };
      if (resource.mode == 3 ? std::ranges::none_of(resource.layers, below) : enough) served |= layer.places;
    }
    return inside(set, served);
  }

  bool allows(const Job& job, Set set) const {
    const int count = std::popcount(set);
    const bool pool = std::popcount(job.listed) > job.places;
    if (count < job.least || count > job.places || (set & job.excluded) != 0) return false;
    if (!(pool ? inside(set, job.listed) : inside(job.listed, set))) return false;
    for (std::size_t place = 0; place < cores.size(); ++place) {
      if ((set >> place & 1) != 0 && cores[place] + (job.cores != 0 ? job.cores : kCores) > kCores)
        return false;
    }
    for (std::size_t i = 0; i < resources.size(); ++i) {
      if (job.amounts[i] != 0 && !affords(resources[i], set, job.amounts[i])) return false;
    }
    return true;
  }

  int largest(const Job& job, const Ground& ground) const {
    int most = 0;
    for (Set set = 1; set < 1U << ground.places; ++set) {
      if (!ground.adds_to_list && job.listed != 0 && !inside(set, job.listed)) continue;
      if (std::popcount(set) > most && ground.legal(set) && allows(job, set)) most = std::popcount(set);
    }
    return most;
  }

  void take(const Job& job, Set set) {
    for (std::size_t place = 0; place < cores.size(); ++place) {
      if ((set >> place & 1) != 0) cores[place] += job.cores != 0 ? job.cores : kCores;
    }
    for (std::size_t i = 0; i < resources.size(); ++i) {
      for (ModelLayer& layer : resources[i].layers) {
        const int amount = due(resources[i], layer, set, job.amounts[i]);
        if (amount == 0 || !has(resources[i], layer, amount)) continue;
        layer.used += amount;
        if (resources[i].mode == 1) break;
      }
    }
  }
};

class Trial {
 public:
  explicit Trial(const Ground& ground) : ground_(ground), machine_(Rig(ground.machine)) {
    units_per_place_ = machine_.engine.machine().unit_count() / ground.places;
    model_.weight = units_per_place_ * machine_.engine.machine().nodes_per_unit();
    model_.cores.resize(ground.places);
    for (int mode = 1; mode <= 3; ++mode) model_.resources.push_back(random_resource(mode));
  }

  void run() {
    Rig rig(ground_.machine, yaml(), {.cores_per_node = kCores, .share_nodes = true});
    const Model empty = model_;
    std::vector<Claim> running;
    for (int step = 0; step < 8; ++step) {
      const Job job = random_job();
      const std::string request = text(job);
      RC_LOG() << request << '\n';
      const int most = model_.largest(job, ground_);
      const Verdict otherwise = empty.largest(job, ground_) != 0 ? Verdict::wait : Verdict::never;
      RC_ASSERT(rig.verdict(request) == (most != 0 ? Verdict::placed : otherwise));
      RC_ASSERT((rig.engine.find_any(rig.prepare(request), rig.state) != nullptr) == (most != 0));
      if (most == 0) {
        RC_ASSERT(!rig.explain(request).reason.empty());
        continue;
      }
      const Set set = places_of(running.emplace_back(rig.start(request)));
      RC_ASSERT(std::popcount(set) == most && ground_.legal(set) && model_.allows(job, set));
      model_.take(job, set);
    }
    for (const Claim& claim : running) rig.engine.release(claim, rig.state);
    RC_ASSERT(rig.state == rig.engine.empty_state());
  }

 private:
  Set all() const { return (1U << ground_.places) - 1; }
  Set some() const { return pick(1, static_cast<int>(all())); }

  ModelResource random_resource(int mode) const {
    ModelResource resource{mode};
    for (int tries = mode == 3 ? 12 : pick(1, 4); tries > 0; --tries) {
      const Set around = mode == 3 && !resource.layers.empty() ? resource.layers.back().places : 0;
      const Set set = pick(0, 1) == 0 ? some() | some() : pick(0, 1) == 0 ? some() & around : all() & ~around;
      const auto clashes = [&](const ModelLayer& other) {
        const bool nested = Model::inside(set, other.places) || Model::inside(other.places, set);
        return set == other.places || (mode == 3 && (set & other.places) != 0 && !nested);
      };
      if (set == 0 || std::ranges::any_of(resource.layers, clashes)) continue;
      const int scale = mode == 3 ? std::popcount(set) * model_.weight : 2;
      // One base load at most, so that it is within every count above it.
      const int base = resource.layers.size() == 1 ? pick(0, 1) : 0;
      resource.layers.push_back({set, pick(0, 5) == 0 ? pick(-1, 0) : pick(1, 3 * scale), base});
    }
    if (resource.layers.empty()) resource.layers.push_back({all(), 4, 0});
    return resource;
  }

  Job random_job() const {
    const bool nodes = model_.weight == 1;
    Job job{.places = nodes ? pick(1, pick(2, ground_.places)) : 1 << pick(0, 2)};
    job.least = pick(0, 3) == 0 ? 1 : job.places;
    job.cores = nodes ? pick(0, kCores - 1) : 0;
    if (pick(0, 3) == 0) job.listed = some() & some();
    if (pick(0, 3) == 0) job.excluded = some() & some() & ~job.listed;
    for (int mode = 1; mode <= 3; ++mode) job.amounts.push_back(pick(0, 3) < mode ? pick(1, 2) : 0);
    return job;
  }

  std::string spell(Set set) const {
    hw::Things units;
    for (int place = 0; place < ground_.places; ++place) {
      if ((set >> place & 1) != 0) units.add(place * units_per_place_, units_per_place_);
    }
    return shell_quoted(machine_.spell(units));
  }

  Set places_of(const Claim& claim) const {
    Set set = 0;
    for (const hw::Thing unit : claim.units) set |= 1U << unit / units_per_place_;
    return set;
  }

  std::string text(const Job& job) const {
    return fmt::format("-N {}-{} {} -w {} -x {} --resources=m1:{},m2:{},m3:{}", job.least * model_.weight,
                       job.places * model_.weight,
                       job.cores != 0 ? fmt::format("-c{}", job.cores) : "--exclusive", spell(job.listed),
                       spell(job.excluded), job.amounts[0], job.amounts[1], job.amounts[2]);
  }

  std::string yaml() const {
    std::string text;
    for (const ModelResource& resource : model_.resources) {
      text += fmt::format("- resource: m{0}\n  mode: MODE_{0}\n  layers:\n", resource.mode);
      for (const ModelLayer& layer : resource.layers) {
        text += fmt::format("  - nodes: {}\n    count: {}\n    base: [{{name: fan, value: {}}}]\n",
                            spell(layer.places), layer.count, layer.base);
      }
    }
    RC_LOG() << text;
    return text;
  }

  const Ground& ground_;
  Rig machine_;  // for its names
  std::uint32_t units_per_place_ = 1;
  Model model_;
};

void agrees_with_the_model(const Ground& ground) {
  EXPECT_TRUE(rc::check([&] { Trial(ground).run(); }));
}

TEST(Counters, OnATree) {
  agrees_with_the_model(
      {"SwitchName=a Nodes=n[1-3]\nSwitchName=b Nodes=n[4-9]\nSwitchName=top Switches=a,b\n", 9, any_set});
}

TEST(Counters, OnBlocks) {
  agrees_with_the_model(
      {"BlockName=a Nodes=n[1-3]\nBlockName=b Nodes=n[4-6]\nBlockName=c Nodes=n[7-9]\nBlockSizes=3,6\n", 9,
       in_fewest_blocks});
}

TEST(Counters, OnARing) {
  agrees_with_the_model({"RingName=r Nodes=n[1-8]\n", 8, on_an_arc_of_eight, /*adds_to_list=*/false});
}
TEST(Counters, OnAHypercube) { agrees_with_the_model({"ghc:3x3", 9, any_set}); }
TEST(Counters, OnBlueGene) { agrees_with_the_model({"bgq:1x1x2x2", 4, in_a_box}); }

}  // namespace
}  // namespace tessera::partition
