/* Prints the mean CPU seconds of the iterative solver's step on each input. The inputs take turns,
 * so that other work on the machine slows them alike. */
#include "analysis/fit/mixture.h"
#include "analysis/plan/plan.h"
#include "solver/iterative.h"

#include <time.h>

enum { AXES = 10, TURNS = 20, TURN_CLOCKS = CLOCKS_PER_SEC / 3 };
static const ep_precision PRECISION = 6e-5;

typedef struct {
    ep_dataset dataset;
    ep_target target;
    ep_cleaning cleaning;
    ep_mixture mixture;
    ep_dense x;
    ep_product product;
    double seconds, steps;
} trial;

static int step(trial *self, ep_error *err) {
    return ep_operator_apply(&self->mixture.covariance.op, PRECISION, self->x, &self->product, err);
}

/* Ends with a step, which pays for the first touch of the buffers. */
static int prepare(trial *self, const char *const *path, const ep_comm *world, ep_error *err) {
    ep_resources resources = {.threads = 1, .scratch = "."};
    ep_resources_claim(&resources, world);
    ep_mixture *mixture = &self->mixture;
    ep_cleaning *cleaning = &self->cleaning;
    ep_request request = {&self->target, &(ep_cleaning_settings){0},
                          &(ep_pca_settings){.axes = AXES}, NULL, NULL};
    if (ep_dataset_open(&self->dataset, &(ep_dataset_settings){.input = {path, 1}}, &resources,
                        world, err) ||
        ep_target_open(&self->target, &self->dataset, &(ep_target_settings){0}, err) ||
        ep_plan_load(&self->dataset, cleaning, &request, err) ||
        ep_mixture_init(mixture, &cleaning->panel, &cleaning->scaling, &cleaning->weights, err))
        return 1;
    self->x = ep_dense_new(&mixture->pool, cleaning->panel.rows, ep_iterative_block(AXES));
    self->product = ep_product_new(&mixture->covariance.op, self->x.columns, &mixture->pool);
    if (ep_pool_check(&mixture->pool, err))
        return 1;
    ep_operator_randomise(&mixture->covariance.op, 0, self->x);
    return step(self, err);
}

static int take_turn(trial *self, ep_error *err) {
    clock_t started = clock();
    for (; clock() - started < TURN_CLOCKS; self->steps++)
        if (step(self, err))
            return 1;
    self->seconds += (double)(clock() - started) / CLOCKS_PER_SEC;
    return 0;
}

int main(int argc, char **argv) {
    ep_log log;
    ep_log_init(&log, NULL);
    ep_comm world = ep_comm_alone(&log);
    ep_pool pool = {0};
    ep_error err;
    int count = argc - 1;
    trial *trials = ep_alloc(&pool, count, sizeof *trials);
    int failed = ep_pool_check(&pool, &err);
    for (int i = 0; i < count && !failed; i++)
        failed = prepare(&trials[i], (const char *const *)argv + 1 + i, &world, &err);
    for (int turn = 0; turn < TURNS * count && !failed; turn++)
        failed = take_turn(&trials[turn % count], &err);
    for (int i = 0; i < count && !failed; i++)
        printf("%g\n", trials[i].seconds / trials[i].steps);
    if (failed)
        fprintf(stderr, "%s\n", err.message);
    return failed;
}
