"""What each target starts from. A character stands for the byte of its number."""
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]


def files(*patterns: str) -> list[str]:
    paths = sorted(path for pattern in patterns for path in TOP.glob(pattern))
    return [path.read_text("latin-1") for path in paths if path.stat().st_size <= 2048]


SEEDS = {
    "hostlist": ["r[1-2]n[01-18],login", "a[9-11,007]b c,,d{1-3}", "n[0-1]x[2-3]-ib0"],
    "topology_conf": files("tests/cases/*/*.conf"),
    "machine_yaml": files("configs/[cfn]*.yaml", "tests/cases/configs/*.yaml", "tests/cases/slurm/[bt]*.yaml") + [
        "bgq: {midplanes: 1x1x2x2}", "ghc: {dimensions: 3x2}", "- {topology: t, flat: true}\n- &a {topology: u}\n- *a"],
    "locations": ["gb[001-004],gb020", "R00,R01-M1-N03", "R00-M0-N04-J12", "R00-ID", "r01-m0"],
    "request": [
        "--bg-size 1024 --bg-connectivity Torus --corner R00-M0", "--bg-shape 1x1x2x1 --bg-rotate=false",
        "--bg-connectivity 'Mesh Torus Either Mesh' --bg-size=2k", "--bg-pattern T,M1,T11,T --corner R00-M0",
        "-N2-16:2 --segment=2 --spread-segments --exclusive=topo", "-n8 -c2 --ntasks-per-node=4 -x gb[001-003]",
        "-N 1,4 -w gb007 --switches=1@5:00 -p gpu --method baseline --consolidate-segments -L power:1"],
    "resources": [f"""power:full,2
- resource: power
  mode: MODE_{mode}
  variables: [{{name: full, value: 10}}]
  layers:
    - {{nodes: "gb[001-036]", count: 300, base: [{{name: fans, value: 20}}]}}
    - {{nodes: ["gb[001-009]", gb010], count: -1}}
    - {{nodes: "gb[019-036]", count: 0}}
""" for mode in (1, 2, 3)],
    "site": ["""operators: wheel
max_ranks: 64
machines: [{name: gpu, machine: "nvl72:1"}, {machine: "ghc:2x2"}]
partitions:
  - {name: a, machine: gpu, cores_per_node: 8, share_nodes: true, defaults: -N2, force: --segment=2, boot_time: "1:00"}
classes:
  - {name: debug, min_nodes: 1, max_nodes: 64, max_time: "30:00", priority: 2}
"""],
    "sinfo": [
        "PARTITION AVAIL TIMELIMIT NODES STATE NODELIST\nbatch* up infinite 2 idle* n[1-2]\nnone up 1:00 0 n/a\n",
        "Sat Jan 02 18:00:00 2027\nNODELIST STATE REASON CPUS\nn1 drained bad fan (left) 4\n",
        "STATE|NODELIST\nidle+drain|n1\n", "n[1-3] mixed\n"],
    "squeue": [
        "JOBID PARTITION NAME USER ST TIME NODES NODELIST(REASON)\n7 b my run ada R 1:02 2 n[1-2]\n"
        "8_[1-4] b x bob PD 0:00 4 (ReqNodeNotAvail, UnavailableNodes:n[9-10])\n",
        "JOBID|STATE|NODELIST|REQ_NODES\n9|PENDING||n1\n", "7 n[1-2]\n8\n"],
    "slurm_time": ["90", "5:30", "1:02:03", "2-12", "2-12:30:15", "UNLIMITED", "-1"],
    "wall_clock": ["1:30:00,1:25:00", "90.5", "unlimited", "10:00"],
    "moment": ["now+2hours", "4:30pm", "tomorrow", "noon", "2027-03-01T08:00:05", "03/01/2027 08:00"],
    "loadleveler": files("tests/cases/jobfiles/*.ll", "configs/jobs/*.ll"),
    "sbatch": files("tests/cases/configs/*.sbatch", "configs/jobs/*.sbatch") + [
        "#!/bin/sh\n#SBATCH -a 1,3-9:2%2 -d afterok:4:5,afterany:6 --begin=now+60 -o '%x-%5j.%a' --export=A=1,HOME\n"],
    "dependency": ["(stage_in == 0) && (solve < 2 || solve == CC_NOTRUN)", "job:41.2 >= -1 || true"],
    "frames": ["\0\0\0\2ab\0\0\0\0", "\0\0\1\0" + "x" * 256, "\0\0\x20\0" + "y" * 900, "\xff\xff\xff\xff"],
    "swf": ["; MaxNodes: 64\n; MaxProcs: 256\n1 0 5 100 8 -1 -1 8 600 -1 1 3 1 -1 1 -1 -1 -1\n"
            "2 7.5 0 30 -1 -1 -1 16 -1 -1 0 4 1 -1 1 -1 -1 -1\n"],
    "sacct": ["JobID|User|Submit|Start|End|Elapsed|Timelimit|NNodes|State\n"
              "7|ada|2027-01-02T08:00:00|2027-01-02T08:01:00|2027-01-02T09:00:00|00:59:00|1-00:00:00|2K|COMPLETED\n"
              "7.batch||2027-01-02T08:01:00|Unknown|Unknown|00:00:00||1|RUNNING\n",
              "JobIDRaw|Submit|ElapsedRaw|TimelimitRaw|AllocNodes|\n8_1|1800000000|60|UNLIMITED|4|\n"],
    "map_file": [
        "0 0 0 0 0 0\n0 0 0 0 1 1 # a remark\n\n1 1 1 1 1 0\n",
        "#mpmdbegin 0-2:2,1\n#mpmdcmd ./a 'b c'\n#mpmdend\n0 0 0 0 0 0\n0 0 0 0 0 1\n0 1 0 0 0 0\n"],
    "matrix": [
        "%%MatrixMarket matrix coordinate real general\n% a remark\n3 3 2\n1 2 1.5e2\n3 1 7\n",
        "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 1\n2 1\n",
        "%%MatrixMarket matrix array integer symmetric\n2 2\n0\n5\n0\n", "0 1 2\n1 0 3\n2 3.5 0\n"],
    "monitoring": ["# POINT TO POINT\nE\t0\t1\t850 bytes\t9 msgs sent\t6,0\nR\t0\t1\t8 bytes\t1 msgs sent\n"
                   "D\tMPI_COMM_WORLD\tprocs: 0,1\nO2A\t0\t0 bytes\t0 msgs sent\n"],
    "pattern": ["stencil:4x3:periodic:shuffle", "butterfly:8", "halving", "cg:16", "llm:2x2x2"],
    "target_formula": ["torus:4x2:wrap=10:costs=1,3", "mesh:3x2", "tree:2x2:speeds=100,25", "ghc:3x3"],
    "scotch_target": [
        "cmplt 4", "cmpltw 2 1 3", "hcub 2", "torus3D 2 2 2", "meshXD 2 3 2", "tleaf 2 2 10 2 1",
        "ltleaf 2 2 10 2 1 2 1 0", "sub 2 0 3 mesh2D 2 2", "deco 0\n2 3\n0 1 2\n1 1 3\n5\n"],
    "scotch_graph": ["0\n3 4\n0 000\n1 1\n2 0 2\n1 1\n", "0\n2 2\n1 111\n7 2 1 5 9\n9 1 1 5 7\n"],
    "edge_list": ["switches: s t\na s\nb s 2\ns t 5 # uplink\nc t\n"],
    "mapping_file": [
        "0\n0\n3\n", "0 0 0 0 0 0\n0 0 0 0 1 1\n1 0 0 0 1 0\n", "a\nb\nd\n", "2,0-1\n",
        "rank 0=a slot=0\nrank 2=b slot=1\nrank 1=+n3 slot=0:1\n"],
}

# Inputs that once crashed a parser or broke a promise. Every run reads them first.
FINDS = {
    "topology_conf": ["RingName=\x01c Nodes"],
    "request": ["--switches=0@1"],
}
