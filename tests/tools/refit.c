/* refit INPUT SCRATCH BUDGET: loads once, and fits three times. Round r leaves out, for each s from
 * 1 to r, the samples whose number ends in s and the markers whose number ends in s. Each fit
 * starts from the last. Prints a line a fit: products, whether the calls stream, the eigenvalues,
 * and the scores. */
#include "analysis/fit/pca.h"
#include "matrix/matrix.h"

#include <mpi.h>
#include <stdlib.h>

typedef struct {
    ep_dataset dataset;
    ep_selection selection;
    ep_scaling scaling;
    ep_start start;
} state;

static void narrow(ep_selection *selection, int round) {
    for (int64_t i = round; i < selection->dataset->sample_count; i += 10)
        selection->standing[i] = EP_NOT_REFERENCE;
    for (int64_t j = round; j < selection->dataset->marker_count; j += 10)
        selection->fate[j] = EP_EXCLUDED;
    ep_selection_count(selection);
}

static void print(const ep_whole_fit *whole) {
    const ep_fit *fit = whole->fit;
    printf("%d %d", (int)fit->products, ep_store_has_spilled(&fit->panel->matrix->store));
    for (int64_t a = 0; a < fit->axes; a++)
        printf(" %.15g", fit->axis[a].eigenvalue);
    for (int64_t i = 0; i < whole->scores.rows * fit->axes; i++)
        printf(" %.15g", whole->scores.at[i]);
    putchar('\n');
}

static int fit_once(state *self, ep_error *err) {
    EP_CLEANUP(ep_panel_free) ep_panel panel = {0};
    EP_CLEANUP(ep_weights_free) ep_weights weights = {0};
    EP_CLEANUP(ep_fit_free) ep_fit fit = {0};
    EP_CLEANUP(ep_whole_fit_free) ep_whole_fit whole = {0};
    ep_pca_settings settings = {.axes = 10, .solver = EP_SOLVER_ITERATIVE, .tolerance = 1e-6};
    if (ep_panel_make(&panel, &self->selection, err) ||
        ep_scaling_make(&self->scaling, &panel, EP_SCALE_BINOMIAL, err) ||
        ep_weights_make(&weights, &self->selection, NULL, err) ||
        ep_pca(&fit, &panel, &self->scaling, &weights, &self->start, &settings, err) ||
        ep_start_from(&self->start, &fit, err) ||
        ep_whole_fit_gather(&whole, &fit, fit.scores, err))
        return 1;
    if (ep_grid_is_root(panel.grid))
        print(&whole);
    return 0;
}

/* The first narrowing copies the columns, and the second compacts them. */
static int run(state *self, char **argv, const ep_comm *world, ep_error *err) {
    ep_resources resources = {
        .threads = 1, .memory = 1 << 30, .scratch = argv[2], .grid_rows = world->size == 4 ? 2 : 1};
    ep_dataset_settings settings = {
        .input = {.paths = (const char *const *)argv + 1, .path_count = 1}};
    if (ep_dataset_open(&self->dataset, &settings, &resources, world, err) ||
        ep_dataset_load(&self->dataset, strtoll(argv[3], NULL, 10), err) ||
        ep_selection_init(&self->selection, &self->dataset, err) || fit_once(self, err))
        return 1;
    narrow(&self->selection, 1);
    if (fit_once(self, err))
        return 1;
    narrow(&self->selection, 2);
    return ep_dataset_compact(&self->dataset, self->selection.fate, err) || fit_once(self, err);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    ep_log log;
    ep_log_init(&log, NULL);
    ep_comm world = ep_comm_wrap(MPI_Comm_c2f(MPI_COMM_WORLD), &log);
    state self = {0};
    ep_error err = {.message = "usage: refit INPUT SCRATCH BUDGET"};
    int failed = argc != 4 || run(&self, argv, &world, &err);
    if (failed)
        fprintf(stderr, "%s\n", err.message);
    ep_dataset_free(&self.dataset);
    MPI_Finalize();
    return failed;
}
