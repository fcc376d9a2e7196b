#include "base/resources.h"

#include "base/resident.h"
#include "base/sizes.h"

#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Weak, so that another BLAS can be linked; those follow OpenMP's setting. */
extern void openblas_set_num_threads(int threads) __attribute__((weak));

/* The allowance is for the code that the work pages in and the small
 * buffers of MPI, the BLAS and htslib; for each thread; and for what grows with the arrays that
 * those libraries are handed. */
static const double LIBRARY_BYTES = 5 << 20, THREAD_BYTES = 1 << 20, LIBRARY_SHARE = 0.08;
/* The size of a process at its start varies by less than this between runs. */
static const double START_SLACK = 2 << 20;

/* A control file's number, or the ratio of its two ("quota period"). Infinite if it sets none. */
static double limit_in(const char *folder, const char *name) {
    char path[3 * PATH_MAX], line[64] = "", *end;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "r");
    if (!file)
        return INFINITY;
    bool got = fgets(line, sizeof line, file);
    fclose(file);
    double limit = strtod(line, &end), period = strtod(end, NULL);
    return !got || limit <= 0 ? INFINITY : period > 0 ? limit / period : limit;
}

/* For a line such as "4:cpu,cpuacct:/job", the group's path if the controller is among those named.
 */
static char *group_of(char *line, const char *controller) {
    strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    while (controllers)
        if (strcmp(strsep(&controllers, ","), controller) == 0)
            return line;
    return NULL;
}

/* The tightest limit on this process's control group or its parents. The controller is "" in
 * version 2 of the cgroup interface. The limit is divided by the number in `unit`, unless that is
 * NULL. */
static double cgroup_limit(const char *controller, const char *name, const char *unit) {
    char line[PATH_MAX], folder[2 * PATH_MAX];
    double limit = INFINITY;
    FILE *file = fopen("/proc/self/cgroup", "r");
    while (file && fgets(line, sizeof line, file)) {
        char *group = group_of(line, controller);
        if (!group)
            continue;
        for (char *end = strchr(group, '\n'); end; end = strrchr(group, '/')) {
            *end = '\0';
            snprintf(folder, sizeof folder, "/sys/fs/cgroup/%s%s", controller, group);
            double here = limit_in(folder, name);
            if (isfinite(here))
                limit = fmin(limit, unit ? here / limit_in(folder, unit) : here);
        }
    }
    if (file)
        fclose(file);
    return limit;
}

static double node_memory(void) {
    double physical = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    double version_1 = cgroup_limit("memory", "memory.limit_in_bytes", NULL);
    double version_2 =
        fmin(cgroup_limit("", "memory.max", NULL), cgroup_limit("", "memory.high", NULL));
    return EP_USABLE_MEMORY_SHARE * fmin(physical, fmin(version_1, version_2));
}

/* Collective. Each processor counts for the fraction left by the ranks that may run on it. */
static double processor_share(const ep_comm *node) {
    cpu_set_t mask;
    int32_t mine[CPU_SETSIZE] = {0}, users[CPU_SETSIZE] = {0};
    bool known = sched_getaffinity(0, sizeof mask, &mask) == 0;
    for (int cpu = 0; known && cpu < CPU_SETSIZE; cpu++)
        users[cpu] = mine[cpu] = CPU_ISSET(cpu, &mask);
    ep_comm_reduce(node, users, CPU_SETSIZE, EP_INT32, EP_SUM);
    double share = 0;
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        share += mine[cpu] ? 1.0 / users[cpu] : 0;
    double quota = fmin(cgroup_limit("", "cpu.max", NULL),
                        cgroup_limit("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us"));
    return fmin(share, quota / node->size);
}

/* OpenBLAS waits for ever for a thread that it was promised and that OpenMP does not grant. So the
 * size of a team must not vary, and is tried before it is promised. */
static int granted_threads(int wanted) {
    int granted = 1;
    omp_set_dynamic(0);
#pragma omp parallel num_threads(wanted)
#pragma omp master
    granted = omp_get_num_threads();
    return granted;
}

/* The address space of one more thread: its buffers in the BLAS, its stack, and that of a thread of
 * htslib's. */
static double thread_space(void) {
    pthread_attr_t defaults;
    size_t stack = 0;
    pthread_attr_init(&defaults);
    pthread_attr_getstacksize(&defaults, &stack);
    pthread_attr_destroy(&defaults);
    return 2 * (EP_BLAS_BUFFER_BYTES + 2 * (double)stack);
}

/* Further threads may take half of a limited address space. */
static void share_address_space(ep_resources *resources, double space) {
    double more = fmin(resources->threads - 1, floor(fmax(0, space) / 2 / thread_space()));
    resources->threads = granted_threads(1 + (int)more);
    resources->mappable = (space - (resources->threads - 1) * thread_space()) / (1 + LIBRARY_SHARE);
}

/* Collective. */
static void take_share_of_node(ep_resources *resources, const ep_comm *comm) {
    ep_comm node = ep_comm_node(comm);
    double processors = processor_share(&node), memory = node_memory() / node.size;
    ep_comm_free(&node);

    /* With OMP_PROC_BIND, OpenMP has already narrowed this thread's mask to one place. */
    if (getenv("OMP_NUM_THREADS") || omp_get_proc_bind() != omp_proc_bind_false)
        processors = omp_get_max_threads();
    if (resources->threads == 0)
        resources->threads = (int)fmax(1, processors + 1e-6);
    if (resources->memory == 0)
        resources->memory = (int64_t)memory;
}

void ep_resources_claim(ep_resources *resources, const ep_comm *comm) {
    take_share_of_node(resources, comm);
    resources->process = comm->log->whole_process ? ep_resident_bytes() : 0;
    share_address_space(resources, ep_address_space_left() - EP_BLAS_BUFFER_BYTES - LIBRARY_BYTES);
    ep_comm_reduce(comm, &resources->threads, 1, EP_INT32, EP_MIN);
    ep_comm_reduce(comm, &resources->memory, 1, EP_INT64, EP_MIN);
    ep_comm_reduce(comm, &resources->mappable, 1, EP_FLOAT64, EP_MIN);
    ep_comm_reduce(comm, &resources->process, 1, EP_INT64, EP_MAX);

    omp_set_num_threads(resources->threads);
    if (openblas_set_num_threads)
        openblas_set_num_threads(resources->threads);
    ep_memory_start((int64_t)ep_resources_pool_limit(resources));
}

static double fixed_allowance(const ep_resources *resources) {
    return (double)resources->process + LIBRARY_BYTES + resources->threads * THREAD_BYTES;
}

double ep_resources_pool_limit(const ep_resources *resources) {
    double limit = ((double)resources->memory - fixed_allowance(resources)) / (1 + LIBRARY_SHARE);
    return fmax(0, floor(fmin(limit, resources->mappable)));
}

double ep_resources_memory_for(const ep_resources *resources, double pool_bytes) {
    return fixed_allowance(resources) + (1 + LIBRARY_SHARE) * pool_bytes;
}

void ep_resources_advise(const ep_resources *resources, double pool_bytes, ep_error *err) {
    double memory = ep_resources_memory_for(resources, pool_bytes) + START_SLACK;
    /* Twice the need, as more threads would take half. */
    double space = (1 + LIBRARY_SHARE) * (2 * pool_bytes - resources->mappable) + START_SLACK;
    bool needs_space = pool_bytes + START_SLACK > resources->mappable;
    bool needs_memory = !needs_space || memory > (double)resources->memory;
    if (needs_memory)
        ep_error_add(err, "--memory %.0fM%s", ceil(memory / 0x1p20), needs_space ? " and " : "");
    if (needs_space)
        ep_error_add(err, "%.0f kB more address space than ulimit -v or -d allows",
                     ceil(space / 1024));
}

double ep_resources_limit(const ep_resources *resources) {
    return fmin((double)resources->memory,
                ep_resources_memory_for(resources, fmax(0, resources->mappable)));
}

int64_t ep_memory_left_on_all(const ep_comm *comm) {
    int64_t left = ep_memory_left();
    ep_comm_reduce(comm, &left, 1, EP_INT64, EP_MIN);
    return left;
}
