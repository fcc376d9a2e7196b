/* OpenMP and OpenBLAS read the environment while they are loaded, and OpenBLAS then maps a buffer
 * for every processor. All that is over when main starts. So the loader calls this file first, and
 * it starts the program again with the settings that those libraries should find. */
#include "base/resources.h"

#include <malloc.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* Set in the second start, to the user's OMP_NUM_THREADS if that has been replaced. */
#define RESTARTED "EVENPCA_RESTARTED"
#define THREADS "OMP_NUM_THREADS"

enum { MOST_VARIABLES = 1 << 13, ADDED_VARIABLES = 3 };
/* What MPI maps when it starts. */
enum { MPI_START_BYTES = 48 << 20 };

/* getenv does not work yet. */
static const char *value_in(char **environment, const char *name) {
    size_t length = strlen(name);
    for (; *environment; environment++)
        if (strncmp(*environment, name, length) == 0 && (*environment)[length] == '=')
            return *environment + length + 1;
    return NULL;
}

static bool space_is_limited(void) {
    struct rlimit all, data;
    return getrlimit(RLIMIT_AS, &all) == 0 && getrlimit(RLIMIT_DATA, &data) == 0 &&
           (all.rlim_cur != RLIM_INFINITY || data.rlim_cur != RLIM_INFINITY);
}

static void check_space(void) {
    size_t size = EP_BLAS_BUFFER_BYTES + MPI_START_BYTES;
    void *trial = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (trial == MAP_FAILED) {
        dprintf(STDERR_FILENO, "evenpca: error: ulimit -v or -d leaves too little address space "
                               "to load the BLAS and MPI. Raise it to 600000 or more\n");
        _exit(EP_FAILED);
    }
    munmap(trial, size);
    /* Each thread's own heap would map 64 MiB. */
    mallopt(M_ARENA_MAX, 1);
}

/* If the program cannot be started again, it goes on as it is. */
static void restart(int count, char **arguments, char **environment) {
    (void)count;
    bool limited = space_is_limited();
    /* A thread that spins for milliseconds, as by default, takes a busy processor from the thread
     * that it waits for. This many turns last about 0.1 ms. */
    bool spins =
        !value_in(environment, "OMP_WAIT_POLICY") && !value_in(environment, "GOMP_SPINCOUNT");
    if (limited)
        check_space();
    /* Without a base, the user ran the loader by hand, and its options would be lost. */
    if (value_in(environment, RESTARTED) || !(limited || spins) || !getauxval(AT_BASE))
        return;
    char *next[MOST_VARIABLES + ADDED_VARIABLES + 1] = {0}, mark[64], **end = next;
    char spin[] = "GOMP_SPINCOUNT=3000", one_thread[] = THREADS "=1";
    const char *threads = value_in(environment, THREADS);
    snprintf(mark, sizeof mark, RESTARTED "=%s", threads ? threads : "");
    *end++ = mark;
    if (spins)
        *end++ = spin;
    if (limited)
        *end++ = one_thread;
    for (int i = 0; environment[i]; i++) {
        if (i == MOST_VARIABLES)
            return;
        *end++ = environment[i];
    }
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel hands over the path as a number
    execve((const char *)getauxval(AT_EXECFN), arguments, next);
}

__attribute__((section(".preinit_array"),
               used)) static void (*const first_of_all)(int, char **, char **) = restart;

/* Runs once the libraries are loaded, and gives the user's number of threads back. */
__attribute__((constructor)) static void restore_threads(void) {
    const char *threads = getenv(RESTARTED);
    if (threads && space_is_limited()) {
        long wanted = strtol(threads, NULL, 10);
        omp_set_num_threads(wanted > 0 ? (int)wanted : omp_get_num_procs());
        if (wanted <= 0)
            unsetenv(THREADS);
    }
    unsetenv(RESTARTED);
}
