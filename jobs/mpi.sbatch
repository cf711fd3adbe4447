#!/bin/bash
#SBATCH --job-name=ccdca
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=16
#SBATCH --mem=16G
#SBATCH --time=04:00:00
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
#
# One MPI job, which stops before its time limit and requeues itself until it is done.
#
#   sbatch mpi.sbatch run snps.fasta --positions snps.pos --genome-length 2221315 -o out
#
# `ccdca jobs` writes this file with your resources and command filled in.
set -u
ccdca=(ccdca)
plugin=pmi2 # see `srun --mpi=list`
most_requeues=100

# A job submitted from within another inherits its settings, which srun would take for this one's.
unset SLURM_MEM_PER_CPU SLURM_MEM_PER_GPU "${!SLURM_CPU_BIND@}"

# srun kills all ranks at the first bad exit, and reports that instead. So a rank that
# stopped with work left (exit code 75) leaves a marker, and exits as if done.
marker=$PWD/.ccdca-stopped-$SLURM_JOB_ID
rank='trap "" USR1; rm -f "$0-unstarted"; "$@"; code=$?; if ((code == 75)); then touch "$0"; else exit $code; fi'

rm -f "$marker"
touch "$marker-unstarted" # srun can exit with 0 after it failed to launch any rank
srun --mpi="$plugin" --export=ALL --kill-on-bad-exit=1 --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" \
    bash -c "$rank" "$marker" "${ccdca[@]}" "$@"
code=$?
if rm "$marker-unstarted" 2>/dev/null; then
    echo "ccdca: error: srun started no rank; see its message above, and check --mpi=$plugin" >&2
    exit 1
fi
((code == 0)) || exit "$code"
if rm "$marker" 2>/dev/null; then
    ((${SLURM_RESTART_COUNT:-0} < most_requeues)) && scontrol requeue "$SLURM_JOB_ID"
    exit 75
fi
