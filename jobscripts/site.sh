# shellcheck shell=bash disable=SC2154
# Site settings: the one file to edit for a cluster. Every job reads it.
# A variable that is already set when the job starts wins.

# Load the modules that evenpca was built with, for example:
#   module load gcc openmpi openblas scalapack htslib

# The program.
: "${EVENPCA:=$jobscripts/../build/evenpca}"

# What starts the ranks: mpirun (Open MPI's), or srun if Slurm and the MPI were built for each other.
: "${EVENPCA_LAUNCHER:=mpirun}"
# More flags for it, such as "--mpi=pmix" for srun.
: "${EVENPCA_LAUNCHER_FLAGS:=}"
# The seconds that a host may stay silent before mpirun ends the job.
: "${EVENPCA_LINK_TIMEOUT:=60}"

# A disk on each node for genotypes that do not fit in memory, such as $TMPDIR. If this is empty,
# they go beside the outputs. A tmpfs is of no use, since it counts as memory.
: "${EVENPCA_SCRATCH:=}"

# What scaling.sh submits with, sbatch or qsub, and its flags, such as "-A project -p queue".
# The other scripts take such flags when you submit them.
: "${EVENPCA_SUBMIT:=sbatch}"
: "${EVENPCA_SUBMIT_FLAGS:=}"
# A Python 3 with matplotlib, for the plot of a scaling study.
: "${EVENPCA_PYTHON:=/usr/bin/python3}"
