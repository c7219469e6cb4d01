// The mapper beside Scotch's default strategy, on the same traffic in memory.
//
//   bench_mapping                   generated traffic, and how fast files are read
//   bench_mapping baselines.csv     the rows of a table with the columns instance, matrix, target,
//   ranks_per_node bench_mapping --large           1,572,864 sparse ranks on Sequoia, and 101,736 dense ones;
//   takes minutes

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <map>
#include <thread>
// Scotch's header needs the C library's first.
#include <scotch-int64/scotch.h>

#include "hw/text/words.h"
#include "runjob/mapping/formats/target_file.h"
#include "runjob/mapping/formats/traffic_file.h"
#include "runjob/mapping/mapper.h"
#include "runjob/mapping/score.h"
#include "runjob/mapping/support/indexes.h"
#include "runjob/mapping/support/random.h"

namespace tessera::mapping {
namespace {

struct Seconds {
  double wall = INFINITY;
  double cpu = INFINITY;
};

// The best of a few runs, if they are short.
Seconds seconds_of(const std::function<void()>& work) {
  using Clock = std::chrono::steady_clock;
  const auto first = Clock::now();
  Seconds least;
  for (int run = 0; run < 5 && Clock::now() - first < std::chrono::milliseconds(200); ++run) {
    const auto start = Clock::now();
    const std::clock_t used = std::clock();
    work();
    least = {std::min(least.wall, std::chrono::duration<double>(Clock::now() - start).count()),
             std::min(least.cpu, static_cast<double>(std::clock() - used) / CLOCKS_PER_SEC)};
  }
  return least;
}

Target target_of(std::string_view formula, int ranks_per_node) {
  return {formula_target(formula)->layout(), ranks_per_node};
}

// Points in a cube, about three to a cell, which talk to those within a cell's width. They are in no order.
Traffic irregular(int ranks) {
  const int side = static_cast<int>(std::cbrt(ranks / 3.0));
  Random random(1);
  std::vector<std::array<double, 3>> points(ranks);
  std::vector<int> cell_of(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    for (double& x : points[rank])
      x = random.uniform() * side, cell_of[rank] = cell_of[rank] * side + static_cast<int>(x);
  }
  const Buckets cells(cell_of, side * side * side);
  Tally tally(ranks, Tally::Flow::both_ways);
  for (const int rank : cells.items()) {
    for (int way = 0; way < 27; ++way) {
      const int cell = cell_of[rank] + (way / 9 - 1) * side * side + (way / 3 % 3 - 1) * side + way % 3 - 1;
      if (cell < 0 || cell >= side * side * side) continue;
      for (const int peer : cells[cell]) {
        const auto &a = points[rank], &b = points[peer];
        const double apart = std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
        if (peer < rank && apart < 1) tally.add(rank, peer, std::floor(1e6 / (1 + 10 * apart * apart)));
      }
    }
  }
  return std::move(tally).finish();
}

// From 1 to 1,024 bytes between every two ranks, computed on demand.
Traffic dense_rows(int ranks) {
  std::vector<std::uint32_t> keys(ranks);
  std::ranges::generate(keys, [random = Random(1)]() mutable { return random.next() | 1; });
  return Traffic::from_rows(ranks, [keys](int rank, std::span<Bytes> row) {
    for (std::size_t peer = 0; peer < row.size(); ++peer) row[peer] = 1 + (keys[rank] * keys[peer] >> 22);
  });
}

struct ScotchRun {
  Seconds seconds;
  std::vector<int> node_of;  // it may put too many ranks on a node
};

// As TopoMatch calls it: with silent ranks in the empty slots.
ScotchRun run_scotch(const Traffic& traffic, const Target& target) {
  std::vector<SCOTCH_Num> first{0}, peers, weights, sizes, costs, parts(target.total_slots());
  std::vector<Bytes> row(traffic.ranks());
  for (int rank = 0; rank < traffic.ranks(); first.push_back(std::ssize(peers)), ++rank) {
    if (traffic.is_dense()) traffic.row(rank, row);
    for (int peer = 0; traffic.is_dense() && peer < traffic.ranks(); ++peer) {
      if (row[peer] > 0) peers.push_back(peer), weights.push_back(row[peer]);
    }
    if (traffic.is_dense()) continue;
    for (const auto& [peer, bytes] : traffic.graph().edges(rank))
      peers.push_back(peer), weights.push_back(bytes);
  }
  first.resize(parts.size() + 1, first.back());
  const hw::Axis::Kind kind = target.layout().axes[0].kind;
  for (const hw::Axis& axis : target.layout().axes) sizes.push_back(axis.extent), costs.push_back(axis.cost);
  if (kind != hw::Axis::Kind::level) std::ranges::reverse(sizes);
  const auto run = [&](int threads) {
    SCOTCH_Context context;
    SCOTCH_contextInit(&context), SCOTCH_contextThreadSpawn(&context, threads, nullptr);
    SCOTCH_Arch arch;
    SCOTCH_Graph graph, bound;
    SCOTCH_Strat strategy;
    SCOTCH_archInit(&arch), SCOTCH_graphInit(&graph), SCOTCH_stratInit(&strategy), SCOTCH_randomReset();
    if (kind == hw::Axis::Kind::level) SCOTCH_archTleaf(&arch, std::ssize(sizes), sizes.data(), costs.data());
    if (kind == hw::Axis::Kind::torus) SCOTCH_archTorusX(&arch, std::ssize(sizes), sizes.data());
    if (kind == hw::Axis::Kind::mesh) SCOTCH_archMeshX(&arch, std::ssize(sizes), sizes.data());
    SCOTCH_graphBuild(&graph, 0, std::ssize(parts), first.data(), nullptr, nullptr, nullptr,
                      std::ssize(peers), peers.data(), weights.data());
    SCOTCH_graphInit(&bound), SCOTCH_contextBindGraph(&context, &graph, &bound);
    if (SCOTCH_graphMap(&bound, &arch, &strategy, parts.data()) != 0)
      throw std::runtime_error("Scotch failed");
    SCOTCH_stratExit(&strategy), SCOTCH_graphExit(&bound), SCOTCH_graphExit(&graph), SCOTCH_archExit(&arch);
    SCOTCH_contextExit(&context);
  };
  // Its threads often slow it down, so it gets the better of one and all.
  const Seconds all = seconds_of([&] { run(static_cast<int>(std::thread::hardware_concurrency())); }),
                one = seconds_of([&] { run(1); });
  return {{std::min(all.wall, one.wall), std::min(all.cpu, one.cpu)},
          {parts.begin(), parts.begin() + traffic.ranks()}};
}

class Comparison {
 public:
  Comparison() {
    int version = 0, release = 0, patch = 0;
    SCOTCH_version(&version, &release, &patch);
    fmt::print("Scotch {}.{}.{}, {}-bit integers, default strategy. Its mappings may overfill nodes.\n",
               version, release, patch, 8 * SCOTCH_numSizeof());
    fmt::print("{:29} {:^26} {:^13} {:^13}\n", "", "wall seconds", "fast / Scotch", "cost / Scotch");
    fmt::print("{:<22} {:>6} {:>8} {:>8} {:>8} {:>6} {:>6} {:>6} {:>6}\n", "", "ranks", "Scotch", "fast",
               "normal", "wall", "CPU", "fast", "normal");
  }

  void add(std::string_view name, const Traffic& traffic, const Target& target) {
    const ScotchRun scotch = run_scotch(traffic, target);
    const auto peer_cost = static_cast<double>(sum_com(traffic, target, scotch.node_of));
    Result fast, normal;
    const Seconds quick = seconds_of([&] { fast = map(traffic, target, {.effort = Effort::fast}); });
    const Seconds usual = seconds_of([&] { normal = map(traffic, target); });
    const Seconds share{quick.wall / scotch.seconds.wall, quick.cpu / scotch.seconds.cpu};
    fmt::print("{:<22} {:>6} {:>8.4f} {:>8.4f} {:>8.4f} {:>6.2f} {:>6.2f} {:>6.3f} {:>6.3f}\n", name,
               traffic.ranks(), scotch.seconds.wall, quick.wall, usual.wall, share.wall, share.cpu,
               static_cast<double>(fast.sum_com) / peer_cost,
               static_cast<double>(normal.sum_com) / peer_cost);
    std::fflush(stdout);
    if (traffic.ranks() >= 1000) sum_.wall += share.wall, sum_.cpu += share.cpu, ++count_;
  }

  void finish() const {
    fmt::print(
        "From 1,000 ranks up, fast takes on average {:.2f} of Scotch's time, and {:.2f} of its CPU time.\n",
        sum_.wall / count_, sum_.cpu / count_);
  }

 private:
  Seconds sum_{0, 0};
  int count_ = 0;
};

void compare_generated() {
  Comparison table;
  table.add("stencil 64x64", read_traffic("stencil:64x64:shuffle"), target_of("torus:4x4x8x16x2", 1));
  table.add("stencil 32x32x32", read_traffic("stencil:32x32x32:periodic:shuffle"),
            target_of("torus:4x4x8x8x2", 16));
  table.add("stencil 10x10x10", read_traffic("stencil:10x10x10:shuffle"), target_of("torus:2x2x4x2x2", 16));
  table.add("cg", read_traffic("cg:4096:shuffle"), target_of("torus:4x4x4x8x2", 4));
  table.add("halving", read_traffic("halving:2048:shuffle"), target_of("tree:8x8x4", 8));
  table.add("llm 8x16x32", read_traffic("llm:8x16x32:shuffle"), target_of("tree:8x8x16", 4));
  table.add("irregular, torus", irregular(1024), target_of("torus:4x4x4x8x2", 1));
  table.add("irregular, tree", irregular(4096), target_of("tree:8x8x4", 16));
  table.add("irregular, torus", irregular(8192), target_of("torus:4x4x4x4x2", 16));
  table.add("dense, tree", dense_rows(2048), target_of("tree:8x16", 16));
  table.finish();
}

void compare_listed(const std::filesystem::path& path) {
  const Source source = read_source(path);
  Comparison table;
  std::vector<std::string_view> headings;
  for (const Line& line : lines_of(source)) {
    if (headings.empty()) {
      headings = split(line.text, ",");
      continue;
    }
    std::map<std::string_view, std::string_view> row;
    for (std::string_view rest = line.text; const std::string_view heading : headings)
      rest.remove_prefix(std::min(rest.size(), (row[heading] = rest.substr(0, rest.find(','))).size() + 1));
    if (row["matrix"].empty()) continue;
    table.add(
        row["instance"], read_traffic(path.parent_path() / row["matrix"]),
        target_of(row["target"], static_cast<int>(parse_integer(row["ranks_per_node"], "ranks_per_node"))));
  }
  table.finish();
}

void time_alone(std::string_view name, const Traffic& traffic, const Target& target) {
  Result result;
  const Seconds seconds = seconds_of([&] { result = map(traffic, target); });
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print(
      "{}, {} ranks: {:.2f} s ({:.2f} of CPU), {:.4f} of the identity's cost; {} MB at the peak so far\n",
      name, traffic.ranks(), seconds.wall, seconds.cpu,
      static_cast<double>(result.sum_com) / static_cast<double>(result.attempts[0].sum_com),
      usage.ru_maxrss / 1024);
  std::fflush(stdout);
}

void time_files() {
  constexpr int kRanks = 8192;
  const std::string path = std::filesystem::temp_directory_path() / fmt::format("tessera-bench-{}", getpid());
  const Traffic dense = dense_rows(kRanks);
  for (const bool market : {true, false}) {
    std::FILE* file = std::fopen(path.c_str(), "we");
    if (market)
      fmt::print(file, "%%MatrixMarket matrix coordinate integer symmetric\n{0} {0} {1}\n", kRanks,
                 kRanks * (kRanks - 1) / 2);
    std::vector<Bytes> row(kRanks);
    for (int rank = 0; rank < kRanks; ++rank) {
      dense.row(rank, row);
      const std::string start = std::to_string(rank + 1) + ' ';
      std::string text;
      for (int peer = 0; peer < (market ? rank : kRanks); ++peer) {
        if (market) text.append(start).append(std::to_string(peer + 1)) += ' ';
        text.append(std::to_string(row[peer])) += market || peer + 1 == kRanks ? '\n' : ' ';
      }
      std::fputs(text.c_str(), file);
    }
    std::fclose(file);
    std::optional<Traffic> traffic;
    const Seconds seconds = seconds_of([&] { traffic.reset(), traffic = read_traffic(path); });
    const double megabytes = static_cast<double>(std::filesystem::file_size(path)) / 1e6;
    fmt::print("{} is read at {:.0f} MB/s ({:.0f} MB for each second of CPU)\n",
               market ? "Matrix Market" : "Dense text", megabytes / seconds.wall, megabytes / seconds.cpu);
    std::filesystem::remove(path);
    if (market) time_alone("dense, tree", *traffic, target_of("tree:4x8x16", 16));
  }
}

void time_large() {
  const Target sequoia = target_of("torus:16x12x16x16x2", 16);
  time_alone("shuffled stencil on Sequoia", read_traffic("stencil:128x128x96:periodic:shuffle"), sequoia);
  time_alone("irregular on Sequoia", irregular(1'572'864), sequoia);
  time_alone("dense by rows on a tree", dense_rows(101'736), target_of("tree:18x18x10", 32));
}

}  // namespace
}  // namespace tessera::mapping

int main(int argc, char** argv) {
  using namespace tessera::mapping;
  try {
    if (argc > 1) return argv[1] == std::string_view("--large") ? time_large() : compare_listed(argv[1]), 0;
    time_files();
    compare_generated();
  } catch (const std::exception& problem) {
    std::fprintf(stderr, "%s\n", problem.what());
    return 1;
  }
}
