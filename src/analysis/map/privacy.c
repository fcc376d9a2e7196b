/* Loadings are sums of the members' calls, and the markers with rare alleles betray the members'
 * scores. So a model gives away the projection of the calls on its axes. A member's leverage, the
 * sum of its squared entries in the unit eigenvectors, is its own share in that projection. */
#include "analysis/map/privacy.h"

#include "base/dense.h"

#include <math.h>
#include <string.h>

/* Just under that of each of three people who have an axis to themselves. In human data, such a
 * member gives away about 10 more calls in 100. */
static const double MOST_LEVERAGE = 0.3;
/* Axes with this share of the variance give about 4 more calls in 100 than frequencies do. Beyond
 * it each axis needs more members, and most if it tells nothing of populations. */
static const double MOST_VARIANCE = 0.125;
enum { MEMBERS_PER_STRONG_AXIS = 15, MEMBERS_PER_NOISE_AXIS = 30 };
/* Weights closer to even than this leave no trace in single precision. */
static const double EVEN_WEIGHTS = 1e-7;

/* The weighted centre less the mean is a sum of the members' calls too, like one more axis. */
static bool weights_single_out(ep_dense weight) {
    double squares = 0, most = 0;
    for (int64_t i = 0; i < weight.rows; i++) {
        double squared = pow(weight.at[i] * (double)weight.rows - 1, 2);
        squares += squared;
        most = fmax(most, squared);
    }
    return sqrt(most) > EVEN_WEIGHTS && most > MOST_LEVERAGE * squares;
}

static int64_t count_weighed(ep_dense weight) {
    int64_t count = 0;
    for (int64_t i = 0; i < weight.rows; i++)
        count += weight.at[i] > 0;
    return count;
}

/* Adds an axis to each member's leverage, and returns the member with the largest. */
static int64_t add_leverage(const ep_whole_fit *whole, int64_t axis, double *leverage) {
    double variance = 0;
    int64_t most = 0;
    for (int64_t i = 0; i < whole->scores.rows; i++)
        variance += whole->weight.at[i] * pow(ep_dense_row(whole->scores, i)[axis], 2);
    for (int64_t i = 0; i < whole->scores.rows; i++) {
        leverage[i] +=
            whole->weight.at[i] * pow(ep_dense_row(whole->scores, i)[axis], 2) / variance;
        most = leverage[i] > leverage[most] ? i : most;
    }
    return most;
}

static int64_t first_family_axis(const ep_diagnosis *diagnosis) {
    for (int64_t i = 0; i < diagnosis->count; i++)
        if (diagnosis->finding[i].kind == EP_FOUND_RELATIVES && diagnosis->finding[i].axis_count)
            return diagnosis->finding[i].axis[0];
    return -1;
}

/* Sets *kept to the number of leading axes that may stay. `leverage` starts zeroed. */
static ep_withheld judge_axes(const ep_whole_fit *whole, const ep_diagnosis *diagnosis,
                              double *leverage, int64_t *kept) {
    const ep_fit *fit = whole->fit;
    int64_t members = count_weighed(whole->weight);
    double variance = 0;
    for (*kept = 0; *kept < fit->axes; ++*kept) {
        const ep_axis *axis = &fit->axis[*kept];
        variance += axis->eigenvalue / fit->trace;
        bool telling = variance > MOST_VARIANCE;
        if (*kept >= members / (telling ? MEMBERS_PER_STRONG_AXIS : EP_MEMBERS_PER_AXIS))
            return (ep_withheld){.cause = EP_WITHHELD_FEW_MEMBERS};
        if (*kept == first_family_axis(diagnosis))
            return (ep_withheld){.cause = EP_WITHHELD_FAMILY};
        int64_t most = add_leverage(whole, *kept, leverage);
        if (leverage[most] > MOST_LEVERAGE)
            return (ep_withheld){EP_WITHHELD_PERSON,
                                 fit->panel->dataset->samples.iid.at[whole->sample[most]]};
        if (telling && !axis->above_noise && *kept >= members / MEMBERS_PER_NOISE_AXIS)
            return (ep_withheld){.cause = EP_WITHHELD_NOISE};
    }
    return (ep_withheld){.cause = EP_WITHHELD_NOTHING};
}

/* What the other axes explained becomes part of the residual. */
static void keep_leading(ep_model *model, int64_t axes) {
    int64_t width = EP_MODEL_LOADINGS + axes;
    for (int64_t j = 0; j < model->markers; j++) {
        float *row = model->numbers + j * width;
        memmove(row, ep_model_row(model, j), width * sizeof *row);
        if (axes == 0)
            row[EP_MODEL_CENTRE] = 0;
    }
    double left = model->trace;
    for (int64_t a = 0; a < axes; a++)
        left -= model->axis[a].eigenvalue;
    model->scale.noise = fmax(model->scale.noise, left / (double)model->markers);
    model->axes = axes;
}

/* Keeps only the centre's projection on the axes, which is all that a position depends on where no
 * call is missing. `work` is zeroed, and has room for axes + 2 rows of axes. */
static void project_centre(ep_model *model, double *work) {
    int64_t axes = model->axes, width = EP_MODEL_LOADINGS + axes;
    double *gram = work, *along = gram + axes * axes, *share = along + axes;
    for (int64_t j = 0; j < model->markers; j++) {
        const float *row = ep_model_row(model, j), *loading = row + EP_MODEL_LOADINGS;
        for (int64_t a = 0; a < axes; a++) {
            along[a] += (double)loading[a] * row[EP_MODEL_CENTRE];
            for (int64_t b = 0; b < axes; b++)
                gram[a * axes + b] += (double)loading[a] * loading[b];
        }
    }
    bool solvable = axes > 0 && ep_dense_inverse_root(gram, axes);
    for (int64_t b = 0; solvable && b < axes; b++) {
        double turned = 0;
        for (int64_t a = 0; a <= b; a++)
            turned += gram[a * axes + b] * along[a];
        for (int64_t a = 0; a <= b; a++)
            share[a] += gram[a * axes + b] * turned;
    }
    for (int64_t j = 0; j < model->markers; j++) {
        float *row = model->numbers + j * width;
        double centre = 0;
        for (int64_t a = 0; a < axes; a++)
            centre += share[a] * row[EP_MODEL_LOADINGS + a];
        row[EP_MODEL_CENTRE] = (float)centre;
    }
}

int ep_model_withhold(ep_model *model, const ep_whole_fit *whole, const ep_diagnosis *diagnosis,
                      ep_withheld *withheld, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    double *leverage = ep_alloc(&scratch, whole->scores.rows, sizeof *leverage);
    double *work = ep_alloc(&scratch, (model->axes + 2) * model->axes, sizeof *work);
    if (ep_pool_check(&scratch, err))
        return 1;
    int64_t kept;
    *withheld = judge_axes(whole, diagnosis, leverage, &kept);
    if (kept < model->axes)
        keep_leading(model, kept);
    if (weights_single_out(whole->weight))
        project_centre(model, work);
    model->personal = false;
    return 0;
}
