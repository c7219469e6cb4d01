"""The machine changes in one step under running jobs, or not at all."""
import pytest

from harness import alive, eventually


def racks(*numbers):
    return "".join(f"BlockName=r{n} Nodes=r{n}n[1-4]\n" for n in numbers) + "BlockSizes=4\n"


@pytest.fixture
def busy(site):
    """Racks 1 and 2, and job 1 running on all of rack 2."""
    site.write("topology.conf", racks(1, 2))
    site.up("--machine gpu=topology.conf")
    site.submit("-w 'r2n[1-4]' -- sh -c 'echo $$ > pid; sleep 600'")
    eventually(lambda: site.read("pid"))
    return site


def nodes(site):
    partition = site.json("tessera show")["partitions"][0]
    return partition["node_count"], partition["free_nodes"]


def test_new_hardware_serves_at_once_and_running_jobs_keep_theirs(busy):
    busy.run("tessera hw set r1n2 error --reason fan")
    waiting = busy.submit("-N4 -- sleep 600")
    busy.write("topology.conf", racks(0, 1, 2))  # this renumbers every node
    preview = busy.out("tessera reload --dry-run")
    assert "r0n[1-4]" in preview and nodes(busy) == (8, 3)
    assert busy.out("tessera reload") == preview
    assert busy.await_state(waiting, "running")["nodes"] == "r0n[1-4]"
    assert alive(int(busy.read("pid"))) and busy.job(1)["nodes"] == "r2n[1-4]" and nodes(busy) == (12, 3)
    assert [item["reason"] for item in busy.json("tessera hw list --status error")["items"]] == ["fan"]
    busy.run("tessera audit && tessera cancel 1; tessera wait 1", status=143)
    assert nodes(busy) == (12, 7)


@pytest.mark.parametrize("text, complaint", [(racks(1), "job 1.0"), ("BlockName=r1 Nodes=r1n[1-\n", "topology.conf:1")])
@pytest.mark.parametrize("option", ["", "--dry-run"])
def test_a_file_that_is_bad_or_takes_hardware_in_use_changes_nothing(busy, text, complaint, option):
    busy.write("topology.conf", text)
    assert complaint in busy.err(f"tessera reload {option}")
    assert nodes(busy) == (8, 4)
    busy.crash()
    busy.up()  # with the stored text, not the file
    assert nodes(busy) == (8, 4) and len(busy.json("tessera hw list --kind node")["items"]) == 8


def test_a_waiting_job_outlasts_the_absence_of_its_partition(busy):
    busy.run("tessera reload --machine gpu=topology.conf --machine cube=ghc:2x2")
    number = busy.submit("--hold -p cube -N2 -- true")
    busy.run(f"tessera reload --machine gpu=topology.conf && tessera release {number}")
    job = busy.job(number)
    assert job["state"] == "held" and "cube" in job["reason"]
    busy.run(f"tessera reload --machine gpu=topology.conf --machine cube=ghc:2x2 && tessera wait {number}")


def test_an_operators_count_outlasts_reload_and_restart(busy):
    busy.write("power.yaml", "- {resource: power, mode: MODE_3, layers: [{nodes: 'r[1-2]n[1-4]', count: 100}]}")
    busy.run("tessera reload --resources-file power.yaml")
    first, second = (busy.submit("-N1 --resources power:60 -- sleep 600") for _ in range(2))
    assert [busy.job(number)["state"] for number in (first, second)] == ["running", "queued"]
    busy.run("tessera hw set-count power 120")
    busy.await_state(second, "running")
    busy.run("tessera reload && tessera down && tessera up")
    (layer,) = busy.json("tessera show")["partitions"][0]["layers"]
    assert (layer["count"], layer["used"]) == (120, 120)


def test_a_partition_sets_and_forces_options(site):
    site.write("site.yaml", """
        machines: [{name: gpu, machine: nvl72}]
        partitions:
          - {name: train, defaults: --segment=4}
          - {name: alone, force: --exclusive=topo}""")
    site.up("--config site.yaml")
    jobs = [site.submit(f"--hold {request} -- true") for request in ("-N8", "-N8 --segment=2", "-p alone -N1")]
    assert [site.job(number)["request"].split()[-1] for number in jobs] == ["--segment=4", "--segment=2",
                                                                            "--exclusive=topo"]


def test_a_block_that_a_reload_made_illegal_is_not_booted(busy):
    busy.run("tessera block create whole -w 'r1n[1-4]'")
    busy.write("topology.conf", racks(2) + "BlockName=a Nodes=r1n[1-2]\nBlockName=b Nodes=r1n[3-4]\n")
    busy.run("tessera reload")
    assert "cannot be allocated" in busy.err("tessera block boot whole", status=3)


def test_a_block_outlasts_the_nodes_that_it_excluded(busy):
    busy.write("topology.conf", racks(1, 2, 3))
    busy.run("tessera reload && tessera block create pair -N2 -x 'r3n[1-4],r2n[1-4]'")
    busy.write("topology.conf", racks(1, 2))
    busy.run("tessera reload && tessera block boot pair && tessera audit")
