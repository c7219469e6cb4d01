"""Debian's Slurm beside Tessera, on the same trees of 18-node leaves, in a private network.

Three things flatter Slurm: it has no slurmd to tell, it authenticates nobody, and it does not sync before it answers.
Its library is called from C, and Tessera's socket from Python. Tessera runs twice: with its state on the disk, where
each answer waits for a sync, and in memory, where a sync costs nothing.
"""
import contextlib
import random
import re
import sqlite3
import statistics
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from harness import BUILD, SOURCE, Site
from hosts import Network, obstacle
from real_slurm import Slurm
from wire import Wire, frame, pb

LEAF = 18
LOOP = 100
TURNS = 500  # commits in a row, which take seconds on a slow disk
SCRIPT = "#!/bin/sh\ntrue\n"
SUBMISSION = [["live_jobs", "launches", "receipts"]]
ALLOCATION = [["live_jobs", "blocks", "usage", "events", "receipts"],
              ["ended_jobs", "-live_jobs", "-blocks", "usage", "events", "receipts"]]
ROW = "{:<36}{:>10}{:>20}{:>20}{:>8}  {}"


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def names(first: int, count: int) -> str:
    return f"n[{first:05}-{first + count - 1:05}]"


def tree(nodes: int) -> str:
    leaves = nodes // LEAF
    lines = [f"SwitchName=leaf{i} Nodes={names(i * LEAF, LEAF)}" for i in range(leaves)]
    lines += [f"SwitchName=spine{i} Switches=leaf[{i * 16}-{i * 16 + 15}]" for i in range(leaves // 16)]
    return "\n".join([*lines, f"SwitchName=root Switches=spine[0-{leaves // 16 - 1}]\n"])


def busy_half(nodes: int) -> str:
    """In the first three quarters of the leaves, 6 to 18 nodes."""
    draw = random.Random(1)
    return ",".join(names(leaf * LEAF, draw.randint(6, LEAF)) for leaf in range(nodes // LEAF * 3 // 4))


def resident_mib(pid: int) -> float:
    return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def report(what: str, ours: list[float], slurms: float, unit: str, target: float, note: str = "") -> None:
    """A ratio says how many times better Tessera is."""
    def cell(figure: float) -> str:
        return f"{figure:,.{0 if figure > 100 else 1}f}{unit}"

    cells = [f"{cell(figure)} {figure / slurms if unit == '/s' else slurms / figure:6.1f}x" for figure in ours]
    print(ROW.format(what, cell(slurms), *cells, f"{target}x", note).rstrip(), flush=True)


def framed(**action: object) -> bytes:
    return frame(pb.Request(token=random.getrandbits(64), **action))


def checked(body: bytes) -> Any:
    reply = pb.Reply.FromString(body)
    assert not reply.HasField("failure"), reply.failure.message
    return reply


class Connection(Wire):
    """Tessera's counterpart of peers/libslurm_client.c. It returns jobs a second."""

    def exchange(self, request: bytes) -> bytes:
        self.socket.sendall(request)
        return self.body()

    def submit(self, count: int, pipelined: bool = False) -> float:
        launch = {"script": SCRIPT.encode(), "directory": b"/", "environment": [b"PATH=/usr/bin:/bin"]}
        job = {"name": "bench", "steps": [{"request": "-N1", "hold": True, "launch": launch}]}
        frames = [framed(submit=job) for _ in range(count)]
        start = time.perf_counter()
        if pipelined:
            threading.Thread(target=self.socket.sendall, args=[b"".join(frames)]).start()
        replies = [self.body() if pipelined else self.exchange(each) for each in frames]
        seconds = time.perf_counter() - start
        assert len({checked(reply).submitted.id for reply in replies}) == count
        return count / seconds

    def allocation(self, request: str) -> bytes:
        return framed(submit={"name": "bench", "attached": True, "steps": [{"request": request}]})

    def allocate(self, request: bytes) -> int:
        job = checked(self.exchange(request)).submitted
        assert job.started
        return int(job.id)

    def cycle(self, count: int, nodes: int) -> float:
        """Ids are consecutive, so the frames can be made before the clock starts."""
        first = self.allocate(self.allocation(f"-N{nodes}"))
        frames = [each for job in range(first, first + count)
                  for each in (framed(finish={"id": job}), self.allocation(f"-N{nodes}"))]
        start = time.perf_counter()
        replies = [self.exchange(each) for each in frames]
        seconds = time.perf_counter() - start
        assert sum(checked(reply).submitted.started for reply in replies) == count
        checked(self.exchange(framed(finish={"id": first + count})))
        return count / seconds


def sqlite_rate(site: Any, commits: list[list[str]]) -> float:
    """The disk's limit: rounds a second of bare SQLite, writing again the daemon's newest rows in a copy of its file.

    Each commit is a list of tables, to which a row is added or, after a minus, from which one is deleted.
    """
    site.run("rm -f bare.db*; tessera backup bare.db")
    database = sqlite3.connect(site.folder / "bare.db", isolation_level=None)
    database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")
    newest = {table: database.execute(f"SELECT * FROM {table} ORDER BY 1 DESC").fetchone()
              for commit in commits for table in commit if table[0] != "-"}
    start = time.perf_counter()
    for key in range(1 << 50, (1 << 50) + TURNS):
        for commit in commits:
            database.execute("BEGIN")
            for table in commit:
                if table[0] == "-":
                    column = "name" if table == "-blocks" else "key"
                    database.execute(f"DELETE FROM {table[1:]} WHERE {column} = ?", [key])
                else:
                    first, *rest = newest[table]
                    row = [first if table == "usage" else key if table != "events" else None, *rest]
                    database.execute(f"REPLACE INTO {table} VALUES ({','.join('?' * len(row))})", row)
            database.execute("COMMIT")
    return TURNS / (time.perf_counter() - start)


def loop_rate(site: Any, command: str) -> float:
    return LOOP / seconds_of(lambda: site.run(f"set -e; for i in {{1..{LOOP}}}; do {command}; done"))


def listing_milliseconds(site: Any, command: str) -> float:
    assert int(site.out(f"{command} | wc -l")) > 10_000
    return 1000 * statistics.median(seconds_of(lambda: site.run(f"{command} >/dev/null")) for _ in range(5))


class Contest:
    """A slurmctld and a tesserad for each site, on the same machine, which are asked the same things in turn."""

    def __init__(self, network: Any, sites: list[Any], nodes: int, port: int) -> None:
        self.sites = sites
        self.nodes = nodes
        self.client = network.folder / "libslurm_client"
        self.front = sites[0]
        self.slurm = Slurm(network, self.front.folder / "slurm", names(0, nodes), tree(nodes), "MaxJobCount=99999",
                           port)
        self.front.env.update(self.slurm.env)
        self.front.run(f"salloc --no-shell --immediate --nodelist={busy_half(nodes)}")
        for site in sites:
            site.write("job.sh", SCRIPT)
            site.up(f"--machine {self.slurm.folder}/topology.conf")
            site.run(f"tessera submit --nodelist={busy_half(nodes)} -- sleep 1000")
        self.daemons = [Connection(site) for site in sites]

    def libslurm_rate(self, action: str, count: int, nodes: int = 1) -> float:
        return count / float(self.front.out(f"{self.client} {action} {count} {nodes}"))

    def allocate_and_release(self, target: float) -> None:
        """Without slurmd, a node that Slurm releases never comes back. So it gets few turns."""
        for size, turns in (1, 50), (18, 10):
            report(f"allocate and release -N{size}", [daemon.cycle(TURNS // 2, size) for daemon in self.daemons],
                   self.libslurm_rate("cycle", turns, size), "/s", target,
                   f"bare SQLite, the same rows: {sqlite_rate(self.front, ALLOCATION):,.0f}/s")

    def submit(self) -> None:
        report("held submissions, shell loop",
               [loop_rate(site, "tessera submit --hold -N1 job.sh") for site in self.sites],
               loop_rate(self.front, "sbatch --hold -N1 job.sh"), "/s", 2.5,
               f"/bin/true: {loop_rate(self.front, '/bin/true'):,.0f}/s")
        self.held_rate = self.libslurm_rate("submit", TURNS)
        report("held submissions, one at a time", [daemon.submit(TURNS) for daemon in self.daemons], self.held_rate,
               "/s", 5, f"bare SQLite, the same rows: {sqlite_rate(self.front, SUBMISSION):,.0f}/s")

    def queue(self, count: int) -> None:
        self.libslurm_rate("submit", count)
        for daemon in self.daemons:
            daemon.submit(count, pipelined=True)

    def deep_queue(self) -> None:
        self.queue(5000 - LOOP - TURNS)
        report("memory with 5,000 queued", [resident_mib(site.daemon_pid()) for site in self.sites],
               resident_mib(self.slurm.controller.pid), " MiB", 2)
        self.queue(5000)
        slurms = listing_milliseconds(self.front, "squeue")
        for name, command in ("queue", "tessera queue"), ("squeue", f"{BUILD}/libexec/tessera/slurm/squeue"):
            report(f"list 10,000 queued, by our {name}", [listing_milliseconds(site, command) for site in self.sites],
                   slurms, " ms", 2)

    def run(self, allocation_target: float, deep: bool) -> None:
        heading = ROW.format(f"{self.nodes:,} nodes, half full", "Slurm", "Tessera on disk", "in memory", "target", "")
        print("\n" + heading.rstrip())
        self.allocate_and_release(allocation_target)
        self.submit()
        if deep:
            self.deep_queue()
        report("held submissions, pipelined", [daemon.submit(30_000, pipelined=True) for daemon in self.daemons],
               self.held_rate, "/s", 50, "libslurm cannot pipeline")
        self.slurm.controller.kill()


@contextlib.contextmanager
def site_in(folder: str) -> Iterator[Any]:
    with tempfile.TemporaryDirectory(dir=folder) as scratch, Site(scratch) as site:
        yield site


def main() -> None:
    if reason := obstacle():
        print(f"skipped: {reason}")
        return
    with site_in("/tmp") as tools, Network(tools.folder) as network:
        tools.run(f"cc -O2 -o libslurm_client {SOURCE}/tests/bench/peers/libslurm_client.c -lslurm")
        print(tools.out("echo $(tessera --version) beside $(/usr/sbin/slurmctld -V)"), end="")
        for nodes, allocation_target, port in (1152, 8, 6817), (18_432, 50, 6917):
            with site_in("/var/tmp") as on_disk, site_in("/dev/shm") as in_memory:
                Contest(network, [on_disk, in_memory], nodes, port).run(allocation_target, deep=nodes > 10_000)


if __name__ == "__main__":
    main()
