"""Debian's Slurm inside a private network (hosts.py), which is what makes it safe to run with no authentication."""
import subprocess
from pathlib import Path

from harness import eventually
from hosts import VOID

SETTINGS = """
ClusterName=lab
SlurmctldHost=front
SlurmctldPort={port}
SlurmdPort={next_port}
AuthType=auth/none
CredType=cred/none
SlurmUser=root
StateSaveLocation={folder}/state
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdSpoolDir={folder}/spool/%h
SlurmdPidFile={folder}/%h.pid
SlurmdLogFile={folder}/%h.log
TmpFS=/dev/shm
SlurmdTimeout=0
SlurmdParameters=config_overrides
ProctrackType=proctrack/pgid
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
"""


class Slurm:
    """A controller on the front host. Its commands work wherever `env` is set.

    Without `nodes` it runs a slurmd on each host of the network. With `nodes`, a hostlist, it has no slurmd: it
    allocates and queues but starts nothing, and nodes that it releases stay "completing". `topology` is the text of a
    topology.conf, and `settings` are further lines of slurm.conf.
    """

    def __init__(self, network, folder, nodes=None, topology=None, settings="", port=6817):
        self.folder = Path(folder)
        self.env = {"SLURM_CONF": str(self.folder / "slurm.conf")}
        self.configure(network, nodes, topology, settings, port)
        run = ["env", f"SLURM_CONF={self.env['SLURM_CONF']}"]
        self.controller = network.spawn([*run, "slurmctld", "-D"], f"slurmctld-{port}")
        eventually(lambda: "Running as primary" in (network.folder / f"slurmctld-{port}.log").read_text())
        for name in [] if nodes else network.addresses:
            (self.folder / "spool" / name).mkdir()
            network.start(name, *run, "slurmd", "-D")
        eventually(lambda: self.out("sinfo --noheader --format=%T") == "idle\n")

    def configure(self, network, nodes, topology, settings, port):
        (self.folder / "spool").mkdir(parents=True)
        lines = [SETTINGS.format(folder=self.folder, port=port, next_port=port + 1), settings]
        if topology:
            (self.folder / "topology.conf").write_text(topology)
            lines.append("TopologyPlugin=topology/tree")
        if nodes:
            lines.append(f"NodeName={nodes} NodeAddr={self.addresses(nodes)} CPUs=1 State=IDLE\nTCPTimeout=600")
        else:
            lines.append(f"NodeName={','.join(network.addresses)} CPUs=2")
        lines.append("PartitionName=batch Nodes=ALL Default=YES State=UP\n")
        (self.folder / "slurm.conf").write_text("\n".join(lines))

    def addresses(self, nodes):
        """Where the controller's calls hang, so that it takes minutes to find the nodes dead; as a hostlist."""
        (self.folder / "slurm.conf").write_text("ClusterName=lab\nSlurmctldHost=front\n")
        count = len(self.out(f"scontrol show hostnames {nodes}").split())
        return ",".join(f"{VOID}.{first // 250}.[1-{min(250, count - first)}]" for first in range(0, count, 250))

    def out(self, command):
        return subprocess.run(command.split(), env={"PATH": "/usr/bin", **self.env}, capture_output=True,
                              text=True).stdout
