"""Backfill, reservations and reasons, through the daemon and its commands."""
import pytest

from harness import eventually

SLEEP = "-- sleep 600"


def why(site, job):
    return site.json(f"tessera why {job}")["jobs"][0]


def state(site, job):
    return site.job(job)["state"]


def follow_advice(site, job):
    """Withdraws the job for each piece of advice in turn, which must then start at once."""
    advice = why(site, job)["advice"]
    assert advice
    site.run(f"tessera cancel {job}")
    for each in advice:
        other = site.submit(f"{each['text'].partition(': ')[2]} {SLEEP}")
        assert state(site, other) == "running", each
        site.run(f"tessera cancel {other}")
        site.await_state(other, "cancelled")
    return advice


@pytest.fixture
def racks(site):
    site.up("--machine nvl72:2")
    return site


def test_backfill_keeps_the_promise_to_the_head(racks):
    first = racks.submit(f"-N18 --time 60 {SLEEP}")
    head = racks.submit(f"-N36 --time 600 {SLEEP}")
    promise = why(racks, head)
    assert promise["promised"] and promise["jobs"] == [f"{first}.0"]
    assert promise["expected_start"] == racks.job(first)["start_time"] + 3600
    long = racks.submit(f"-N1 --time 90 {SLEEP}")
    endless = racks.submit(f"-N1 {SLEEP}")
    short = racks.submit(f"-N1 --time 30 {SLEEP}")
    assert [state(racks, job) for job in (long, endless, short)] == ["queued", "queued", "running"]
    assert why(racks, head)["expected_start"] == promise["expected_start"]
    assert f"would delay job {head}.0" in racks.out(f"llq -s {long}")
    assert 55 * 60 < follow_advice(racks, long)[0]["time_limit"] < 3600
    racks.run(f"tessera cancel {first} {short}")
    racks.await_state(head, "running")


def test_why_names_a_cable_and_advises_a_mesh(site):
    site.up("--machine bgq:1x1x1x4")
    torus = "--bg-size 1024 --bg-connectivity Torus --time 60"
    first = site.submit(f"{torus} {SLEEP}")
    second = site.submit(f"{torus} {SLEEP}")
    reason = why(site, second)
    assert reason["jobs"] == [f"{first}.0"] and reason["cables"] and "pass-through" in reason["reason"]
    assert any("512" in each["request"] for each in follow_advice(site, second))


def test_why_names_failed_hardware_and_advises_a_smaller_segment(racks):
    racks.run("tessera hw set 'gb[001,019]' error")
    job = racks.submit(f"-N18 {SLEEP}")
    reason = why(racks, job)
    assert reason["failed"] in (["gb001"], ["gb019"]) and reason["expected_start"] == 0
    assert state(racks, racks.submit(f"-N1 {SLEEP}")) == "running"  # it holds nobody up
    assert "--segment" in follow_advice(racks, job)[0]["request"]


def test_a_promise_covers_resources(site):
    site.write("power.yaml", "- resource: power\n  mode: MODE_3\n  layers:\n    - {nodes: 'gb[001-036]', count: 100}\n")
    site.up("--machine nvl72:2 --resources-file power.yaml")
    first = site.submit(f"-N1 --resources power:60 --time 60 {SLEEP}")
    head = site.submit(f"-N1 --resources power:90 --time 60 {SLEEP}")
    reason = why(site, head)
    assert reason["resources"] == ["power@gb[001-036]"] and reason["jobs"] == [f"{first}.0"]
    assert state(site, site.submit(f"-N1 --resources power:20 --time 120 {SLEEP}")) == "queued"
    assert state(site, site.submit(f"-N1 --resources power:10 --time 120 {SLEEP}")) == "running"


def test_why_explains_jobs_that_wait_for_no_hardware(racks):
    held = racks.submit(f"-N1 --hold {SLEEP}")
    assert "holds it" in why(racks, held)["reason"]
    assert "dependency" in why(racks, racks.submit(f"-N1 -d afterok:{held} {SLEEP}"))["reason"]
    racks.run(f"tessera cancel {held}")
    assert "has ended" in racks.out(f"tessera why {held}")
    assert "no job 99" in racks.err("tessera why 99")


def test_jobs_stay_off_a_reservation_which_outlasts_a_restart(racks):
    racks.run("tessera reserve --name repair --maintenance --start now+1hour --duration 60")
    racks.run("tessera down && tessera up && tessera reload")
    assert state(racks, racks.submit(f"-N18 --time 30 {SLEEP}")) == "running"
    long = racks.submit(f"-N18 --time 90 {SLEEP}")
    reason = why(racks, long)
    assert reason["reservations"] == ["repair"]
    assert reason["expected_start"] == racks.json("tessera reserve list")["reservations"][0]["end_time"]
    follow_advice(racks, long)
    assert "maintenance" in racks.err(f"tessera submit -N1 --reservation repair {SLEEP}", status=1)
    assert "repair" in racks.err("tessera reload --machine nvl72:1", status=None)
    waiting = racks.submit(f"-N18 {SLEEP}")
    racks.run("tessera audit && tessera reserve delete repair")
    assert state(racks, waiting) == "running"


def test_a_reservation_is_named_though_a_job_is_nearer_to_giving_way(site):
    site.up("--machine nvl72:2")
    site.submit(f"-N1 {SLEEP}")
    site.run("tessera reserve --name course -N18 --start now+1hour --duration 60")
    assert why(site, site.submit(f"-N18 {SLEEP}"))["reservations"] == ["course"]


def test_a_clash_names_the_other_party(racks):
    job = racks.submit(f"-w 'gb[001-018]' --time 120 {SLEEP}")
    later = "tessera reserve --start now+1hour --duration 60"
    made = racks.json(f"{later} --name first -N18")["reservations"][0]
    assert (made["nodes"], made["state"]) == ("gb[019-036]", "waiting")
    assert f"job {job}.0" in racks.err(f"{later} -w gb001", status=3)
    assert "reservation first" in racks.err(f"{later} -w gb020 --maintenance", status=3)
    assert "would clash with" in racks.err(f"{later} -N18", status=3)
    assert "reservation first" in racks.err("tessera block create b -w gb020 && tessera block boot b", status=3)
    racks.run("tessera reserve --start now+3hours --duration 60 -w 'gb[001,020]'")
    assert "ago" in racks.err("tessera reserve -N1 --start 2020-01-01T00:00 --duration 5")
    assert len(racks.json("tessera reserve")["reservations"]) == 2


def test_a_bound_job_starts_with_its_reservation_and_ends_with_it(racks):
    made = racks.json("tessera reserve --name soon -w 'gb[019-036]' --start now+2 --duration 10")["reservations"][0]
    assert "does not fit" in racks.err(f"tessera submit -N19 --reservation soon {SLEEP}", status=4)
    job = racks.await_state(racks.submit(f"-N4 --reservation soon {SLEEP}"), "running")
    assert job["nodes"] >= "gb[019" and job["start_time"] >= made["start_time"]
    assert job["start_time"] + job["time_limit"] == made["end_time"]
    states = racks.json("tessera show")["partitions"][0]["states"]
    assert {each["state"]: each["count"] for each in states} == {"free": 18, "busy": 4, "reserved": 14}
    racks.run("tessera audit")


def test_a_reservation_ends_by_itself(racks):
    racks.run("tessera reserve --maintenance --duration 0:01")
    racks.await_state(racks.submit(f"-N36 {SLEEP}"), "running")
    assert racks.json("tessera reserve list")["reservations"] == []


def test_loadleveler_commands(site):
    site.up("--machine bgq:1x1x1x2")
    assert "reservation r1 has" in site.out("llmkres -t $(date -d '2 hours' '+%m/%d %H:%M') -d 90 -c 1024 -U ann bo")
    assert site.out("llqres").splitlines()[1].split()[-2:] == ["90", "1024"]
    assert "ann bo" in site.out("llqres -l -R r1")
    job = site.submit(f"--bg-size 512 {SLEEP}")
    site.run(f"llbind -R r1 {job}")
    assert "its reservation r1 begins in" in site.out(f"llq -s {job}")
    site.run("llrmres -R r1")
    assert (state(site, job), site.job(job)["reservation"]) == ("running", "")
    assert "no reservation 'r1'" in site.err("llrmres -R r1")


def test_a_requeued_job_takes_a_spare_before_the_head_takes_its_nodes(racks):
    racks.submit(f"-w 'gb[019-036]' --time 60 {SLEEP}")
    waits_for_rack = racks.submit(f"-N17 --hold --time 60 {SLEEP}")
    job = racks.submit(f"-N16 --time 60 {SLEEP}")
    assert racks.job(job)["nodes"] == "gb[001-016]"
    racks.run(f"tessera release {waits_for_rack} && tessera hw set gb016 error")
    again = eventually(lambda: (now := racks.job(job))["attempt"] == 2 and now)
    assert again["nodes"] == "gb[001-015,017]"
    assert state(racks, waits_for_rack) == "queued"
