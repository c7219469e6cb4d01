#include "control/scheduler/blocks.h"

#include <algorithm>
#include <cctype>
#include <csignal>

#include "control/protocol/failure.h"
#include "hw/text/words.h"

namespace tessera::scheduler {
namespace {

using enum db::BlockState;

constexpr std::string_view kJobBlock = "job-";
constexpr std::size_t kLongestBlockName = 32;

void check_block_name(std::string_view name) {
  const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  if (name.empty() || name.size() > kLongestBlockName || !std::ranges::all_of(name, allowed)) {
    throw BadInput("a block's name is 1 to {} letters, digits, '_' and '-', not '{}'", kLongestBlockName,
                   name);
  }
  if (name.starts_with(kJobBlock) && name.find_first_not_of("0123456789-", kJobBlock.size()) == name.npos) {
    throw BadInput("names such as {} are kept for the blocks of jobs", name);
  }
}

// Why an operator cannot have this block now; empty if nothing is in the way.
std::string obstacle_to(const Block& block, const partition::View& view, Time now) {
  const System& system = *block.system;
  for (const auto& [name, reservation] : system.reservations) {
    const bool for_operators = reservation.maintenance && reservation.start_time <= now;
    if (!for_operators && system.clash(reservation.hardware, block.hardware))
      return "it overlaps the reservation " + name;
  }
  partition::State state = system.state();
  state.healthy =
      system.health(system.statuses(), {db::Status::drained});  // a software failure stops no boot
  if (system.engine.available(block.hardware, state)) {         // but a reload may have recabled it
    partition::Request request = partition::Request::parse(block.request);
    request.exclude.clear();  // or removed those nodes
    return system.engine.check(system.engine.prepare(request, view), block.hardware, state).value_or("");
  }
  for (const Block* holder : system.holders()) {
    if (system.clash(holder->hardware, block.hardware)) return "it overlaps the block " + holder->name;
  }
  for (const hw::Things* things : {&block.hardware.units, &block.hardware.wires, &block.hardware.needs}) {
    for (const hw::Thing thing : *things) {
      if (!state.healthy.test(thing)) return system.machine().name_of(thing) + " is not available";
    }
  }
  return "a resource that it asks for is used up";
}

}  // namespace

void Blocks::restore(db::Snapshot& snapshot) {
  for (db::Block& record : snapshot.blocks) {
    Block& block = blocks_[record.name] = Block{record};
    try {
      block.system = &systems_[site_.partition(block.partition).machine];
      block.hardware = block.system->restore(block.claim);
    } catch (const BadInput& problem) {
      throw BadInput("the block {}{} would lose its hardware: {}", block.name,
                     block.job ? " of job " + block.job.text() : "", problem.what());
    }
    if (block.state != free) block.system->hold(block);
    if (block.state == booting) booting_.insert(block.name);
  }
  last_run_ = snapshot.last_run;
  for (db::Run& run : snapshot.runs) {
    named(run.block).runs.insert(run.id);
    runs_[run.id] = run;
  }
}

Block& Blocks::named(const std::string& name) {
  const auto found = blocks_.find(name);
  if (found == blocks_.end()) throw BadInput("there is no block '{}'", name);
  return found->second;
}

Block& Blocks::usable(const std::string& name, const Caller& caller) {
  Block& block = named(name);
  const bool listed =
      block.owner.uid == caller.owner.uid || std::ranges::count(block.users, caller.owner.name) != 0;
  if (!listed && !caller.is_operator)
    throw Refusal(kFailed, "the block {} belongs to {}", name, block.owner.name);
  return block;
}

Block& Blocks::define(Block block) {
  check_block_name(block.name);
  if (blocks_.contains(block.name)) throw BadInput("the block {} exists already", block.name);
  journal_.note("block", block.name, "created by {} on {}", block.owner.name, block.claim.nodes);
  changed_.insert(block.name);
  return blocks_[block.name] = block;
}

// Blocks may be defined overlapping, but an operator who creates two wants to boot both. So this looks first
// where nothing is defined, then where nothing is held, and only then anywhere.
Block& Blocks::create(const std::string& name, const Ask& ask, const Caller& caller,
                      std::vector<std::string> users) {
  System& system = *ask.system;
  partition::State undefined = system.state();
  for (const auto& [other, block] : blocks_) {
    if (block.system == &system && block.state == free) system.engine.take(block.hardware, undefined);
  }
  for (const auto& [other, reservation] : system.reservations) reservation.close(undefined);
  partition::State unheld = system.engine.empty_state();
  unheld.healthy = system.state().healthy;
  for (const partition::State* state :
       {&std::as_const(undefined), &system.state(), &std::as_const(unheld), &system.engine.empty_state()}) {
    const partition::Claim* found = system.engine.find(ask.demand, *state);
    if (found == nullptr) continue;
    Block block{{name, ask.partition->name, ask.text, caller.owner, std::move(users)}, &system, *found};
    if (const auto fault = system.engine.check(ask.demand, block.hardware, *state)) {
      throw Refusal(kFailed, "the checker refused the block: {}", *fault);
    }
    block.claim = system.record(block.hardware);
    return define(std::move(block));
  }
  throw Refusal(kWait, "the search for such a block reached its bound");
}

Block& Blocks::copy(const std::string& name, const Block& original, const Caller& caller) {
  Block block{{name, original.partition, original.request, caller.owner, original.users},
              original.system,
              original.hardware};
  block.claim = original.claim;
  return define(std::move(block));
}

void Blocks::allocate(Block& block) {
  if (block.state == terminating || (block.state != free && !block.booked)) {
    throw Refusal(kWait, "the block {} is {}", block.name,
                  block.job ? "in use by job " + block.job.text() : "terminating");
  }
  if (block.state != free) return;
  const std::string obstacle = obstacle_to(block, site_.partition(block.partition).view, journal_.now);
  if (!obstacle.empty()) {
    throw Refusal(kWait, "the block {} cannot be allocated: {}", block.name, obstacle);
  }
  block.booked = true;
  block.until = db::kForever;
  block.system->hold(block);
  move(block, allocated);
}

void Blocks::boot(Block& block) {
  allocate(block);
  if (block.state != allocated) return;
  block.ready_time = journal_.now + site_.partition(block.partition).boot_time;
  move(block, booting);
  booting_.insert(block.name);
  finish_boots();
}

void Blocks::finish_boots() {
  std::erase_if(booting_, [&](const std::string& name) {
    Block& block = named(name);
    if (block.ready_time <= journal_.now) move(block, initialized);
    return block.state != booting;
  });
}

Time Blocks::next_boot() const {
  Time next = db::kForever;
  for (const std::string& name : booting_) next = std::min(next, blocks_.at(name).ready_time);
  return next;
}

void Blocks::erase(Block& block) {
  if (block.state != free) {
    throw Refusal(kFailed, "the block {} is {}; only a free one can be deleted", block.name,
                  name_of(block.state));
  }
  if (!block.transient) journal_.note("block", block.name, "deleted");
  blocks_.erase(*changed_.insert(block.name).first);
}

void Blocks::terminate(Block& block, std::string_view why) {
  if (block.state == free || block.state == terminating) return;
  if (!why.empty() && !block.transient) journal_.note("block", block.name, "being freed: {}", why);
  booting_.erase(block.name);
  move(block, terminating);
  for (const std::uint32_t id : block.runs)
    journal_.changes.signals.push_back({runs_.at(id).process, SIGKILL});
  free_if_idle(block);
}

void Blocks::free_if_idle(Block& block) {
  if (block.state != terminating || block.job || !block.runs.empty()) return;
  block.system->release(block);
  block.booked = false;
  clear_software_failures(block);
  move(block, free);
  if (block.transient) erase(block);
}

void Blocks::clear_software_failures(const Block& block) {
  System& system = *block.system;
  std::vector<std::string> cleared;
  for (const auto& [location, item] : system.statuses()) {
    if (item.status == db::Status::failure &&
        !system.machine().health({&location, 1}).all(block.hardware.units)) {
      cleared.push_back(location);
    }
  }
  if (cleared.empty()) return;
  System::Statuses statuses = system.statuses();
  for (const std::string& location : cleared) {
    statuses.erase(location);
    journal_.changes.records.statuses.push_back({system.name(), location});
    journal_.note("hardware", location, "available: its block {} was freed", block.name);
  }
  system.set_statuses(std::move(statuses));
}

void Blocks::move(Block& block, db::BlockState state) {
  block.state = state;
  changed_.insert(block.name);
  if (!block.transient) journal_.note("block", block.name, "{}", name_of(state));
}

Block& Blocks::make_for(const db::Job& job, const Ask& ask, const partition::Claim& claim) {
  const std::string name = fmt::format("{}{}-{}-{}", kJobBlock, job.id.number, job.id.step, job.attempt + 1);
  Block& block = blocks_[name] = Block{{name, job.partition, job.request, job.owner}, ask.system, claim};
  block.transient = true;
  block.claim = ask.system->record(claim);
  return block;
}

// Also called for each running job after a restart, since `until` and `tenant` are not stored.
void Blocks::enter(Block& block, const db::Job& job) {
  if (!block.booked) {
    if (block.state != free) block.system->release(block);
    const Time boot_time = site_.partition(block.partition).boot_time;
    block.until = job.time_limit == 0 ? db::kForever : job.start_time + boot_time + job.time_limit;
    block.system->hold(block);
  }
  if (block.state == free) move(block, initialized);  // the job's supervisor waits out the boot
  if (std::exchange(block.job, job.id) != job.id) changed_.insert(block.name);
  block.tenant = job.owner.uid;
}

void Blocks::leave(Block& block) {
  block.job = {};
  block.tenant.reset();
  changed_.insert(block.name);
  if (block.state == terminating) {
    free_if_idle(block);
  } else if (!block.booked) {
    terminate(block, "");
  }
}

void Blocks::write_changes() {
  db::Batch& records = journal_.changes.records;
  for (const std::string& name : std::exchange(changed_, {})) {
    if (const auto found = blocks_.find(name); found != blocks_.end()) {
      records.blocks.push_back(found->second);
    } else {
      records.deleted_blocks.push_back(name);
    }
  }
}

}  // namespace tessera::scheduler
