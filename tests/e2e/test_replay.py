"""tessera replay, on logs that are small enough to schedule by hand."""
import csv
import random
import re

import pytest

REPLAY = "tessera replay --machine nvl72:2 --trace log"


def swf(*jobs, header=""):
    """Each job is (submit, run time, nodes, limit)."""
    return header + "".join(f"{number} {submit} -1 {run} {nodes} -1 -1 {nodes} {limit} -1 1 1 1 -1 -1 -1 -1 -1\n"
                            for number, (submit, run, nodes, limit) in enumerate(jobs, 1))


def schedule(site, options="", replay=REPLAY):
    site.run(f"{replay} --schedule out.csv {options}")
    return list(csv.DictReader(site.read("out.csv").splitlines()))


# The second waits for the first; the third would delay it; the fourth fills the hole and is cut at its limit.
BY_HAND = [(0, 1000, 18, 1200), (10, 100, 36, 600), (20, 500, 2, 6000), (30, 900, 1, 600)]

SACCT = """JobID|User|Submit|Start|End|NNodes|Timelimit|State
1|ann|2027-03-01T08:00:00|2027-03-01T09:00:00|2027-03-01T09:16:40|18|00:20:00|COMPLETED
1.batch||2027-03-01T09:00:00|2027-03-01T09:00:00|2027-03-01T09:16:40|1||COMPLETED
2|ann|2027-03-01T08:00:10|2027-03-01T10:00:00|2027-03-01T10:01:40|36|00:10:00|FAILED
3|ann|2027-03-01T08:00:20|2027-03-01T10:00:00|2027-03-01T10:08:20|2|01:40:00|CANCELLED by 0
4|ann|2027-03-01T08:00:30|2027-03-01T10:00:00|2027-03-01T10:15:00|1|00:10:00|TIMEOUT
5|bo|2027-03-01T08:00:40|None|2027-03-01T08:05:00|4|UNLIMITED|CANCELLED by 7
6_[1-9]|bo|2027-03-01T08:00:50|Unknown|Unknown|1K|Partition_Limit|PENDING
"""


@pytest.mark.parametrize("policy", ["default", "first-fit", "wfp", "flat"])
def test_a_schedule_worked_by_hand(site, policy):
    site.write("log", swf(*BY_HAND))
    rows = schedule(site, f"--policy {policy}")
    assert [(row["job"], int(row["start"]), int(row["end"])) for row in rows] == [
        ("1", 0, 1000), ("4", 30, 630), ("2", 1000, 1100), ("3", 1100, 1600)]
    assert rows[2]["nodes"] == "gb[001-036]"
    result = site.json(f"{REPLAY} --policy {policy}")
    assert (result["jobs"], result["max_wait_s"], result["mean_wait_s"]) == (4, 1080, (990 + 1080) / 4)
    assert result["node_weighted_wait_s"] == pytest.approx((990 * 36 + 1080 * 2) / 57, abs=0.001)
    assert result["utilization"] == pytest.approx((18000 + 3600 + 1000 + 600) / 36 / 1600, abs=1e-6)
    assert result["bounded_slowdown"] == pytest.approx((1 + 10.9 + 3.16 + 1) / 4)


def test_the_same_log_in_each_format(site):
    site.write("log", swf(*BY_HAND))
    expected = schedule(site)
    in_cores = swf(*[(s, r, 8 * n, t) for s, r, n, t in BY_HAND], header="; MaxNodes: 36\n; MaxProcs: 288\n")
    for text in (in_cores, SACCT, SACCT.replace("\n", "|\r\n")):
        site.write("log", text)
        assert schedule(site) == expected
    assert site.json(REPLAY)["skipped"] == 2


def test_a_job_that_can_never_run_is_counted_and_reported(site):
    site.write("log", swf((0, 10, 37, 60), (0, 0, 1, 60), (5, -1, 1, 60)))
    result = site.json(REPLAY)
    assert (result["jobs"], result["never"], result["never_jobs"], result["skipped"]) == (1, 1, ["1"], 1)
    assert "job 1 of 37 nodes" in site.err(REPLAY, status=0)


def test_load_boot_time_classes_and_rules_by_size(site):
    site.write("log", swf((100, 50, 1, 60), (1100, 50, 1, 60)))
    assert [(row["start"], row["end"]) for row in schedule(site, "--load 4 --boot-time 0:30")] == [
        ("100", "180"), ("350", "430")]

    site.write("log", swf((0, 100, 10, 100), (0, 100, 10, 100), (0, 100, 16, 100)))
    assert schedule(site)[2]["start"] == "100"
    assert schedule(site, "--segment 12-:9")[2]["start"] == "0"

    torus = "tessera replay --machine bgq:1x1x1x4 --trace log"
    site.write("log", swf((0, 100, 1000, 100), (0, 100, 1024, 100)))
    mesh, tori = site.json(torus), site.json(f"{torus} --connectivity 1000-:Torus")
    assert (mesh["max_wait_s"], tori["max_wait_s"]) == (0, 100) and tori["locality"] < mesh["locality"]

    site.write("log", swf((0, 100, 512, 48 * 3600 * 365), (0, 100, 512, 60)))
    site.write("small.yaml", "bgq: {midplanes: 1x1x1x2}\nclasses: [{name: short, max_time: '1:00:00'}]\n")
    mira = "tessera replay --machine small.yaml --trace log"
    assert (site.json(mira)["never"], site.json(f"{mira} --classes")["never"]) == (0, 1)


def test_failures_come_from_the_seed_and_the_report_stands_alone(site):
    dice = random.Random(1)
    site.write("<b>log", swf(*[(i * 600, dice.randrange(7200), dice.randint(1, 12), 7200) for i in range(300)]))
    replay = "tessera replay --machine nvl72:2 --trace '<b>log' --failures 5:00:00 --report out.html --json"
    first, page = site.out(f"{replay} --seed 1"), site.read("out.html")
    assert (site.out(f"{replay} --seed 1"), site.read("out.html")) == (first, page)
    assert site.out(f"{replay} --seed 2") != first and '"interrupted":0' not in first
    assert page.count("<svg") == 7 and all(policy in page for policy in ("first-fit", "wfp", "flat"))
    assert not re.search(r"<script|src=|href=|url\(|<b>log|nan", page)


@pytest.mark.parametrize("log, options, message", [
    ("1 0 0 5\n", "", "log:1: a job of the Standard Workload Format has 18 fields"),
    (swf((0, 1, 1, 1), (0, "x", 1, 1)), "", "log:2: the run time is a number"),
    ("; nothing\n", "", "no job"),
    ("JobID|Submit|Elapsed\n", "", "log:1: the headings have no NNodes"),
    (SACCT.replace("2|ann", "=2|ann"), "", "log:4: '=2' is no job id"),
    (swf(*BY_HAND), "--policy best", "the policies are"),
    (swf(*BY_HAND), "--load 0", "--load is a number"),
    (swf(*BY_HAND), "--schedule log", "would be overwritten"),
    (swf(*BY_HAND), "--report no/folder.html", "cannot write"),
])
def test_bad_input(site, log, options, message):
    site.write("log", log)
    assert message in site.err(f"{REPLAY} {options}")
    assert site.read("log") == log
