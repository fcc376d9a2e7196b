#include "analysis/coordinates/assign.h"

#include "analysis/coordinates/discriminant.h"
#include "base/plural.h"
#include "base/sizes.h"
#include "format/tables/examples.h"
#include "format/tables/group_rows.h"

#include <math.h>
#include <omp.h>
#include <string.h>

/* One stray can hide another, so the sources are fitted again up to this many times. */
enum { STRAY_ROUNDS = 5 };

/* What is known of the sources while they are learnt. */
typedef struct {
    int64_t *members;   /* by group: its samples that built the axes */
    int32_t *source_of; /* by group, or -1 */
    int32_t *truth;     /* by sample: the source that it is a member of, or -1 */
    int32_t *label;     /* the same, but -1 for strays */
    ep_discriminant model;
    double *work; /* the model's, for each thread */
    ep_pool pool;
} training;

static void training_free(training *self) {
    ep_pool_free(&self->pool);
}

static bool is_placed(const ep_coordinates *table, int64_t i) {
    return !isnan(table->position[i * table->axes]);
}

static int training_init(training *self, const ep_coordinates *table, ep_error *err) {
    int64_t groups = table->groups.count, samples = table->samples.count;
    self->members = ep_alloc(&self->pool, groups, sizeof *self->members);
    self->source_of = ep_alloc(&self->pool, groups, sizeof *self->source_of);
    self->truth = ep_alloc(&self->pool, samples, sizeof *self->truth);
    self->label = ep_alloc(&self->pool, samples, sizeof *self->label);
    if (ep_pool_check(&self->pool, err))
        return 1;
    memset(self->source_of, -1, (size_t)groups * sizeof *self->source_of);
    for (int64_t i = 0; i < samples; i++)
        if (table->group[i] >= 0 && is_placed(table, i) && !table->projected[i])
            self->members[table->group[i]]++;
    return 0;
}

/* Where no member has a label, as in a projection alone, the placed samples' groups serve. */
static int64_t default_sources(const training *self, const ep_coordinates *table,
                               const double *share, int32_t *chosen) {
    const int64_t *size = table->group_size;
    int64_t count = 0;
    for (int64_t g = 0; g < table->groups.count; g++)
        size = self->members[g] > 0 ? self->members : size;
    for (int32_t g = 0; g < table->groups.count; g++)
        if (share ? share[g] > 0 : size[g] > 0)
            chosen[count++] = g;
    return count;
}

static int check_source_count(const ep_coordinates *table, bool named, bool targeted, int64_t count,
                              ep_error *err) {
    if (count >= 2)
        return 0;
    if (named)
        return ep_wrong_call(err, "--sources needs at least two groups, such as CEU,YRI");
    if (targeted)
        return ep_fail(err, "--target must give a share to at least two groups");
    return ep_fail(err,
                   "assign needs at least two groups to learn from, and %s has %s. Give labels "
                   "with --groups FILE. After project, give its PREFIX.joint.tsv, which also has "
                   "the fit's members",
                   table->samples.path, count ? "one" : "none");
}

static int set_priors(ep_assignment *result, const double *share, ep_error *err) {
    double total = 0;
    for (ep_assign_source *at = result->source; at < result->source + result->sources; at++) {
        at->prior = share ? share[at->group] : 1;
        total += at->prior;
        if (!(at->prior > 0))
            return ep_fail(err,
                           "--target gives the source '%s' no share. Give it one, or leave it out "
                           "of --sources",
                           at->name);
    }
    for (int s = 0; s < result->sources; s++)
        result->source[s].prior /= total;
    return 0;
}

static int choose_sources(ep_assignment *result, training *self, const char *text,
                          const double *share, ep_error *err) {
    const ep_coordinates *table = result->table;
    int32_t *chosen = ep_alloc(&self->pool, table->groups.count, sizeof *chosen);
    if (ep_pool_check(&self->pool, err))
        return 1;
    int64_t count = text ? 0 : default_sources(self, table, share, chosen);
    if ((text && ep_group_list("--sources", text, &table->groups, chosen, &count, err)) ||
        check_source_count(table, text, share, count, err))
        return 1;
    result->sources = ep_int(count);
    result->source = ep_alloc(&result->pool, count, sizeof *result->source);
    if (ep_pool_check(&result->pool, err))
        return 1;
    for (int s = 0; s < count; s++) {
        int32_t g = chosen[s];
        result->source[s] = (ep_assign_source){.name = table->groups.at[g], .group = g};
        self->source_of[g] = s;
        if (table->group_size[g] == 0)
            return ep_fail(err, "no sample of the source '%s' has coordinates in %s",
                           table->groups.at[g], table->samples.path);
    }
    return set_priors(result, share, err);
}

/* A source without members is described by its placed samples. */
static void choose_members(ep_assignment *result, training *self, ep_log *log) {
    const ep_coordinates *table = result->table;
    ep_examples memberless = {0};
    for (int64_t i = 0; i < table->samples.count; i++) {
        int32_t g = table->group[i];
        bool teaches = g >= 0 && is_placed(table, i) && !(table->projected[i] && self->members[g]);
        self->label[i] = self->truth[i] = teaches ? self->source_of[g] : -1;
        if (self->truth[i] >= 0)
            result->source[self->truth[i]].members++;
    }
    for (int s = 0; s < result->sources; s++)
        if (self->members[result->source[s].group] == 0)
            ep_examples_add(&memberless, result->source[s].name);
    if (memberless.count > 0)
        ep_log_note(log, "Sources without members are learnt from their placed samples: %s.",
                    memberless.text);
}

/* A mislabelled member would stretch its source towards another. Most members always stay. */
static bool drop_strays(ep_assignment *result, training *self, bool *stray, ep_examples *strays) {
    const ep_samples *samples = &result->table->samples;
    int64_t before = strays->count;
    for (int64_t i = 0; i < samples->count; i++)
        stray[i] = self->label[i] >= 0 &&
                   !ep_discriminant_fits(&self->model, self->label[i], i, self->work);
    for (int64_t i = 0; i < samples->count; i++) {
        ep_assign_source *source = stray[i] ? &result->source[self->label[i]] : NULL;
        if (!source || 4 * (source->strays + 1) > source->members)
            continue;
        source->strays++;
        self->label[i] = -1;
        ep_examples_add(strays, samples->iid.at[i]);
    }
    return strays->count > before;
}

static int learn(ep_assignment *result, training *self, ep_log *log, ep_error *err) {
    ep_discriminant *model = &self->model;
    ep_examples strays = {0};
    if (ep_discriminant_init(model, result->table, self->label, result->sources, &self->pool, err))
        return 1;
    bool *stray = ep_alloc(&self->pool, result->table->samples.count, sizeof *stray);
    self->work = ep_alloc(&self->pool, omp_get_max_threads() * ep_discriminant_work(model),
                          sizeof *self->work);
    if (ep_pool_check(&self->pool, err) || ep_discriminant_fit(model, err))
        return 1;
    for (int round = 0; round < STRAY_ROUNDS && drop_strays(result, self, stray, &strays); round++)
        if (ep_discriminant_fit(model, err))
            return 1;
    if (strays.count > 0)
        ep_log_note(log,
                    "The sources were learnt without %s member%s far from the rest of their "
                    "group: %s.",
                    ep_count_text(strays.count).text, ep_plural(strays.count), strays.text);
    return 0;
}

static void assign_sample(const ep_assignment *result, const ep_discriminant *model, int64_t i,
                          double *work) {
    double *probability = result->probability + i * result->sources, total = 0;
    bool placed = is_placed(result->table, i);
    int best = 0;
    for (int s = 0; s < result->sources; s++) {
        probability[s] =
            placed ? log(result->source[s].prior) + ep_discriminant_log_density(model, s, i, work)
                   : NAN;
        best = probability[s] > probability[best] ? s : best;
    }
    double most = probability[best];
    for (int s = 0; s < result->sources; s++) {
        probability[s] = exp(probability[s] - most);
        total += probability[s];
    }
    for (int s = 0; s < result->sources; s++)
        probability[s] /= total;
    result->likeliest[i] = placed ? best : -1;
    result->assigned[i] = placed && ep_discriminant_fits(model, best, i, work) ? best : -1;
}

static void count_outcomes(ep_assignment *result, const int32_t *truth) {
    for (int64_t i = 0; i < result->table->samples.count; i++) {
        int32_t to = result->assigned[i];
        if (to >= 0)
            result->source[to].assigned++;
        result->unassigned += to < 0 && result->likeliest[i] >= 0;
        if (truth[i] < 0 || result->source[truth[i]].members == 1)
            continue;
        result->source[truth[i]].tested++;
        ep_confusion_row(result, truth[i])[to < 0 ? result->sources : to]++;
    }
    double accuracies = 0, tested_sources = 0;
    for (int s = 0; s < result->sources; s++) {
        int64_t tested = result->source[s].tested, correct = ep_confusion_row(result, s)[s];
        result->tested += tested;
        result->correct += correct;
        tested_sources += tested > 0;
        accuracies += tested > 0 ? (double)correct / (double)tested : 0;
    }
    result->balanced_accuracy = tested_sources > 0 ? accuracies / tested_sources : NAN;
}

int ep_assign(ep_assignment *result, const ep_coordinates *table, const char *sources,
              const double *share, ep_log *log, ep_error *err) {
    EP_CLEANUP(training_free) training self = {0};
    *result = (ep_assignment){.table = table};
    if (training_init(&self, table, err) || choose_sources(result, &self, sources, share, err))
        return 1;
    int64_t samples = table->samples.count, count = result->sources;
    result->probability = ep_alloc(&result->pool, samples * count, sizeof *result->probability);
    result->likeliest = ep_alloc(&result->pool, samples, sizeof *result->likeliest);
    result->assigned = ep_alloc(&result->pool, samples, sizeof *result->assigned);
    result->confusion = ep_alloc(&result->pool, count * (count + 1), sizeof *result->confusion);
    choose_members(result, &self, log);
    if (ep_pool_check(&result->pool, err) || learn(result, &self, log, err))
        return 1;
#pragma omp parallel for schedule(static)
    for (int64_t i = 0; i < samples; i++)
        assign_sample(result, &self.model, i,
                      self.work + omp_get_thread_num() * ep_discriminant_work(&self.model));
    count_outcomes(result, self.truth);
    return 0;
}

int ep_assignment_mistaken_for(const ep_assignment *result, int source) {
    const int64_t *count = ep_confusion_row(result, source);
    int most = -1;
    for (int s = 0; s < result->sources; s++)
        if (s != source && count[s] > (most < 0 ? 0 : count[most]))
            most = s;
    return most;
}

void ep_assignment_free(ep_assignment *result) {
    ep_pool_free(&result->pool);
}
