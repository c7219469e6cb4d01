"""Failing hardware hits exactly the jobs that depend on it, and a repair gives back exactly what there was."""
import json
import os
import signal

import pytest

from harness import SOURCE, alive, eventually

TREE = SOURCE / "tests/cases/slurm/tree-4x4.conf"


def running(site, request):
    number = site.submit(f"{request} -- sleep 600")
    site.await_state(number, "running")
    return number


def capacity(site):
    return [(each["free_nodes"], each["largest_job"]) for each in site.json("tessera show")["partitions"]]


def hit_by(site, location):
    impact = site.json(f"tessera hw set {location} error --dry-run")
    return sorted(int(step.split(".")[0]) for step in impact["requeued"] + impact["failed"])


def test_each_kind_of_blue_gene_hardware_hits_only_its_jobs(fermi):
    pair = running(fermi, "--bg-shape 1x1x1x2 --bg-rotate false --bg-connectivity Torus --corner R00-M0")
    left = running(fermi, "--bg-size 128 --corner R20-M0-N00")
    right = running(fermi, "--bg-size 128 --corner R20-M0-N04")
    cables = {row[0]: row[1] for row in fermi.json(
        "tessera hw query \"SELECT location, block FROM cables WHERE source = 'R00-M0'\"")["rows"]}
    assert sorted(map(bool, cables.values())) == [False, False, True]
    expected = {"R20-M0-N01-J07": [left], "R20-M0-N05": [right], "R20-M0-N08": [], "R20-M0": [left, right],
                "R20-M1": [], "R00": [pair], "R20-ID": [left, right], "R21-ID": [],
                **{cable: [pair] if block else [] for cable, block in cables.items()}}
    assert {location: hit_by(fermi, location) for location in expected} == expected
    assert [job["attempt"] for job in fermi.json("tessera queue")["jobs"]] == [1, 1, 1]


def test_a_fault_hits_a_block_that_only_passes_through(site):
    site.up("--machine bgq:1x1x1x4")
    number = running(site, "--no-requeue --bg-shape 1x1x1x2 --bg-rotate false --bg-connectivity Torus")
    midplanes = {item["location"] for item in site.json("tessera hw list --kind midplane")["items"]}
    passed = min(midplanes - set(site.job(number)["nodes"].split(",")))
    assert hit_by(site, f"{passed}-N00-J00") == []
    site.run(f"tessera hw set {passed} error")
    assert passed in site.await_state(number, "node_fail")["reason"]


def test_a_switch_hits_the_jobs_below_it(site):
    site.up(f"--machine {TREE}")
    jobs = [running(site, "-N4") for _ in range(2)]
    leaves = {item["parent"] for item in site.json("tessera hw list --kind node")["items"]}
    assert sorted(hit_by(site, leaf) for leaf in leaves) == [[], [], jobs[:1], jobs[1:]]


def test_a_job_is_requeued_elsewhere_or_fails_as_it_asked(fermi):
    tough = fermi.submit("--bg-size 512 -- sh -c 'echo started; sleep 600'")
    frail = running(fermi, "--bg-size 512 --no-requeue")
    spared = running(fermi, "--bg-size 512")
    eventually(lambda: fermi.read(f"tessera-{tough}.out"))
    broken = [fermi.job(number)["nodes"] for number in (tough, frail)]
    impact = fermi.json(f"tessera hw set {' '.join(broken)} error --reason 'a leak'")
    assert (impact["requeued"], impact["failed"]) == ([f"{tough}.0"], [f"{frail}.0"])
    assert "a leak" in fermi.await_state(frail, "node_fail")["reason"]
    eventually(lambda: fermi.read(f"tessera-{tough}.out") == "started\nstarted\n")
    assert fermi.job(tough)["nodes"] not in broken and fermi.job(spared)["attempt"] == 1
    fermi.run("tessera audit")


@pytest.mark.parametrize("machine", ["fermi", "ghc:3x3", "crow5", "nvl72", TREE], ids=str)
def test_repair_restores_exactly_the_earlier_capacity(site, machine):
    site.up(f"--machine {machine}")
    whole = capacity(site)
    items = site.json("tessera hw query 'SELECT min(location) FROM hardware GROUP BY kind'")["rows"]
    steps = []
    for (location,) in items:
        steps.append((location, capacity(site)))
        site.run(f"tessera hw set '{location}' error")
    assert capacity(site) < whole
    site.crash()
    site.up()
    for location, before in reversed(steps):
        site.run(f"tessera hw set '{location}' available")
        assert capacity(site) == before


def test_a_drain_spares_running_jobs_and_takes_no_new_one(site):
    site.up("--machine ghc:2x2")
    first = running(site, "-N4")
    second = site.submit("-N4 -- true")
    site.run("tessera hw set node0 drained")
    assert site.job(first)["state"] == "running"
    site.run(f"tessera cancel {first}; tessera wait {first}", status=143)
    assert site.job(second)["state"] == "queued"
    site.run(f"tessera hw set node0 available; tessera wait {second}")


def test_a_service_action_goes_from_open_to_closed_and_is_followed_live(fermi):
    follower = fermi.start("tessera events --follow --json")
    number = running(fermi, "--bg-size 10240")
    assert fermi.json("tessera service open R30-M1-N02 --dry-run")["impact"]["requeued"] == [f"{number}.0"]
    fermi.run("tessera service open R30-M1-N02")
    assert fermi.job(number)["state"] == "running"
    fermi.run("tessera service prepare 1")
    fermi.await_state(number, "queued")
    fermi.run("tessera service close 1", status=1)
    fermi.run("tessera down; tessera up; tessera service end 1 && tessera service close 1")
    assert fermi.await_state(number, "running")["attempt"] == 2
    told = []
    while "action 1 closed" not in told:
        told.append(json.loads(follower.stdout.readline())["text"])
    assert [text.split()[2] for text in told if text.startswith("action")] == ["opened", "prepared", "ended", "closed"]
    assert any(text.startswith("requeued") for text in told)


def test_a_requeued_nvlink_job_keeps_its_healthy_nodes(site):
    site.up("--machine nvl72")
    neighbour = running(site, "-w 'gb[127-128]'")
    number = running(site, "-N16")
    assert site.job(number)["nodes"] == "gb[129-144]"
    site.run(f"tessera cancel {neighbour}; tessera wait {neighbour}; tessera hw set gb130 error")
    eventually(lambda: site.job(number)["attempt"] == 2)
    assert site.job(number)["nodes"] == "gb[129,127,131-144]"  # the spare takes the failed node's ranks


def test_a_job_is_told_which_of_several_faults_hit_it(site):
    site.up("--machine nvl72")
    job = site.submit("-w gb020 --no-requeue -- sleep 600")
    site.run("tessera hw set gb002,gb020 error")
    assert site.await_state(job, "node_fail")["reason"] == "2 items went to status error, which stopped gb020"


@pytest.mark.parametrize("status, attempts", [(1, 2), (0, 1)])
def test_a_job_that_fails_before_it_hears_of_the_fault_is_requeued_too(fermi, status, attempts):
    fermi.write("job", f"[ -e go ] && exit; echo $PPID $$ > pids; until [ -e go ]; do sleep 0.05; done; exit {status}")
    number = fermi.submit("--bg-size 512 -- sh job")
    supervisor, script = map(int, eventually(lambda: fermi.read("pids")).split())
    os.kill(supervisor, signal.SIGSTOP)
    try:
        fermi.run(f"tessera hw set {fermi.job(number)['nodes']} error; touch go")
        eventually(lambda: not alive(script))
    finally:
        os.kill(supervisor, signal.SIGCONT)
    assert fermi.await_state(number, "completed")["attempt"] == attempts
