#!/bin/bash
# Eight nodes in two segments of four, each inside one NVLink block: tessera submit segments.sbatch
#SBATCH --job-name=segments
#SBATCH --nodes=8
#SBATCH --segment=4
#SBATCH --spread-segments
#SBATCH --ntasks-per-node=1
#SBATCH --time=10:00
#SBATCH --output=%x.%j.out

echo "$SLURM_JOB_NUM_NODES nodes in segments of $SLURM_JOB_SEGMENT_SIZE: $SLURM_JOB_NODELIST"
echo "the head node is $(scontrol show hostnames | head -n 1)"
srun --label printenv SLURMD_NODENAME | sort
