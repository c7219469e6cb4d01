#pragma once

#include <compare>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// What the store keeps. Hardware is always named, never numbered, since a reload renumbers it.
namespace tessera::db {

using Time = std::int64_t;  // Unix seconds; 0 is "not yet"
inline constexpr Time kForever = std::numeric_limits<Time>::max() / 4;

// Enumerations are stored, sent and printed by these names.
template <class Enum>
std::span<const std::string_view> names_of();

template <class Enum>
std::string_view name_of(Enum value) {
  return names_of<Enum>()[static_cast<std::size_t>(value)];
}

template <class Enum>
std::optional<Enum> named(std::string_view name) {
  const auto names = names_of<Enum>();
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i] == name) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

// One step of a job. As a selector, `step` may be kEveryStep.
struct JobId {
  static constexpr std::uint32_t kEveryStep = std::numeric_limits<std::uint32_t>::max();

  std::uint32_t number = 0;
  std::uint32_t step = 0;

  std::string text() const;  // "42.1", or "42"
  // "42", "42.1", "host.42" or "host.42.1". Throws BadInput.
  static JobId parse(std::string_view selector);

  JobId first() const { return {number, step == kEveryStep ? 0 : step}; }
  bool selects(JobId id) const { return number == id.number && (step == kEveryStep || step == id.step); }
  explicit operator bool() const { return number != 0; }
  auto operator<=>(const JobId&) const = default;
};

// A process, told from a later one with the same id by its start time in clock ticks since boot.
struct Process {
  std::int32_t pid = 0;
  std::int64_t birth = 0;

  explicit operator bool() const { return pid != 0; }
  bool operator==(const Process&) const = default;
};

struct Owner {
  std::uint32_t uid = 0;
  std::string name;

  bool operator==(const Owner&) const = default;
};

enum class JobState : std::uint8_t {
  queued,
  held,
  deferred,
  running,
  completed,
  failed,
  cancelled,
  timeout,
  node_fail,
  not_run,
  lost,
};

inline bool has_ended(JobState state) { return state > JobState::running; }

struct Job {
  JobId id;
  std::uint32_t steps = 1;
  std::string name;
  std::string step_name;
  std::string comment;
  Owner owner;
  std::uint32_t gid = 0;

  std::string partition;  // empty on the front end
  std::string request;
  std::vector<std::string> preferences;
  std::string booked_block;
  std::string reservation;
  std::string job_class;
  std::int64_t time_limit = 0;  // 0 is unlimited
  std::string dependency;       // what is left of it
  Time not_before = 0;
  bool requeue = true;
  Process attached;  // the caller, if it is the job

  JobState state = JobState::queued;
  std::optional<JobState> stopping;  // it has been told to stop, and will then be this
  std::string reason;
  bool user_hold = false;
  bool system_hold = false;
  std::uint32_t attempt = 0;
  Time submit_time = 0;
  Time queue_time = 0;  // since when nothing but hardware keeps it waiting
  Time start_time = 0;
  Time end_time = 0;
  std::optional<std::int32_t> exit_status;

  // Where it runs or last ran.
  std::uint32_t node_count = 0;
  std::string block;
  std::string nodes;
  std::string shape;
  std::string torus;
  std::uint32_t segment = 0;

  bool operator==(const Job&) const = default;
};

// A partition::Claim by name.
struct Claim {
  std::string nodes;
  std::string shape;
  std::string torus;
  std::uint32_t segment = 0;
  std::string wires;  // these three are names with commas between
  std::string fenced;
  std::string needs;
  std::vector<std::string> charges;  // "COUNTER=AMOUNT"
  bool shared = false;

  bool operator==(const Claim&) const = default;
};

enum class BlockState : std::uint8_t { free, allocated, booting, initialized, terminating };

struct Block {
  std::string name;
  std::string partition;
  std::string request;
  Owner owner;
  std::vector<std::string> users;
  BlockState state = BlockState::free;
  bool transient = false;  // made for one job, and deleted when freed
  bool booked = false;     // an operator allocated it, so it outlasts the jobs in it
  JobId job;
  Time ready_time = 0;  // when its boot ends
  Claim claim;

  bool operator==(const Block&) const = default;
};

// One runjob or srun in a block.
struct Run {
  std::uint32_t id = 0;
  std::string block;
  Owner owner;
  Process process;
  std::vector<std::uint32_t> nodes;  // sorted indexes in the block; empty is all
  std::optional<std::int32_t> core;
  bool overlap = false;
  std::string executable;
  std::uint32_t ranks = 0;
  std::string mapping;
  std::uint32_t ranks_per_node = 0;
  std::string sub_block;
  Time start_time = 0;
  Time end_time = 0;
  std::optional<std::int32_t> exit_status;  // none if it died without a word

  bool operator==(const Run&) const = default;
};

struct Reservation {
  std::string name;
  std::string partition;
  std::string request;
  Owner owner;
  std::vector<std::string> users;
  std::vector<std::string> groups;
  bool maintenance = false;
  Time start_time = 0;
  Time end_time = 0;
  Claim claim;

  bool operator==(const Reservation&) const = default;
};

enum class Status : std::uint8_t {
  available,
  drained,  // takes no new job, but those on it go on
  missing,
  error,
  service,
  failure,  // of a node's software: it refuses runs, and clears when its block is freed
};

struct ItemStatus {
  std::string machine;
  std::string location;
  Status status = Status::available;
  std::string reason;

  bool operator==(const ItemStatus&) const = default;
};

struct Item : ItemStatus {
  std::string kind;
  std::string parent;
  std::string peer;
  std::string position;
};

enum class ServiceState : std::uint8_t { open, prepared, ended, closed };

template <>
std::span<const std::string_view> names_of<JobState>();
template <>
std::span<const std::string_view> names_of<BlockState>();
template <>
std::span<const std::string_view> names_of<Status>();
template <>
std::span<const std::string_view> names_of<ServiceState>();

struct ServiceAction {
  std::uint32_t id = 0;
  std::string machine;
  std::string location;
  ServiceState state = ServiceState::open;
  std::string owner;
  std::string reason;
  Time open_time = 0;

  bool operator==(const ServiceAction&) const = default;
};

// An operator's count for a resource layer, which overrides the file's.
struct Count {
  std::string machine;
  std::string counter;
  std::int64_t count = 0;

  bool operator==(const Count&) const = default;
};

// A user's decayed use of a machine, for fair share.
struct Usage {
  std::string machine;
  std::uint32_t uid = 0;
  double node_seconds = 0;
  Time time = 0;  // to which it has been decayed

  bool operator==(const Usage&) const = default;
};

struct Event {
  std::optional<std::uint32_t> id;  // given by the store
  Time time = 0;
  std::string kind;
  std::string subject;
  std::string text;
};

// All that a scheduler is rebuilt from. History is left on disk.
struct Snapshot {
  std::uint32_t last_job = 0;
  std::uint32_t last_run = 0;
  std::uint32_t last_service = 0;
  std::vector<Job> jobs;
  std::vector<Block> blocks;
  std::vector<Run> runs;
  std::vector<Reservation> reservations;
  std::vector<ItemStatus> statuses;  // all but `available`
  std::vector<ServiceAction> services;
  std::vector<Count> counts;
  std::vector<Usage> usages;
};

// How to start a step: a serialized protocol::Launch, which holds its script and environment.
struct Launch {
  JobId job;
  std::string bytes;
};

// The answer to a request that may be sent again.
struct Receipt {
  std::int64_t token = 0;
  std::uint32_t uid = 0;
  Time time = 0;
  std::string reply;
};

// What one transaction writes. Each record replaces the one with its key.
struct Batch {
  std::vector<Job> jobs;
  std::vector<Launch> launches;
  std::vector<Block> blocks;
  std::vector<std::string> deleted_blocks;
  std::vector<Run> runs;
  std::vector<Reservation> reservations;
  std::vector<std::string> deleted_reservations;
  std::vector<ItemStatus> statuses;
  std::vector<ServiceAction> services;
  std::vector<Count> counts;
  std::vector<Usage> usages;
  std::vector<Event> events;
  std::vector<Receipt> receipts;

  bool empty() const;
};

// The options that describe a site, and the text of every file that they led to.
struct SiteFiles {
  struct File {
    std::string path;  // or a built-in's name, or a formula
    std::string name;  // in messages
    std::string text;

    bool operator==(const File&) const = default;
  };

  std::vector<std::string> machines;  // [NAME=]MACHINE
  std::string resources;
  std::string config;
  std::vector<File> files;

  bool operator==(const SiteFiles&) const = default;
};

}  // namespace tessera::db
