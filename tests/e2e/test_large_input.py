"""Files and arguments past a limit are refused at once, within little memory and processor time."""
import pytest

from harness import SANITIZED

CAP = "" if SANITIZED else "ulimit -v 1000000 -t 5; "  # a sanitizer maps terabytes
LAUGHS = "a0: &a0 [x, x, x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 8}]\n" for i in range(30))
MARKET = "%%MatrixMarket matrix "
MAP = "tessera map --target torus:4x4 --matrix"


def repeated(piece, mebibytes):
    return f"yes -- '{piece}' | tr -d '\\n' | head -c {mebibytes}M"


# What writes the file `f`, the command, and what its message must say.
CASES = {
    "endless file": ("", "yes '# more' | tessera check -", "limit of 64 MiB"),
    "endless sinfo": ("", "yes 'n1 idle' | tessera place --sinfo -", "limit of 64 MiB"),
    "lines": ("echo SwitchName=s; yes '' | head -c 40M", "tessera check f", "limit of 33554432 lines"),
    "script": ("echo '#!/bin/sh'; yes true | head -c 5M", "tessera submit f", "4 MiB"),
    "array": ("printf '#!/bin/sh\\n#SBATCH -a 0-999999999\\n'", "tessera check f", "10001 tasks"),
    "steps": ("yes '#@ queue' | head -n 20000", "tessera check f", "10001 steps"),
    "dependency": ("printf '#@ step_name = a\\n#@ queue\\n#@ dependency = '; head -c 9999 /dev/zero | tr '\\0' '('; "
                   "printf '\\n#@ queue\\n'", "tessera check f", "nested"),
    "hostlist": ("", "tessera place --machine nvl72 -w 'gb[1-999999999999]'", "1048576"),
    "hostlist product": ("echo 'SwitchName=s Nodes=a[1-999]b[1-999]c[1-999]'", "tessera check f", "1048576"),
    "many hostlists": ("for i in {1..900}; do echo \"SwitchName=s$i Nodes=r${i}n[1-600000]\"; done", "tessera check f",
                       "1048576"),
    "hypercube": ("", "tessera check ghc:999x999x999", "262144"),
    "torus": ("", "tessera check bgq:16x16x16x16", "512"),
    "racks": ("", "tessera check nvl72:99999999", "99999999"),
    "YAML size": ("yes -- '- a' | head -c 17M", "tessera check f", "limit of 16 MiB"),
    "YAML brackets": (repeated("[", 15), "tessera check f", "limit of 2000000 values"),
    "YAML nesting": (repeated("- ", 15), "tessera check f", "limit of 64 levels"),
    "YAML aliases": (f"echo '{LAUGHS}'", "tessera check f", "limit of 2000000 values"),
    "YAML cycle": ("echo 'a: &a [*a]'", "tessera check f", "inside its own anchor"),
    "matrix ranks": (f"echo '{MARKET}coordinate real general\n999999999 999999999 1\n1 2 3'", f"{MAP} f", "8388608"),
    "matrix entries": (f"echo '{MARKET}coordinate real general\n999999 999999 99999999999'", f"{MAP} f", "f:"),
    "dense matrix": (f"echo '{MARKET}array real general\n99999 99999\n1'", f"{MAP} f", "32768"),
    "endless matrix line": ("", f"{repeated('1 ', 999)} | {MAP} -", "16 MiB"),
    "pattern": ("", f"{MAP} stencil:9999x9999x9999", "8388608"),
    "target": ("", "tessera map --matrix cg:16 --target torus:9999x9999x9999", "4194304"),
    "Scotch target": ("echo 'torus3D 9999 9999 9999'", "tessera map --matrix cg:16 --target ./f", "4194304"),
}


@pytest.mark.parametrize("writer, command, cause", CASES.values(), ids=CASES)
def test_refused(site, writer, command, cause):
    site.run(f"({writer or 'true'}) > f")
    message = site.err(CAP + command)
    assert cause in message and len(message) < 400


def test_too_many_ranks_are_refused(fermi):
    fermi.run("tessera block create b --bg-size 64 && tessera block boot b")
    for options, cause in [("--dry-run --np 2000000000", "2000000000"), ("--dry-run -p 99999999", "99999999"),
                           ("--dry-run --mapping /dev/stdin < <(yes 0 0 0 0 0 0)", "limit of 256 MiB"),
                           ("--np 4096 -p 64 : true", "256")]:
        assert cause in fermi.err(f"{CAP}runjob --block b {options}")
