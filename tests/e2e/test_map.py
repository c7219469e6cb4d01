"""tessera map, traffic at submission, and the program that reorders itself."""
import random
import re

import pytest

from harness import BUILD

PAIR = 2 << 20  # what a pair of a pattern exchanges
RING = "%%MatrixMarket matrix coordinate integer general\n4 4 4\n1 3 100\n3 2 10\n2 4 100\n4 1 1\n"
RING_TEXT = "0 0 100 0\n0 0 0 100\n0 10 0 0\n1 0 0 0\n"
TREE = "SwitchName=top Switches=s[0-1]\nSwitchName=s0 Nodes=n[1-4]\nSwitchName=s1 Nodes=n[5-8]\n"


@pytest.fixture
def ring(site):
    """Ranks 0 and 2 belong together, and so do 1 and 3."""
    site.write("ring.mtx", RING)
    site.write("topology.conf", TREE)
    return site


def mapped(site, words, **options):
    return site.json(f"tessera map {words}", **options)


def test_scores_before_and_after(ring):
    report = mapped(ring, "--matrix ring.mtx --target mesh:4")
    assert report["before"] == {"hop_bytes": 413, "sum_com": 413, "max_com": 200,
                                "busiest_link": {"from": "node1", "to": "node2", "bytes": 200}}
    assert report["after"]["hop_bytes"] == 213
    assert report["best_order"] == {"order": "AT", "sum_com": 413}
    done = ring.run("tessera map --matrix ring.mtx --target mesh:4 -v")
    assert [int(node) for node in done.stdout.split()] == report["nodes"]
    assert re.search(r"Hop-Byte +413 +213 ", done.stderr) and re.search(r"identity +413", done.stderr)


@pytest.mark.parametrize("text", [
    RING_TEXT, RING_TEXT.replace(" ", "\t"), RING_TEXT.replace(" ", ", "), RING_TEXT.replace(" ", "  "),
    RING_TEXT.replace("100", "1e2"),
    "\ufeff" + RING.replace("\n", " \r\n"), RING.upper().replace(" 10\n", " 4\n\n3 2 6\n").replace("4 4 4", "4 4 5"),
    "%%MatrixMarket matrix array real general\n4 4\n" + "\n".join("0 0 0 1 0 0 10 0 100 0 0 0 0 100 0 0".split())])
def test_every_spelling_of_a_matrix_is_the_same(ring, text):
    ring.write("other", text)
    assert mapped(ring, "--matrix other --target mesh:4") == mapped(ring, "--matrix ring.mtx --target mesh:4")


def test_monitoring_files_count_each_message_once(site):
    site.write("run.0.prof", "# POINT TO POINT\nE\t0\t1\t100 bytes\t2 msgs sent\t0,1\nI\t0\t1\t20 bytes\t1 msgs sent\n"
                             "# COLLECTIVES\nC\t0\t1\t20 bytes\t1 msgs sent\nD\tMPI_COMM_WORLD\tprocs: 0,1\n")
    site.write("run.1.prof", "E\t1\t0\t3 bytes\t1 msgs sent\t0,1\n")
    for name in "run", "run.1.prof", ".":
        assert mapped(site, f"--matrix {name} --target mesh:2")["after"]["hop_bytes"] == 123


@pytest.mark.parametrize("text, message", [
    ("0 1\n1\n", "bad:2: the matrix is ragged"),
    ("0 1\n-1 0\n", "bad:2: -1 bytes: traffic cannot be negative"),
    ("0 1 1\n1 0 1\n", "bad:2: the matrix is not square"),
    ("0 x\n1 0\n", "bad:1: an entry must be a number, not 'x'"),
    (RING.replace("4 4 4", "4 5 4"), "bad:2: the matrix is not square"),
    (RING.replace("4 4 4", "99999999 99999999 4"), "bad:2: the number of rows must be"),
    (RING.replace("2 4 100", "2 5 100"), "bad:5: the column must be"),
    (RING.replace("4 4 4", "4 4 3"), "bad:6: there are more entries"),
    (RING.replace("4 4 4", "4 4 5"), "bad:6: the file ends after 4 of its 5"),
    (RING.replace("4 1 1", "4 1 1e19"), "bad:6: the traffic adds up to more than the limit"),
    ("", "bad:1: there is no matrix")])
def test_a_bad_matrix_is_refused_with_its_line(site, text, message):
    site.write("bad", text)
    assert message in site.err("tessera map --matrix bad --target mesh:4")


# Under the identity, the ring's pairs 0-2, 1-3, 1-2 and 0-3 carry 100, 100, 10 and 1 bytes.
@pytest.mark.parametrize("name, text, identity, best", [
    ("torus:4", None, 411, 211),
    ("torus:4x1:wrap=01", None, 413, 213),
    ("tree:2x2", None, 844, 444),
    ("tree:2x2:costs=100,10", None, 23210, 3210),
    ("ghc:2x2", None, 222, 211),
    ("ghc:2x2:speeds=100,1000", None, 2121, 310),
    ("a.tgt", "tleaf 2 2 100 2 10", 23210, 3210),
    ("a.tgt", "ltleaf\r\n2 2 100 2 10\r\n4 0 2 1 3\r\n", 3210, 3210),
    ("a.tgt", "mesh2D 3 2", 411, 211),
    ("a.tgt", "torusXD 2 4 1", 411, 211),
    ("a.tgt", "hcub 2", 222, 211),
    ("a.tgt", "cmplt 4", 211, 211),
    ("a.tgt", "cmpltw 2 2 2", 211, 11),
    ("a.tgt", "sub 4 0 2 1 3 tleaf 2 2 100 4 10", 2110, 2110),
    ("a.tgt", "deco 0 4 7\n0 1 4\n1 1 5\n2 1 6\n3 1 7\n1\n2 1\n3 2 1\n", 413, 213),
    ("a.grf", "0\n4 6\n0 010\n1 1 1\n2 1 0 5 2\n2 5 1 1 3\n1 1 2\n", 1257, 257),
    ("a.edges", "switches: s t\nn1 s\nn2 s\nn3 t\nn4 t\ns t 10 # slow\n", 2532, 532),
    ("a.conf", "SwitchName=top Switches=s[0-1]\nSwitchName=s0 Nodes=n[1-2]\nSwitchName=s1 Nodes=n[3-4]\n", 844, 444)])
def test_targets(ring, name, text, identity, best):
    if text:
        ring.write(name, text)
    report = mapped(ring, f"--matrix ring.mtx --target {name} --exact")
    assert (report["before"]["sum_com"], report["after"]["sum_com"], report["optimal"]) == (identity, best, True)


@pytest.mark.parametrize("name, text, message", [
    ("a.tgt", "tleaf 2\n2 100\n2", "a.tgt:3: the file ends before a link's cost"),
    ("a.tgt", "varcmplt", "a.tgt:1: expected one of Scotch's fixed architectures"),
    ("a.edges", "a b\nc d\n", "the graph is not connected"),
    ("a.xml", "<html/>", "hwloc cannot read this XML"),
    ("torus:4x0", None, "target 'torus:4x0'"),
    ("torus:9999x9999", None, "at most 4194304 nodes"),
    ("donut:4", None, "the formulas are"),
    ("mesh:3", None, "4 ranks do not fit in 3 slots"),
    ("tree:4 --format bgq", None, "needs a whole torus or mesh"),
    ("topology.conf -w n[6-9]", None, "has no node n9")])
def test_a_bad_target_is_refused(ring, name, text, message):
    if text:
        ring.write(name, text)
    assert message in ring.err(f"tessera map --matrix ring.mtx --target {name}")


def two_packages():
    def element(kind, cores, index, inner):
        return (f'<object type="{kind}" os_index="{index}" cpuset="{cores:#x}" complete_cpuset="{cores:#x}" '
                f'nodeset="0x1" complete_nodeset="0x1">{inner}</object>')
    cores = [element("Core", 1 << core, core, element("PU", 1 << core, core, "")) for core in range(4)]
    packages = "".join(element("Package", 3 << 2 * at, at, "".join(cores[2 * at:2 * at + 2])) for at in range(2))
    machine = element("Machine", 15, 0, element("NUMANode", 15, 0, "") + packages)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<topology version="2.0">{machine}</topology>\n'


def test_cores_from_hwloc(ring):
    ring.write("host.xml", two_packages())
    for target, host in ("host.xml", "localhost"), ("tree:2 -w a,b --cores host.xml", "a"):
        lines = ring.out(f"tessera map --matrix ring.mtx --target {target} --format rankfile").splitlines()
        cores = [int(re.fullmatch(rf"rank {rank}={host} slot=(\d)", line)[1]) for rank, line in enumerate(lines)]
        assert sorted(cores) == [0, 1, 2, 3] and cores[0] // 2 == cores[2] // 2
    nodes = mapped(ring, "--matrix stencil:8:shuffle --target host.xml --oversubscribe 2")["nodes"]
    assert sorted(nodes) == [0, 0, 1, 1, 2, 2, 3, 3]
    assert sorted(mapped(ring, "--matrix ring.mtx --target host.xml --usable localhost")["nodes"]) == [0, 1, 2, 3]


def test_only_usable_nodes_get_ranks(ring):
    ring.write("usable", "1 2\r\n6 7\r\n")
    for usable in "1-2,6,7", "usable", "'n[2-3,7-8]'":
        report = mapped(ring, f"--matrix ring.mtx --target topology.conf --usable {usable}")
        assert sorted(report["nodes"]) == [1, 2, 6, 7] and report["after"]["hop_bytes"] == 444


@pytest.mark.parametrize("form", ["nodes", "bgq", "rankfile", "slurm", "mpich"])
def test_each_format_is_read_back(site, form):
    job = f"--matrix stencil:10x6:shuffle --target fermi --bg-size 64 --ranks-per-node 2 --effort fast --format {form}"
    site.run(f"tessera map {job} >mapping")
    made, scored = mapped(site, job), mapped(site, f"{job} --score mapping")
    assert (scored["nodes"], scored["after"]) == (made["nodes"], made["after"])
    assert made["after"]["hop_bytes"] < made["before"]["hop_bytes"] * 0.7


def test_formats_agree(ring):
    job = "--matrix stencil:4x3:shuffle --target mesh:2x3 --ranks-per-node 2 -w h[0-5]"
    report = mapped(ring, job)
    seats = list(zip(report["nodes"], report["slots"]))
    lines = {form: ring.out(f"tessera map {job} --format {form}").splitlines() for form in ("bgq", "slurm", "mpich")}
    assert lines["bgq"] == [f"{node // 3} {node % 3} 0 0 0 {slot}" for node, slot in seats]
    assert lines["slurm"] == [f"h{node}" for node, _ in seats]
    assert lines["mpich"] == [",".join(str(seats.index(seat)) for seat in sorted(seats))]


@pytest.mark.parametrize("text, message", [
    ("0\n1\n1\n2\n", "mine:3: rank 2 is one too many for node1"),
    ("0\n1\n2\n", "mine:3: the file places 3 of the 4 ranks"),
    ("0\n4\n", "mine:2: a node's index"),
    ("0,1,2,3\n", "mine:1: these may be nodes by rank or ranks by slot"),
    ("rank 0=node0 slot=0\nrank 0=node1 slot=0\n", "mine:2: rank 0 is placed twice")])
def test_a_bad_mapping_is_refused(ring, text, message):
    ring.write("mine", text)
    assert message in ring.err("tessera map --matrix ring.mtx --target mesh:4 --score mine")


def test_placed_ranks_get_new_numbers(ring):
    ring.write("placed", "n1*2\nn7*2\n")
    job = "--matrix ring.mtx --target topology.conf --ranks-per-node 4"
    numbers = ring.out(f"tessera map {job} --placed placed").split()
    assert sorted([sorted(numbers[:2]), sorted(numbers[2:])]) == [["0", "2"], ["1", "3"]]


def test_inside_a_slurm_allocation(ring):
    job = {"SLURM_JOB_NODELIST": "n[3-5]", "SLURM_TASKS_PER_NODE": "1(x2),2", "SLURM_CONF": f"{ring.folder}/slurm.conf"}
    for target in "", "--target topology.conf":
        hosts = ring.out(f"tessera map --matrix ring.mtx {target}", env=job).split()
        assert sorted([sorted(hosts[::2]), sorted(hosts[1::2])]) == [["n3", "n4"], ["n5", "n5"]]
    assert "=n5 slot=1" in ring.out("tessera map --matrix ring.mtx --format rankfile", env=job)
    job["SLURM_JOB_NODELIST"] = "elsewhere"
    assert "none of this job's nodes" in ring.err("tessera map --matrix ring.mtx", env=job)
    assert "--target is needed" in ring.err("tessera map --matrix ring.mtx")


def test_the_sparse_factor_hides_light_pairs(site):
    draw = random.Random(1)
    site.write("m", "".join(" ".join(str(int(10 ** draw.uniform(0, 3))) for _ in range(24)) + "\n" for _ in range(24)))
    whole, thinned = (mapped(site, f"--matrix m --target mesh:6x4 --sparse-factor {factor}") for factor in (0, 0.9))
    assert whole["after"]["sum_com"] < thinned["after"]["sum_com"] <= thinned["before"]["sum_com"]


def test_noise_hurts_as_it_grows(site):
    job = "--matrix stencil:8x8:shuffle --target torus:8x8 --effort fast --noise"
    calm, stormy = (mapped(site, f"{job} {k}")["noise"] for k in (0, 100))
    assert [(model["stale"], model["misled"]) for model in calm] == [(1, 1)] * 4
    assert all(model["misled"] > 1.1 for model in stormy)


def test_the_heaviest_exchange_takes_the_fastest_link(site):
    names = site.out("tessera map --matrix halving:32:shuffle --target crow5 --format slurm").split()
    assert len(set(names)) == 32
    # Bus, direct link and three times the switch cost 1, 3 and 27, and the bytes halve each time.
    cost = mapped(site, "--matrix halving:32:shuffle --target crow5")["after"]["sum_com"]
    assert cost == 16 * PAIR * (1 + 3 / 2 + 27 / 4 + 27 / 8 + 27 / 16)


def test_the_estimate_fits_the_speed_ups_of_crow5(site):
    published = {"ghc:2x2x2x2x2:speeds=2660,1000,1000,1000,1000": [1.8, 3.1, 4.6, 8.0, 10.7],
                 "crow5": [1.8, 3.0, 4.4, 7.1, 9.2],
                 "ghc:2x2x2x2x2:speeds=2660,100,100,100,100": [1.8, 2.9, 4.0, 5.4, 6.3]}
    fit = "--global-sum 550000 --compute 1 --serial 0.072"
    ours = [[row["speed_up"] for row in mapped(site, f"--target {target} {fit}")["estimates"]] for target in published]
    for estimated, measured in zip(ours, published.values()):
        assert estimated == pytest.approx(measured, rel=0.13)
    assert all(gigabit > cube > slow for gigabit, cube, slow in list(zip(*ours))[2:])
    assert "needs a hypercube with link speeds" in site.err("tessera map --target torus:4 --global-sum 1")


def test_a_job_gets_the_shape_that_suits_its_traffic(site):
    site.up("--machine mira")
    job = "--bg-size 2048 --bg-connectivity Torus"
    for traffic, lengths in ("16x4x4x4x2", "1114"), ("8x8x4x4x2", "1122"):
        number = site.submit(f"{job} --traffic stencil:{traffic}:periodic -- true")
        site.run(f"tessera wait {number}")
        assert "".join(sorted(site.job(number)["shape"].split("x"))) == lengths
    assert "pattern 'stencil'" in site.err(f"tessera submit {job} --traffic stencil -- true")


def test_a_job_gets_the_free_nodes_that_suit_its_traffic(site):
    site.write("topology.conf", TREE)
    site.up("--machine topology.conf")
    first_leaf = []
    for option in "", "--traffic llm:3x1x2":
        number = site.submit(f"-N6 {option} -- true")
        site.run(f"tessera wait {number}")
        nodes = site.job(number)["nodes"]
        hosts = site.out(f"tessera map --matrix stencil:6 --target topology.conf -w '{nodes}' --format slurm")
        first_leaf.append(sum(host < "n5" for host in hosts.split()))
    assert first_leaf[0] != 3 and first_leaf[1] == 3, "each ring of three belongs under one switch"


def test_a_program_reorders_itself_and_goes_on(fermi):
    def run(arguments):
        program = BUILD / "libexec/tessera/examples/reorder"
        leaks = "--envs LSAN_OPTIONS=detect_leaks=0"  # are Open MPI's
        number = fermi.submit(f"--bg-size 64 -o out -- runjob --np 16 -p 1 {leaks} : {program} {arguments}")
        fermi.run(f"tessera wait {number}")
        lines = re.findall(r"(\d+) hop-bytes, residual (\S+)", fermi.read("out"))
        return [(int(cost), float(residual)) for cost, residual in lines]
    (before, early), (after, late) = run("")
    assert after < 0.8 * before and late < early / 10
    # On one node nothing moves, and the result must be the same.
    assert run("mesh:1 16") == [(0, early), (0, late)]
