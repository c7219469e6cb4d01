"""Times what the live page and Prometheus fetch: on a small site, a large one, and one ten times as large."""
import http.client
import os
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

from harness import BUILD, Site

SCALES = [(8, 100), (102, 10_000), (1024, 100_000)]  # NVL72 racks beside Sequoia, and waiting jobs
KINDS = 50  # of request, so that no two reasons on the first page are alike
TARGETS = [
    "/", "/api/site?partition=gpu", "/api/site?partition=gpu&resource=power", "/api/site?partition=sequoia",
    "/api/queue?partition=gpu", "/api/queue?partition=gpu&from={last}", "/api/queue?partition=gpu&list=running",
    "/api/queue?user=nobody", "/api/job?name={last}", "/api/block?name=half", "/api/hardware?name=R00-M0", "/metrics",
]


def machine(racks: int) -> str:
    layers = "".join(f"  - {{nodes: 'n[{18 * rack + 1}-{18 * rack + 18}]', count: 1800}}\n" for rack in range(racks))
    return (f"name: gpu\nblock:\n  blocks: [{{block: 'r[1-{racks}]', nodes: 'n[1-{18 * racks}]'}}]\n"
            f"resources:\n- resource: power\n  mode: MODE_3\n  layers:\n{layers}")


def fill(site: Any, racks: int, jobs: int) -> int:
    """Each rack is partly booked, and nothing in the queue fits. Returns the last job's id."""
    site.run("tessera block create half -p sequoia --bg-size 49152 --bg-connectivity Torus; tessera block boot half")
    site.run(f"for b in $(seq {racks}); do tessera block create b$b -p gpu -N12 --resources power:100; "
             "tessera block boot b$b; done")
    sbatch = f"{BUILD}/libexec/tessera/slurm/sbatch --parsable -p gpu -N$((7 + k % 12)) -t $k --wrap true"
    arrays = f"{sbatch} --array=1-{jobs // KINDS - 1}"
    return int(site.out(f"for k in $(seq {KINDS}); do {sbatch}; done; "
                        f"for k in $(seq {KINDS}); do {arrays}; done").split()[-1])


def processor_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def fetch(connection: http.client.HTTPConnection, target: str) -> tuple[float, int]:
    start = time.perf_counter()
    connection.request("GET", target)
    response = connection.getresponse()
    body = response.read()
    assert response.status == 200, (target, body)
    return time.perf_counter() - start, len(body)


def measure(racks: int, jobs: int) -> list[str]:
    with tempfile.TemporaryDirectory() as folder, Site(folder) as site:
        site.write("gpu.yaml", machine(racks))
        site.up("--machine gpu.yaml --machine sequoia")
        last = fill(site, racks, jobs)
        connection = http.client.HTTPConnection(site.start("tessera web --port 0").stdout.readline().split("/")[2])
        cells = []
        for target in (each.format(last=last) for each in TARGETS):
            _, size = fetch(connection, target)
            before = processor_seconds(site.daemon_pid())
            times: list[float] = []
            while len(times) < 5 or sum(times) < 0.4:
                times.append(fetch(connection, target)[0])
            daemon = (processor_seconds(site.daemon_pid()) - before) / len(times)
            cells.append(f"{1000 * statistics.median(times):9.1f}{1000 * daemon:8.1f}{size / 1024:6.0f}")
        site.run("tessera down; rm -r state")
        return cells


if __name__ == "__main__":
    columns = [measure(racks, jobs) for racks, jobs in SCALES]
    print("Median milliseconds, the daemon's processor milliseconds, and size")
    print(f"{'nodes, waiting jobs':40}" + "".join(f"{f'{18 * racks:,}, {jobs:,}':>23}" for racks, jobs in SCALES))
    print(" " * 40 + f"{'ms':>9}{'daemon':>8}{'KiB':>6}" * len(SCALES))
    for name, *row in zip(TARGETS, *columns):
        print(f"{name:40}" + "".join(row))
