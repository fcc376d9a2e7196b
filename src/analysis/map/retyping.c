#include "analysis/map/retyping.h"

#include "base/sizes.h"

#include <math.h>

/* The shares of calls that may differ between two typings, all equally likely. */
static const double DISCORDANCE[] = {0.001, 0.003, 0.01, 0.03};
/* A call that changes to either other genotype moves its dosage by this mean square, and on average
 * this part of the way to the heterozygote. */
static const double CHANGE_SQUARE = 2, CHANGE_PULL = 1.5;
/* Own noise lies unevenly over the markers, so on other calls it is uncertain by this share. */
static const double OWN_NOISE_ERROR = 0.03;
/* Among others who have a member's ID, this share are taken to be its close relatives. */
static const double RELATIVES = 0.1;
/* The log odds that make a sample the member. Few axes cannot give high odds, so the bar starts low
 * and rises with each. It rises faster with standard errors, since a mistake then moves it more. */
static const double LEAST_LOG_ODDS = 1.1, LOG_ODDS_PER_AXIS = 0.2, MOST_LOG_ODDS = 7;

int ep_retyping_init(ep_retyping *retyping, const ep_model *model, ep_pool *pool, ep_error *err) {
    *retyping = (ep_retyping){model, ep_alloc(pool, model->axes, sizeof(ep_retyping_axis))};
    if (ep_pool_check(pool, err))
        return 1;
    for (int64_t j = 0; j < model->markers; j++) {
        const float *row = ep_model_row(model, j);
        double step = 1 / (double)row[EP_MODEL_SCALE];
        double heterozygote = (1 - (double)row[EP_MODEL_MEAN]) * step - row[EP_MODEL_CENTRE];
        for (int64_t a = 0; a < model->axes; a++) {
            double loading = row[EP_MODEL_LOADINGS + a] / model->scale.radius;
            retyping->axis[a].error_variance += CHANGE_SQUARE * pow(loading * step, 2);
            retyping->axis[a].heterozygote += loading * heterozygote;
        }
    }
    return 0;
}

/* A sample and the member whose ID it has. */
typedef struct {
    const ep_retyping *retyping;
    const double *score, *place, *place_error; /* the member's */
    const double *position, *error;            /* the sample's */
} meeting;

/* One account of where the sample should lie. */
typedef struct {
    double score_unit;  /* takes the member's score to the map's scale */
    double own_noise;   /* the share of the member's own noise that the sample has */
    double discordance; /* the share of its calls that are wrong */
    double unshared;    /* the variance that sets it apart, in units of one person's noise */
    bool foreign;       /* it may be from anywhere on the map */
} account;

/* Up to a constant. */
static double log_likelihood(const meeting *at, account is) {
    const ep_model *model = at->retyping->model;
    double squared_radius = pow(model->scale.radius, 2), sum = 0;
    for (int64_t a = 0; a < model->axes; a++) {
        const ep_retyping_axis *axis = &at->retyping->axis[a];
        double own = is.own_noise * (is.score_unit * at->score[a] - at->place[a]);
        double expected = at->place[a] + own;
        double variance = pow(at->error[a], 2) + pow(fmax(0, at->place_error[a]), 2) +
                          pow(OWN_NOISE_ERROR * own, 2) + is.discordance * axis->error_variance +
                          pow(CHANGE_PULL * is.discordance * (axis->heterozygote - expected), 2) +
                          is.unshared * model->scale.noise / squared_radius;
        if (is.foreign)
            variance += pow(at->place[a], 2) + model->axis[a].eigenvalue / squared_radius;
        sum -= (log(variance) + pow(at->position[a] - expected, 2) / variance) / 2;
    }
    return sum;
}

/* Whichever fits best: someone of the same population, a close relative, or a foreigner. */
static double as_another(const meeting *at, double called) {
    double unit = 1 / at->retyping->model->scale.radius;
    account neighbour = {.unshared = 2}, foreigner = {.unshared = 2, .foreign = true};
    account relative = {.score_unit = unit, .own_noise = called / 2, .unshared = 1};
    return fmax(log(RELATIVES) + log_likelihood(at, relative),
                fmax(log_likelihood(at, neighbour), log_likelihood(at, foreigner)));
}

static double log_sum(double a, double b) {
    return fmax(a, b) + log1p(exp(-fabs(a - b)));
}

/* `called` is the share of markers that the member had in the fit. If it lacked some, its score may
 * be a least-squares position or a sum that was diluted by them; and its own noise is diluted in
 * turn if the sample has those calls. */
static double as_member(const meeting *at, double called) {
    enum { CASES = 4 };
    double unit = 1 / at->retyping->model->scale.radius, sum = -INFINITY;
    for (int k = 0; k < CASES * EP_COUNT(DISCORDANCE); k++) {
        account is = {.score_unit = k & 1 ? unit / called : unit,
                      .own_noise = k & 2 ? called : 1,
                      .discordance = DISCORDANCE[k / CASES]};
        sum = log_sum(sum, log_likelihood(at, is));
    }
    return sum - log(CASES * EP_COUNT(DISCORDANCE));
}

bool ep_is_retyped(const ep_retyping *retyping, const ep_members *members, int64_t member,
                   const ep_map *map, int64_t i) {
    const ep_model *model = retyping->model;
    meeting at = {retyping,
                  ep_dense_row(members->scores, member),
                  ep_dense_row(members->map.position, member),
                  ep_dense_row(members->map.error, member),
                  ep_dense_row(map->position, i),
                  ep_dense_row(map->error, i)};
    double called = (double)members->map.entry[member].called / (double)model->markers;
    double noise = model->scale.noise / pow(model->scale.radius, 2), bar = LEAST_LOG_ODDS;
    for (int64_t a = 0; a < model->axes; a++)
        bar += LOG_ODDS_PER_AXIS * (1 + pow(at.error[a], 2) / (2 * noise));
    return as_member(&at, called) - as_another(&at, called) >= fmin(bar, MOST_LOG_ODDS);
}
