#include "hw/bgq/torus.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "hw/load.h"
#include "hw/text/words.h"
#include "partition/engine.h"
#include "tests/support/allocations.h"
#include "tests/support/rig.h"

namespace tessera::partition {
namespace {

namespace bgq = hw::bgq;
using Random = std::mt19937;

int below(Random& random, std::size_t limit) { return static_cast<int>(random() % limit); }

std::shared_ptr<const hw::Machine> blue_gene(const std::string& keys) {
  return hw::parse_machine({"test", "bgq: {" + keys + "}"});
}

struct Site : Rig {
  using Rig::Rig;

  std::string shape() const { return last.shape.lengths_text() + " " + last.shape.torus_text(); }

  const bgq::Hardware& hardware = dynamic_cast<const bgq::Torus&>(*machine.topologies()[0]).hardware();
};

// The slow, obvious model: every way to use one ring, and every block as one of those for each dimension.
struct RingUse {
  std::vector<int> members;
  std::vector<int> cables;
  std::vector<int> passed;
  bool torus = true;
};

std::vector<RingUse> ring_uses(int ring, bool pass_through) {
  std::vector<RingUse> uses;
  for (int start = 0; start < ring; ++start) {
    for (unsigned members = 1; members < 1U << ring; members += 2) {
      for (const bool torus : {true, false}) {
        RingUse use{.torus = torus};
        for (int i = 0; i < ring; ++i) {
          const bool inside = members != 1 && (torus || members >> (i + 1) != 0);
          if ((members >> i & 1) != 0) use.members.push_back((start + i) % ring);
          if (inside) use.cables.push_back((start + i) % ring);
          if (inside && (members >> i & 1) == 0) use.passed.push_back((start + i) % ring);
        }
        const bool repeat = torus && !std::ranges::is_sorted(use.members);
        if ((torus || members != 1) && !repeat && (pass_through || use.passed.empty())) uses.push_back(use);
      }
    }
  }
  return uses;
}

Claim block_of(const bgq::Hardware& hardware, const std::array<const RingUse*, 4>& uses) {
  Claim claim;
  bgq::Coordinates lengths{};
  unsigned wraps = 0;
  for (int d = 0; d < 4; ++d) lengths[d] = static_cast<int>(uses[d]->members.size());
  bgq::each_point(lengths, [&](const bgq::Coordinates& index) {
    bgq::Coordinates at{};
    for (int d = 0; d < 4; ++d) at[d] = uses[d]->members[index[d]];
    claim.units.add(bgq::Hardware::board(hardware.midplane_at(at)), 16);
    claim.needs.add(hardware.io_service(hardware.midplane_at(at), 0, 16));
    for (int d = 0; d < 4; ++d) {
      wraps |= uses[d]->torus ? 1U << d : 0;
      if (index[d] != 0) continue;
      const int line = hardware.midplane_at(at) - at[d] * hardware.stride(d);
      for (const int from : uses[d]->cables)
        claim.wires.add(hardware.cable(line + from * hardware.stride(d), d));
      for (const int over : uses[d]->passed)
        claim.needs.add(hardware.passage(line + over * hardware.stride(d)));
    }
  });
  claim.shape = bgq::large_shape(lengths, wraps);
  return claim;
}

std::array<std::vector<RingUse>, 4> all_ring_uses(const bgq::Hardware& hardware) {
  std::array<std::vector<RingUse>, 4> uses;
  for (int d = 0; d < 4; ++d) uses[d] = ring_uses(hardware.lengths()[d], hardware.pass_through());
  return uses;
}

std::vector<Claim> every_block(const bgq::Hardware& hardware) {
  const auto uses = all_ring_uses(hardware);
  bgq::Coordinates counts{};
  for (int d = 0; d < 4; ++d) counts[d] = static_cast<int>(uses[d].size());
  std::vector<Claim> blocks;
  bgq::each_point(counts, [&](const bgq::Coordinates& i) {
    blocks.push_back(block_of(hardware, {&uses[0][i[0]], &uses[1][i[1]], &uses[2][i[2]], &uses[3][i[3]]}));
  });
  for (int boards = 1; boards < 16; boards *= 2) {
    for (int first = 0; first < 16 * hardware.midplanes(); first += boards) {
      if (!hardware.allows_block(first / 16, first % 16, boards)) continue;
      Claim& small = blocks.emplace_back();
      small.units.add(first, boards);
      small.needs.add(hardware.io_service(first / 16, first % 16, boards));
      small.shape = bgq::small_shape(boards);
    }
  }
  return blocks;
}

bool serves(const Claim& block, const Request& request, std::uint32_t nodes) {
  if (block.units.size() * 32 != nodes) return false;
  if (nodes < 512) return true;
  std::array from{0, 1, 2, 3};
  const auto matches = [&](int d) {
    return (!request.bg_shape || (*request.bg_shape)[from[d]] == block.shape.lengths[d]) &&
           ((*request.bg_connectivity)[from[d]] != Connectivity::torus || (block.shape.wraps >> d & 1) != 0);
  };
  do {
    if (matches(0) && matches(1) && matches(2) && matches(3)) return true;
  } while (request.bg_rotate == true && std::ranges::next_permutation(from).found);
  return false;
}

Request random_request(Random& random, const Site& site, const std::vector<Claim>& blocks) {
  Request request;
  request.bg_connectivity.emplace();
  for (Connectivity& one : *request.bg_connectivity) one = static_cast<Connectivity>(below(random, 3));
  if (below(random, 2) == 0) request.bg_connectivity->fill(request.bg_connectivity->front());
  const Claim& like = blocks[below(random, blocks.size())];
  if (like.units.size() < 16 || below(random, 2) == 0) {
    request.bg_size = like.units.size() * 32 - below(random, 16);
  } else {
    request.bg_shape = {like.shape.lengths[0], like.shape.lengths[1], like.shape.lengths[2],
                        like.shape.lengths[3]};
    request.bg_rotate = below(random, 2) == 0;
    if (*request.bg_rotate) std::ranges::shuffle(*request.bg_shape, random);
  }
  const std::string board = site.machine.name_of(below(random, site.machine.unit_count()));
  if (below(random, 3) == 0) (below(random, 2) == 0 ? request.nodelist : request.exclude) = board;
  if (below(random, 4) == 0) request.method = Method::least_blocking;
  return request;
}

void disturb(Random& random, Site& site, const std::vector<Claim>& blocks) {
  site.state = site.engine.empty_state();
  for (int jobs = below(random, 30); jobs > 0; --jobs) {
    const Claim& block = blocks[below(random, blocks.size())];
    if (block.units.size() <= 64 && site.engine.available(block, site.state))
      site.engine.take(block, site.state);
  }
  for (int faults = below(random, 5); faults > 0; --faults) {
    const hw::Thing first = below(random, 2) == 0 ? 0 : site.machine.unit_count();
    site.state.healthy.reset(first +
                             below(random, (site.machine.thing_count() - first) / (first == 0 ? 1 : 6)));
  }
}

// `affordable` says whether the model's block stays within the resource, if there is one.
void compare_with_model(Site& site, const std::string& resources, const auto& affordable) {
  const std::vector<Claim> blocks = every_block(site.hardware);
  Random random(1);
  int placed = 0;
  constexpr int kTrials = 1500;
  for (int trial = 0; trial < kTrials; ++trial) {
    if (trial % 5 == 0) disturb(random, site, blocks);
    Request request = random_request(random, site, blocks);
    request.resources = resources;
    const Demand demand = site.engine.prepare(request);
    const auto free = [&](const Claim& block) {
      const auto has = [&](hw::Thing board) { return std::ranges::count(block.units, board) != 0; };
      return serves(block, request, demand.least_nodes()) && site.engine.available(block, site.state) &&
             std::ranges::all_of(demand.required, has) && std::ranges::none_of(demand.excluded, has) &&
             affordable(block);
    };
    std::set<std::string> shapes;
    for (const Claim& block : blocks) {
      if (free(block)) shapes.insert(block.shape.lengths_text());
    }
    ASSERT_EQ(site.engine.find_any(demand, site.state) != nullptr, !shapes.empty()) << request.text();
    const Claim* claim = site.engine.find(demand, site.state);
    ASSERT_EQ(claim != nullptr, !shapes.empty()) << request.text();
    if (!claim) continue;
    ++placed;
    ASSERT_EQ(site.engine.check(demand, *claim, site.state), std::nullopt) << request.text();
    std::set<std::string> listed;
    for (const Claim& one : site.engine.every_shape(demand, site.state))
      listed.insert(one.shape.lengths_text());
    ASSERT_EQ(listed, shapes) << request.text();
  }
  EXPECT_GT(placed, kTrials / 20);
  EXPECT_LT(placed, kTrials - kTrials / 20);
}

TEST(Torus, FindsWhatBruteForceFinds) {
  for (const auto& machine :
       {hw::load_machine("fermi"), hw::load_machine("bgq:1x3x4x2"), hw::load_machine("bgq:2x2x2x4"),
        hw::load_machine("bgq:5x1x1x4"), blue_gene("midplanes: 2x3x4x2, pass_through: false")}) {
    Site site(machine);
    compare_with_model(site, "", [](const Claim&) { return true; });
  }
}

TEST(Torus, StaysCompleteUnderAPowerCap) {
  Site site(hw::load_machine("bgq:1x3x2x2"),
            "- resource: power\n  mode: MODE_3\n  layers:\n"
            "  - {nodes: 'R00,R01,R10,R11,R20,R21', count: 3072}\n"
            "  - {nodes: 'R00,R01', count: 1024}\n  - {nodes: 'R10,R11', count: 512}\n  - {nodes: 'R20,R21', "
            "count: 2048}\n");
  compare_with_model(site, "power:1", [&](const Claim& block) {
    std::array<int, 3> nodes{};
    for (const hw::Thing board : block.units)
      nodes[site.hardware.location_of(static_cast<int>(board / 16)).slot.row] += 32;
    return nodes[0] <= 1024 && nodes[1] <= 512 && block.units.size() * 32 <= 3072;
  });
}

TEST(Torus, LargestIsThatOfBruteForce) {
  Site site("bgq:1x3x4x2");
  const std::vector<Claim> blocks = every_block(site.hardware);
  Random random(2);
  for (int trial = 0; trial < 200; ++trial) {
    disturb(random, site, blocks);
    std::uint32_t most = 0;
    for (const Claim& block : blocks)
      most = std::max(most, site.engine.available(block, site.state) ? block.units.size() * 32 : 0);
    ASSERT_EQ(site.engine.largest({}, site.state), most);
  }
}

// Large machines have too many blocks to list, so one is hidden among things that are free but useless.
TEST(Torus, FindsAHiddenBlockOnLargeMachines) {
  Random random(3);
  for (const char* name : {"sequoia", "juqueen", "bgq:4x8x4x4", "bgq:5x5x5x4", "bgq:3x3x3x7"}) {
    Site site(name);
    const auto uses = all_ring_uses(site.hardware);
    for (int trial = 0; trial < 100; ++trial) {
      const auto any = [&](int d) { return &uses[d][below(random, uses[d].size())]; };
      const Claim hidden = block_of(site.hardware, {any(0), any(1), any(2), any(3)});
      site.state.held.clear();
      for (int i = 0; i < site.hardware.midplanes(); ++i) {
        site.state.held.set(below(random, site.machine.unit_count()));
        site.state.held.set(site.hardware.cable(below(random, site.hardware.midplanes()), below(random, 4)));
      }
      site.engine.release(hidden, site.state);
      Request request{.bg_size = hidden.units.size() * 32, .bg_connectivity = std::array<Connectivity, 4>{}};
      for (int d = 0; d < 4; ++d) {
        if ((hidden.shape.wraps >> d & 1) != 0) (*request.bg_connectivity)[d] = Connectivity::torus;
      }
      ASSERT_NE(site.run(request.text()), "wait") << name << " " << request.text();
    }
  }
}

TEST(Torus, KeepsRoomForLargeJobs) {
  Site mira("mira");
  for (const int nodes : {512, 2048, 1024, 512, 8192, 4096}) mira.run(fmt::format("--bg-size {}", nodes));
  EXPECT_EQ(mira.engine.largest({}, mira.state), 32768U);

  // Row 1 is the fuller, but its two midplanes are half of the largest block.
  Site fermi("fermi");
  fermi.down("R01,R11,R30,R31,R20,R21,R41-M1");
  EXPECT_TRUE(fermi.run("--bg-size 512").starts_with("R4"));
}

TEST(Torus, SmallBlocksShareAMidplane) {
  Site fermi("fermi");
  const std::string midplane = fermi.run("--bg-size 64").substr(0, 6);
  EXPECT_EQ(fermi.run("--bg-size 128").substr(0, 10), midplane + "-N04");
  EXPECT_EQ(fermi.run(""), midplane + "-N02," + midplane + "-N03");
  EXPECT_EQ(fermi.run("-N 200").substr(0, 10), midplane + "-N08");
}

TEST(Torus, PrefersBisectionAndFreeToruses) {
  Site mira("mira");
  mira.run("--bg-size 1024");
  EXPECT_EQ(mira.shape(), "2x1x1x1 11111");
  mira.run("--bg-size 4096 --bg-connectivity Torus");
  EXPECT_EQ(mira.shape(), "2x1x1x4 11111");
  mira.run("--bg-shape 1x2x1x1 --bg-rotate false --bg-connectivity Either");
  EXPECT_EQ(mira.shape(), "1x2x1x1 11111");

  Site fermi("fermi");
  fermi.down("B_R40-M1");
  EXPECT_TRUE(fermi.run("--bg-size 10240").starts_with("R30-M0"));
  EXPECT_EQ(fermi.shape(), "1x5x2x2 10111");
}

TEST(Torus, RangesAndLists) {
  Site fermi("fermi");
  fermi.run("-N 3000-3600");
  EXPECT_EQ(fermi.last.units.size() * 32, 3072U);
  fermi.run("-N 600-700");
  EXPECT_EQ(fermi.last.units.size() * 32, 1024U);
  EXPECT_EQ(Site("fermi").run("-w R10-M0,R00-M0"), "R10-M0,R00-M0");
  EXPECT_EQ(Site("fermi").run("-w R00-M0,R40-M0"), "never");
  EXPECT_EQ(Site("fermi").run("--bg-shape 999x999x999x999"), "never");
  for (const char* request :
       {"-N 512 --segment 2", "--exclusive=topo", "--switches 1", "--corner R00", "--corner R90-M0"}) {
    EXPECT_THROW(fermi.prepare(request), BadInput) << request;
  }
}

TEST(Torus, Patterns) {
  Site mira("mira");
  EXPECT_EQ(mira.run("--corner R00-M0 --bg-shape 1x1x2x1 --bg-pattern ,,M101,"), "R00-M0,R06-M0");
  EXPECT_EQ(mira.run("--corner R04-M0 --bg-pattern ,,t1010"), "wait");
  EXPECT_EQ(mira.run("--corner R20-M0 --bg-shape 1x1x4x2 --bg-pattern T,,M,").substr(0, 13), "R20-M0,R20-M1");
  EXPECT_EQ(mira.shape(), "1x1x4x2 11011");
  for (const char* pattern : {",,M110", ",,T11", ",,0110", "M", ",,11111", ",,X", ",,,,", ",,T1000"}) {
    EXPECT_THROW(mira.prepare(fmt::format("--corner R00-M0 --bg-pattern {}", pattern)), BadInput) << pattern;
  }
  EXPECT_EQ(Site("fermi").run("--corner R00-M0 --bg-pattern ,M101"), "never");
}

TEST(Torus, FirstFitHasItsWeakPoints) {
  Site fermi("fermi");
  EXPECT_EQ(fermi.run("--method baseline --bg-size 1024"), "R00-M0,R00-M1");
  EXPECT_EQ(fermi.run("--method baseline --bg-size 128").substr(0, 10), "R01-M0-N00");
  fermi.state = fermi.engine.empty_state();
  fermi.down("R40,R41");
  EXPECT_EQ(fermi.run("--method baseline --bg-shape 1x3x1x1"), "wait");  // it does not wrap
  fermi.down("B_R20-M0");
  EXPECT_EQ(fermi.run("--method baseline --bg-shape 1x2x1x1 --bg-rotate false --corner R00-M0"), "wait");
  EXPECT_EQ(fermi.run("--bg-shape 1x2x1x1 --bg-rotate false --corner R00-M0"), "R00-M0,R20-M0");
}

TEST(Torus, ExplainsItself) {
  Site fermi("fermi");
  const Explanation never =
      fermi.engine.explain(fermi.prepare("--bg-size 1536 --bg-connectivity Torus"), fermi.state);
  EXPECT_NE(never.reason.find("without pass-through"), std::string::npos);
  ASSERT_GE(never.alternatives.size(), 3U);
  EXPECT_EQ(never.alternatives[0], Request::parse("--bg-size 1536 --bg-connectivity Mesh"));
  EXPECT_EQ(never.alternatives[1].bg_size, 1024U);
  EXPECT_EQ(never.alternatives[2].bg_size, 2048U);
  EXPECT_EQ(fermi.why("--bg-size 64 --corner R00-M0-N08"), "the smallest block in R00-M0 has 128 nodes");
  fermi.down("B_R00-M0");
  EXPECT_NE(fermi.why("--bg-size 10240 --bg-connectivity Torus").find("not the cables"), std::string::npos);
}

TEST(Torus, CheckerCatchesBrokenClaims) {
  Site mira("mira");
  const Demand demand =
      mira.prepare("--bg-shape 1x1x2x1 --bg-rotate false --bg-connectivity Torus --corner R00-M0");
  const Claim good = *mira.engine.find(demand, mira.state);
  const auto rejects = [&](auto&& spoil) {
    Claim claim = good;
    spoil(claim);
    return mira.engine.check(demand, claim, mira.state).has_value();
  };
  EXPECT_FALSE(rejects([](Claim&) {}));
  EXPECT_TRUE(rejects([](Claim& claim) { claim.wires.clear(); }));
  EXPECT_TRUE(rejects([](Claim& claim) { claim.needs.clear(); }));
  EXPECT_TRUE(rejects([](Claim& claim) { claim.shape.lengths = {1, 1, 1, 2}; }));
  EXPECT_TRUE(rejects([&](Claim& claim) { claim.units = mira.machine.select("R00-M0,R04-M1"); }));
  for (const char* other : {"--bg-pattern ,,M11 --corner R00-M0", "--bg-pattern ,,1010 --corner R00-M0",
                            "--bg-pattern ,,1100 --corner R04-M0", "--bg-pattern 11 --corner R00-M0"}) {
    EXPECT_TRUE(rejects([&](Claim& claim) { claim = *mira.engine.find(mira.prepare(other), mira.state); }))
        << other;
  }
}

TEST(Torus, DecidesWithoutAllocating) {
  Site sequoia("sequoia");
  std::vector<Demand> demands;
  for (const char* method : {"best", "baseline", "least-blocking"}) {
    for (const int nodes : {32, 256, 512, 1536, 8192, 49152, 98304}) {
      demands.push_back(sequoia.prepare(fmt::format("--bg-size {} --method {}", nodes, method)));
      demands.push_back(
          sequoia.prepare(fmt::format("--bg-size {} --method {} --bg-connectivity Torus", nodes, method)));
    }
  }
  const std::size_t before = allocations();
  int placed = 0;
  for (const Demand& demand : demands) {
    if (const Claim* claim = sequoia.engine.decide(demand, sequoia.state).claim) {
      sequoia.engine.take(*claim, sequoia.state);
      ++placed;
    }
  }
  EXPECT_EQ(allocations(), before);
  EXPECT_GT(placed, 15);
}

}  // namespace
}  // namespace tessera::partition
