#!/usr/bin/env bash
# One daemon in a scratch folder runs jobs on a Blue Gene/Q, a hypercube and NVL72 racks. Needs tessera on PATH.
set -euo pipefail

jobs=$(realpath "$(dirname "$0")/../configs/jobs")
programs=$(dirname "$(command -v tessera)")
scratch=$(mktemp -d)
export TESSERA_STATE=$scratch/state
trap 'tessera down --cancel; rm -rf "$scratch"' EXIT
cd "$scratch"
cp "$jobs"/* "$programs/../libexec/tessera/examples/where_am_i" .

say() { printf '\n# %s\n' "$*"; }
run() {
  printf '$ %s\n' "$*"
  "$@"
}

say "Three kinds of machine, one daemon"
run tessera up --machine gpu=nvl72 --machine cube=ghc:4x4 --machine fermi

say "A LoadLeveler file of three steps; the second gets a torus of one midplane"
run llsubmit three-steps.ll
run tessera wait 1
run cat three-steps.1.compute.out three-steps.1.collect.out

say "An #SBATCH script, in two segments on NVLink blocks"
run tessera submit segments.sbatch
run tessera wait 2
run cat segments.2.out

say "An operator's block, and an MPI program in it"
run tessera block create b64 --bg-size 64 --corner R11-M1-N14
run tessera block boot b64
run runjob --block b64 --np 8 --ranks-per-node 1 --mapping ABCDET --exe where_am_i

say "Jobs on all three, and a fault under one of them"
run tessera submit --bg-size 5120 --bg-connectivity Torus -- sleep 60
run tessera submit --bg-size 1024 -- sleep 60
run tessera submit -p cube -N4 -- sleep 60
run tessera submit -p cube -N6 -- sleep 60
run tessera submit -p gpu -N32 --segment 16 -- sleep 60
run tessera hw set gb003 error --reason "a GPU fell off the bus"
run tessera submit --bg-size 8192 -- sleep 60
run tessera queue
run tessera why 8
run tessera show
