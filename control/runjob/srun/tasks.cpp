#include "control/runjob/srun/tasks.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <thread>
#include <unordered_map>
#include <unordered_set>

#include "hw/hostlist.h"
#include "hw/text/reading.h"
#include "hw/text/words.h"
#include "runjob/launch/system/process.h"
#include "runjob/order/rank_table.h"

namespace tessera::srun {
namespace {

using Nodes = std::vector<std::uint32_t>;

constexpr std::chrono::milliseconds kPause{100};
constexpr std::size_t kMostSeats = 512;  // that one step holds, each being a descriptor

std::size_t divided_up(std::size_t count, std::size_t by) { return (count + by - 1) / by; }

void check_task_count(std::size_t tasks) {
  if (tasks > runjob::kMostRanks)
    throw BadInput("{} tasks are past the limit of {}", tasks, runjob::kMostRanks);
}

// Those that -w names come first.
Nodes candidates(const Settings& step, const hw::Layout& layout, const std::vector<std::string>& named) {
  const std::vector<std::string> listed = hw::expand_hostlist(step.request.exclude);
  const std::unordered_set<std::string> excluded(listed.begin(), listed.end());
  std::unordered_set<std::string> unmet(named.begin(), named.end());
  Nodes first;
  Nodes rest;
  for (std::uint32_t node = step.relative; node < layout.nodes.size(); ++node) {
    const std::string& name = layout.nodes[node];
    if (!excluded.contains(name)) (unmet.erase(name) != 0 ? first : rest).push_back(node);
  }
  if (!unmet.empty()) throw BadInput("--nodelist: {} is not among the nodes of this job", *unmet.begin());
  if (step.request.nodes.empty() && !first.empty()) return first;
  first.insert(first.end(), rest.begin(), rest.end());
  return first;
}

struct StepSize {
  std::size_t nodes;
  std::size_t tasks;
  std::size_t per_node;  // if tasks are packed; otherwise 0, and they are spread evenly
};

StepSize size_of(const partition::Request& step, const partition::Request& job, std::size_t usable) {
  const std::size_t least = step.nodes.empty() ? 1 : step.nodes.front().least;
  if (least > usable) throw BadInput("the step needs {}, and the job has {}", counted(least, "node"), usable);
  StepSize size{step.nodes.empty() ? usable : std::min<std::size_t>(step.nodes.back().most, usable),
                step.tasks, step.tasks_per_node != 0 ? step.tasks_per_node : job.tasks_per_node};
  const bool narrowed = step.tasks_per_node != 0 || (size.per_node != 0 && !step.nodes.empty());
  if (size.tasks == 0 && !narrowed) size.tasks = job.tasks;
  if (size.tasks == 0) size.tasks = size.nodes * std::max<std::size_t>(size.per_node, 1);
  if (size.per_node * size.nodes < size.tasks && step.tasks_per_node != 0) {
    throw BadInput("{} tasks do not fit on {} at --ntasks-per-node={}", size.tasks,
                   counted(size.nodes, "node"), size.per_node);
  }
  check_task_count(size.tasks);
  // As in Slurm, a step that gives only its tasks takes as many of the job's nodes as it can.
  const std::size_t to_fill = step.nodes.empty() && step.tasks_per_node == 0 ? size.nodes : least;
  if (size.per_node * size.nodes < size.tasks || divided_up(size.tasks, size.per_node) < to_fill)
    size.per_node = 0;
  size.nodes = std::min(size.nodes, divided_up(size.tasks, std::max<std::size_t>(size.per_node, 1)));
  return size;
}

// A job's sruns all run on one host. A name in the abstract socket namespace is a lock among them that needs
// no file, and that ends with its holder however it dies.
Descriptor take_seat(const std::string& key, std::uint32_t node, std::size_t seat) {
  Descriptor socket(checked(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket"));
  sockaddr_un name{.sun_family = AF_UNIX};
  fmt::format("tessera/{:x}/{}/{}", std::hash<std::string>()(key), node, seat)
      .copy(name.sun_path + 1, sizeof name.sun_path - 1);
  if (::bind(socket.get(), reinterpret_cast<sockaddr*>(&name), sizeof name) == 0) return socket;
  if (errno != EADDRINUSE) checked(-1, "bind");
  return Descriptor();
}

// Takes a first seat wherever there is one before any second seat. False if there are too few.
bool take_seats(Nodes nodes, std::size_t wanted, std::size_t seats, const std::string& key, Tasks& tasks) {
  for (std::size_t seat = 0; seat < seats && tasks.nodes.size() < wanted; ++seat) {
    std::erase_if(nodes, [&](std::uint32_t node) {
      Descriptor taken = tasks.nodes.size() < wanted ? take_seat(key, node, seat) : Descriptor();
      if (!taken) return false;
      tasks.seats.push_back(std::move(taken));
      tasks.nodes.push_back(node);
      return true;
    });
  }
  return tasks.nodes.size() == wanted;
}

// How many steps like this one a node has room for.
std::size_t seats_per_node(const Settings& step, const StepSize& size, const partition::Request& job,
                           const hw::Layout& layout) {
  if (!step.exact) return SIZE_MAX;
  const std::size_t job_tasks =
      std::max<std::size_t>({divided_up(job.tasks, layout.nodes.size()), job.tasks_per_node, 1});
  const std::size_t cores = layout.cores != 0 ? layout.cores : job_tasks * std::max(job.cores_per_task, 1U);
  const std::size_t per_task =
      std::max(step.request.cores_per_task != 0 ? step.request.cores_per_task : job.cores_per_task, 1U);
  return std::max<std::size_t>(cores / (divided_up(size.tasks, size.nodes) * per_task), 1);
}

runjob::Slots slots_of(const Nodes& nodes, const StepSize& size, bool cyclic) {
  runjob::Slots slots;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const std::size_t left = size.tasks - slots.size();
    const std::size_t here =
        size.per_node != 0 ? std::min(size.per_node, left) : divided_up(left, nodes.size() - i);
    for (std::uint32_t t = 0; t < here; ++t) slots.push_back({nodes[i], t});
  }
  if (cyclic) std::ranges::stable_sort(slots, {}, &runjob::Slot::t);
  return slots;
}

std::string hostfile_path() {
  std::string path = variable("SLURM_HOSTFILE");
  if (path.empty()) throw BadInput("--distribution=arbitrary needs SLURM_HOSTFILE");
  return path;
}

// The node of each task. The file has a host for each, by line or comma; "host*4" repeats it.
Nodes read_hostfile(const Source& file, const auto& node_of) {
  Nodes listed;
  const auto take = [&](std::string_view item) {
    const std::size_t star = item.find('*');
    const std::size_t times = star == item.npos ? 1 : parse_integer(item.substr(star + 1), "a repeat", 1);
    hw::each_host(item.substr(0, star), [&](std::string_view host) {
      check_task_count(listed.size() + times);
      listed.insert(listed.end(), times, node_of(host));
    });
  };
  for (const Line& line : lines_of(file)) {
    line.blame([&] { std::ranges::for_each(hw::hostlist_items(uncommented(line.text)), take); });
  }
  return listed;
}

Tasks listed_tasks(std::size_t wanted, const hw::Layout& layout) {
  std::unordered_map<std::string_view, std::uint32_t> index;
  for (std::uint32_t node = 0; node < layout.nodes.size(); ++node) index.emplace(layout.nodes[node], node);
  const std::string path = hostfile_path();
  const Nodes listed = read_hostfile(read_source(path), [&](std::string_view host) {
    if (!index.contains(host)) throw BadInput("{} is not among the nodes of this job", host);
    return index[host];
  });
  const std::size_t count = wanted != 0 ? wanted : std::max<std::size_t>(listed.size(), 1);
  if (listed.size() < count)
    throw BadInput("{} has hosts for {} of {}", path, listed.size(), counted(count, "task"));
  Tasks tasks;
  std::vector<std::uint32_t> taken(layout.nodes.size());
  for (const std::uint32_t node : std::span(listed).first(count)) {
    if (taken[node] == 0) tasks.nodes.push_back(node);
    tasks.slots.push_back({node, taken[node]++});
  }
  std::ranges::sort(tasks.nodes);
  return tasks;
}

}  // namespace

std::string hostfile_nodes() {
  std::unordered_set<std::string> seen;
  hw::HostlistFolder hosts;
  read_hostfile(read_source(hostfile_path()), [&](std::string_view host) {
    if (seen.emplace(host).second) hosts.add(host);
    return 0U;
  });
  return std::move(hosts).finish();
}

Tasks place_tasks(const Settings& step, const partition::Request& job, const hw::Layout& layout,
                  const std::string& key) {
  if (step.distribution == Distribution::arbitrary) return listed_tasks(step.request.tasks, layout);
  const std::vector<std::string> named = hw::expand_hostlist(step.request.nodelist);
  Nodes usable = candidates(step, layout, named);
  const StepSize size = size_of(step.request, job, usable.size());
  if (step.relative != 0 || (!named.empty() && named.size() <= size.nodes) || size.nodes > kMostSeats) {
    usable.resize(size.nodes);
  } else if (!named.empty()) {
    usable.resize(std::min(named.size(), usable.size()));
  }
  Tasks tasks;
  if (size.nodes > kMostSeats) tasks.nodes = usable;
  while (!take_seats(usable, size.nodes, seats_per_node(step, size, job, layout), key, tasks)) {
    tasks = {};
    // Pauses differ, so that two steps do not keep colliding.
    std::this_thread::sleep_for(kPause + kPause * (::getpid() % 100) / 100);
  }
  std::ranges::sort(tasks.nodes);
  tasks.slots = slots_of(tasks.nodes, size, step.distribution == Distribution::cyclic);
  return tasks;
}

}  // namespace tessera::srun
