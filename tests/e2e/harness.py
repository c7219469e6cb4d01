"""Drives the real programs as a user at a shell would."""
import contextlib
import json
import os
import select
import signal
import subprocess
import time
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TESSERA_BUILD", SOURCE / "build/release"))
SANITIZED = {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}


def eventually(condition, seconds=30):
    """The first true value of condition()."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def kill_and_wait(pid):
    with contextlib.suppress(ProcessLookupError):
        process = os.pidfd_open(pid)
        signal.pidfd_send_signal(process, signal.SIGKILL)
        select.select([process], [], [], 30)
        os.close(process)


class Site:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.state = self.folder / "state"
        self.env = {"PATH": f"{BUILD}/bin:/usr/bin:/bin", "HOME": str(folder), "TESSERA_STATE": str(self.state),
                    **SANITIZED}
        self.started = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.started:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
            process.communicate()
        if (self.state / "tessera.db").exists():
            self.run("tessera events --last 1 || tessera up; tessera down --cancel", status=None)

    def run(self, command, status=0, input=None, env=None, timeout=120, **options):
        """Runs a shell command in the scratch folder, and checks its exit status unless that is None."""
        done = subprocess.run(["bash", "-c", command], cwd=self.folder, env={**self.env, **(env or {})},
                              input=input or "", capture_output=True, text=True, errors="replace",
                              timeout=timeout, **options)
        assert status in (None, done.returncode), f"{command}: status {done.returncode}\n{done.stdout}{done.stderr}"
        return done

    def out(self, command, **options):
        return self.run(command, **options).stdout

    def err(self, command, status=2, **options):
        return self.run(command, status=status, **options).stderr

    def json(self, command, **options):
        return json.loads(self.out(f"{command} --json", **options))

    def start(self, command, **options):
        """Starts one command in the background. It is killed, if need be, when the test ends."""
        process = subprocess.Popen(["bash", "-c", f"exec {command}"], cwd=self.folder, env=self.env, text=True,
                                   stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                   start_new_session=True, **options)
        self.started.append(process)
        return process

    def write(self, name, text, mode=0o644):
        path = self.folder / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        path.chmod(mode)
        return path

    def read(self, name):
        """A file's text; empty while it does not exist."""
        path = self.folder / name
        return path.read_text() if path.exists() else ""

    def up(self, options=""):
        self.run(f"tessera up {options}")

    def daemon_pid(self):
        return int((self.state / "tesserad.pid").read_text())

    def crash(self):
        kill_and_wait(self.daemon_pid())

    def submit(self, words, **options):
        return int(self.out(f"tessera submit --parsable {words}", **options))

    def job(self, number, step=0):
        """A step as `queue` or `history` reports it."""
        selector = f"{number}.{step}"
        return (self.json(f"tessera queue {selector}")["jobs"] or self.json(f"tessera history {selector}")["jobs"])[0]

    def await_state(self, number, state, step=0):
        return eventually(lambda: (job := self.job(number, step))["state"] == state and job)
