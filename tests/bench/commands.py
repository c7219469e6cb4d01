"""Times each command as a user types it: on a small site, a large one, and one ten times as large."""
import contextlib
import statistics
import subprocess
import tempfile
import time

from harness import BUILD, Site
from wire import Wire, pb, submission

# NVL72 racks beside Sequoia; jobs in the queue, and as many again in the history.
SCALES = [(8, 100), (102, 10_000), (1024, 100_000)]
COMMANDS = [
    "/bin/true", "tessera submit --hold -N4 -- true", "llsubmit job.ll", "tessera hold {last}", "tessera wait 1",
    "tessera queue", "tessera queue --json", "tessera queue {last}", "llq", "squeue", "sinfo",
    "tessera history", "tessera history 1", "tessera history --user nobody", "tessera why {last}", "tessera events",
    "tessera show", "tessera block list", "tessera hw list", "tessera hw list --status error",
    "tessera hw show gb001", "tessera hw set R00-M0-N00 drained", "llbgstatus",
    "tessera hw query 'SELECT state, count(*) FROM jobs GROUP BY 1'", "tessera reload", "tessera audit",
    "tessera place --machine nvl72:{racks} -N18", "tessera check nvl72:{racks}",
]


def fill(site, racks, jobs):
    """A long history, a machine whose racks are each partly busy, and a queue that must wait."""
    def stream(wire, requests):
        for start in range(0, len(requests), 1000):
            for request in requests[start:start + 1000]:
                wire.send(submit=request)
            assert all(wire.receive().submitted.id for _ in requests[start:start + 1000])

    with Wire(site) as wire:
        stream(wire, [submission(request="-N1", hold=True)] * jobs)
        wire.call(steer=pb.Steer(all=True))
        for rack in range(racks):
            wire.call(change_block=pb.ChangeBlock(name=f"b{rack}", request="-N12"))
            wire.call(change_block=pb.ChangeBlock(name=f"b{rack}", action=pb.ChangeBlock.BOOT))
        stream(wire, [submission(request=f"-N{7 + i % 12}", time_limit=60 * (1 + i % 97)) for i in range(jobs)])


def milliseconds(site, command):
    times = []
    while len(times) < 3 or sum(times) < 0.3:
        start = time.perf_counter()
        done = subprocess.run(["sh", "-c", command], cwd=site.folder, env=site.env, stdout=subprocess.DEVNULL,
                              stderr=subprocess.PIPE)
        times.append(time.perf_counter() - start)
        assert done.returncode == 0 or "wait" in command, (command, done.stderr)
    return 1000 * statistics.median(times)


def restart(site):
    site.crash()
    start = time.perf_counter()
    site.up()
    return 1000 * (time.perf_counter() - start)


def measure(racks, jobs):
    with tempfile.TemporaryDirectory() as folder, Site(folder) as site, contextlib.ExitStack() as stack:
        site.env["PATH"] += f":{BUILD}/libexec/tessera/slurm"
        site.write("job.ll", "# @ job_type = bluegene\n# @ bg_size = 512\n# @ hold = user\n# @ queue\ntrue\n")
        site.up(f"--machine gpu=nvl72:{racks} --machine sequoia")
        stack.callback(site.run, "tessera down; rm -r state")
        fill(site, racks, jobs)
        first = site.json("tessera hw query \"SELECT min(location) FROM hardware WHERE machine = 'gpu'\"")["rows"][0][0]
        results = {command: milliseconds(site, command.format(racks=racks, last=2 * jobs).replace("gb001", first))
                   for command in COMMANDS}
        return {**results, "restart after SIGKILL": statistics.median(restart(site) for _ in range(3))}


columns = [measure(*scale) for scale in SCALES]
print(f"{'milliseconds, with jobs queued and as many ended:':<64}", *(f"{jobs:>8}" for _, jobs in SCALES), "  growth")
for name in columns[0]:
    print(f"{name:<64}", *(f"{column[name]:8.1f}" for column in columns), f"{columns[2][name] / columns[1][name]:8.1f}")
