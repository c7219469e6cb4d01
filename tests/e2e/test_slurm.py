"""#SBATCH scripts, and the fronts sbatch, squeue, scancel, sinfo and scontrol."""
import pytest

from harness import BUILD, SOURCE, eventually

EXAMPLES = SOURCE / "configs/jobs"


def serve(site, options):
    site.up(options)
    site.env["PATH"] = site.out("tessera slurm-path").strip() + ":" + site.env["PATH"]
    return site


@pytest.fixture
def racks(site):
    return serve(site, "--machine gpu=nvl72")


def sbatch(site, options, **more):
    return int(site.out(f"sbatch --parsable {options}", **more))


def environment(site, name):
    return dict(line.split("=", 1) for line in site.read(name).splitlines())


def test_the_fronts_shadow_nothing_but_are_on_a_slurm_jobs_path(site):
    assert not list((BUILD / "bin").glob("s*"))
    site.up("--machine fermi --machine gpu=nvl72")
    job = site.submit(f"{EXAMPLES}/segments.sbatch")
    ended = site.json(f"tessera wait {job}")["jobs"][0]
    nodes = site.out(f"$(tessera slurm-path)/scontrol show hostnames '{ended['nodes']}'").split()
    assert ended["partition"] == "gpu" and len({(int(node[2:]) - 1) // 18 for node in nodes}) == 2
    assert site.read(f"segments.{job}.out").splitlines() == [
        f"8 nodes in segments of 4: {ended['nodes']}", f"the head node is {nodes[0]}",
        *(f"{rank}: {node}" for rank, node in enumerate(nodes))]


def test_a_script_sees_slurms_variables(racks):
    racks.write("job.sh", "#!/bin/sh\n#SBATCH -N3 -n7 -c 2\n#SBATCH -w gb[004-006] --time=1:30 # a comment\nenv\n")
    own = {"OWN": "x", "SLURM_NTASKS_PER_NODE": "9"}
    assert racks.out("sbatch --wait job.sh", env=own) == "Submitted batch job 1\n"
    seen = environment(racks, "slurm-1.out")
    assert int(seen["SLURM_JOB_END_TIME"]) - int(seen["SLURM_JOB_START_TIME"]) == 120
    assert not {"SLURM_JOB_SEGMENT_SIZE", "SLURM_NTASKS_PER_NODE", "SLURM_TOPOLOGY_ADDR"} & seen.keys()
    assert seen.items() >= {
        "OWN": "x", "SLURM_JOB_ID": "1", "SLURM_JOBID": "1", "SLURM_JOB_NAME": "job.sh", "SLURM_JOB_PARTITION": "gpu",
        "SLURM_JOB_NODELIST": "gb[004-006]", "SLURM_NNODES": "3", "SLURM_NTASKS": "7", "SLURM_CPUS_PER_TASK": "2",
        "SLURM_TASKS_PER_NODE": "3,2(x2)", "SLURM_SUBMIT_DIR": str(racks.folder), "SLURMD_NODENAME": "gb004"}.items()

    racks.run("sbatch -W --export=NEW=y -o %x.%3j.%N --wrap env", env={"OWN": "x"})
    seen = environment(racks, f"wrap.002.{racks.job(2)['nodes']}")
    assert seen["NEW"] == "y" and "OWN" not in seen


def test_a_job_on_a_tree_sees_its_address(site):
    site.write("topology.conf", "SwitchName=a Nodes=n[1-2]\nSwitchName=b Nodes=n[3-4]\nSwitchName=top Switches=a,b\n")
    serve(site, "--machine topology.conf")
    site.run("sbatch -W -w n3 --wrap 'echo $SLURM_TOPOLOGY_ADDR $SLURM_TOPOLOGY_ADDR_PATTERN'")
    assert site.read("slurm-1.out") == "top.b.n3 switch.switch.node\n"


def test_the_command_line_beats_variables_which_beat_the_header(racks):
    racks.write("job.sh", "\ufeff#!/bin/sh\r\n#PBS -l nodes=5\r\n#SBATCH --job-name\r\n#SBATCH 'from header'\r\n"
                          "##SBATCH -N9\r\n#SBATCH --hol -t 2-3:04\r\ntrue\r\n#SBATCH -N9\r\n")
    variable = {"SBATCH_JOB_NAME": "from variable"}
    jobs = [racks.job(job) for job in (sbatch(racks, "job.sh"), sbatch(racks, "job.sh", env=variable),
                                       sbatch(racks, "-J typed -N2 job.sh", env=variable))]
    assert [(job["name"], job["node_count"]) for job in jobs] == [
        ("from header", 5), ("from variable", 5), ("typed", 2)]
    assert jobs[0]["time_limit"] == ((2 * 24 + 3) * 60 + 4) * 60
    assert "job.sh:8: this is a comment" in racks.err("sbatch job.sh", status=0)


def test_each_option_is_enforced_harmless_or_refused_by_name(racks):
    assert racks.err("sbatch -H --mem=4G --gres gpu:4 -A lab --wrap true", status=0) == (
        "sbatch: no effect here, where jobs get whole nodes: --mem, --gres, --account\n")
    for directive, status, cause in [
            ("-C h100", 2, "--constraint is not supported"), ("--frob", 2, "unknown option --frob"),
            ("stray", 2, "'stray'"), ("-J 'open", 2, "quote"), ("-t 1h", 2, "1h"), ("hetjob", 2, "hetjob"),
            ("-d aftercorr:1", 2, "aftercorr"), ("--gpus 8", 2, "give -N"), ("-N5 --segment=2", 4, "segment"),
            ("--signal INT@5", 2, "SIGINT"), ("--signal B:FOO", 2, "FOO"), ("-d after:1+5", 2, "delay"),
            ("--array 0-99999", 2, "10001 tasks"), ("-N 500", 4, "only 144")]:
        racks.write("bad.sh", f"#!/bin/sh\n#SBATCH {directive}\ntrue\n")
        said = racks.err("sbatch bad.sh", status=status)
        assert said.startswith("sbatch: bad.sh:2: ") and cause in said
    assert racks.out("squeue -h -o %i") == "1\n"


def test_of_several_partitions_the_first_that_could_run_the_job_takes_it(site):
    serve(site, "--machine gpu=nvl72 --machine cube=ghc:4x4")
    assert [site.job(sbatch(site, f"-H -p cube,gpu -N {nodes} --wrap true"))["partition"] for nodes in (16, 17)] == [
        "cube", "gpu"]
    assert "no partition 'absent'" in site.err("sbatch -p gpu,absent --wrap true")


def test_an_array_runs_its_tasks_and_others_depend_on_them(racks):
    array = sbatch(racks, "-H -a 1-3,7%2 --wrap 'echo $SLURM_JOB_ID $SLURM_ARRAY_JOB_ID $SLURM_ARRAY_TASK_ID;"
                          " test $SLURM_ARRAY_TASK_ID != 2'")
    assert racks.out("squeue -h -o '%i %K %r'") == "1_[1-3,7] 1-3,7 JobHeldUser\n"
    assert racks.out("squeue -h -r -j 1_[2-3] -o %i") == "1_2\n1_3\n"
    racks.run("scontrol release 1_[3,7]")
    assert racks.out("squeue -h -o '%i %r'") == "1_[1-2] JobHeldUser\n1_[3,7] JobArrayTaskLimit\n"
    followers = {"afterok:1": "not_run", "afternotok:1": "completed", "afterany:1": "completed",
                 "afterok:1_3": "completed", "afternotok:1_3": "not_run", "afterok:1_2?afterok:1_7": "completed"}
    jobs = [sbatch(racks, f"-d '{condition}' --wrap true") for condition in followers]
    racks.run(f"scontrol release {array} && tessera wait 1_7")
    for job, state in zip(jobs, followers.values()):
        racks.await_state(job, state)
    assert [racks.read(f"slurm-1_{task}.out") for task in (1, 7)] == ["1_1 1 1\n", "1_7 1 7\n"]


def test_srun_in_a_task_knows_the_task(racks):
    racks.run("sbatch -W -a 4 --wrap 'srun -o %A.%a printenv SLURM_JOB_ID'")
    assert racks.read("1.4") == "1_4\n"


def test_squeue_scancel_and_scontrol_follow_and_steer_jobs(racks):
    running = sbatch(racks, "-J big -N 144 -t 90 --wrap 'sleep 600'")
    waiting = sbatch(racks, "-J small -N 2 --wrap true")
    later = sbatch(racks, "-J small --begin tomorrow --wrap true")
    user = racks.await_state(running, "running")["user"][:8]
    heading, first, second, _ = racks.out("squeue").splitlines()
    assert heading == "             JOBID PARTITION     NAME     USER ST       TIME  NODES NODELIST(REASON)"
    assert first.split()[:5] == ["1", "gpu", "big", user, "R"] and first.endswith("144 gb[001-144]")
    assert second == f"                 2       gpu    small {user:>8} PD       0:00      2 (Resources)"
    for options, shown in [("-t R -o '%T|%l'", "RUNNING|1:30:00"), ("--state=PD -S -i -o %r", "BeginTime Resources"),
                           ("-n small --me -O JobID:2,NumNodes", "2 2 3 1"), ("-w gb007 -o %A", "1"),
                           ("-u nobody", ""), ("-j 1,3 -o %.2j", "bi sm")]:
        assert racks.out(f"squeue -h {options}").split() == shown.split()
    racks.run(f"scontrol hold {waiting}")
    assert "JobState=PENDING Reason=JobHeldUser" in racks.out(f"scontrol show job {waiting}")

    for words in ["", "-u ''", "99", "-b --signal USR1 1", "-t SLEEPING"]:
        racks.run(f"scancel {words}", status=2)
    racks.run("scancel -t PENDING -n small")
    assert racks.out("squeue -h -t all -o %t").split() == ["R", "CA", "CA"]
    racks.run(f"scancel {waiting} && scancel {later} {running}")
    racks.await_state(running, "cancelled")


def test_sinfo_and_scontrol_describe_the_machine(racks):
    sbatch(racks, "-w 'gb[001-002]' --exclusive=topo --wrap 'sleep 600'")
    racks.run("scontrol update NodeName=gb[019-020] State=DRAIN Reason=fans && scontrol update node=gb021 state=down")
    assert [line.split() for line in racks.out("sinfo").splitlines()] == [
        ["PARTITION", "AVAIL", "TIMELIMIT", "NODES", "STATE", "NODELIST"],
        *(["gpu*", "up", "infinite", *rest.split()] for rest in [
            "123 idle gb[022-144]", "2 alloc gb[001-002]", "16 block gb[003-018]", "2 drain gb[019-020]",
            "1 down gb021"])]
    assert racks.out("sinfo -h -s").split()[3:] == ["2/123/19/144", "gb[001-144]"]
    assert racks.out("sinfo -h -N -n 'gb[002-003]' -o '%N %T'") == "gb002 allocated\ngb003 blocked\n"
    assert racks.out("sinfo -h -R").split() == ["none", "error", "gb021", "fans", "drained", "gb[019-020]"]
    assert racks.out("scontrol show topology rack02") == (
        "BlockName=rack02 BlockIndex=1 Nodes=gb[019-036] BlockSize=18\n")
    for command in ["scontrol reconfigure", "sinfo -o %all", "squeue -o %Z", "squeue --iterate 5"]:
        assert "is not supported" in racks.err(command)


def test_scontrol_expands_and_folds_hostlists_with_no_daemon(site):
    scontrol = "$(tessera slurm-path)/scontrol"
    assert site.out(f"{scontrol} show hostnames 'r[1-2]n[09-10]'").split() == ["r1n09", "r1n10", "r2n09", "r2n10"]
    assert site.out(f"{scontrol} show hostnames", env={"SLURM_JOB_NODELIST": "a[1-2]"}) == "a1\na2\n"
    assert site.out(f"{scontrol} show hostlistsorted n10,n9,n11") == "n[9-11]\n"
    site.run(f"{scontrol} show hostnames 'n[3-1]'", status=2)


def test_a_large_array_stores_its_environment_once(racks):
    array = sbatch(racks, "-H -a 1-5000 --wrap 'echo ${#MODULES}'", env={"MODULES": "x" * 100_000})
    racks.run(f"scontrol release {array}_4000 && tessera wait {array}_4000 && tessera audit")
    assert racks.read(f"slurm-{array}_4000.out") == "100000\n"
    assert sum(path.stat().st_size for path in racks.state.glob("tessera.db*")) < 20 << 20
    racks.run(f"scancel {array} && tessera audit")


def test_a_login_shell_still_finds_the_commands(racks):
    racks.write(".bash_profile", "PATH=/usr/bin:/bin\nmodule() { echo loaded $1; }\n")
    racks.write("job.sh", "#!/bin/bash -l\n#SBATCH -N1\nmodule $1\nscontrol show hostnames\ntype -t runjob\nexit 5\n")
    racks.run("sbatch -W job.sh mpi", status=5)
    assert racks.read("slurm-1.out").splitlines()[-3:] == ["loaded mpi", "gb001", "file"]


def test_a_singleton_waits_for_every_earlier_job_of_its_name(racks):
    first, second = (sbatch(racks, "-H -J chain -d singleton --wrap true") for _ in range(2))
    third = sbatch(racks, "-J chain -d singleton --wrap true")
    racks.run(f"sbatch -W -J other -d singleton --wrap true && scancel {second}")
    assert racks.job(third)["state"] == "deferred"
    racks.run(f"scontrol release {first} && tessera wait {third}")


def test_after_waits_only_for_a_start(racks):
    server = sbatch(racks, "-H -a 1-2 --wrap 'sleep 600'")
    client = sbatch(racks, f"-d after:{server} --wrap true")
    racks.run(f"scontrol release {server}_1 && srun -d after:{server}_1 true && tessera down && tessera up")
    assert racks.job(client)["state"] == "deferred"
    racks.run(f"scontrol release {server} && tessera wait {client}")
    assert racks.out("squeue -h -o %t").split() == ["R", "R"]


def test_signals_reach_the_script_or_the_tasks(racks):
    racks.write("trap.sh", "#!/bin/sh\ntrap 'echo $1; exit 0' USR1\ntouch $1.ready\n"
                           "sleep 600 >/dev/null 2>&1 & wait\n", 0o755)
    script = sbatch(racks, "-t 1 --signal=B:USR1@48 trap.sh script")
    warned = sbatch(racks, "-t 1 --signal=USR1@48 --wrap 'srun ./trap.sh warned; echo went on'")
    told = sbatch(racks, "--wrap 'srun ./trap.sh told; echo went on'")
    eventually((racks.folder / "told.ready").exists)
    racks.run(f"scancel -s USR1 {told} && tessera wait {script} {warned} {told}")
    assert [racks.read(f"slurm-{job}.out") for job in (script, warned, told)] == [
        "script\n", "warned\nwent on\n", "told\nwent on\n"]


def test_options_that_the_topology_ignores_are_named(racks):
    said = "no effect on this request in a block topology: --spread-segments, --switches\n"
    options = "-N2 --switches=1 --spread-segments"
    assert racks.err(f"sbatch -H -a 1-3 {options} --wrap true", status=0) == f"sbatch: {said}"
    assert racks.err(f"tessera place --machine nvl72 {options}", status=0) == f"tessera place: {said}"
    assert racks.err("tessera check --machine nvl72 -", input=f"#!/bin/sh\n#SBATCH {options}\n", status=0) == said
    assert racks.err(f"sbatch -H -Q {options} --wrap true; sbatch -H -N2 --segment=1 --spread-segments --wrap true",
                     status=0) == ""


def test_sinfo_tells_kinds_of_busy_apart_and_lists_node_boards(site):
    site.write("site.yaml", "machines: [{name: cpu, machine: 'ghc:4'}, {machine: fermi}]\n"
                            "partitions: [{name: cpu, cores_per_node: 4, share_nodes: true}]\n")
    serve(site, "--config site.yaml")
    for options in ["-w node0 -c 1", "-w node1 -c 2", "-w node1 -c 2", "-w node2 -c 1"]:
        sbatch(site, f"-p cpu -n 1 {options} --wrap 'sleep 600'")
    impact = site.json("tessera hw set node2 drain")
    assert (impact["usable_nodes_before"], impact["usable_nodes_after"]) == (10244, 10243)
    assert site.out("sinfo -h -N -p cpu -o %t").split() == ["mix", "alloc", "drng", "idle"]
    assert site.out("sinfo -h -t drain -o %N") == "node2\n"
    site.run("tessera hw set R00-M1-N03-J07 error")
    assert len(site.out("sinfo -h -N -p fermi").splitlines()) == 320
    assert site.out("sinfo -h -n R00 -o '%D %t'") == "992 idle\n32 down\n"
    assert site.out("sinfo -h -n R00-M1-N03-J00 -o '%N %t'") == "R00-M1-N03 down\n"


def test_a_step_with_few_tasks_spreads_over_the_job(racks):
    racks.run("sbatch -W -N3 --ntasks-per-node=4 --wrap 'srun -n $SLURM_NNODES printenv SLURMD_NODENAME | sort'")
    assert racks.read("slurm-1.out").split() == ["gb001", "gb002", "gb003"]
