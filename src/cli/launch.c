#include "cli/launch.h"

#include "base/sizes.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MPIRUN_SIZE "OMPI_COMM_WORLD_SIZE"

static long number_in(const char *variable, long otherwise) {
    const char *value = getenv(variable);
    return value ? strtol(value, NULL, 10) : otherwise;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* Whether a launcher offers to connect its copies, through PMI or PMIx. */
static bool has_process_manager(void) {
    return getenv("PMIX_RANK") || getenv("PMI_RANK") || getenv(MPIRUN_SIZE);
}

static bool has_terminal(void) {
    int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    return terminal >= 0 && close(terminal) == 0;
}

/* `srun -n4 --pty bash` gives task 0 a terminal, and a command typed there has no peers. The tasks
 * of a further srun from that shell inherit its variables, but not its terminal. */
static bool typed_in_slurm_shell(void) {
    if (!getenv("SLURM_PTY_PORT") || number_in("SLURM_PROCID", 0) != 0 || getenv(MPIRUN_SIZE))
        return false;
    return !has_process_manager() || (has_terminal() && number_in("SLURM_TASK_PID", 0) != getpid());
}

/* mpirun comes first, since under Slurm its ranks also inherit the variables of the step that runs
 * its daemons. */
static ep_launch find_launch(void) {
    static const char *const variables[] = {MPIRUN_SIZE, "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};
    for (int i = 0; i < EP_COUNT(variables) && !typed_in_slurm_shell(); i++)
        if (getenv(variables[i]))
            return (ep_launch){number_in(variables[i], 1), variables[i]};
    return (ep_launch){.copies = 1};
}

/* Slurm's manager serves each task once, and one task may run many commands. So a lone process
 * stays away from it. The managers of other launchers may not say how many copies they have. */
static bool joins_a_job(const ep_launch *launch) {
    const char *pmix_job = getenv("PMIX_NAMESPACE");
    bool by_slurm = getenv("SLURM_STEP_NUM_TASKS") && !getenv(MPIRUN_SIZE) &&
                    (!pmix_job || starts_with(pmix_job, "slurm"));
    return has_process_manager() && (launch->copies > 1 || !by_slurm);
}

static void unset_all(const char *start) {
    for (char **entry = environ; *entry;) {
        char name[128];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(*entry, "="), *entry);
        bool removed = starts_with(name, start) && getenv(name) && unsetenv(name) == 0;
        entry = removed ? environ : entry + 1;
    }
}

static void isolate(void) {
    /* Open MPI 4 aborts in a Slurm step that offers it no manager. */
    static const char *const signs_of_a_job[] = {"SLURM_STEP_ID",  "PMI_",    "PMIX_RANK",
                                                 "PMIX_NAMESPACE", "PMIX_ID", "PMIX_SERVER_"};
    for (int i = 0; i < EP_COUNT(signs_of_a_job); i++)
        unset_all(signs_of_a_job[i]);
    /* A lone process needs no daemon and no fabric, which take Open MPI 0.3 s to look for. */
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    setenv("OMPI_MCA_pml", "ob1", 0);
    setenv("OMPI_MCA_btl", "self", 0);
    /* All lone processes would share one such folder, and remove it under each other. */
    setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
}

ep_launch ep_launch_prepare(void) {
    ep_launch launch = find_launch();
    if (!joins_a_job(&launch))
        isolate();
    /* A file size limit is then a write error like any other. */
    signal(SIGXFSZ, SIG_IGN);
    return launch;
}

/* Asking for help or for the version writes no file. */
static bool only_asks(int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0)
            return true;
    return argc < 2 || strcmp(argv[1], "help") == 0 || strcmp(argv[1], "--version") == 0;
}

bool ep_launch_refuses(const ep_launch *launch, int ranks, int argc, char **argv) {
    if (ranks > 1 || launch->copies <= 1 || only_asks(argc, argv))
        return false;
    fprintf(
        stderr,
        "evenpca: error: %ld copies were started (%s), but MPI does not connect them, so all would "
        "write the same files. Use a build with MPI, and that MPI's own mpirun or srun --mpi=pmix. "
        "If each "
        "copy has an --out of its own, unset that variable\n",
        launch->copies, launch->variable);
    return true;
}
