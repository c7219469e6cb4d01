"""plant_bugs.py BUILD [COUNT]: builds the simulation with one bug at a time, and fails unless it finds each."""
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
SEEDS = 36

# What goes wrong; in which file; the right text and the wrong one.
BUGS = [
    ("a repair leaves the hardware unusable", "control/scheduler/system.cpp",
     "state_.healthy = placeable(statuses_);", "if (!statuses_.empty()) state_.healthy = placeable(statuses_);"),
    ("a restart forgets the cables of a block", "control/scheduler/system.cpp",
     "things(named.wires, true)", "hw::Things()"),
    ("a restart forgets what blocks have charged", "control/scheduler/system.cpp",
     "charge : named.charges", "charge : std::vector<std::string>()"),
    ("a fault spares blocks that only need the item", "control/scheduler/maintenance.cpp",
     "!system.engine.works(block->hardware, working)", "!working.all(block->hardware.units)"),
    ("a cancellation of a running job is not stored", "control/scheduler/jobs.cpp",
     "set_alarm(job, 0);\n  touch(job);", "set_alarm(job, 0);"),
    ("a job never hears that its dependency has ended", "control/scheduler/jobs.cpp",
     "  tell_dependents(ended);", ""),
    ("an operator's hold is ignored", "control/scheduler/jobs.cpp",
     "job.user_hold || job.system_hold", "job.user_hold"),
    ("a block is freed under its runs", "control/scheduler/blocks.cpp",
     "block.job || !block.runs.empty()) return;", "block.job) return;"),
    ("a restart reuses the ids of ended jobs", "db/reader.cpp",
     'highest("key", "ended_jobs")', "std::int64_t{0}"),
    ("the store drops changes of status", "db/store.cpp", "put_all(to.status, batch.statuses);", ""),
]


def found(build, scratch, path, right, wrong):
    """The simulation's first complaint. The changed object is linked first, so it replaces the library's."""
    (scratch / "planted.cpp").write_text((SOURCE / path).read_text().replace(right, wrong))
    commands = subprocess.check_output(["ninja", "-t", "commands", "simulate"], cwd=build, text=True).splitlines()
    folder = f"{Path(path).parent}/CMakeFiles/"
    compiler = shlex.split(next(line for line in commands if f"-o {folder}" in line and " -c " in line))
    subprocess.run([*compiler[:compiler.index("-MD")], "-w", "-O0", "-c", scratch / "planted.cpp", "-o",
                    scratch / "planted.o"], cwd=build, check=True)
    subprocess.run(commands[-1].replace("-o tests/simulate", f"-o {scratch}/simulate {scratch}/planted.o"),
                   shell=True, cwd=build, check=True)
    for seed in range(0, SEEDS, 2):
        done = subprocess.run([scratch / "simulate", str(seed), "2"], capture_output=True, text=True)
        if done.stdout.startswith("violation"):
            return done.stdout.splitlines()[0]
    return None


stale = [name for name, path, right, _ in BUGS if (SOURCE / path).read_text().count(right) != 1]
assert not stale, f"the source has changed; plant these again: {stale}"
missed = 0
for name, *bug in BUGS[:int(sys.argv[2]) if len(sys.argv) > 2 else None]:
    with tempfile.TemporaryDirectory() as directory:
        complaint = found(sys.argv[1], Path(directory), *bug)
    print(f"{name}\n  {complaint or 'NOT FOUND'}", flush=True)
    missed += complaint is None
sys.exit(missed)
