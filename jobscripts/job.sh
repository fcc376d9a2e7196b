# shellcheck shell=bash
# What all job scripts share: turns the scheduler's allocation into ranks, threads and binding.
set -euo pipefail

jobscripts=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# Module systems read variables that are not set.
set +u
# shellcheck source=jobscripts/site.sh
. "$jobscripts/site.sh"
set -u

fail() {
    echo "evenpca: error: $*" >&2
    exit 2
}

# launch LAUNCHER... -- ARGUMENTS...: becomes the launcher, so that it gets the scheduler's signals.
launch() {
    local launcher=() flags
    while [ "$1" != -- ]; do
        launcher+=("$1")
        shift
    done
    shift
    command -v "$EVENPCA" >/dev/null ||
        fail "there is no program $EVENPCA. Set EVENPCA in $jobscripts/site.sh"
    read -ra flags <<<"$EVENPCA_LAUNCHER_FLAGS"
    if [ -n "$EVENPCA_SCRATCH" ] && [ "$1" != simulate ]; then
        set -- "$1" --scratch "$EVENPCA_SCRATCH" "${@:2}"
    fi
    set -x
    exec "${launcher[@]}" "${flags[@]}" "$EVENPCA" "$@"
}

# mpirun learns of a silent host when TCP's keep-alive gives up: after an idle time and three probes.
# Open MPI 4 and 5 have different names for these settings.
limit_silence() {
    local stem quarter=$(((${EVENPCA_LINK_TIMEOUT:-60} + 3) / 4))
    for stem in OMPI_MCA_oob_tcp PRTE_MCA_oob_tcp; do
        export "${stem}_keepalive_time=$quarter" "${stem}_keepalive_intvl=$quarter" \
            "${stem}_keepalive_probes=3"
    done
}

# with_mpirun RANKS THREADS [FLAG...] -- COMMAND ARGUMENTS...
# Each rank gets cores of its own, one for each thread, and its memory stays near them. A scheduler
# may have counted hardware threads as processors; a trial then finds too few cores for that.
# The trial is an MPI program, since Open MPI 5 can hang on one that ends at once.
with_mpirun() {
    local mapping=(-np "$1" --map-by "slot:PE=$2") binding=(--bind-to core) hosts=() flags
    export OMP_NUM_THREADS=$2
    shift 2
    while [ "$1" != -- ]; do
        hosts+=("$1")
        shift
    done
    read -ra flags <<<"$EVENPCA_LAUNCHER_FLAGS"
    limit_silence
    mpirun "${mapping[@]}" "${binding[@]}" "${hosts[@]}" "${flags[@]}" "$EVENPCA" --version \
        </dev/null &>/dev/null || binding=(--use-hwthread-cpus --bind-to hwthread:if-supported)
    launch mpirun "${mapping[@]}" "${binding[@]}" -x OMP_NUM_THREADS "${hosts[@]}" "$@"
}

# run_on_slurm COMMAND ARGUMENTS...
run_on_slurm() {
    local ranks=${SLURM_NTASKS:-} threads=${SLURM_CPUS_PER_TASK:-1}
    # Slurm 23.02.3 and 23.02.4 do not derive SLURM_NTASKS from --ntasks-per-node.
    if [ -z "$ranks" ]; then
        local nodes=${SLURM_JOB_NUM_NODES:-${SLURM_NNODES:?submit this script with sbatch}}
        ranks=$((nodes * ${SLURM_NTASKS_PER_NODE:-1}))
    fi
    if [ "$EVENPCA_LAUNCHER" = srun ]; then
        export OMP_NUM_THREADS=$threads
        launch srun --ntasks="$ranks" --cpus-per-task="$threads" --cpu-bind=cores \
            --kill-on-bad-exit -- "$@"
    fi
    with_mpirun "$ranks" "$threads" -- "$@"
}

# run_on_pbs COMMAND ARGUMENTS...
# The node file has a line for each rank. PBS Pro and OpenPBS set OMP_NUM_THREADS to ompthreads.
run_on_pbs() {
    local nodes=${PBS_NODEFILE:?submit this script with qsub}
    with_mpirun "$(grep -c . "$nodes")" "${OMP_NUM_THREADS:-1}" --hostfile "$nodes" -- "$@"
}
