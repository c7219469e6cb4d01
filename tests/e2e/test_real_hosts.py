"""Ranks on four hosts in network namespaces, through Debian's sshd and through Debian's Slurm."""
import re
import signal
import subprocess

import pytest

from harness import BUILD, SOURCE, Site, eventually
from hosts import Network, Ssh, obstacle
from real_slurm import Slurm

pytestmark = pytest.mark.skipif(obstacle() is not None, reason=obstacle() or "")

HOSTS = ["n1", "n2", "n3", "n4"]
WHERE_AM_I = BUILD / "libexec/tessera/examples/where_am_i"
SLEEP = "sh -c 'echo up; exec sleep 987'"


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    with Network(tmp_path_factory.mktemp("network"), HOSTS) as private:
        yield private


@pytest.fixture(scope="module")
def ssh(network):
    return Ssh(network)


@pytest.fixture(scope="module")
def slurm(network):
    return Slurm(network, network.folder / "slurm")


@pytest.fixture
def cluster(ssh, site):
    """A daemon whose one partition is the four hosts."""
    site.write("topology.conf", "SwitchName=leaf Nodes=n[1-4]\n")
    site.write("site.yaml", "machines: [{name: lab, machine: topology.conf}]\n"
                            f"partitions: [{{name: lab, real_hosts: true, ssh: {ssh.command}}}]\n")
    site.env["TMPDIR"] = str(site.folder)
    site.up("--config site.yaml")
    return site


@pytest.fixture(params=["ssh", "slurm"])
def allocation(request, network, tmp_path):
    """A shell in which runjob has the four hosts."""
    if request.param == "ssh":
        site = request.getfixturevalue("cluster")
        site.run("tessera block create all -N4 && tessera block boot all")
        site.env["TESSERA_BLOCK"] = "all"
        yield site
        return
    with Site(tmp_path) as site:
        site.env.update(request.getfixturevalue("slurm").env)
        holder = site.start("salloc --quiet -N4 sh -c 'env | grep ^SLURM; echo; cat'")
        site.env.update(line.strip().split("=", 1) for line in iter(holder.stdout.readline, "\n"))
        site.env["PATH"] = f"{BUILD}/libexec/tessera/slurm:{site.env['PATH']}"  # whose srun must be passed over
        yield site
        site.run("/usr/bin/scancel $SLURM_JOB_ID")


def sleeping(network):
    """Whether a rank of SLEEP is left on any host."""
    return any(subprocess.run(["pgrep", "--ns", str(init), "--nslist", "pid", "-xf", "sleep 987"],
                              capture_output=True).stdout for init in network.inits.values())


def start_sleeping(site, options=""):
    job = site.start(f"runjob {options} : {SLEEP}")
    assert [job.stdout.readline() for _ in HOSTS] == 4 * ["up\n"]
    return job


def test_ranks_run_on_their_hosts_and_behave_as_they_do_locally(network, allocation):
    rows = allocation.out(f"runjob -p 2 -n 6 --mapping TABCDE : {WHERE_AM_I}").splitlines()[3:]
    assert [row.split(",")[-1] for row in rows] == [f"{host} {host}" for host in HOSTS + HOSTS[:2]]

    assert sorted(allocation.out("runjob -n 2 : hostname").split()) == HOSTS[:2]

    script = "echo $(hostname) $SECRET$GIVEN $(cat); [ $TESSERA_RANK = 1 ] && exit 3; sleep 0.3; echo on >&2"
    done = allocation.run(f"runjob --label short --stdinrank 2 --envs GIVEN=g : sh -c '{script}'", input="typed",
                          env={"SECRET": "s"}, status=3)
    assert sorted(done.stdout.splitlines()) == ["0: n1 g", "1: n2 g", "2: n3 g typed", "3: n4 g"]
    assert sorted(done.stderr.splitlines()) == ["0: on", "2: on", "3: on", "runjob: rank 1 exited with status 3"]

    for options, sent, status in [("--timeout 1", 0, 137), ("", signal.SIGTERM, 143), ("", signal.SIGKILL, -9)]:
        job = start_sleeping(allocation, options)
        job.send_signal(sent)
        assert job.wait(30) == status
        eventually(lambda: not sleeping(network))


def test_tesseras_srun_reaches_real_hosts_too(cluster):
    out = cluster.out(f"{BUILD}/libexec/tessera/slurm/srun -w n[2,4] sh -c 'echo $(hostname) $SLURMD_NODENAME'")
    assert sorted(out.splitlines()) == ["n2 n2", "n4 n4"]


def test_slurms_srun_follows_the_hostfile_of_tessera_map(slurm, site):
    site.write("pairs", "".join(" ".join("9" if abs(i - j) == 4 else "0" for j in range(8)) + "\n" for i in range(8)))
    site.write("job.sh", "tessera map --matrix pairs >hosts; SLURM_HOSTFILE=hosts srun -l -m arbitrary hostname")
    hosts = [line[3:] for line in sorted(site.out("salloc -N4 -n8 sh job.sh", env=slurm.env).splitlines())]
    assert hosts[:4] == hosts[4:] and sorted(hosts[:4]) == HOSTS


@pytest.fixture
def mended(network, ssh):
    """Boots again the hosts that the test has crashed."""
    yield
    for name in set(HOSTS) - set(network.inits):
        network.boot(name)
        ssh.serve(name)


def status_of(site, host):
    return site.json(f"tessera hw show {host}")["items"][0]["status"]


def test_an_unreachable_host_is_marked_down_and_its_job_runs_elsewhere(network, cluster, mended):
    network.crash("n1")
    job = cluster.submit("-N3 -- sh -c 'runjob : hostname >>out'")
    assert cluster.await_state(job, "completed")["nodes"] == "n[2-4]"
    assert sorted(cluster.read("out").split()) == HOSTS[1:]
    assert [status_of(cluster, host) == "available" for host in HOSTS] == [False, True, True, True]


def test_a_host_that_dies_under_a_job_ends_it_with_the_reason(network, cluster, mended):
    cluster.run("tessera block create all -N4 && tessera block boot all")
    job = start_sleeping(cluster, "--block all")
    assert sleeping(network)
    network.crash("n3")
    assert "contact was lost with rank 2 on n3" in job.communicate(timeout=90)[1]
    eventually(lambda: status_of(cluster, "n3") != "available" and not sleeping(network))


def test_the_walk_through_beside_slurm_is_true(network, site):
    """Runs the page's commands against a real controller, and compares what they print."""
    page = (SOURCE / "docs/beside-slurm.md").read_text()
    topology = re.search(r"```conf\n(.*?)```", page, re.S)[1]
    site.write("topology.conf", topology)
    site.write("job.sh", "#!/bin/sh\n")
    site.env.update(Slurm(network, site.folder / "slurm", "n[01-16]", topology, port=6917).env)
    site.run("""set -e; salloc --no-shell -J climate -w n[01-03]; salloc --no-shell -J genome -w n[05,09-10]
        scontrol update node=n16 state=drain reason=fan; sbatch --nice=1000 -N12 job.sh""")
    steps = [step for block in re.findall(r"```sh\n(.*?)```", page, re.S) for step in re.split(r"(?m)^\$ ", block)[1:]]
    assert len(steps) > 5
    for step in steps:
        command, _, shown = step.replace("\\\n", "").partition("\n")
        printed = site.out(f"({command}) 2>&1", status=None, timeout=30)
        assert [line.rstrip() for line in printed.splitlines()] == shown.splitlines(), command
