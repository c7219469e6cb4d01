"""Operators' blocks, through `tessera block` and through bg_console."""
import pytest

from harness import eventually


def state(site, name):
    return site.json(f"tessera block show {name}")["blocks"][0]["state"]


def console(site, *commands, status=0):
    """The lines that follow each command's OK or FAIL."""
    answers = []
    for line in site.out("bg_console", input="\n".join(commands), status=status).splitlines():
        if line in ("OK", "FAIL"):
            answers.append([])
        answers[-1].append(line)
    return answers


def test_a_block_goes_through_its_states(fermi):
    created = fermi.json("tessera block create b64 --bg-size 64 --corner R11-M1-N14")["blocks"][0]
    assert created.items() >= {"state": "free", "nodes": "R11-M1-N14,R11-M1-N15", "shape": "2x2x4x2x2",
                               "torus": "00101"}.items()
    fermi.run("tessera block create twin --like b64 && tessera block allocate b64")
    assert state(fermi, "b64") == "allocated"
    assert "overlaps the block b64" in fermi.err("tessera block boot twin", status=3)
    fermi.run("tessera block boot b64")
    assert [block["name"] for block in fermi.json("tessera block list --status initialized")["blocks"]] == ["b64"]
    assert "only a free one" in fermi.err("tessera block delete b64", status=1)
    fermi.run("tessera block free b64 && tessera block boot twin && tessera block delete b64")
    assert [line.split()[:2] for line in fermi.out("tessera block list").splitlines()[1:]] == [["twin", "initialized"]]
    assert [event["text"] for event in fermi.json("tessera events")["events"]
            if event["subject"] == "b64" and " " not in event["text"]] == [
        "allocated", "booting", "initialized", "terminating", "free", "deleted"]

    for words, status in [("twin --bg-size 64", 2), ("'a b' --bg-size 64", 2), ("x", 2), ("x --like absent", 2),
                          ("x --bg-size 128 --corner R00-M0-N01", 4), ("x --bg-size 20000", 4)]:
        fermi.run(f"tessera block create {words}", status=status)
    assert len(fermi.json("tessera block list")["blocks"]) == 1


def test_jobs_take_turns_in_a_booked_block_and_others_keep_out(fermi):
    fermi.run("tessera block create all --bg-size 10240 && tessera block boot all")
    outsider = fermi.submit("--bg-size 64 -- true")
    first = fermi.submit("--block all -- sleep 600")
    fermi.write("job.ll", "# @ job_type = bluegene\n# @ bg_block = all\n# @ output = out\n# @ queue\n"
                          "echo $LOADL_BG_BLOCK $LOADL_BG_SIZE; exec sleep 600\n")
    second = fermi.submit("job.ll")
    assert [fermi.job(job)["state"] for job in (outsider, first, second)] == ["queued", "running", "queued"]
    assert "has jobs" in fermi.err("tessera block free all", status=1)
    fermi.run(f"tessera cancel {first}")
    assert eventually(lambda: fermi.read("out")) == "all 10240\n"
    fermi.run(f"tessera block free --force all && tessera wait {outsider}")
    assert fermi.job(second)["state"] == "cancelled"


def test_blocks_are_booked_on_other_topologies_too(site):
    site.up("--machine nvl72")
    site.run("tessera block create rack3 -w 'gb[037-054]' && tessera block boot rack3")
    assert site.json("tessera show")["partitions"][0]["free_nodes"] == 126
    assert site.json(f"tessera wait {site.submit('--block rack3 -- true')}")["jobs"][0]["nodes"] == "gb[037-054]"
    assert "has no midplanes" in site.out("bg_console gen_blocks", status=1)


def test_the_console_defines_boots_and_frees(fermi):
    *_, size, links, listed, nodes = console(
        fermi, "# a comment", "", "gen_blocks one-", "gen_full_block whole", "gen_block m R30-M1",
        "gen_midplane_block mesh R10-M0 1 2 1 1 T M", "GEN_SMALL_BLOCK b64 r11-m1 64 n14\r", "copy_block m m2",
        "delete bgqblock m2", "allocate_block mesh", "boot_block", "wait_boot", "allocate b64", "get_block_size",
        "list_io_links b64", "list_blocks", "locate")
    assert size == ["OK", "64 (2x2x4x2x2)"]
    assert [line.split()[0] for line in links[2:]] == ["IO_R11-M1-N14-J06", "IO_R11-M1-N14-J11"]
    assert [line.split()[:2] for line in listed[2:]] == [["b64", "I"], ["mesh", "I"]]
    assert len(nodes) == 1 + 64 and nodes[1] == "{0} R11-M1-N14-J21 (0,0,0,0,0)"
    blocks = {block["name"]: block for block in fermi.json("tessera block list")["blocks"]}
    assert len(blocks) == 20 + 4 and blocks["one-R21-M0"]["nodes"] == "R21-M0"
    assert (blocks["whole"]["node_count"], blocks["whole"]["torus"]) == (10240, "11111")
    # R10 is last in the B ring, so the mesh wraps round to R00.
    assert (blocks["mesh"]["nodes"], blocks["mesh"]["wires"]) == ("R10-M0,R00-M0", "B_R10-M0")
    assert console(fermi, "free_all", "list_blocks", "quit", "nonsense") == [["OK"], ["OK"]]


def test_the_console_wires_pass_through(site):
    site.up("--machine mira")
    answers = console(site, "gen_midplane_block apart R00-M0 1 1 2 1 T T T1010 T", "allocate apart",
                      "gen_block passed R04-M0", "allocate passed",
                      "gen_midplane_block along R04-M0 1 1 2 1 T T M101 T", "free passed", "allocate along", status=1)
    assert [answer[0] for answer in answers] == ["OK"] * 6 + ["FAIL"]
    assert site.json("tessera block show apart")["blocks"][0]["nodes"] == "R00-M0,R06-M0"


def test_the_console_names_each_bad_line_and_goes_on(fermi):
    failures = {"frob": "unknown command", "gen_block x": "usage: gen_block", "boot_block": "no block is selected",
                "gen_small_block x R11-M1 48 N00": "32, 64, 128 or 256", "gen_io_block x R00-ID 8": "not supported",
                "gen_small_block x R11-M1 32 N00": "64 nodes", "gen_midplane_block x R00-M0 1 2 1 1": "pass-through",
                "allocate absent": "no block 'absent'", "job_status 7": "no job 7"}
    answers = console(fermi, *failures, status=2)
    for number, (answer, cause) in enumerate(zip(answers, failures.values(), strict=True), 1):
        assert answer[0] == "FAIL" and answer[1].startswith(f"standard input:{number}: ") and cause in answer[1]
    assert fermi.json("tessera block list")["blocks"] == []


@pytest.mark.parametrize("signal, status", [("", 137), ("-TERM", 143)])
def test_the_console_lists_locates_and_kills_runs(fermi, signal, status):
    console(fermi, "gen_small_block b64 R11-M1 64 N14", "allocate b64")
    runjob = fermi.start("runjob --block b64 --np 2 -p 2 --mapping TABCDE : sh -c 'echo $TESSERA_LOCATION; sleep 600'")
    locations = {runjob.stdout.readline().strip() for _ in range(2)}
    listed, first, second = console(fermi, "list_jobs --block b64", "locate_rank 1 0", "locate_rank 1 1")
    assert listed[1] == "1 job" and listed[3].split()[:2] == ["1", "R"]
    assert {first[1].split()[0], second[1].split()[0]} == locations and second[1].endswith("(0,0,0,0,1,0)")
    assert console(fermi, "free b64", status=1)[0][0] == "FAIL"
    console(fermi, f"kill_job 1 {signal}")
    assert runjob.wait(60) == status
    running, ended = console(fermi, "list_jobs", f"list_jobs --exit-status {status} --sort -id")
    assert (running[1], ended[1]) == ("0 jobs", "1 job")
