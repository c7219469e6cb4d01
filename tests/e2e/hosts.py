"""A private network of hosts, made of Linux namespaces, for the tests that need real servers.

The calling process itself moves into new network, mount and host-name namespaces, as the host "front", so whatever
it starts can reach the other hosts and nothing else. There Debian's servers, which `./dev test` unpacks into
build/servers without installing them, lie over /usr. All hosts share the files, as a cluster's do.
"""
import ctypes
import os
import subprocess
from pathlib import Path

from harness import SOURCE, eventually, kill_and_wait

SERVERS = SOURCE / "build/servers"
NAMESPACES = {"mnt": 0x20000, "uts": 0x4000000, "net": 0x40000000}
FRONT = "10.77.0.254"
VOID = "10.78"  # packets for these addresses vanish


def sh(script):
    subprocess.run(["bash", "-ec", script], check=True)


def obstacle():
    """Why there can be no such network here, or None."""
    if os.geteuid() != 0:
        return "network namespaces need root"
    if subprocess.run(["unshare", "--net", "--mount", "--uts", "true"]).returncode != 0:
        return "this container does not allow namespaces"
    if not SERVERS.exists():
        return "./dev test has not unpacked the servers"
    return None


def libc(name, *arguments):
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*arguments) != 0:
        raise OSError(ctypes.get_errno(), name)


class Network:
    def __init__(self, folder, names=()):
        self.folder = Path(folder)
        self.addresses = {name: f"10.77.0.{number}" for number, name in enumerate(names, 1)}
        self.inits = {}
        self.started = []

    def __enter__(self):
        self.outside = [os.open(f"/proc/self/ns/{name}", os.O_RDONLY) for name in NAMESPACES]
        self.directory = os.getcwd()
        libc("unshare", sum(NAMESPACES.values()))
        try:
            self.make_front()
            for name in self.addresses:
                self.boot(name)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in self.started:
            process.kill()
            process.wait()
        for namespace in self.outside:
            libc("setns", namespace, 0)
            os.close(namespace)
        os.chdir(self.directory)

    def make_front(self):
        known = {"localhost": "127.0.0.1", "front": FRONT, **self.addresses}
        (self.folder / "hosts").write_text("".join(f"{address} {name}\n" for name, address in known.items()))
        (self.folder / "passwd").write_text(f"root:*:0:0::{self.folder}:/bin/sh\nsshd:*:99:99::/run/sshd:/bin/false\n")
        (self.folder / "shadow").write_text("root:*:::::::\n")
        sh(f"""cd {self.folder}
            mount --make-rprivate /
            # Slurm's code asks for the program's name. As slurmctld-wlm, the controller takes itself for a client.
            mkdir -p links/sbin && for name in slurmctld slurmd slurmstepd; do ln -s $name-wlm links/sbin/$name; done
            mount -t overlay servers -o lowerdir=$PWD/links:{SERVERS}/usr:/usr /usr
            mount -t tmpfs -o mode=755 run /run && mkdir /run/sshd
            for file in hosts passwd shadow; do mount --bind $file /etc/$file; done
            hostname front
            ip link set lo up
            ip link add name switch up type bridge
            ip address add {FRONT}/24 dev switch
            ip neighbour add 10.77.0.253 lladdr 02:00:00:00:00:fd dev switch
            ip route add {VOID}.0.0/16 via 10.77.0.253
            ip ntable change name arp_cache dev switch retrans 100 base_reachable 500 delay_probe 100""")

    def spawn(self, words, log):
        """Starts a process that cannot outlive this one."""
        with open(self.folder / f"{log}.log", "a") as file:
            process = subprocess.Popen(["setpriv", "--pdeathsig", "KILL", *map(str, words)], stdin=subprocess.DEVNULL,
                                       stdout=file, stderr=file, env={"PATH": "/usr/sbin:/usr/bin"})
        self.started.append(process)
        return process

    def boot(self, name):
        """A host has its own process table, so that the end of its first process is the end of all."""
        parent = self.spawn(["unshare", "--net", "--uts", "--pid", "--mount-proc", "--kill-child", "bash", "-c",
                             "sleep infinity & wait"], name)
        children = ["pgrep", "--parent", str(parent.pid), "--exact", "bash"]
        self.inits[name] = int(eventually(lambda: subprocess.run(children, capture_output=True).stdout))
        sh(f"""ip link add name to-{parent.pid} up master switch type veth peer name eth0 netns {self.inits[name]}
            ip neighbour flush all
            nsenter --all --target {self.inits[name]} sh -ec 'hostname {name}; mount -t tmpfs shm /dev/shm
                ip link set lo up; ip link set eth0 address 02:00:00:00:00:{self.addresses[name].split(".")[3]:0>2} up
                ip address add {self.addresses[name]}/24 dev eth0'""")

    def crash(self, name):
        kill_and_wait(self.inits.pop(name))

    def start(self, name, *words):
        return self.spawn(["nsenter", "--all", "--target", self.inits[name], *words], name)


class Ssh:
    """An sshd on each host. `command` reaches them."""

    def __init__(self, network):
        self.network = network
        folder = network.folder
        sh(f"cd {folder}; for key in host user; do ssh-keygen -q -t ed25519 -N '' -f $key.key; done")
        (folder / "sshd_config").write_text(
            f"HostKey {folder}/host.key\nAuthorizedKeysFile {folder}/user.key.pub\nStrictModes no\nPidFile none\n"
            "PasswordAuthentication no\nKexAlgorithms curve25519-sha256\nSetEnv TMPDIR=/dev/shm\n")
        (folder / "known_hosts").write_text("* " + (folder / "host.key.pub").read_text())
        (folder / "ssh_config").write_text(
            f"IdentityFile {folder}/user.key\nUserKnownHostsFile {folder}/known_hosts\n")
        self.command = f"ssh -F {folder}/ssh_config"
        for name in network.addresses:
            self.serve(name)

    def serve(self, name):
        self.network.start(name, "/usr/sbin/sshd", "-D", "-e", "-f", self.network.folder / "sshd_config")
        eventually(lambda: subprocess.run([*self.command.split(), name, "true"], capture_output=True).returncode == 0)
