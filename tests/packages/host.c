/* A caller of the shared library, for test_library.py. It aborts at the first broken promise. */
#undef NDEBUG
#include <assert.h>
#include <evenpca_mpi.h>
#include <malloc.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLES = 22, MARKERS = 70, FITS = 1000, OWN_BYTES = 96 << 20, HOST_THREADS = 3 };

typedef struct {
    int8_t calls[SAMPLES][MARKERS];
    const char *groups[SAMPLES];
} cohort;

static bool stop_if(void *wanted) {
    return *(bool *)wanted;
}

static evenpca_result *fit(const cohort *data, bool with_mpi, bool cancel, const char *threads) {
    evenpca_run *run = evenpca_run_new("pca");
    evenpca_run_set_genotypes(run, data->calls, EVENPCA_INT8, SAMPLES, MARKERS, MARKERS, 1);
    evenpca_run_set_list(run, "groups", data->groups, SAMPLES);
    evenpca_run_set(run, "target", "equal");
    evenpca_run_set(run, "k", "2");
    evenpca_run_set(run, "memory", "48M");
    evenpca_run_set(run, "threads", threads);
    evenpca_run_set_callbacks(run, NULL, stop_if, &cancel);
    if (with_mpi)
        evenpca_run_set_comm(run, MPI_COMM_WORLD);
    evenpca_result *result = evenpca_run_execute(run);
    evenpca_run_free(run);
    assert(omp_get_max_threads() == HOST_THREADS);
    return result;
}

/* Frees the result. */
static double first_eigenvalue(evenpca_result *result) {
    int64_t size;
    assert(evenpca_result_status(result) == EVENPCA_OK);
    const void *bytes = evenpca_result_output(result, "variance.tsv", &size);
    evenpca_table *table = evenpca_table_new(bytes, size);
    double value =
        table ? *evenpca_table_numbers(table, evenpca_table_column(table, "eigenvalue")) : 0;
    evenpca_table_free(table);
    evenpca_result_free(result);
    return value;
}

static void check_cancelling(const cohort *data, bool with_mpi, bool asks) {
    evenpca_result *result = fit(data, with_mpi, asks, "1");
    assert(evenpca_result_status(result) == EVENPCA_CANCELLED);
    evenpca_result_free(result);
}

static void check_ranks(const cohort *data, double alone) {
    int provided, rank;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    check_cancelling(data, true, rank == 1);
    double share = first_eigenvalue(fit(data, true, false, "1")) / alone;
    assert(rank == 0 ? share > 1 - 1e-9 && share < 1 + 1e-9 : share == 0);
    MPI_Finalize();
}

/* malloc's caches count as in use, and take a while to fill. The least leak is 32 bytes a fit. */
static void check_leaks(const cohort *data) {
    size_t before = 0;
    for (int i = -FITS / 4; i < FITS; i++) {
        before = i == 0 ? mallinfo2().uordblks : before;
        first_eigenvalue(fit(data, false, false, "1"));
        check_cancelling(data, false, true);
    }
    assert(mallinfo2().uordblks < before + (size_t)16 * FITS);
}

int main(int argc, char **argv) {
    cohort data;
    uint32_t state = 1;
    for (int i = 0; i < SAMPLES; i++) {
        data.groups[i] = i % 3 ? "many" : "few";
        for (int j = 0; j < MARKERS; j++) {
            state = state * 1664525 + 1013904223;
            data.calls[i][j] = (int8_t)((state >> 31) + ((i % 3 == 0) == j % 2));
        }
    }
    omp_set_num_threads(HOST_THREADS);
    /* More than the run's limit, which must not count it. */
    char *own = malloc(OWN_BYTES);
    assert(own);
    memset(own, 1, OWN_BYTES);
    double alone = first_eigenvalue(fit(&data, false, false, "2"));
    assert(alone > 0 && own[OWN_BYTES - argc] == 1);
    free(own);
    if (strcmp(argv[argc - 1], "mpi") == 0)
        check_ranks(&data, alone);
    else
        check_leaks(&data);
    return 0;
}
