#!/bin/bash
# Prepare on the front end, compute on a midplane, and collect the results: llsubmit three-steps.ll
#
# @ job_name = three-steps
# @ output = $(job_name).$(jobid).$(step_name).out
# @ error = $(output)
# @ wall_clock_limit = 10:00
#
# @ step_name = prepare
# @ job_type = serial
# @ queue
#
# @ step_name = compute
# @ dependency = prepare == 0
# @ job_type = bluegene
# @ bg_size = 512
# @ bg_connectivity = Torus
# @ queue
#
# @ step_name = collect
# @ dependency = compute == 0
# @ job_type = serial
# @ queue

# This file is the script of every step.
set -e
work=three-steps.$TESSERA_JOB_ID.work

case $LOADL_STEP_NAME in
  prepare)
    mkdir -p "$work"
    echo "prepared $work"
    ;;
  compute)
    echo "computing on $LOADL_BG_MPS, $LOADL_BG_SIZE nodes"
    runjob --np 4 --ranks-per-node 1 --label short : printenv TESSERA_LOCATION >"$work/ranks"
    ;;
  collect)
    sort "$work/ranks"
    rm -r "$work"
    ;;
esac
