"""`tessera place`, `check` and `show --machine`, which need no daemon."""
import pytest

TOPOLOGY = """\
BlockName=b1 Nodes=n[01-04]
BlockName=b2 Nodes=n[05-08]
BlockName=b3 Nodes=n[09-12]
BlockSizes=4,8
"""

# One state in several formats: n01-n03 and n05 run jobs, n09 is drained, n10 does not answer.
SINFO = ["""\
PARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST
batch*       up   infinite      4  alloc n[01-03,05]
batch*       up   infinite      1  drain n09
batch*       up   infinite      1  idle* n10
batch*       up   infinite      6   idle n[04,06-08,11-12]
small        up    1:00:00      2   idle n[11-12]
login      down    1:00:00      1   idle login1
empty        up   infinite      0    n/a
""", """\
Sat Jan 02 18:00:00 2027
NODELIST           NODES PARTITION       STATE CPUS    S:C:T MEMORY TMP_DISK WEIGHT AVAIL_FE REASON
n[01-03,05]            4    batch*   allocated 1       1:1:1      1        0      1   (null) none
n09                    1    batch*     drained 1       1:1:1      1        0      1   (null) bad fan (left)
n10                    1    batch*       down* 1       1:1:1      1        0      1   (null) Not responding
n[04,06-08,11-12]      6    batch*       idle~ 1       1:1:1      1        0      1   (null) none
""", "n[01-03] mixed\r\nn05 completing\r\nn09 idle+drain\r\nn[04,06-08,11-12] idle\r\n", """\
STATE|NODELIST
alloc|n[01-03,05]
drng|n09
fail|n10
plnd|n[04,06-08,11-12]
"""]

SQUEUE = ["""\
             JOBID PARTITION     NAME     USER ST       TIME  NODES NODELIST(REASON)
               103     batch    train    carol PD       0:00      4 (ReqNodeNotAvail, UnavailableNodes:n[09-10])
               101     batch  my run     alice  R       1:02      3 n[01-03]
               102     batch    sleep      bob CG       0:09      1 n05
""", "JOBID|NAME|STATE|NODELIST\n103|a b|PENDING|\n101||RUNNING|n[01-03]\n102|x|RUNNING|n05\n99|x|COMPLETED|n06\n", """\
103
101 n[01-03]
102 n05
"""]


@pytest.fixture
def slurm(site):
    site.write("topology.conf", TOPOLOGY)
    site.write("sinfo", SINFO[0])
    site.write("squeue", SQUEUE[0])
    return site


LIVE = "--machine topology.conf --sinfo sinfo --squeue squeue"


@pytest.mark.parametrize("sinfo, squeue", zip(SINFO, SQUEUE * 2), ids=["default", "long", "bare", "bars"])
def test_names_the_slurm_job_in_the_way(slurm, sinfo, squeue):
    slurm.write("sinfo", sinfo)
    slurm.write("squeue", squeue)
    answer = slurm.json(f"tessera place {LIVE} -N4", status=3)
    assert answer["in_the_way"] == ["102"]
    assert "repair of n[09-10]" in answer["reason"]
    assert "-N 3" in answer["alternatives"]
    assert slurm.out(f"tessera place {LIVE} -N3 --sbatch") == "--nodes=3 --nodelist=n[06-08]\n"


def test_explains_a_waiting_job_from_one_pipe(slurm):
    command = "cat sinfo squeue | tessera place --machine topology.conf --sinfo - --squeue -"
    assert slurm.json(f"{command} --job 103", status=3)["in_the_way"] == ["102"]
    assert "does not wait" in slurm.err(f"{command} --job 101")
    refused = slurm.run(f"{command} --job 103 --sbatch", status=3)
    assert (refused.stdout, "n05" in refused.stderr) == ("", True)


def test_keeps_to_a_slurm_partition(slurm):
    assert slurm.json(f"tessera place {LIVE} -p small -N2")["nodes"] == "n[11-12]"
    assert slurm.json(f"tessera place {LIVE} -p small -N3", status=4)["alternatives"] == ["-p small -N 2"]
    assert "no partition 'smal'" in slurm.err(f"tessera place {LIVE} -p smal")


def test_refuses_what_is_not_slurms_output(slurm):
    slurm.write("sinfo", "PARTITION AVAIL TIMELIMIT NODES(A/I/O/T) NODELIST\nbatch* up infinite 1/2/0/3 n[01-03]\n")
    assert "sinfo:2: there is no STATE column" in slurm.err(f"tessera place {LIVE}")
    slurm.write("sinfo", "other[1-4] idle\n")
    assert "none of the nodes" in slurm.err(f"tessera place {LIVE}")
    slurm.write("sinfo", "")
    assert "lists no nodes" in slurm.err(f"tessera place {LIVE}")
    slurm.write("sinfo", SINFO[0])
    slurm.write("squeue", "squeue: error: Unable to contact slurm controller\n")
    assert "squeue:1: " in slurm.err(f"tessera place {LIVE}")


def test_shows_slurms_state(slurm):
    shown = slurm.json(f"tessera show {LIVE}")["partitions"][0]
    assert {each["state"]: each["nodes"] for each in shown["states"]} == {
        "free": "n[04,06-08,11-12]", "busy": "n[01-03,05]", "drained": "n09", "down": "n10"}
    assert (shown["running_jobs"], shown["waiting_jobs"], shown["largest_job"]) == (2, 1, 3)
    assert "my run (alice)" in slurm.out(f"tessera show {LIVE}")


def test_an_earlier_job_must_fit(site):
    assert "--after '-N1': it cannot be placed" in site.err("tessera place --machine nvl72 --after=-N144 --after=-N1")


def test_lists_every_shape(site):
    placements = site.json("tessera place --machine fermi --bg-size 2048 --all")["placements"]
    assert {each["shape"] for each in placements} == {"1x1x2x2", "1x2x1x2", "1x2x2x1", "1x4x1x1"}


def test_caps_the_power_of_a_rack_from_the_machines_own_file(site):
    site.write("capped.yaml", """\
bgq: {midplanes: 1x1x2x2}
resources:
  - {resource: power, mode: MODE_3, layers: [{nodes: R00, count: 60000}, {nodes: R01, count: 110000}]}
""")
    assert site.json("tessera check capped.yaml")["resources"] == ["power"]
    assert "power@R00" in site.json("tessera place --machine capped.yaml --bg-size 2048 -L 100", status=4)["reason"]
    charges = site.json("tessera place --machine capped.yaml --bg-size 1024 -L 100 -x R00")["charges"]
    assert "102400 of power@R01-M0,R01-M1" in charges


def test_shares_nodes_as_a_sites_file_says(site):
    site.write("site.yaml", """\
machines: [{machine: nvl72}]
partitions: [{name: cpu, cores_per_node: 8, share_nodes: true}]
""")
    assert site.json("tessera check site.yaml")["partitions"][0]["partition"] == "cpu"
    assert site.json("tessera place --config site.yaml --after '-w gb077 -c5' -n3")["nodes"] == "gb077"


def test_checks_resources_with_or_without_a_machine(slurm):
    slurm.write("r.yaml", "- resource: fs\n  mode: MODE_1\n  layers:\n  - nodes: n[11-13]\n    count: 2\n")
    assert slurm.json("tessera check r.yaml")["layers"] == [
        {"resource": "fs", "mode": 1, "nodes": "n[11-13]", "count": 2, "base": 0}]
    assert "r.yaml:4: " in slurm.err("tessera check --machine topology.conf r.yaml")


def test_a_job_that_could_never_run_is_still_read(site):
    site.write("job.ll", "#@ job_type=bluegene\n#@ bg_size=1536\n#@ bg_connectivity=Torus\n#@ queue\n")
    step = site.json("tessera check job.ll", status=4)["steps"][0]
    assert step["nodes"] == 1536 and step["can_never_run"] and step["alternatives"]


def test_says_what_a_new_topology_changes(slurm):
    slurm.write("same.conf", TOPOLOGY.replace("n[01-04]", "n01,n[02-04] # as before"))
    assert slurm.json("tessera check topology.conf same.conf")["changes"] == []
    slurm.write("new.conf", "BlockName=b1 Nodes=n[01-05]\nBlockName=b2 Nodes=n[06-08,13]\nBlockSizes=4\n")
    assert set(slurm.out("tessera check topology.conf new.conf").splitlines()) >= {
        "added 1 node: n13", "removed 1 block: b3", "removed 4 nodes: n[09-12]", "block_sizes: 4,8 -> 4",
        "moved n05 from b2 to b1"}
    slurm.write("a.conf", "RingName=r Nodes=n[1-4]\n")
    slurm.write("b.conf", "RingName=r Nodes=n[1,3,2,4]\n")
    assert slurm.json("tessera check a.conf b.conf")["changes"]


def test_names_the_hardware_to_repair(site):
    request = "--bg-shape 1x1x2x1 --bg-rotate false --bg-connectivity Torus --corner R00-M0"
    answer = site.json(f"tessera place --machine mira --down R2F,R06-M0-N03,R1A-M1 {request}", status=3)
    assert answer["failed"] == ["R06-M0-N03"]


def test_shows_what_fits_in_a_slurm_partition(slurm):
    shown = slurm.json(f"tessera show {LIVE} -p small")["partitions"][0]
    assert (shown["free_nodes"], shown["largest_job"]) == (2, 2)


def test_says_what_new_resources_and_classes_change(site):
    resources = "[{resource: power, mode: MODE_3, layers: [{nodes: R00, count: %d}]}]"
    for name, count in ("old", 100), ("new", 200):
        site.write(f"{name}.yaml", resources % count)
        site.write(f"{name}-machine.yaml", f"bgq: {{midplanes: 1x1x1x2}}\nresources: {resources % count}")
    for files in "--machine fermi old.yaml new.yaml", "old-machine.yaml new-machine.yaml":
        assert "count 100, base 0 to mode 3, count 200" in site.out(f"tessera check {files}")
    assert "must both be" in site.err("tessera check old.yaml fermi")


def test_reads_files_as_they_are_pasted_or_saved(slurm):
    slurm.write("r.yaml", "- resource: fs\n  mode: MODE_2\n  layers:\n  - nodes: n[04-07]\n    count: 2\n")
    command = f"tessera place {LIVE} --resources-file r.yaml -N2 -L fs"
    clean = slurm.json(command)
    assert clean["nodes"] == "n[06-07]"
    slurm.write("sinfo", SINFO[0].replace(" ", "\u00a0"))
    slurm.write("squeue", SQUEUE[0].replace("  ", "\t"))
    slurm.write("r.yaml", slurm.read("r.yaml").replace("mode: MODE", "Mode:\tmode"))
    for name in "sinfo", "squeue", "r.yaml":
        slurm.write(name, "\ufeff" + slurm.read(name).replace("\n", " \r\n"))
    assert slurm.json(command) == clean


def test_refuses_a_file_that_is_empty_or_two(site):
    assert "standard input is empty" in site.err("tessera check -", input="\n")
    machine = "---\nghc: {dimensions: 2x2}\n"
    assert site.json("tessera check -", input=machine + "---\n")["nodes"] == 4
    assert ":4: a second document" in site.err("tessera check -", input=machine * 2)


def test_show_names_the_faults_that_a_picture_lacks(site):
    site.run("tessera up && tessera hw set B_R00-M0,R01-M0-N00 error")
    for options in ["", "--machine fermi --down B_R00-M0,R01-M0-N00"]:
        assert "\nnot available:  B_R00-M0\n" in site.out(f"tessera show {options}")


def test_each_alternative_has_a_line(site):
    assert "\nalternatives: --bg-size=10240\n" in site.out("tessera place --machine fermi --bg-size 99999", status=4)


def test_a_picture_lists_only_the_jobs_in_it(site):
    site.write("two.yaml", "[{topology: all, flat: {nodes: 'n[1-4]'}}, {topology: part, flat: {nodes: 'n[3-4]'}}]\n")
    shown = site.out("tessera show --machine two.yaml --after '-p all -w n1' --after '-w n4' -p part")
    assert "after-2" in shown and "after-1" not in shown
