"""Tessera's own srun, inside a job and as a job of its own."""
import pytest

from harness import BUILD, alive, eventually

WHO = "sh -c 'echo $SLURM_PROCID/$SLURM_NTASKS $SLURM_NODEID $SLURM_LOCALID $SLURM_STEP_ID'"


@pytest.fixture
def ghc(site):
    site.up("--machine ghc:4x4")
    site.env["PATH"] = f"{BUILD}/libexec/tessera/slurm:{site.env['PATH']}"
    return site


def run_script(site, options, body):
    site.write("job.sh", f"#!/bin/bash\n#SBATCH {options} -o out\n{body}\n")
    site.run(f"tessera wait {site.submit('job.sh')}", status=None)
    return site.read("out").splitlines()


def test_four_sruns_take_four_whole_lines_and_a_fifth_waits(ghc):
    jobs = [ghc.start("srun -n4 sh -c 'echo $$ $TESSERA_COORDS; exec sleep 50'") for _ in range(4)]
    tasks = [[job.stdout.readline().split() for _ in range(4)] for job in jobs]
    for line in tasks:
        rows, columns, _ = zip(*(coordinates.split(",") for _, coordinates in line))
        assert sorted([len(set(rows)), len(set(columns))]) == [1, 4]
    assert ghc.out("squeue --noheader -o '%t %D %j'") == 4 * "R 4 sh\n"
    assert len(ghc.out("scontrol show hostnames $(squeue -h -o %N | paste -sd,) | sort -u").split()) == 16
    assert "cannot start at once" in ghc.err("srun -I true", status=1)
    fifth = ghc.start("srun -N2 echo in")
    assert "queued and waiting for resources" in fifth.stderr.readline()
    jobs[0].kill()
    assert fifth.communicate()[0] == "in\nin\n"
    ghc.run("scancel --me")
    eventually(lambda: not any(alive(pid) for line in tasks for pid, _ in line))


def test_a_job_of_its_own_has_slurms_manners(ghc):
    done = ghc.run("srun -N2 -l --mem=1G sh -c 'sleep 0.$SLURM_PROCID; echo $X $(cat); exit $((SLURM_PROCID + 1))'",
                   input="to all", env={"X": "x"}, status=2)
    assert sorted(done.stdout.splitlines()) == ["0: x to all", "1: x to all"]
    assert "no effect" in done.stderr and "--mem" in done.stderr
    assert (ghc.job(1)["state"], ghc.job(1)["exit_status"]) == ("failed", 2)
    ghc.run("srun -K -N2 sh -c '[ $SLURM_PROCID = 0 ] && exit 5; sleep 100'", status=5)
    ghc.run("srun -N2 --export=NONE -o '%j.%s-%2t' sh -c 'echo $X$SLURM_JOB_NUM_NODES'", env={"X": "x"})
    assert (ghc.read("3.0-00"), ghc.read("3.0-01")) == ("2\n", "2\n")
    assert "--pty is not supported" in ghc.err("srun --pty bash")
    ghc.run("srun -N17 true", status=4)


def test_steps_take_their_defaults_from_the_job(ghc):
    out = run_script(ghc, "-N2 --ntasks-per-node=2", f"""
        srun {WHO} | sort; srun -n3 -m cyclic {WHO} | sort; srun -N1 {WHO} | sort
        srun -N3 true; srun {BUILD}/libexec/tessera/examples/where_am_i | grep ranks""")
    assert out == ["0/4 0 0 0", "1/4 0 1 0", "2/4 1 0 0", "3/4 1 1 0", "0/3 0 0 1", "1/3 1 0 1", "2/3 0 1 1",
                   "0/2 0 0 2", "1/2 0 1 2", "srun: the step needs 3 nodes, and the job has 2",
                   "4 ranks, as rank,coordinates,location and host:"]


def test_a_hostfile_says_where_each_task_runs(ghc):
    out = run_script(ghc, "-N2", f"""
        set -- $(scontrol show hostnames); export SLURM_HOSTFILE=hosts
        printf '\\357\\273\\277# by line or comma\\r\\n%s*2 \\r\\n%s,%s\\r\\n' $2 $1 $2 >hosts
        srun -m arbitrary {WHO} | sort; srun -n5 -m arbitrary true; echo far >>hosts; srun -m arbitrary true""")
    assert out == ["0/4 1 0 0", "1/4 1 1 0", "2/4 0 0 0", "3/4 1 2 0", "srun: hosts has hosts for 4 of 5 tasks",
                   "srun: hosts:4: far is not among the nodes of this job"]


def test_consecutive_tasks_fill_a_segment(ghc):
    ghc.run("tessera reload --machine nvl72")
    out = ghc.out("srun -N8 --segment=4 --spread-segments --ntasks-per-node=2 -l printenv SLURMD_NODENAME")
    racks = [(int(line[-3:]) - 1) // 18 for line in sorted(out.splitlines())]
    assert racks == 8 * racks[:1] + 8 * racks[-1:] and racks[0] != racks[-1]


def test_exclusive_steps_spread_out_and_wait_for_room(ghc):
    step = "srun -N1 -n1 --exclusive sh -c 'mkdir $SLURMD_NODENAME && sleep 0.5 && rmdir $SLURMD_NODENAME && " \
           "echo $SLURMD_NODENAME'"
    out = run_script(ghc, "-N2", f"for i in 1 2 3; do {step} & done; wait")
    assert len(out) == 3 and len(set(out)) == 2
