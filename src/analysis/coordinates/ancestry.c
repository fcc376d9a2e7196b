#include "analysis/coordinates/ancestry.h"

#include "analysis/coordinates/simplex.h"
#include "analysis/coordinates/strangers.h"
#include "base/compare.h"
#include "base/sizes.h"
#include "format/tables/group_rows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The guards of docs/ancestry.md. */
static const double LEAST_DOMINANCE = 5;       /* of PC1's variance over any other axis's */
static const double EQUAL_LENGTHS = 1.02;      /* a dominance below this means unit-length axes */
static const double FAR_SPAN = 0.1;            /* of PC1's range, as a distance from that axis */
static const double FAR_SCATTERS = 3;          /* times the scatter about it, in addition */
static const double LEAST_HEIGHT = 0.05;       /* of a source's distance from the nearest other */
static const double MOST_SHARE_ERROR = 1 / 3.; /* in a share, among the sources' own samples */
static const double END_ZONE = 1 / 3.;         /* of PC1's range, for a group to name an end */
static const double UNSURE_SPAN = 0.02;        /* of PC1's range, as a sample's standard error */
static const double UNSURE_MEDIANS = 3;        /* times the median standard error */
static const double USUAL_DISTANCE = 0.75;     /* the quantile that is the scatter about PC1 */

static int allocate(ep_ancestry *result, int sources, ep_error *err) {
    const ep_coordinates *table = result->table;
    ep_pool *pool = &result->pool;
    int64_t samples = table->samples.count, groups = table->groups.count;
    result->sources = sources;
    result->name = ep_alloc(pool, sources, sizeof *result->name);
    result->centre = ep_alloc(pool, (int64_t)sources * table->axes, sizeof *result->centre);
    result->share_error = ep_alloc(pool, sources, sizeof *result->share_error);
    result->share = ep_alloc(pool, samples * sources, sizeof *result->share);
    result->distance = ep_alloc(pool, samples, sizeof *result->distance);
    result->limit = ep_alloc(pool, samples, sizeof *result->limit);
    result->group_share = ep_alloc(pool, groups * sources, sizeof *result->group_share);
    result->group_fitted = ep_alloc(pool, groups, sizeof *result->group_fitted);
    return ep_pool_check(pool, err);
}

/* Without sources: the two ends of PC1. */

static double strength(const ep_coordinates *table, int axis) {
    for (int k = 0; k < table->table_axes; k++)
        if (!(table->axis[k].eigenvalue > 0))
            return table->axis[axis].variance;
    return table->axis[axis].eigenvalue;
}

static int check_dominance(ep_ancestry *result, int first, ep_error *err) {
    const ep_coordinates *table = result->table;
    const char *path = table->samples.path;
    if (table->axis[first].variance == 0)
        return ep_fail(err, "every sample in %s has the same PC1, so it has no two ends", path);
    int rival = -1;
    for (int k = 0; k < table->table_axes; k++)
        if (k != first && (rival < 0 || strength(table, k) > strength(table, rival)))
            rival = k;
    if (rival < 0)
        return ep_fail(err,
                       "%s has PC1 alone, so nothing shows that it dominates. Give a table with "
                       "more axes, or name source groups with --sources",
                       path);
    result->dominance = strength(table, first) / strength(table, rival);
    if (result->dominance >= LEAST_DOMINANCE)
        return 0;
    if (isnan(table->axis[first].eigenvalue) && fabs(log(result->dominance)) < log(EQUAL_LENGTHS))
        return ep_fail(err,
                       "the axes of %s are equally long, so nothing shows that PC1 dominates. Keep "
                       "the .eigenval beside an .eigenvec, or name source groups with --sources",
                       path);
    return ep_fail(err,
                   "PC1 does not clearly dominate in %s: it has %.2f times the variance of PC%d, "
                   "and needs %g. The samples are not a mix of two sources, and shares from PC1 "
                   "would mislead. Name source groups with --sources GROUP,GROUP",
                   path, result->dominance, table->axis[rival].number, LEAST_DOMINANCE);
}

/* Of every stride-th value that is not NAN; NAN if there is none. `room` holds them all. */
static double quantile(const double *values, int64_t count, int stride, double share,
                       double *room) {
    size_t held = 0;
    for (int64_t i = 0; i < count; i++)
        if (!isnan(values[i * stride]))
            room[held++] = values[i * stride];
    if (held == 0)
        return NAN;
    qsort(room, held, sizeof *room, ep_compare_doubles);
    double place = share * (double)(held - 1);
    return (room[(size_t)floor(place)] + room[(size_t)ceil(place)]) / 2;
}

/* What gives an axis back its true proportion to PC1. An .evec's axes have unit length if smartpca
 * wrote it, but their true lengths if we did; the variances tell which. */
static double stretch_of(const ep_table_axis *axis, const ep_table_axis *pc1) {
    double proportion = sqrt(axis->eigenvalue / pc1->eigenvalue);
    return proportion > 0 && axis->variance / pc1->variance > proportion ? proportion : 1;
}

/* The line of mixes runs along PC1, through the medians of the other axes. */
static void measure_from_line(ep_ancestry *result, int first, double *room) {
    const ep_coordinates *table = result->table;
    int64_t samples = table->samples.count;
    int axes = table->axes;
    for (int k = 0; k < axes; k++) {
        if (k == first)
            continue;
        double middle = quantile(table->position + k, samples, axes, 0.5, room);
        double stretch = stretch_of(&table->axis[k], &table->axis[first]);
        result->centre[k] = result->centre[axes + k] = middle;
        for (int64_t i = 0; i < samples; i++)
            result->distance[i] =
                hypot(result->distance[i], stretch * (table->position[i * axes + k] - middle));
    }
    double span = result->centre[axes + first] - result->centre[first];
    double scatter = quantile(result->distance, samples, 1, USUAL_DISTANCE, room);
    for (int64_t i = 0; i < samples; i++)
        result->limit[i] = FAR_SPAN * span + FAR_SCATTERS * scatter;
}

/* An end takes the name of the group whose centre is nearest, if that group is really there. */
static const char *name_end(const ep_ancestry *result, int end, int64_t end_sample) {
    const ep_coordinates *table = result->table;
    const char *name = end ? "PC1_high" : "PC1_low";
    double most = 1 - END_ZONE;
    for (int64_t g = 0; table->group[end_sample] >= 0 && g < table->groups.count; g++)
        if (result->group_share[2 * g + end] > most) {
            most = result->group_share[2 * g + end];
            name = table->groups.at[g];
        }
    return name;
}

/* The lowest and the highest of the samples whose standard error is not above `most_error`. */
static void find_ends(const ep_coordinates *table, int first, double most_error, int64_t end[2]) {
    double low = INFINITY, high = -INFINITY;
    for (int64_t i = 0; i < table->samples.count; i++) {
        double x = ep_coordinate_error(table, i, first) > most_error
                       ? NAN
                       : table->position[i * table->axes + first];
        end[0] = x < low ? i : end[0];
        end[1] = x > high ? i : end[1];
        low = fmin(low, x);
        high = fmax(high, x);
    }
}

/* A sample with few calls can scatter far past the true end, and would change everyone's shares. */
static void find_sure_ends(const ep_coordinates *table, int first, double *room, int64_t end[2],
                           ep_log *log) {
    const double *pc1 = table->position + first;
    int64_t sure[2] = {0, 0};
    find_ends(table, first, INFINITY, end);
    double span = pc1[end[1] * table->axes] - pc1[end[0] * table->axes];
    double median =
        quantile(table->error + first * table->samples.count, table->samples.count, 1, 0.5, room);
    find_ends(table, first, fmax(UNSURE_SPAN * span, UNSURE_MEDIANS * median), sure);
    double sure_span = pc1[sure[1] * table->axes] - pc1[sure[0] * table->axes];
    if (!(sure_span > 0 && sure_span < span))
        return;
    memcpy(end, sure, sizeof sure);
    ep_log_note(log,
                "The ends of PC1 are %s and %s. The samples beyond them have too few calls to be "
                "ends, and their shares are cut off at 0 and 1.",
                table->samples.iid.at[end[0]], table->samples.iid.at[end[1]]);
}

static int fit_ends(ep_ancestry *result, ep_log *log, ep_error *err) {
    const ep_coordinates *table = result->table;
    int axes = table->axes, first = 0;
    while (first < axes && table->axis[first].number != 1)
        first++;
    if (first == axes)
        return ep_wrong_call(err, "without --sources, shares come from PC1, so --axes must name 1");
    EP_SCOPED ep_pool scratch = {0};
    double *room = ep_alloc(&scratch, table->samples.count, sizeof *room);
    if (check_dominance(result, first, err) || ep_pool_check(&scratch, err) ||
        allocate(result, 2, err))
        return 1;

    const double *pc1 = table->position + first;
    int64_t end_sample[2] = {0, 0};
    find_sure_ends(table, first, room, end_sample, log);
    double low = pc1[end_sample[0] * axes], high = pc1[end_sample[1] * axes];
    for (int64_t i = 0; i < table->samples.count; i++) {
        double x = pc1[i * axes], within = x < low ? low : x > high ? high : x;
        result->share[2 * i] = (high - within) / (high - low);
        result->share[2 * i + 1] = (within - low) / (high - low);
        result->distance[i] = fabs(x - within);
    }
    result->centre[first] = low;
    result->centre[axes + first] = high;
    measure_from_line(result, first, room);
    ep_group_means(table, result->share, 2, result->group_share, result->group_fitted);
    for (int end = 0; end < 2; end++) {
        result->name[end] = name_end(result, end, end_sample[end]);
        result->share_error[end] = NAN;
    }
    return 0;
}

/* With sources: the nearest mix of their centres. */

typedef struct {
    int32_t *group; /* by source */
    int *source_of; /* by group, or -1 */
    double *offset; /* room for one position */
    ep_simplex simplex;
} source_set;

static const double *centre_of(const ep_ancestry *result, int source) {
    return result->centre + (int64_t)source * result->table->axes;
}

static int source_of_sample(const ep_ancestry *result, const source_set *set, int64_t i) {
    const ep_coordinates *table = result->table;
    bool placed = !isnan(table->position[i * table->axes]);
    return placed && table->group[i] >= 0 ? set->source_of[table->group[i]] : -1;
}

static int check_source_count(const ep_coordinates *table, int64_t sources, ep_error *err) {
    if (sources < 2)
        return ep_wrong_call(err, "--sources needs at least two groups, such as CEU,YRI");
    if (sources <= table->axes + 1)
        return 0;
    ep_error_set(err, EP_FAILED,
                 "%lld sources need at least %lld axes, or different mixes would fall on the same "
                 "point. ",
                 (long long)sources, (long long)sources - 1);
    if (sources - 1 <= table->table_axes)
        ep_error_add(err, "Give --axes 1-%lld, or fewer sources", (long long)sources - 1);
    else
        ep_error_add(err, "%s has %d: give fewer sources", table->samples.path, table->table_axes);
    return 1;
}

static int find_sources(ep_ancestry *result, const char *text, source_set *set, ep_pool *pool,
                        ep_error *err) {
    const ep_coordinates *table = result->table;
    int64_t groups = table->groups.count, sources;
    int axes = table->axes;
    set->group = ep_alloc(pool, groups, sizeof *set->group);
    set->source_of = ep_alloc(pool, groups, sizeof *set->source_of);
    set->offset = ep_alloc(pool, axes, sizeof *set->offset);
    double *centre = ep_alloc(pool, groups * axes, sizeof *centre);
    if (ep_pool_check(pool, err) ||
        ep_group_list("--sources", text, &table->groups, set->group, &sources, err) ||
        check_source_count(table, sources, err) || allocate(result, ep_int(sources), err))
        return 1;
    ep_group_means(table, table->position, axes, centre, result->group_fitted);
    memset(set->source_of, -1, (size_t)groups * sizeof *set->source_of);
    for (int s = 0; s < sources; s++) {
        int64_t g = set->group[s];
        result->name[s] = table->groups.at[g];
        if (table->group_size[g] == 0)
            return ep_fail(err, "no sample of the source '%s' has coordinates in %s",
                           result->name[s], table->samples.path);
        set->source_of[g] = s;
        memcpy(result->centre + (int64_t)s * axes, centre + g * axes, axes * sizeof *centre);
    }
    return ep_simplex_init(&set->simplex, result->centre, result->sources, axes, pool, err);
}

/* Returns the distance. */
static double nearest_source(const ep_ancestry *result, int source, int *nearest) {
    double least = INFINITY;
    for (int s = 0; s < result->sources; s++) {
        double distance =
            ep_distance(centre_of(result, s), centre_of(result, source), result->table->axes);
        if (s != source && distance < least) {
            least = distance;
            *nearest = s;
        }
    }
    return least;
}

/* A step of set->offset changes one source's share by 1. This is the spread of the sources' own
 * samples in such steps, with each source group counting alike; NAN if all are single samples. */
static double share_error(const ep_ancestry *result, const source_set *set, double height) {
    const ep_coordinates *table = result->table;
    double variance = 0, groups = 0;
    for (int s = 0; s < result->sources; s++)
        groups += table->group_size[set->group[s]] > 1;
    for (int64_t i = 0; i < table->samples.count; i++) {
        int s = source_of_sample(result, set, i);
        if (s < 0)
            continue;
        double steps = 0;
        for (int k = 0; k < table->axes; k++)
            steps += (table->position[i * table->axes + k] - centre_of(result, s)[k]) / height *
                     (set->offset[k] / height);
        variance += steps * steps / (double)ep_max(1, table->group_size[set->group[s]] - 1);
    }
    return groups > 0 ? sqrt(variance / groups) : NAN;
}

static int fail_alike(const ep_ancestry *result, int source, double height, ep_error *err) {
    int nearest = 0;
    double gap = nearest_source(result, source, &nearest);
    ep_error_set(err, EP_FAILED, "these axes cannot tell the source '%s' from ",
                 result->name[source]);
    if (2 * height >= gap)
        ep_error_add(err, "'%s'", result->name[nearest]);
    else
        ep_error_add(err, "a mix of the others");
    if (result->share_error[source] > MOST_SHARE_ERROR && result->share_error[source] < 1)
        ep_error_add(err, ": its share would be uncertain by %.2f", result->share_error[source]);
    ep_error_add(err, ". Leave it out, or choose --axes on which it stands apart");
    return 1;
}

/* Of the sources that are too like the others, names the one that lies most between them: there,
 * the sizes of their shares sum to least. */
static int check_apart(ep_ancestry *result, source_set *set, ep_error *err) {
    int worst = -1, nearest;
    double least = INFINITY, worst_height = 0;
    for (int s = 0; s < result->sources; s++) {
        double height = 0, sizes = 0, gap = nearest_source(result, s, &nearest);
        bool spanned = ep_simplex_height(&set->simplex, s, set->offset);
        for (int k = 0; spanned && k < result->table->axes; k++)
            height = hypot(height, set->offset[k]);
        for (int other = 0; other < result->sources; other++)
            sizes += fabs(set->simplex.trial[other]);
        result->share_error[s] = height > 0 ? share_error(result, set, height) : NAN;
        bool alike =
            gap == 0 || height <= LEAST_HEIGHT * gap || result->share_error[s] > MOST_SHARE_ERROR;
        double rank = spanned ? -1 / sizes : gap;
        if (alike && rank < least) {
            least = rank;
            worst = s;
            worst_height = spanned ? height : gap;
        }
    }
    return worst >= 0 && fail_alike(result, worst, worst_height, err);
}

static int fit_sources(ep_ancestry *result, const char *text, ep_error *err) {
    const ep_coordinates *table = result->table;
    EP_SCOPED ep_pool scratch = {0};
    source_set set = {0};
    int32_t *source = ep_alloc(&scratch, table->samples.count, sizeof *source);
    if (find_sources(result, text, &set, &scratch, err) || check_apart(result, &set, err))
        return 1;
    double span = INFINITY;
    for (int s = 0, nearest; s < result->sources; s++)
        span = fmin(span, nearest_source(result, s, &nearest));
    for (int64_t i = 0; i < table->samples.count; i++) {
        const double *position = table->position + i * table->axes;
        source[i] = source_of_sample(result, &set, i);
        if (!isnan(position[0]))
            ep_simplex_nearest(&set.simplex, position, result->share + i * result->sources);
    }
    return ep_measure_from_mixes(result, source, span, err);
}

/* The mean of a group's few nearest samples would not describe the group. */
static void withhold_far(ep_ancestry *result) {
    const ep_coordinates *table = result->table;
    int sources = result->sources;
    for (int64_t i = 0; i < table->samples.count; i++) {
        bool far = result->distance[i] > result->limit[i], unplaced = isnan(result->distance[i]);
        result->far += far;
        result->limit[i] = unplaced ? NAN : result->limit[i];
        for (int s = 0; (far || unplaced) && s < sources; s++)
            result->share[i * sources + s] = NAN;
    }
    ep_group_means(table, result->share, sources, result->group_share, result->group_fitted);
    for (int64_t g = 0; g < table->groups.count; g++)
        for (int s = 0; 2 * result->group_fitted[g] < table->group_size[g] && s < sources; s++)
            result->group_share[g * sources + s] = NAN;
}

int ep_ancestry_fit(ep_ancestry *result, const ep_coordinates *table, const char *sources,
                    ep_log *log, ep_error *err) {
    *result = (ep_ancestry){.table = table, .from_ends = !sources, .dominance = NAN};
    if (sources ? fit_sources(result, sources, err) : fit_ends(result, log, err))
        return 1;
    withhold_far(result);
    if (table->axes < result->sources && (result->from_ends || !table->noise_path))
        ep_log_note(log,
                    "With no axis to spare, any sample between the sources fits exactly, whatever "
                    "its ancestry. One more in --axes lets the distance show a missing source.");
    return 0;
}

void ep_ancestry_free(ep_ancestry *result) {
    ep_pool_free(&result->pool);
}
