"""Tessera as it is installed: from its Debian package, and by `cmake --install` from a fresh clone."""
import os
import pwd
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import BUILD, SOURCE, Site


def run(*argv, **options):
    done = subprocess.run(argv, capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{argv}: status {done.returncode}\n{done.stdout}{done.stderr}"
    return done.stdout


def dpkg(root, *argv):
    """With a database of its own below `root`, in which the host's packages are unknown."""
    return run("dpkg", f"--root={root}", f"--log={root}/log", "--force-depends,not-root,script-chrootless", *argv,
               env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"})


@pytest.fixture(scope="module")
def scratch():
    """Unlike pytest's own folders, it is open to other users."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


@pytest.fixture(scope="module")
def package(scratch):
    return run(SOURCE / "packaging/deb.sh", BUILD, scratch).strip()


@pytest.fixture(scope="module")
def packaged(scratch, package):
    dpkg(scratch / "root", "--install", package)
    return scratch / "root/usr"


@pytest.fixture(scope="module")
def cloned(scratch):
    """The last commit, built by the manual's commands. ccache has its objects from the main build."""
    if not (SOURCE / ".git").exists():
        pytest.skip("this is no git checkout")
    clone = scratch / "clone"
    run("git", "clone", "--depth=1", SOURCE.as_uri(), clone)
    run("cmake", "--preset", "release", "-DBUILD_TESTING=OFF", cwd=clone)
    run("cmake", "--build", "build/release", "-j2", cwd=clone)
    run("cmake", "--install", "build/release", "--prefix", scratch / "first place", cwd=clone)
    shutil.rmtree(clone)
    return (scratch / "first place").rename(scratch / "moved since")


class Home(Site):
    """An ordinary user's home, with only the installed programs, and the state in its default place."""

    def __init__(self, prefix, scratch):
        super().__init__(tempfile.mkdtemp(dir=scratch))
        self.state = self.folder / ".local/state/tessera"
        self.env = {"PATH": f"{prefix}/bin:/usr/bin:/bin", "HOME": str(self.folder), "PREFIX": str(prefix)}
        nobody = pwd.getpwnam("nobody")
        self.identity = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []} if os.getuid() == 0 else {}
        os.chown(self.folder, self.identity.get("user", -1), -1)

    def run(self, command, **options):
        return super().run(command, **self.identity, **options)


@pytest.fixture
def home(packaged, scratch):
    with Home(packaged, scratch) as user:
        yield user


@pytest.mark.parametrize("way", ["packaged", "cloned"])
def test_an_ordinary_user_runs_the_first_example(way, request, scratch):
    prefix = request.getfixturevalue(way)
    example = (prefix / "share/doc/tessera/README.md").read_text().split("```console")[1].split("```")[0]
    with Home(prefix, scratch) as user:
        printed = "".join(user.out(line[2:]) for line in example.splitlines() if line.startswith("$ "))
        assert "10240 free" in printed
        assert len(set(re.findall(r"R\d\d-M\d-N\d\d-J\d\d", user.read("tessera-1.out")))) == 4
        assert (user.folder / "tessera-1.out").stat().st_uid != 0
        assert "no daemon" in user.err("tessera queue", status=1)
        assert user.json('tessera place --machine "$PREFIX/share/tessera/configs/mira.yaml" --bg-size 512')["nodes"]


def test_no_installed_file_names_the_checkout(packaged):
    files = [path for path in packaged.rglob("*") if path.is_file()]
    assert files and not [path for path in files if f"{SOURCE}/".encode() in path.read_bytes()]


def test_the_package_names_what_it_needs_and_leaves_nothing(package, scratch):
    needs = run("dpkg-deb", "--field", package, "Depends").strip()
    assert "libsqlite3" in needs and "openmpi-bin" in needs
    run("dpkg-checkbuilddeps", "-d", needs, "/dev/null")
    root = scratch / "purged"
    dpkg(root, "--install", package)
    with (root / "etc/tessera/site.yaml").open("a") as site:
        site.write("max_ranks: 99\n")
    dpkg(root, "--install", package)
    assert "max_ranks: 99" in (root / "etc/tessera/site.yaml").read_text()
    dpkg(root, "--purge", "tessera")
    assert {path.name for path in root.iterdir()} == {"log", "var"}


def test_the_systemd_units_commands_work(home, packaged):
    unit = (packaged / "lib/systemd/system/tessera.service").read_text()
    unit = unit.replace("/var/lib/tessera", str(home.state)).replace("/etc/", f"{packaged.parent}/etc/")
    settings = dict(re.findall(r"^(\w+)=(.*)$", unit, re.MULTILINE))
    home.run(settings["ExecStart"])
    assert Path(settings["PIDFile"]).read_text() == f"{home.daemon_pid()}\n"
    assert home.out(settings["ExecReload"]) == "no difference\n"


def test_the_man_pages_have_every_option_and_an_example(home, packaged):
    pages = f"{packaged}/share/man/man1"
    assert home.run(f"zcat {pages}/*.gz | groff -man -ww -z").stderr == ""
    assert home.out(f"zgrep -L -A2 '^.EX' {pages}/*.gz", status=None) == ""
    for page, command in [("tessera-place", "tessera place"), ("tessera-block-create", "tessera block create"),
                          ("tessera-show", "$PREFIX/libexec/tessera/tessera-show"), ("runjob", "runjob"),
                          ("llq", "llq"), ("tessera-sbatch", "$(tessera slurm-path)/sbatch")]:
        shown = home.out(f"zcat {pages}/{page}.1.gz | groff -man -Tascii -P-cbou -rLL=400n")
        help_text = home.out(f"{command} --help")
        assert set(re.findall(r"--[\w-]+", help_text)) <= set(re.findall(r"--[\w-]+", shown))
        assert help_text.splitlines()[-1].strip() in shown
    assert not Path(pages, "sbatch.1.gz").exists()


@pytest.mark.parametrize("line, offers", [
    ("tessera su", "submit"), ("tessera --state x block cr", "create"), ("tessera block create --bg-si", "--bg-size"),
    ("tessera up --machine mi", "mira"), ("tessera place --machine = se", "sequoia"), ("tessera show --sq", "--squeue"),
    ("runjob --ranks", "--ranks-per-node"), ("tessera submit -- ls --bg", "")])
def test_bash_completes(home, line, offers):
    words = line.split()
    script = f"""source $PREFIX/share/bash-completion/completions/{words[0]}; complete -p {words[0]} > /dev/null
        COMP_WORDS=({line}); COMP_CWORD={len(words) - 1}; _tessera {words[0]} {words[-1]} {words[-2]}
        echo "${{COMPREPLY[*]}}" """
    assert home.out("set -e; " + script).strip() == offers


def test_the_engine_and_the_mapper_embed(home, packaged):
    home.run("cmake -G Ninja -S $PREFIX/share/tessera/examples/embed -B . -DCMAKE_PREFIX_PATH=$PREFIX && ninja -j2")
    placed, waits, released = home.out("./embed").splitlines()
    assert placed.startswith("placed on gb[") and "waits" in waits and released.endswith("144 nodes")
    assert home.out("./map").startswith("16000 hop-bytes")
    used = home.out("ninja -t commands; ninja -t deps; cat $PREFIX/lib/cmake/Tessera/*")
    assert "libtessera_partition.a" in used and not re.search("boost|asio|sqlite|protobuf", used, re.IGNORECASE)


def test_a_generated_python_client_drives_the_daemon(home):
    home.up("--machine nvl72")
    home.run("protoc -I $PREFIX/share/tessera --python_out=. tessera.proto")
    client = f"PYTHONPATH=. $PREFIX/share/tessera/examples/client/client.py {home.state}"
    assert home.out(f"{client} '-w gb[003-004]' echo hello") == "job 1 completed on gb[003-004]\n"
    assert home.read("client-1.out") == "hello\n"
    assert "job 2 failed" in home.out(f"{client} -N1 sh -c 'exit 7'", status=7)
    assert "144" in home.err(f"{client} -N145 true", status=4)
