"""Bad, greedy and slow clients get a quick answer, and delay nobody."""
import contextlib
import resource
import struct
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import SANITIZED
from wire import Wire, frame, pb, submission

HELD = submission(request="--bg-size 512", hold=True)
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


@pytest.fixture
def capped(fermi):
    """A daemon that dies if it takes 1 GiB of memory or 30 s of processor time."""
    if not SANITIZED:  # a sanitizer maps terabytes
        resource.prlimit(fermi.daemon_pid(), resource.RLIMIT_DATA, (1 << 30, 1 << 30))
        resource.prlimit(fermi.daemon_pid(), resource.RLIMIT_CPU, (30, 30))
    yield fermi
    fermi.run("tessera queue")


def test_a_frame_past_the_limit_is_refused_before_it_is_read(capped):
    with Wire(capped) as wire:
        wire.socket.sendall(struct.pack(">I", 0xFFFFFFFF))
        assert "limit" in wire.receive().failure.message


def test_a_malformed_request_spoils_only_itself(capped):
    with Wire(capped) as wire:
        wire.socket.sendall(struct.pack(">I", 3) + b"\xff\xff\xff" + struct.pack(">I", 0))
        assert [wire.receive().failure.status for _ in range(2)] == [2, 2]
        assert wire.call(submit=HELD).submitted.id == 1


@pytest.mark.parametrize("job", [
    submission(name="x" * 2000, request="--bg-size 512"),
    submission(request="-w 'n[1-99999999][1-99999999]'"),
    submission(request="--bg-size 512 " * 500000),
    submission(request="--bg-size 512", dependency="(" * 60000),
    submission(request="--bg-size 512", preferences=["--bg-size 512"] * 65),
    submission(front_end=True, reservation="x" * 2000),
    pb.Submit(steps=[pb.Step(front_end=True, launch=pb.Launch(command=[b"true"]))] * 100001),
], ids=["name", "hostlist", "request", "nesting", "preferences", "reservation", "steps"])
def test_a_job_past_a_limit_is_refused_and_leaves_nothing(capped, job):
    with Wire(capped) as wire:
        assert wire.call(submit=job).failure.status == 2
        assert wire.call(submit=HELD).submitted.id == 1


def test_a_full_queue_refuses_until_there_is_room(site):
    site.write("site.yaml", "max_jobs: 2")
    site.up("--config site.yaml")
    submit = "tessera submit --hold --bg-size 512 -- true"
    assert "queue is full" in site.err(f"{submit} && {submit} && {submit}", status=1)
    site.run(f"tessera cancel 1 && {submit}")


def test_stalled_and_vanished_clients_delay_nobody(capped):
    listing = frame(pb.Request(list_hardware={}))
    with contextlib.ExitStack() as stack:
        for _ in range(200):  # each announces 16 MB, and stops
            stack.enter_context(Wire(capped)).socket.sendall(struct.pack(">I", 16_000_000) + b"x")
        deaf = stack.enter_context(Wire(capped))
        deaf.socket.sendall(listing * 5000)  # gigabytes of replies, never read
        for request in listing, frame(pb.Request(list_events=pb.ListEvents(after=1 << 30, wait=True))):
            with Wire(capped) as gone:
                gone.socket.sendall(request)
        capped.run("tessera wait $(tessera submit --parsable --bg-size 512 -- true)")


@pytest.mark.parametrize("statement, complaint", [
    ("DELETE FROM hardware", "only read"),
    ("SELECT 1; DELETE FROM hardware", "only read"),
    ("ATTACH 'other.db' AS other", "only read"),
    ("VACUUM INTO 'other.db'", "only read"),
    ("PRAGMA journal_mode = off", "only read"),
    ("SELECT count(*) FROM launches", "public tables"),
    ("WITH jobs AS (SELECT * FROM launches) SELECT * FROM jobs", "public tables"),
    ("SELECT zeroblob(1e9)", "too big"),
    (ENDLESS + "SELECT printf('%.*c', 1000000, 'x') FROM n", "limit"),
])
def test_a_query_only_reads_and_is_bounded_in_size(capped, statement, complaint):
    with Wire(capped) as wire:
        failure = wire.call(query=pb.Query(sql=statement)).failure
    assert failure.status == 2 and complaint in failure.message


def test_an_endless_query_is_stopped_and_delays_nobody(capped):
    with Wire(capped) as slow, Wire(capped) as other:
        slow.send(query=pb.Query(sql=ENDLESS + "SELECT count(*) FROM n"))
        assert other.call(submit=HELD).submitted.id == 1 and len(other.call(list_jobs={}).jobs.jobs) == 1
        assert "ran past the limit" in slow.receive().failure.message


def test_200_clients_at_once_each_get_their_own_answers(capped):
    def client(wire):
        name = str(id(wire))
        for _ in range(10):
            wire.send(submit=submission(name=name, request="--bg-size 512", hold=True))
        numbers = [str(wire.receive().submitted.id) for _ in range(10)]
        assert [job.name for job in wire.call(list_jobs=pb.ListJobs(jobs=numbers)).jobs.jobs] == [name] * 10
        return numbers

    with contextlib.ExitStack() as stack, ThreadPoolExecutor(200) as pool:
        wires = [stack.enter_context(Wire(capped)) for _ in range(200)]
        numbers = [int(number) for own in pool.map(client, wires) for number in own]
    assert sorted(numbers) == list(range(1, 2001))


def test_names_stay_text(capped):
    name = "=x'); DROP TABLE live_jobs; -- $(touch hit) \x1b[2J"
    capped.run('tessera wait $(tessera submit --parsable --name "$NAME" --bg-size 512 -- true)', env={"NAME": name})
    assert capped.job(1)["name"] == name.replace("\x1b", "?") and not (capped.folder / "hit").exists()
    assert "\x1b" not in capped.out("tessera history; tessera history --long; tessera hw query 'SELECT * FROM jobs'")
    assert not capped.out("tessera hw query --csv 'SELECT name FROM jobs'").splitlines()[1].lstrip('"').startswith("=")
