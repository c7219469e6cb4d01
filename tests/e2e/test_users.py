"""Several users on one daemon. The accounts exist only in the daemon's own mount namespace."""
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from harness import BUILD, Site, alive, eventually

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="acting as other users needs root")

UIDS = {"alice": 61001, "bob": 61002, "olga": 61003}
GROUPS = {"physics": (61010, "alice"), "wardens": (61011, "olga")}


class SharedSite(Site):
    """A scratch folder that others can enter, with a copy of the programs and a home for each user."""

    def __init__(self, folder):
        super().__init__(folder)
        self.folder.chmod(0o755)
        for part in "bin", "libexec":
            shutil.copytree(BUILD / part, self.folder / part, symlinks=True)
        self.env["PATH"] = f"{self.folder}/bin:/usr/bin:/bin"
        for name, uid in UIDS.items():
            (self.folder / name).mkdir(0o700)
            os.chown(self.folder / name, uid, uid)
        self.write("passwd", "root:x:0:0::/root:/bin/sh\n" + "".join(
            f"{name}:x:{uid}:{uid}::{self.folder}/{name}:/bin/sh\n" for name, uid in UIDS.items()))
        self.write("group", "".join(f"{name}:x:{uid}:\n" for name, uid in UIDS.items()) + "".join(
            f"{name}:x:{gid}:{member}\n" for name, (gid, member) in GROUPS.items()))

    def up(self, options=""):
        self.run("unshare --mount sh -c 'mount --bind passwd /etc/passwd && mount --bind group /etc/group && "
                 f"tessera up {options}'")

    def by(self, name, command, **options):
        return self.run(f"cd {name} && {{ {command}\n}}", user=UIDS[name], group=UIDS[name],
                        extra_groups=[gid for gid, member in GROUPS.values() if member == name], **options)

    def job_of(self, name, words, **options):
        return int(self.by(name, f"tessera submit --parsable {words}", **options).stdout)


@pytest.fixture(scope="module")
def shared():
    with tempfile.TemporaryDirectory() as folder, SharedSite(folder) as site:
        site.write("site.yaml", "operators: wardens\nkill_wait: 1\n")
        site.up("--config site.yaml")
        yield site


def test_a_job_runs_as_its_owner_whoever_it_claims_to_be(shared):
    number = shared.job_of("alice", "--bg-size 128 -- sh -c 'id -un; id -Gn; grep CapEff /proc/self/status'",
                           env={"USER": "root", "LOGNAME": "root"})
    shared.run(f"tessera wait {number}")
    output = shared.folder / f"alice/tessera-{number}.out"
    assert output.read_text().split() == ["alice", "alice", "physics", "CapEff:", "0" * 16]
    assert output.stat().st_uid == UIDS["alice"] and shared.job(number)["user"] == "alice"


def test_a_job_inherits_none_of_the_daemons_descriptors(shared):
    number = shared.job_of("bob", "--bg-size 128 -- sh -c 'ls /proc/$$/fd'")
    shared.run(f"tessera wait {number}")
    assert shared.read(f"bob/tessera-{number}.out").split() == ["0", "1", "2"]


def test_files_are_opened_as_the_owner(shared):
    shared.write("alice/results", "hers", 0o600)
    number = shared.job_of("bob", f"--bg-size 128 -o {shared.folder}/alice/results -- echo mine")
    assert "Permission denied" in shared.await_state(number, "failed")["reason"]
    assert shared.read("alice/results") == "hers"


def test_only_the_owner_or_an_operator_touches_a_job(shared):
    number = shared.job_of("alice", "--hold --bg-size 128 -- sleep 600")
    for command in "release", "hold", "cancel":
        assert "belongs to alice" in shared.by("bob", f"tessera {command} {number}", status=1).stderr
    shared.by("alice", f"tessera release {number}")
    block = shared.await_state(number, "running")["block"]
    assert "belongs to alice" in shared.by("bob", f"runjob --block {block} --np 1 : /bin/true", status=1).stderr
    shared.by("bob", f"tessera submit --block {block} -- true", status=1)
    shared.by("olga", f"tessera cancel {number}")
    assert shared.await_state(number, "cancelled")["reason"] == "cancelled by olga"


def test_a_user_cannot_lift_an_operators_hold(shared):
    number = shared.job_of("alice", "--hold --bg-size 128 -- true")
    shared.by("olga", f"llhold -s {number}")
    shared.by("alice", f"llhold -r {number}; tessera release {number}", status=None)
    assert shared.job(number)["state"] == "held"


def test_only_an_operator_changes_hardware_or_bookings(shared):
    shared.by("olga", "tessera block create lent --bg-size 128 --users alice")
    for command in ["hw set R00 error", "service open R00", "block create b --bg-size 128", "block boot lent",
                    "block delete lent", "reserve --bg-size 512 --duration 10", "reload", "down"]:
        assert "only an operator" in shared.by("bob", f"tessera {command}", status=1).stderr
    shared.by("bob", "tessera submit --block lent -- true", status=1)
    shared.by("alice", "tessera wait $(tessera submit --parsable --block lent -- true)")
    shared.by("olga", "tessera hw set R40 drained && tessera hw set R40 available && tessera reload")
    shared.by("olga", f"tessera reload --config {shared.state}/tessera.db", status=1)


def test_scripts_and_environments_stay_private(shared):
    shared.write("alice/job", "#!/bin/sh\n#SBATCH -N 128\n: secret-script\ntouch started\nsleep 600\n")
    numbers = [shared.job_of("alice", f"{hold} job", env={"TOKEN": "secret-token"}) for hold in ("", "--hold")]
    eventually(lambda: (shared.folder / "alice/started").exists())
    assert b"secret-token" in (shared.state / "tessera.db-wal").read_bytes()
    scripts = " ".join(map(str, (shared.state / "attempts").iterdir()))
    seen = shared.by("bob", f"""
        tessera queue --long; tessera queue --json; llq -l; tessera events; tessera why {numbers[1]}
        tessera backup copy.db; tessera audit; cat copy.db {shared.state}/* {scripts}
        for table in $(tessera hw query --csv "SELECT name FROM sqlite_schema") dbstat sqlite_dbpage sqlite_stmt; do
            tessera hw query "SELECT * FROM ${{table%$'\\r'}}"
        done""", status=None)
    assert "alice" in seen.stdout and "secret-" not in seen.stdout + seen.stderr
    shared.run(f"tessera cancel {numbers[0]} {numbers[1]}")


@pytest.mark.parametrize("limit, ending", [("10", "cancelled"), ("0:02", "timeout")])
def test_ending_a_job_ends_every_process(shared, limit, ending):
    stubborn = f"trap '' TERM; echo $$ >> {ending}; exec sleep 600"
    shared.write("alice/stubborn", stubborn)
    number = shared.job_of("alice", f"--time {limit} --bg-size 128 -- "
                                    "sh -c 'setsid -f sh stubborn; (nohup sh stubborn &); exec sh stubborn'")
    pids = eventually(lambda: len(found := shared.read(f"alice/{ending}").split()) == 3 and found)
    if ending == "cancelled":
        shared.by("alice", f"tessera cancel {number}")
    shared.await_state(number, ending)
    assert not any(alive(int(pid)) for pid in pids)


def test_one_user_cannot_take_every_connection(shared):
    shared.write("hog.py", f"""
import resource, socket, subprocess, sys
resource.setrlimit(resource.RLIMIT_NOFILE, (2048, 2048))
held = [socket.socket(socket.AF_UNIX) for _ in range(1024)]
for each in held:
    each.connect("{shared.state}/socket")
print(subprocess.run(["tessera", "queue"], capture_output=True, text=True).stderr.strip(), flush=True)
sys.stdin.read()""")
    hog = shared.start("python3 hog.py", user=UIDS["bob"])
    assert "too many connections" in hog.stdout.readline()
    shared.by("alice", "tessera queue")
    hog.kill()


def test_a_daemon_that_is_not_root_runs_only_its_own_users_jobs(shared):
    state = Path(shared.folder / "bobs")
    state.mkdir(0o755)
    os.chown(state, UIDS["bob"], UIDS["bob"])
    env = {"TESSERA_STATE": str(state)}
    shared.by("bob", "tessera up --machine ghc:2x2", env=env)
    try:
        shared.by("bob", "tessera wait $(tessera submit --parsable -N1 -- true)", env=env)
        assert "own user's jobs" in shared.by("alice", "tessera submit -N1 -- true", env=env, status=1).stderr
        assert "own user's jobs" in shared.err("tessera submit -N1 -- true", env=env, status=1)
    finally:
        shared.by("bob", "tessera down", env=env)
