"""runjob beside bare mpirun for 64 ranks, and the rank table of the whole of Sequoia."""
import statistics
import tempfile
import time
from typing import Any

from harness import BUILD, Site

# With threads to spawn them, Open MPI 4.1 may miss the end of a rank that exits at once, and wait for ever.
MPIRUN = "mpirun --allow-run-as-root --oversubscribe --mca odls_base_cutoff 1000 -n 64"
TUNED = f"HWLOC_PLUGINS_PATH= {MPIRUN} --bind-to none --mca plm isolated --mca pml ob1 --mca btl self,vader"


def medians(site: Any, commands: list[str], rounds: int) -> list[float]:
    """Seconds for each command. They take turns, so that a disturbance falls on all."""
    def seconds(command: str) -> float:
        start = time.perf_counter()
        site.run(f"{command} >/dev/null")
        return time.perf_counter() - start

    return [statistics.median(times) for times in zip(*(map(seconds, commands) for _ in range(rounds)))]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, Site(scratch) as site:
        site.up("--machine fermi --machine sequoia")
        for name, request in ("b64", "-p fermi --bg-size 64"), ("all", "-p sequoia --bg-size 98304"):
            site.run(f"tessera block create {name} {request} && tessera block boot {name}")

        print(f"64 ranks, beside {site.out('mpirun --version').splitlines()[0]}; the target is under 1.10 of mpirun")
        for program, rounds in (BUILD / "libexec/tessera/examples/where_am_i", 3), ("/bin/true", 15):
            commands = [f"{start} {program}" for start in ("runjob --block b64 :", MPIRUN, TUNED)]
            ours, bare, tuned = medians(site, commands, rounds)
            print(f"  {str(program).rpartition('/')[2]:<11} runjob {ours:.3f} s   mpirun {bare:.3f} s, ratio "
                  f"{ours / bare:.2f}   mpirun with runjob's settings {tuned:.3f} s, ratio {ours / tuned:.2f}")

        print("The rank table of Sequoia at 16 ranks per node; the target is under 1 s")
        table = "runjob --block all -p 16 --dry-run"
        assert int(site.out(f"{table} | wc -l")) == 1 + 1_572_864
        forms = ["--mapping ABCDET", "--mapping TEDCBA", "--json", "--mapping map"]
        site.run(f"{table} --mapping TEDCBA | tail -n +2 | cut -d ' ' -f 2-7 >map")
        for form, seconds in zip(forms, medians(site, [f"{table} {form}" for form in forms], 3)):
            print(f"  {form:<17} {seconds:.3f} s")


if __name__ == "__main__":
    main()
