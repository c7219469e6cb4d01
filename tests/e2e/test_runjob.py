"""runjob on a modelled Blue Gene, with real processes and real MPI."""
import csv
import os
import signal

import pytest

from harness import BUILD, SOURCE, Site, alive, eventually

WHERE_AM_I = BUILD / "libexec/tessera/examples/where_am_i"
CORNER = "--corner R11-M1-N14-J21"


@pytest.fixture(scope="module")
def booted(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("b64")) as site:
        site.up("--machine fermi")
        site.run("tessera block create b64 --bg-size 64 --corner R11-M1-N14 && tessera block boot b64")
        site.env["TESSERA_BLOCK"] = "b64"
        yield site


@pytest.fixture
def block(booted):
    """The booted block b64, which is runjob's default, with nothing running in it."""
    yield booted
    for process in booted.started:
        process.kill()
        process.wait()
    eventually(lambda: "running" not in booted.out("tessera hw query \"SELECT 'running' FROM runs WHERE NOT "
                                                   "coalesce(end_time, 0)\"").partition("\n")[2])


def lines(text):
    return sorted(text.splitlines())


def sleepers(block, options="", ranks=2, setup=""):
    """A runjob whose ranks wait for a child, and the children's process ids."""
    job = block.start(f"runjob -n {ranks} {options} : sh -c '{setup} sleep 100 & echo $!; wait; wait'")
    return job, [int(job.stdout.readline()) for _ in range(ranks)]


def test_the_example_prints_the_rows_that_fermi_printed(block):
    out = block.out(f"runjob --block b64 --np 64 --ranks-per-node 1 --mapping ABCDET --exe {WHERE_AM_I}").splitlines()
    assert out[:2] == ["shape 2x2x4x2x2", "torus 00101"]
    assert len(out) == 3 + 64
    with open(next((SOURCE / "tests").rglob("fermi-64-node-ranks.csv"))) as file:
        for row in list(csv.reader(file))[1:]:
            assert out[3 + int(row[0])] == f"{','.join(row[:8])} {os.uname().nodename}"


def test_mpi_ranks_are_where_the_dry_run_says(block):
    options = f"{CORNER} --shape 1x1x2x1x2 -p 2 -np 6 --mapping TECDBA"
    table = block.out(f"runjob {options} --dry-run").splitlines()
    assert table[:3] == ["rank A B C D E T location", "0 0 0 0 0 0 0 R11-M1-N14-J21", "1 0 0 1 0 0 0 R11-M1-N14-J20"]
    out = block.out(f"runjob {options} : {WHERE_AM_I}").splitlines()
    assert out[:2] == ["shape 1x1x2x1x2", "torus 00001"]
    assert [row.split()[0] for row in out[3:]] == [row.replace(" ", ",") for row in table[1:]]
    ranks = block.json(f"runjob {options} --dry-run")["ranks"]
    assert ranks[5] == {"rank": 5, "coordinates": [0, 0, 1, 0, 0, 1], "location": "R11-M1-N14-J20"}


def test_a_map_file_places_ranks_and_gives_them_programs(block):
    block.write("map", "1 1 3 1 1 0\r\n0 0 0 0 0 0\r\n#mpmdbegin 1\r\n#mpmdcmd echo other\r\n#mpmdend\r\n")
    out = block.out("runjob -n2 --mapping map --label short : printenv TESSERA_COORDS")
    assert lines(out) == ["0: 1,1,3,1,1,0", "1: other"]
    assert "map:5: the file maps 2 ranks, and the job has 64" in block.err("runjob --mapping map : true")


def test_only_the_named_variables_reach_a_rank(block):
    show = "sh -c 'echo $A-$B-$C-$TESSERA_RANK/$TESSERA_SIZE $PWD'"
    env = {"A": "a", "B": "b", "RUNJOB_ENVS": "C=old", "RUNJOB_NP": "1", "RUNJOB_UNKNOWN": "x"}
    assert block.out(f"runjob --exp_env B --envs C=c D=d --cwd /usr : {show}", env=env) == "-b-c-0/1 /usr\n"
    assert block.out(f"runjob --env-all : {show}", env=env) == f"a-b-old-0/1 {block.folder}\n"


def test_arguments_arrive_as_typed(block):
    words = "--exe=printf --args '[%s]' 'a b' '' --args --np '$x' --np=1"
    assert block.out(f"runjob {words}", env={"RUNJOB_NP": "bad"}) == "[a b][][--np][$x]"
    assert block.out("runjob -n 1 : printf '[%s]' : --label") == "[:][--label]"


@pytest.mark.parametrize("words, message", [
    ("--np 65 : true", "--np 65 is more than the 64"),
    ("-p 8 : true", "limit of 256 that this host runs (max_ranks); start fewer with --np, or see where all would go "
                    "with --dry-run"),
    ("-p 64 --mapping auto --traffic stencil:16x16x16 --effort best : true", "4096 ranks are past the limit of 256"),
    ("--ranks 2 : true", "unknown option '--ranks'"),
    ("true", "stray word 'true'"),
    ("--exe true : true", "':' excludes --exe"),
    ("--np", "--np needs a value"),
    ("--timeout 0 : true", "--timeout"),
    ("--envs 1A=b : true", "does not start with a name"),
    ("--exp-env NOPE : true", "'NOPE' is not set"),
    ("--cwd here : true", "absolute"),
    ("--stdinrank 64 : true", "--stdinrank 64 is not a rank"),
    ("--start-tool gdb : true", "--start-tool is not supported"),
    ("--mapping auto : true", "needs --traffic"),
    (f": {'x' * 513}", "limit of 512"),
])
def test_bad_options_are_named(booted, words, message):
    assert message in booted.err(f"runjob {words}")


def test_a_job_that_cannot_start_exits_with_1(block):
    assert "did not start: ./nope: No such file" in block.err("runjob -n 2 : nope", status=1)
    assert "did not start: /nope: No such file" in block.err("runjob -n 1 --cwd /nope : true", status=1)
    block.run("tessera block create cold --bg-size 128")
    assert "cold" in block.err("runjob --block cold : true", status=1)


def test_lines_are_labelled_and_never_split(block):
    done = block.run("runjob -n 3 --label : sh -c 'printf a; sleep 0.1; echo b; printf c >&2'")
    assert lines(done.stdout) == [f"stdout[{rank}]: ab" for rank in range(3)]
    assert lines(done.stderr) == [f"stderr[{rank}]: c" for rank in range(3)]
    assert lines(block.out("runjob -n 2 : seq 100000")) == sorted(2 * [str(n) for n in range(1, 100001)])


def test_one_rank_reads_standard_input(block):
    out = block.out("head -c 3000000 /dev/zero | runjob -n 3 --stdinrank 1 --label=short : wc -c")
    assert lines(out) == ["0: 0", "1: 3000000", "2: 0"]


def test_one_rank_is_traced(block):
    traced = block.run("runjob -n 2 --strace 1 --label short : true").stderr
    assert "1: execve(" in traced and all(line.startswith("1: ") for line in traced.splitlines())


def test_the_first_bad_status_counts_and_the_others_go_on(block, mpi_probe):
    done = block.run("runjob -n 2 : sh -c '[ $TESSERA_RANK = 0 ] && exit 3; sleep 0.5; echo on; exit 4'", status=3)
    assert (done.stdout, done.stderr) == ("on\n", "runjob: rank 0 exited with status 3\n")
    assert len(block.out(f"runjob -n 3 : {mpi_probe} leave", status=3).splitlines()) == 2


@pytest.mark.parametrize("end, status, out", [("exit 1", 1, "term\n"), ("kill -SEGV $$", 139, "")])
def test_exit_1_terminates_the_others_and_a_signal_kills_them(block, end, status, out):
    block.write("ranks.sh", f"""if [ $TESSERA_RANK = 0 ]; then cat ready; {end}; fi
        trap 'echo term; exit' TERM; sleep 100 & : >ready; wait""", mode=0o755)
    assert block.out("rm -f ready; mkfifo ready; ulimit -c 0; runjob -n 2 : ranks.sh", status=status) == out


def test_mpi_abort_ends_the_job_with_its_code(block, mpi_probe):
    said = block.err(f"runjob -n 3 : {mpi_probe} abort", status=7)
    assert "last words" in said and "-----" not in said


def test_the_time_limit_kills_even_if_nobody_reads_the_output(block):
    job = block.start("runjob -n 1 --timeout 1 : sh -c 'echo $$; exec yes'")
    rank = int(job.stdout.readline())
    eventually(lambda: not alive(rank))
    assert "time limit of 1 s" in job.communicate()[1]
    assert job.returncode == 137
    assert block.out("runjob -n 2 : yes | head -1") == "y\n"


@pytest.mark.parametrize("sent, options, status", [
    (signal.SIGINT, "", 137), (signal.SIGXCPU, "", 137), (signal.SIGKILL, "", -9), (signal.SIGTERM, "--raise", -15)])
def test_no_process_outlives_runjob(block, sent, options, status):
    job, children = sleepers(block, options)
    job.send_signal(sent)
    assert job.wait(30) == status
    eventually(lambda: not any(map(alive, children)))


def test_other_signals_reach_the_ranks(block):
    job, _ = sleepers(block, setup='trap "echo usr1; exit 0" USR1;')
    job.send_signal(signal.SIGUSR1)
    assert (job.communicate()[0], job.returncode) == ("usr1\nusr1\n", 0)


def test_jobs_share_a_block_but_not_a_node_or_core(block):
    sleepers(block, f"{CORNER} --shape 1x1x1x1x2")
    sleepers(block, "--corner R11-M1-N14-J25-C03", ranks=1)
    for taken in ["", "--corner R11-M1-N14-J18 --shape 1x1x1x1x1", "--corner R11-M1-N14-J25-C03"]:
        assert "is running on those nodes" in block.err(f"runjob -n 1 {taken} : true", status=1)
    together = [block.start(f"runjob --corner R11-M1-N14-J25-C{core:02} : {WHERE_AM_I}") for core in range(4, 8)]
    assert [(job.communicate()[1], job.returncode) for job in together] == 4 * [("", 0)]


def test_a_profiled_program_runs_again_where_the_mapper_puts_it(block, mpi_probe):
    def locations(options):
        rows = [row.split() for row in block.out(f"runjob -p 2 {options} : {mpi_probe} pairs").splitlines()]
        return [location for _, location in sorted(rows, key=lambda row: int(row[0]))]

    before = locations("-n 8 --profile pairs.mtx")
    after = locations("--mapping auto --traffic pairs.mtx")
    mapped = block.json("runjob -p 2 --mapping auto --traffic pairs.mtx --dry-run")["ranks"]
    assert after == [rank["location"] for rank in mapped]
    assert after[:4] == after[4:] and before[:4] != before[4:]
    assert "has 8 ranks, but --np is 4" in block.err("runjob -n 4 --mapping auto --traffic pairs.mtx : true")
    profile = block.read("pairs.mtx")
    assert "no profile was written" in block.err("runjob -n 1 --profile pairs.mtx : true", status=1)
    assert block.read("pairs.mtx") == profile and not list(block.folder.glob("pairs.mtx.*"))


def test_a_job_gives_runjob_its_block_and_its_ranks_get_time_to_end(site):
    site.up("--machine ghc:4x4")
    site.write("rank.sh", "trap 'sleep 0.3; echo saved >>log; exit' TERM; sleep 100 & echo $! >>pids; wait", 0o755)
    job = site.submit("-N2 -- sh -c 'runjob -p 2 --mapping TABCDE : rank.sh; true'")
    eventually(lambda: len(site.read("pids").split()) == 4)
    site.run(f"tessera cancel {job}; tessera wait {job}", status=None)
    assert site.read("log") == 4 * "saved\n"
    assert not any(map(alive, site.read("pids").split()))
