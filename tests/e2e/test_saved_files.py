"""Every kind of file that users write means the same, however it was saved or typed."""
import re
from typing import NamedTuple

import pytest


class Kind(NamedTuple):
    command: str  # reads the file `f`
    text: str
    answer: str  # a part of the right output
    caseless: str = ""  # matches the words whose letter case is free
    daemon: str = ""  # sets the scene


TREE = "SwitchName=l1 Nodes=n[1-2]\nSwitchName=l2 Nodes=n[3-4]\nSwitchName=top Switches=l[1-2]\n"
PLACE = "tessera place --machine tree.conf"
TRAFFIC = "tessera map --target mesh:4 --score identity --matrix f"
RING = "tessera map --matrix ring"
REPLAY = "tessera replay --machine nvl72:2 --trace f --schedule out.csv >summary && cat out.csv"
BLOCK = "tessera up && tessera block create b --bg-size 64 --corner R11-M1-N14 && tessera block boot b"
YAML_KEY = r"\w+(?=:)"

KINDS = {
    "LoadLeveler file": Kind("tessera check f", """\
#!/bin/sh
# @ job_type = bluegene
# @ bg_shape = 1x1x2x2
# @ bg_connectivity = Torus Mesh Either Torus
# @ bg_rotate = false
# @ environment = COPY_ALL; \\
#     A=b
# @ wall_clock_limit = 1:00:00
# @ queue
true
""", "2048", r"(?<=@ )\w+|bluegene|1x1x2x2|Torus|Mesh|Either|false|COPY_ALL"),
    "#SBATCH script": Kind("tessera check --machine nvl72 f", """\
#!/bin/sh
#SBATCH -N 24 --segment=8  # three segments
#SBATCH --time=unlimited --exclusive=topo --export=none
true
""", "24", "unlimited|topo|none"),
    "node file": Kind("$(tessera slurm-path)/sbatch -Q -W -F f --wrap 'echo $SLURM_NODELIST' -o out >ids; cat out",
                      "gb003\ngb005\n", "gb[003,005]", daemon="tessera up --machine nvl72"),
    "host file": Kind("SLURM_HOSTFILE=f $(tessera slurm-path)/srun -m arbitrary -n2 -l printenv SLURMD_NODENAME | sort",
                      "gb005\ngb003\n", "0: gb005\n1: gb003", daemon="tessera up --machine nvl72"),
    "topology.conf of a tree": Kind("tessera place --machine f -N2 -x n1", TREE, "n[3-4]", r"\w+(?==)"),
    "topology.conf of blocks": Kind("tessera place --machine f -N2 -x n1", """\
BlockName=b1 \\
  Nodes=n[1-2]  # the first
BlockName=b2 Nodes=n[3-4]
BlockSizes=2,4
""", "n[3-4]", r"\w+(?==)"),
    "topology.yaml": Kind("tessera place --machine f -N2 -x n1", """\
---
- topology: any
  flat: true
- topology: racks
  cluster_default: true
  block:
    block_sizes: [2, 4]
    blocks:
      - block: b1
        nodes: n[1-2]
      - {block: b2, nodes: "n[3-4]"}
""", "n[3-4]", YAML_KEY + "|true"),
    "Blue Gene": Kind("tessera place --machine f --bg-size 50", """\
bgq:
  floor: 3x1
  rings: {B: [R00, R20, R10], D: [R00-M0, R00-M1]}
  pass_through: false
  smallest_block: 128
  except:
    - {racks: [R10], drawers: {ID: [N00, N02]}, smallest_block: 64}
""", "R10-M0-N00,R10-M0-N01", r"\w+"),
    "hypercube": Kind("tessera place --machine f -N4", """\
ghc:
  dimensions:
    - {size: 2, speed: 2000, via: bus}
    - {size: 3, speed: 100, via: links}
""", "node count:  4", r"\w+"),
    "site": Kind("tessera place --config f -N8", """\
machines:
  - name: gpu
    machine: nvl72
partitions:
  - name: train
    defaults: --segment=4
    real_hosts: false
classes:
  - {name: long, max_time: unlimited}
""", "gb[001-004],gb[005-008]", YAML_KEY + "|false|unlimited"),
    "resources": Kind(f"{PLACE} --resources-file f -N2 -L power:full", """\
- resource: power
  mode: MODE_3
  variables:
    - {name: full, value: 100}
  layers:
    - {nodes: "n[1-2]", count: 100}
    - nodes: n[3-4]
      count: 200
""", "200 of power@n[3-4]", YAML_KEY + "|MODE_3"),
    "sinfo": Kind(f"{PLACE} --sinfo f -N2", """\
PARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST
batch*       up   infinite      1  drain n1
batch*       up   infinite      3   idle n[2-4]
""", "n[3-4]", "drain|idle"),
    "squeue": Kind(f"{PLACE} --squeue f --job 8", """\
JOBID PARTITION NAME USER ST TIME NODES NODELIST(REASON)
    8   default   b  ada PD 0:00     2 (Resources)
    7   default   a  ada  R 1:00     1 n1
""", "n[3-4]", r"\b(PD|R)\b"),
    "workload log": Kind(REPLAY, """\
; MaxNodes: 36
; MaxProcs: 288
1 0 -1 1000 144 -1 -1 144 1200 -1 1 1 1 -1 -1 -1 -1 -1
2 10 -1 100 288 -1 -1 288 600 -1 1 1 1 -1 -1 -1 -1 -1
""", "gb[001-036]", "Max[A-Za-z]+"),
    "sacct": Kind(REPLAY, """\
JobID|User|Submit|Start|End|NNodes|Timelimit|State
1|ann|2027-03-01T08:00:00|2027-03-01T09:00:00|2027-03-01T09:16:40|36|UNLIMITED|COMPLETED
""", "gb[001-036]", "[A-Z][A-Za-z]+"),
    "bg_console": Kind("bg_console <f", """\
# a small block
gen_small_block c R31-M0 64 N02
get_block_size c
gen_midplane_block d R10-M0 1 2 1 1 T M T T
delete bgqblock c
delete_block d
""", "64", r"\w\w+|[TM]", "tessera up"),
    "map file": Kind("runjob --block b --np 2 --mapping f --dry-run", "1 1 3 1 1 0  # last\n#mapping TEDCBA\n",
                     "0 1 1 3 1 1 0", "mapping|TEDCBA", BLOCK),
    "Matrix Market": Kind(TRAFFIC, "%%MatrixMarket matrix coordinate real general\n% a note\n4 4 2\n1 4 1e2\n2 3 7\n",
                          "307", "[A-Za-z]+"),
    "dense matrix": Kind(TRAFFIC, "0 0 0 1e2\n0 0 7 0\n0 0 0 0\n0 0 0 0\n", "307", "e"),
    "Scotch target": Kind(f"{RING} --score identity --target f", "tleaf\n2 2 100 2 10\n", "240", "tleaf"),
    "Scotch graph": Kind(f"cp f f.grf; {RING} --score identity --target f.grf",
                         "0\n4 6\n0 000\n1 1\n2 0 2\n2 1 3\n1 2\n", " 6 "),
    "edges": Kind(f"cp f f.edges; {RING} --score identity --target f.edges",
                  "switches: s\na s\nb s\nc s\nd s 5\n", " 16 ", "switches"),
    "usable nodes": Kind(f"{RING} --target mesh:9 --usable f -q | sort", "1 2\n6 7\n", "1\n2\n6\n7\n"),
    "rankfile": Kind(f"{RING} --target mesh:4 --score f",
                     "".join(f"rank {rank}=node{node} slot=0\n" for rank, node in enumerate([0, 2, 1, 3])),
                     " 8 ", "rank|slot"),
}

WAYS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "a byte-order mark": lambda text: "\ufeff" + text,
    "tabs": lambda text: re.sub(r"(?<=[^\s-]) +", "\t", text),  # YAML forbids them in indentation
    "trailing blanks": lambda text: text.replace("\n", " \t \n"),
    "no last line end": str.rstrip,
    "empty lines at the end": lambda text: text + "\n \n",
    "all of Windows": lambda text: "\ufeff" + text.replace("\n", " \r\n"),
}


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_a_file_means_the_same_as_the_clean_one(site, kind):
    def answer(text):
        site.write("f", text)
        done = site.run(kind.command, status=None)
        return done.returncode, done.stdout + done.stderr

    site.write("tree.conf", TREE)
    site.write("identity", "0\n1\n2\n3\n")
    site.write("ring", "0 1 0 0\n0 0 1 0\n0 0 0 1\n1 0 0 0\n")
    site.run(kind.daemon)
    status, output = clean = answer(kind.text)
    assert status == 0 and kind.answer in output, output

    saved = {name: way(kind.text) for name, way in WAYS.items()}
    for case in str.upper, str.lower:
        saved[f"{case.__name__} case"] = re.sub(kind.caseless, lambda word: case(word[0]), kind.text)
    assert {name: got for name, text in saved.items() if (got := answer(text)) != clean} == {}


def test_an_emptied_site_file_changes_nothing(site):
    site.write("site.yaml", "machines: [{machine: nvl72}]\n")
    site.up("--config site.yaml")
    site.write("site.yaml", "\n")
    assert "site.yaml is empty" in site.err("tessera reload")
    assert site.out("tessera show").startswith("nvl72")
