#include "analysis/coordinates/discriminant.h"

#include "base/compare.h"
#include "base/dense.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A sample does not fit a class if under 1 in 10,000 of the class lie as far out, or if under 1 in
 * 5,000 lie as far towards another class. These are the normal scores of such squared distances. */
static const double FAR_OUT = 3.72, FAR_TOWARDS = 3.35;
/* A class stands in for its close relatives, which may lie these shares of its gap from its centre:
 * little where the centres differ, since admixed people lie there, and more in other directions,
 * where a population's own drift takes it. */
static const double STAND_IN_BETWEEN = 0.16, STAND_IN_ASIDE = 0.4;
/* As shares of an axis's standard deviation: its unit where no class scatters, and its least unit,
 * which keeps a class of duplicates from making the others' matrices singular to rounding. */
static const double UNKNOWN_UNIT = 0.05, LEAST_UNIT = 1e-4;
/* A direction with less than this share of the centres' largest variance is rounding. */
static const double LEAST_VARIANCE = 1e-10;
/* The units and the weights depend on each other, and settle within this many rounds. */
enum { UNIT_ROUNDS = 12 };
/* A class with this many degrees of freedom has a full say in the usual scatter. */
static const double FULL_SAY = 10;
/* The shrinkage is 2 to a power in this range. The usual one wins where the samples cannot tell. */
enum { LEAST_POWER = 2, USUAL_POWER = 5, MOST_POWER = 12 };
static const double POWER_DEVIATION = 3;

int ep_discriminant_init(ep_discriminant *model, const ep_coordinates *table, const int32_t *label,
                         int classes, ep_pool *pool, ep_error *err) {
    int64_t axes = table->axes;
    *model = (ep_discriminant){.table = table,
                               .label = label,
                               .classes = classes,
                               .axes = table->axes,
                               .class = ep_alloc(pool, classes, sizeof(ep_class)),
                               .unit = ep_alloc(pool, axes, sizeof(double)),
                               .weight = ep_alloc(pool, table->samples.count, sizeof(double)),
                               .between = ep_alloc(pool, axes * axes, sizeof(double))};
    for (int c = 0; model->class && c < classes; c++)
        model->class[c] = (ep_class){.centre = ep_alloc(pool, axes, sizeof(double)),
                                     .scatter = ep_alloc(pool, axes * axes, sizeof(double)),
                                     .root = ep_alloc(pool, axes * axes, sizeof(double))};
    return ep_pool_check(pool, err);
}

static double position_of(const ep_discriminant *model, int64_t i, int64_t a) {
    return model->table->position[i * model->axes + a] / model->unit[a];
}

static double error_variance(const ep_discriminant *model, int64_t i, int64_t a) {
    double error = ep_coordinate_error(model->table, i, a) / model->unit[a];
    return error * error;
}

static double mean_error_variance(const ep_discriminant *model, int64_t i) {
    double sum = 0;
    for (int a = 0; a < model->axes; a++)
        sum += error_variance(model, i, a);
    return sum / model->axes;
}

/* Weighting by precision makes the scatter that of exact positions. Unless `whole`, only the
 * diagonal of the scatter is made. */
static void sum_classes(ep_discriminant *model, bool whole) {
    int64_t axes = model->axes;
    for (ep_class *class = model->class; class < model->class + model->classes; class ++) {
        class->count = 0;
        class->weight = 0;
        memset(class->centre, 0, axes * sizeof(double));
        memset(class->scatter, 0, axes * axes * sizeof(double));
    }
    for (int64_t i = 0; i < model->table->samples.count; i++) {
        if (model->label[i] < 0)
            continue;
        ep_class *class = &model->class[model->label[i]];
        double weight = model->weight[i] = 1 / (1 + mean_error_variance(model, i));
        double before = class->weight, share = weight / (before + weight);
        class->count++;
        class->weight += weight;
        for (int64_t a = 0; a < axes; a++) {
            double step = before * share * (position_of(model, i, a) - class->centre[a]);
            for (int64_t b = whole ? 0 : a; b < (whole ? axes : a + 1); b++)
                class->scatter[a * axes + b] +=
                    step * (position_of(model, i, b) - class->centre[b]);
        }
        for (int64_t a = 0; a < axes; a++)
            class->centre[a] += share * (position_of(model, i, a) - class->centre[a]);
    }
}

typedef struct {
    double variance, weight;
} class_variance;

/* The median over the classes, so that admixed ones do not widen it; NAN if no class scatters.
 * `room` has a place for each class. */
static double usual_variance(const ep_discriminant *model, int64_t a, class_variance *room) {
    size_t held = 0;
    double total = 0;
    for (const ep_class *class = model->class; class < model->class + model->classes; class ++) {
        double freedom = (double)class->count - 1, squares = class->scatter[a * model->axes + a];
        if (!(squares > 0))
            continue;
        double chi_square_median = freedom * pow(1 - 2 / (9 * freedom), 3);
        room[held] = (class_variance){squares / chi_square_median, fmin(freedom, FULL_SAY)};
        total += room[held++].weight;
    }
    qsort(room, held, sizeof *room, ep_compare_doubles);
    double passed = 0;
    for (size_t c = 0; c < held; c++) {
        passed += room[c].weight;
        if (2 * passed >= total)
            return room[c].variance;
    }
    return NAN;
}

static void find_units(ep_discriminant *model, class_variance *room) {
    for (int a = 0; a < model->axes; a++) {
        double variance = model->table->axis[a].variance;
        model->unit[a] = variance > 0 ? UNKNOWN_UNIT * sqrt(variance) : 1;
    }
    for (int round = 0; round < UNIT_ROUNDS; round++) {
        sum_classes(model, false);
        for (int a = 0; a < model->axes; a++) {
            double variance = usual_variance(model, a, room);
            model->unit[a] *= isnan(variance) ? 1 : sqrt(variance);
            model->unit[a] =
                fmax(model->unit[a], LEAST_UNIT * sqrt(model->table->axis[a].variance));
        }
    }
}

/* Replaces the lower triangle by its Cholesky factor. Every matrix here is positive definite. */
static void factorise(double *matrix, int64_t size) {
    for (int64_t a = 0; a < size; a++)
        for (int64_t b = 0; b <= a; b++) {
            double rest = matrix[a * size + b];
            for (int64_t c = 0; c < b; c++)
                rest -= matrix[a * size + c] * matrix[b * size + c];
            matrix[a * size + b] = a == b ? sqrt(rest) : rest / matrix[b * size + b];
        }
}

static double log_determinant(const double *root, int64_t size) {
    double sum = 0;
    for (int64_t a = 0; a < size; a++)
        sum += 2 * log(root[a * size + a]);
    return sum;
}

/* The marginal likelihood of the class's scatter, under an inverse Wishart prior whose mean is the
 * identity. Spoils class->root. */
static double log_evidence(const ep_class *class, int64_t axes, double shrinkage) {
    double freedom = (double)class->count - 1, prior = shrinkage + (double)axes + 1, sum = 0;
    memcpy(class->root, class->scatter, axes * axes * sizeof(double));
    for (int64_t a = 0; a < axes; a++) {
        class->root[a * axes + a] += shrinkage;
        sum += lgamma((prior + freedom - (double)a) / 2) - lgamma((prior - (double)a) / 2) +
               prior / 2 * log(shrinkage);
    }
    factorise(class->root, axes);
    return sum - (prior + freedom) / 2 * log_determinant(class->root, axes);
}

/* A class that scatters as usual borrows much, and an admixed one keeps its own shape. */
static void choose_shrinkage(ep_class *class, int64_t axes) {
    double best = -INFINITY;
    for (int power = LEAST_POWER; power <= MOST_POWER; power++) {
        double shrinkage = ldexp(1, power);
        double score = log_evidence(class, axes, shrinkage) -
                       pow((power - USUAL_POWER) / POWER_DEVIATION, 2) / 2;
        class->shrinkage = score > best ? shrinkage : class->shrinkage;
        best = fmax(best, score);
    }
}

static double t_freedom(const ep_class *class, int64_t count) {
    return class->shrinkage + (double)count + 1;
}

/* The lower triangle of the scale matrix of a further sample's exact position. A sample of weight
 * `absent` that lies at `offset` from the centre is first taken out of the class. */
static void predict(const ep_class *class, int64_t axes, double absent, const double *offset,
                    double *scale) {
    double weight = class->weight - absent, removed = absent * class->weight / weight;
    double factor = (1 + 1 / weight) / t_freedom(class, class->count - (absent > 0));
    for (int64_t a = 0; a < axes; a++)
        for (int64_t b = 0; b <= a; b++)
            scale[a * axes + b] =
                factor * (class->scatter[a * axes + b] + (a == b ? class->shrinkage : 0) -
                          (absent > 0 ? removed * offset[a] * offset[b] : 0));
}

static int measure_centres(ep_discriminant *model, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    int64_t axes = model->axes, spanned = 0;
    ep_dense steps = ep_dense_new(&scratch, model->classes, axes);
    ep_dense vectors = ep_dense_new(&scratch, axes, axes);
    double *values = ep_alloc(&scratch, axes, sizeof *values);
    if (ep_pool_check(&scratch, err))
        return 1;
    for (int c = 0; c < model->classes; c++) {
        ep_class *class = &model->class[c];
        class->gap = INFINITY;
        for (int other = 0; other < model->classes; other++)
            if (other != c)
                class->gap = fmin(class->gap, ep_distance(class->centre, model->class[other].centre,
                                                          model->axes));
        for (int64_t a = 0; a < axes; a++)
            ep_dense_row(steps, c)[a] = class->centre[a] - model->class[0].centre[a];
    }
    ep_dense_multiply(1, ep_dense_t(steps), steps, 0, vectors);
    if (ep_dense_eigen(vectors.at, axes, values, err))
        return 1;
    while (spanned < axes && values[spanned] > LEAST_VARIANCE * values[0])
        spanned++;
    vectors = ep_dense_columns(vectors, 0, spanned);
    ep_dense_multiply(1, vectors, ep_dense_t(vectors), 0, ep_dense_of(model->between, axes, axes));
    return 0;
}

int ep_discriminant_fit(ep_discriminant *model, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    class_variance *room = ep_alloc(&scratch, model->classes, sizeof *room);
    if (ep_pool_check(&scratch, err))
        return 1;
    find_units(model, room);
    sum_classes(model, true);
    for (ep_class *class = model->class; class < model->class + model->classes; class ++) {
        choose_shrinkage(class, model->axes);
        predict(class, model->axes, 0, NULL, class->root);
        factorise(class->root, model->axes);
    }
    return measure_centres(model, err);
}

/* Replaces the offset by the inverse of the root times it, and returns its squared length. */
static double whiten(const double *root, int64_t axes, double *offset) {
    double squares = 0;
    for (int64_t a = 0; a < axes; a++) {
        for (int64_t b = 0; b < a; b++)
            offset[a] -= root[a * axes + b] * offset[b];
        offset[a] /= root[a * axes + a];
        squares += offset[a] * offset[a];
    }
    return squares;
}

/* A sample against a class's t distribution. */
typedef struct {
    const double *root;   /* the Cholesky factor of the scale */
    const double *offset; /* from the centre, whitened */
    double squared_distance, freedom;
} comparison;

static comparison compare(const ep_discriminant *model, int c, int64_t i, double *work) {
    const ep_class *class = &model->class[c];
    int64_t axes = model->axes;
    double absent = model->label[i] == c && class->count > 1 ? model->weight[i] : 0;
    double *offset = work, *root = class->root;
    for (int64_t a = 0; a < axes; a++)
        offset[a] = position_of(model, i, a) - class->centre[a];
    if (absent > 0 || mean_error_variance(model, i) > 0) {
        root = work + axes;
        predict(class, axes, absent, offset, root);
        for (int64_t a = 0; a < axes; a++)
            root[a * axes + a] += error_variance(model, i, a);
        factorise(root, axes);
    }
    for (int64_t a = 0; a < axes; a++)
        offset[a] *= class->weight / (class->weight - absent);
    double squares = whiten(root, axes, offset);
    return (comparison){root, offset, squares, t_freedom(class, class->count - (absent > 0))};
}

double ep_discriminant_log_density(const ep_discriminant *model, int class, int64_t i,
                                   double *work) {
    comparison at = compare(model, class, i, work);
    double axes = model->axes, half = (at.freedom + axes) / 2;
    int sign;
    return lgamma_r(half, &sign) - lgamma_r(at.freedom / 2, &sign) -
           (axes * log(M_PI * at.freedom) + log_determinant(at.root, model->axes)) / 2 -
           half * log1p(at.squared_distance / at.freedom);
}

/* The largest squared distance that is usual. Per dimension it follows F, whose quantile comes
 * from Paulson's formula, a quadratic equation in its cube root. */
static double most_usual(double normal_score, int dimensions, double freedom) {
    double above = 2 / (9.0 * dimensions), below = 2 / (9 * freedom);
    double score = normal_score * normal_score, half = (1 - above) * (1 - below);
    double square = pow(1 - below, 2) - score * below, rest = pow(1 - above, 2) - score * above;
    return dimensions * pow((half + sqrt(half * half - square * rest)) / square, 3);
}

/* How far the sample lies along the line from one class to another, in the scale on that line. */
static double step_towards(comparison at, const ep_class *from, const ep_class *to, int64_t axes) {
    double step = 0, variance = 0;
    for (int64_t b = 0; b < axes; b++) {
        double line = 0;
        for (int64_t a = b; a < axes; a++)
            line += at.root[a * axes + b] * (to->centre[a] - from->centre[a]);
        step += line * at.offset[b];
        variance += line * line;
    }
    return variance > 0 ? step / sqrt(variance) : 0;
}

/* Admixed people, and strangers whose own axis is lacking, lie between the classes. A test on all
 * axes at once is weak against that, so the line to each other class is also tested alone. */
static bool is_within_scatter(const ep_discriminant *model, int c, int64_t i, double *work) {
    comparison at = compare(model, c, i, work);
    double farthest = 0, lines = model->classes - 1;
    double towards_any = sqrt(FAR_TOWARDS * FAR_TOWARDS + 2 * log(lines)); /* after Bonferroni */
    for (const ep_class *other = model->class; other < model->class + model->classes; other++)
        farthest = fmax(farthest, step_towards(at, &model->class[c], other, model -> axes));
    return at.squared_distance <= most_usual(FAR_OUT, model->axes, at.freedom) &&
           farthest * farthest <= most_usual(towards_any, 1, at.freedom);
}

/* The class's scatter plays no part, or the fringe of an admixed class would admit strangers. */
static bool is_close_relative(const ep_discriminant *model, int c, int64_t i, double *work) {
    const ep_class *class = &model->class[c];
    int64_t axes = model->axes;
    double *offset = work, *region = work + axes, usual = most_usual(FAR_OUT, 1, INFINITY);
    double aside = pow(STAND_IN_ASIDE * class->gap, 2);
    double between = pow(STAND_IN_BETWEEN * class->gap, 2);
    if (!(between > 0))
        return false;
    for (int64_t a = 0; a < axes; a++) {
        offset[a] = position_of(model, i, a) - class->centre[a];
        for (int64_t b = 0; b <= a; b++)
            region[a * axes + b] = (between - aside) * model->between[a * axes + b];
        region[a * axes + a] += aside + usual * error_variance(model, i, a);
    }
    factorise(region, axes);
    return whiten(region, axes, offset) <= 1;
}

bool ep_discriminant_fits(const ep_discriminant *model, int class, int64_t i, double *work) {
    return is_within_scatter(model, class, i, work) || is_close_relative(model, class, i, work);
}

/* Adds the class's part of a mix's scale. The shares were fitted to the sample, so a step along the
 * edge from the mix's first class to this one costs next to nothing. */
static void add_to_mix(const ep_class *class, const ep_class *first, double share, int64_t axes,
                       double *scale) {
    for (int64_t a = 0; a < axes; a++)
        for (int64_t b = 0; b <= a; b++) {
            scale[a * axes + b] +=
                (class->centre[a] - first->centre[a]) * (class->centre[b] - first->centre[b]);
            for (int64_t c = 0; c <= b; c++)
                scale[a * axes + b] +=
                    share * class->root[a * axes + c] * class->root[b * axes + c];
        }
}

ep_mix_distance ep_discriminant_mix_distance(const ep_discriminant *model, const double *share,
                                             const double *allowance, int64_t i, double *work) {
    int64_t axes = model->axes;
    double *offset = work, *region = work + axes, inverse_freedom = 0, distance = 0;
    const ep_class *first = NULL;
    memset(work, 0, ep_discriminant_work(model) * sizeof *work);
    for (int c = 0; c < model->classes; c++) {
        const ep_class *class = &model->class[c];
        if (share[c] == 0)
            continue;
        first = first ? first : class;
        add_to_mix(class, first, share[c], axes, region);
        inverse_freedom += share[c] / t_freedom(class, class->count);
        for (int64_t a = 0; a < axes; a++)
            offset[a] += share[c] * (position_of(model, i, a) - class->centre[a]);
    }
    double usual = most_usual(FAR_OUT, model->axes, 1 / inverse_freedom);
    for (int64_t a = 0; a < axes; a++) {
        region[a * axes + a] += error_variance(model, i, a);
        for (int64_t b = 0; b <= a; b++)
            region[a * axes + b] *= usual;
        region[a * axes + a] += pow(allowance[a] / model->unit[a], 2);
        distance = hypot(distance, offset[a] * model->unit[a]);
    }
    if (distance == 0) /* any direction will do */
        offset[axes - 1] = 1 / model->unit[axes - 1];
    factorise(region, axes);
    double length = distance > 0 ? distance : 1;
    return (ep_mix_distance){distance, length / sqrt(whiten(region, axes, offset))};
}
