"""Whatever dies, nothing that was acknowledged is lost, and nothing happens twice."""
import collections
import contextlib
import itertools
import os
import random
import re
import resource
import signal
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import alive, eventually, kill_and_wait
from wire import Wire, insist, pb, submission

KILLS = int(os.environ.get("TESSERA_KILLS", 20))


def waiting_job(site, status, request="--bg-size 512"):
    """A running job that exits with this status once the file `go` exists: its id and its process."""
    site.write("waits", f"echo $$ >> pid$TESSERA_JOB_ID; until [ -e go ]; do sleep 0.05; done; exit {status}")
    number = site.submit(f"{request} -- sh waits")
    return number, int(eventually(lambda: site.read(f"pid{number}")))


def parent_of(pid):
    with open(f"/proc/{pid}/stat") as stat:
        return int(stat.read().rpartition(") ")[2].split()[1])


def free_nodes(site):
    return site.json("tessera show")["partitions"][0]["free_nodes"]


class Load:
    """Clients of every kind, each of which notes what it was told is done."""

    def __init__(self, site):
        self.site = site
        self.over = threading.Event()
        self.jobs = {}  # by id: the name, and the exit status if it runs
        self.blocks, self.reservations, self.statuses = set(), set(), {}

    def ask(self, **request):
        reply = insist(self.site, **request)
        assert not reply.HasField("failure"), reply.failure.message
        return reply

    def rounds(self):
        return itertools.takewhile(lambda _: not self.over.wait(0.004), itertools.count())

    def note_job(self, job, status=None):
        number = self.ask(submit=job).submitted.id
        assert number not in self.jobs
        self.jobs[number] = job.name, status
        return str(number)

    def hold_jobs(self):
        for i in self.rounds():
            number = self.note_job(submission(name=f"held{i}", request="-p ghc -N2", hold=True))
            if i % 8:
                self.ask(steer=pb.Steer(jobs=[number]))

    def run_jobs(self, request):
        for i in self.rounds():
            job = submission("sh", "-c", f"echo $TESSERA_JOB_ID >> starts; sleep 0.0{i % 5}; exit {i % 100}",
                             name=f"{request}/{i}", request=request, directory=self.site.folder, time_limit=600)
            self.ask(wait=pb.Wait(job=self.note_job(job, i % 100)))

    def operate(self):
        for i in self.rounds():
            if i < 2000:
                self.ask(change_block=pb.ChangeBlock(name=f"b{i}", request="-p ghc -N2"))
                self.blocks.add(f"b{i}")
            if i < 500:
                start = int(time.time()) + 86400 + 1000 * i
                self.ask(reserve=pb.Reserve(name=f"r{i}", request="-p ghc -N4", start_time=start, duration=60))
                self.reservations.add(f"r{i}")
            node = f"gb{i % 18 + 1:03}"
            self.ask(set_status=pb.SetStatus(locations=[node], status="drained", reason=str(i)))
            self.statuses[node] = str(i)


def test_sigkill_under_load_loses_nothing(site):
    site.up("--machine bgq:1x1x2x2 --machine ghc=ghc:4x4 --machine gpu=nvl72")
    load = Load(site)
    dice = random.Random(1)
    with ThreadPoolExecutor(6) as pool:
        clients = [pool.submit(load.hold_jobs), pool.submit(load.operate)]
        clients += [pool.submit(load.run_jobs, request)
                    for request in ["--bg-size 1024", "--bg-size 2048", "-p ghc -N9", "-p gpu -N20"]]
        try:
            for _ in range(KILLS):
                time.sleep(dice.uniform(0, 0.1))
                site.crash()
                site.up()
        finally:
            load.over.set()
        for client in clients:
            client.result()

    stored = load.ask(list_jobs=pb.ListJobs(which=pb.ListJobs.ALL)).jobs.jobs
    assert {job.state for job in stored} <= {"held", "cancelled", "completed", "failed"}
    assert {job.id: (job.name, job.exit_status if job.HasField("exit_status") else None) for job in stored} == load.jobs
    ran = [str(number) for number, (_, status) in load.jobs.items() if status is not None]
    assert ran and collections.Counter(site.read("starts").split()) == collections.Counter(ran)
    assert {block.name for block in load.ask(list_blocks={}).blocks.blocks} == load.blocks
    assert {each.name for each in load.ask(list_reservations={}).reservations.reservations} == load.reservations
    drained = load.ask(list_hardware=pb.ListHardware(statuses=["drained"])).hardware.items
    assert {item.location: item.reason for item in drained} == load.statuses
    site.run("tessera audit")
    print(f"{KILLS} kills, {len(stored)} jobs of which {len(ran)} ran, nothing lost")


def test_the_reply_follows_the_sync(site):
    """SIGKILL spares the page cache, so only the order of the system calls shows what a power cut would do."""
    daemon = site.start("strace -f -o calls -y -e trace=fsync,fdatasync,sendmsg,sendto,recvmsg,recvfrom tesserad")
    for _ in range(5):
        insist(site, submit=submission(request="--bg-size 512", hold=True))
    site.crash()
    daemon.wait()
    letters = "".join("S" if "sync(" in line and "tessera.db-wal" in line else "A" if " send" in line else
                      "Q" if re.search(r" recv.* = [1-9]", line) else "" for line in site.read("calls").splitlines())
    assert re.fullmatch("S*(QS+A){5}", letters)


def test_a_running_job_is_adopted(fermi):
    number, pid = waiting_job(fermi, 7)
    fermi.crash()
    fermi.up()
    assert alive(pid) and fermi.job(number)["state"] == "running" and free_nodes(fermi) == 10240 - 512
    fermi.run(f"touch go; tessera wait {number}", status=7)
    assert fermi.read(f"pid{number}") == f"{pid}\n"


def test_an_adopted_job_can_be_cancelled(fermi):
    number, pid = waiting_job(fermi, 0)
    fermi.run(f"tessera down; tessera up; tessera cancel {number}; tessera wait {number}", status=143)
    assert not alive(pid) and fermi.job(number)["state"] == "cancelled"


def test_a_job_that_ended_meanwhile_has_its_true_status(fermi):
    number, pid = waiting_job(fermi, 42)
    supervisor = parent_of(pid)
    fermi.crash()
    fermi.write("go", "")
    eventually(lambda: not alive(supervisor))
    fermi.up()
    job = fermi.job(number)
    assert (job["state"], job["exit_status"], free_nodes(fermi)) == ("failed", 42, 10240)


def test_the_time_limit_holds_with_no_daemon(fermi):
    number, pid = waiting_job(fermi, 0, "--bg-size 512 --time 0:02")
    fermi.crash()
    eventually(lambda: not alive(pid))
    fermi.up()
    fermi.await_state(number, "timeout")


def test_a_waiting_client_outlasts_a_restart(fermi):
    number, _ = waiting_job(fermi, 5)
    sockets = len(os.listdir(f"/proc/{fermi.daemon_pid()}/fd"))
    waiter = fermi.start(f"tessera wait {number}")
    eventually(lambda: len(os.listdir(f"/proc/{fermi.daemon_pid()}/fd")) > sockets)
    fermi.crash()
    fermi.run("tessera up; touch go")
    assert waiter.wait(30) == 5


def test_a_retried_request_takes_effect_once(fermi):
    job = submission(request="--bg-size 512", hold=True)
    with Wire(fermi) as wire:
        for retry in False, True:  # in one batch
            wire.send(token=7, retry=retry, submit=job)
        assert [wire.receive().submitted.id for _ in range(2)] == [1, 1]
    fermi.crash()
    fermi.up()
    with Wire(fermi) as wire:
        assert [wire.call(token=token, retry=True, submit=job).submitted.id for token in (7, 8)] == [1, 2]


def test_ids_are_not_reused_when_the_queue_is_empty(fermi):
    fermi.run("tessera wait $(tessera submit --parsable --bg-size 512 -- true)")
    fermi.crash()
    fermi.up()
    assert fermi.submit("--bg-size 512 -- true") == 2


def test_after_a_reboot_dead_jobs_are_lost_and_their_hardware_is_free(fermi):
    number, pid = waiting_job(fermi, 0, "--bg-size 10240")
    behind = fermi.submit("--bg-size 10240 -- true")
    supervisor = parent_of(pid)
    fermi.crash()
    kill_and_wait(supervisor)
    for attempt in (fermi.state / "attempts").iterdir():  # they were never synced
        attempt.unlink()
    with contextlib.closing(sqlite3.connect(fermi.state / "tessera.db")) as database, database:
        database.execute("UPDATE settings SET value = 'an earlier one' WHERE name = 'boot'")
    fermi.run(f"tessera up; tessera wait {behind}")
    assert fermi.job(number)["state"] == "lost" and fermi.read(f"pid{number}") == f"{pid}\n"


def test_a_killed_supervisor_takes_its_job_with_it(fermi):
    number = fermi.submit("--bg-size 512 -- sh -c 'sleep 100 & echo $PPID $! > pids; wait'")
    supervisor, child = map(int, eventually(lambda: fermi.read("pids")).split())
    os.kill(supervisor, signal.SIGKILL)
    fermi.await_state(number, "lost")
    eventually(lambda: not alive(child))


def test_a_second_daemon_is_refused(fermi):
    first = fermi.daemon_pid()
    assert "already running" in fermi.err("tesserad", status=1)
    assert fermi.daemon_pid() == first and fermi.json("tessera queue") == {"jobs": []}


def test_a_long_path_serves_as_the_state_folder(site):
    site.state = site.folder / ("long" * 50) / "state"
    site.env["TESSERA_STATE"] = str(site.state)
    site.run("tessera up && tessera wait $(tessera submit --parsable --bg-size 512 -- tessera queue)")


def test_nothing_is_acknowledged_or_started_while_the_database_cannot_be_written(fermi):
    number, pid = waiting_job(fermi, 9)
    limits = resource.prlimit(fermi.daemon_pid(), resource.RLIMIT_FSIZE, (4096, resource.RLIM_INFINITY))
    assert "nothing was changed" in fermi.err("tessera submit --bg-size 512 -- touch ran", status=1)
    fermi.run("tessera hw set R40 error", status=1)
    fermi.write("go", "")
    eventually(lambda: not alive(pid))
    assert [job["id"] for job in fermi.json("tessera queue")["jobs"]] == [number]

    resource.prlimit(fermi.daemon_pid(), resource.RLIMIT_FSIZE, limits)
    fermi.run(f"tessera wait {number}", status=9)
    assert free_nodes(fermi) == 10240 and not (fermi.folder / "ran").exists()
    fermi.run("tessera audit")


@pytest.mark.skipif(os.geteuid() != 0, reason="mounting a small disk needs root")
def test_a_full_disk_gives_a_clear_error(site):
    site.write("fill", """
        mkdir state && mount -t tmpfs -o size=2m disk state && tessera up --machine ghc:4x4 || exit
        trap 'tessera down' EXIT
        cat /dev/zero > state/ballast 2>/dev/null
        for _ in $(seq 100); do tessera submit --parsable --hold -N1 -- true >> acknowledged || break; done
        rm state/ballast
        tessera submit --parsable --hold -N1 -- true >> acknowledged
        tessera hw query --csv 'SELECT id FROM jobs' && tessera audit >/dev/null""")
    done = site.run("unshare --mount bash fill")
    assert "disk is full" in done.stderr
    assert done.stdout.split()[1:] == site.read("acknowledged").split() != []
