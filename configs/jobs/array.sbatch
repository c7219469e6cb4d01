#!/bin/bash
# Six tasks of one node each, two at a time: tessera submit array.sbatch
#SBATCH --job-name=sweep
#SBATCH --array=1-6%2
#SBATCH --time=5
#SBATCH --output=%x.%A_%a.out

echo "task $SLURM_ARRAY_TASK_ID of $SLURM_ARRAY_TASK_COUNT on $SLURM_JOB_NODELIST"
