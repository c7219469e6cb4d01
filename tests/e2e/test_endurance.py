"""The daemon's memory follows its queue, not its history."""
import os
import re
from pathlib import Path

import pytest

from harness import SANITIZED
from wire import Wire, frame, pb, submission

JOBS = int(os.environ.get("TESSERA_JOBS", 20_000))
BATCH = 100


def memory_of(pid):
    return int(re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def ask_all(wire, requests):
    wire.socket.sendall(b"".join(map(frame, requests)))
    replies = [wire.receive() for _ in requests]
    assert not any(reply.HasField("failure") for reply in replies)
    return replies


@pytest.mark.skipif(bool(SANITIZED), reason="a sanitizer keeps freed memory")
def test_memory_stays_flat(site):
    """Each job is placed, stored and ended. One in a hundred is a process; the others are attached, as srun's are."""
    site.up("--machine nvl72:64")
    attached = [pb.Request(submit=pb.Submit(attached=True, steps=[pb.Step(request=f"-N{1 + i % 12}")]), token=1 + i)
                for i in range(BATCH - 1)]
    process = pb.Request(submit=submission(request="-N18"))
    samples = []
    with Wire(site) as wire:
        for batch in range(JOBS // BATCH):
            *others, last = [reply.submitted for reply in ask_all(wire, [*attached, process])]
            assert all(job.started for job in others)
            ask_all(wire, [pb.Request(finish=pb.Finish(id=job.id)) for job in others])
            assert wire.call(wait=pb.Wait(job=str(last.id))).jobs.jobs[0].state == "completed"
            if (batch + 1) % (JOBS // BATCH // 10) == 0:
                samples.append(memory_of(site.daemon_pid()))
    print(f"{last.id} jobs; MiB after each tenth:", *(f"{sample:.1f}" for sample in samples))
    assert last.id == JOBS and samples[-1] < samples[4] + 1
