#include "analysis/cohort/members.h"

#include "analysis/cohort/limits.h"
#include "analysis/cohort/weights.h"
#include "base/sizes.h"
#include "format/tables/labels.h"
#include "matrix/view.h"

#include <string.h>

/* Without a heterozygote in this many calls, a sample is not diploid. */
enum { PSEUDO_HAPLOID_CALLS = 1000 };

const ep_reason ep_standing_reasons[EP_STANDINGS] = {
    [EP_MEMBER] = {"member", "members"},
    [EP_FAILED_MIND] = {"mind", "missing more calls than --mind allows"},
    [EP_NOT_REFERENCE] = {"not_reference", "outside the reference"},
    [EP_SPARSE] = {"sparse", "missing over half of their calls"},
    [EP_PSEUDO_HAPLOID] = {"pseudo_haploid", "pseudo-haploid"},
    [EP_SMALL_GROUP] = {"small_group", "in groups below --min-group"},
    [EP_WEIGHTLESS] = {"zero_weight", "with a weight of zero"}};

static void count_standings(ep_cohort *cohort) {
    memset(cohort->standings, 0, sizeof cohort->standings);
    memset(cohort->group_members, 0, (cohort->group_count + 1) * sizeof *cohort->group_members);
    for (int64_t i = 0; i < cohort->sample_count; i++) {
        cohort->standings[cohort->standing[i]]++;
        cohort->group_members[cohort->group[i]] += cohort->standing[i] == EP_MEMBER;
    }
    cohort->member_count = cohort->standings[EP_MEMBER];
}

/* Rank 0. */
static int read_candidates(ep_cohort *cohort, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_cohort_settings *settings = &cohort->settings;
    ep_log *log = cohort->grid.log;
    bool *listed = ep_alloc(&scratch, cohort->sample_count, sizeof *listed);
    if (ep_pool_check(&scratch, err) ||
        ep_groups_read(settings->groups, settings->group_column, &cohort->samples, &cohort->groups,
                       cohort->group, log, err) ||
        (settings->reference &&
         ep_reference_read(settings->reference, &cohort->samples, &cohort->groups, cohort->group,
                           listed, log, err)))
        return 1;
    cohort->group_count = cohort->groups.count;
    for (int64_t i = 0; i < cohort->sample_count; i++) {
        if (settings->reference && !listed[i])
            cohort->standing[i] = EP_NOT_REFERENCE;
        if (cohort->group[i] < 0)
            cohort->group[i] = ep_int(cohort->group_count);
    }
    return 0;
}

int ep_members_read_tables(ep_cohort *cohort, ep_error *err) {
    const ep_comm *all = &cohort->grid.all;
    ep_pool *pool = &cohort->pool;
    int64_t samples = cohort->sample_count;
    cohort->group = ep_alloc(pool, samples, sizeof *cohort->group);
    cohort->standing = ep_alloc(pool, samples, sizeof *cohort->standing);
    cohort->weight = ep_alloc(pool, samples, sizeof *cohort->weight);
    cohort->missing = ep_alloc(pool, samples, sizeof *cohort->missing);
    int failed = ep_pool_check(pool, err) || (all->rank == 0 && read_candidates(cohort, err));
    if (ep_comm_agree(all, failed, err))
        return 1;
    ep_comm_bcast(all, &cohort->group_count, sizeof cohort->group_count);
    ep_comm_bcast(all, cohort->group, samples * (int64_t)sizeof *cohort->group);
    ep_comm_bcast(all, cohort->standing, samples);
    cohort->group_members = ep_alloc(pool, cohort->group_count + 1, sizeof(int64_t));
    cohort->group_share = ep_alloc(pool, cohort->group_count + 1, sizeof(double));
    if (ep_comm_check(all, pool, err) || ep_weights_read_target(cohort, err))
        return 1;
    count_standings(cohort);
    return 0;
}

/* Sets cohort->missing and, unless `fault` is NULL, the standing that each sample's calls alone
 * would give it. */
static int judge_calls(ep_cohort *cohort, uint8_t *fault, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    ep_matrix *matrix = cohort->matrix;
    ep_view everyone = {.matrix = matrix, .rows = matrix->every_row, .row_count = matrix->rows};
    ep_call_counts *counts = ep_alloc(&scratch, matrix->rows, sizeof *counts);
    if (ep_comm_check(&cohort->grid.all, &scratch, err) ||
        ep_view_count_calls(&everyone, counts, err))
        return 1;
    memset(cohort->missing, 0, cohort->sample_count * sizeof *cohort->missing);
    for (int64_t i = 0; i < matrix->rows; i++)
        cohort->missing[matrix->sample[i]] = (double)counts[i].missing / (double)matrix->markers;
    ep_comm_sum(&cohort->grid.column, cohort->missing, cohort->sample_count);
    if (!fault)
        return 0;
    for (int64_t i = 0; i < matrix->rows; i++) {
        int64_t called = matrix->markers - counts[i].missing;
        if (counts[i].missing > called)
            fault[matrix->sample[i]] = EP_SPARSE;
        else if (counts[i].heterozygous == 0 && called >= PSEUDO_HAPLOID_CALLS)
            fault[matrix->sample[i]] = EP_PSEUDO_HAPLOID;
    }
    ep_comm_reduce(&cohort->grid.column, fault, cohort->sample_count, MPI_UINT8_T, MPI_MAX);
    return 0;
}

int ep_members_recount(ep_cohort *cohort, ep_error *err) {
    return judge_calls(cohort, NULL, err);
}

static int set_aside_poor_calls(ep_cohort *cohort, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    uint8_t *fault = ep_alloc(&scratch, cohort->sample_count, sizeof *fault);
    if (ep_comm_check(&cohort->grid.all, &scratch, err) || judge_calls(cohort, fault, err))
        return 1;
    for (int64_t i = 0; i < cohort->sample_count; i++)
        if (ep_limit_exceeded(cohort->settings.selection.mind, cohort->missing[i]))
            cohort->standing[i] = EP_FAILED_MIND;
    count_standings(cohort);
    int64_t poor = 0;
    for (int64_t i = 0; i < cohort->sample_count; i++)
        poor += cohort->standing[i] == EP_MEMBER && fault[i] != EP_MEMBER;
    if (2 * poor > cohort->member_count) {
        ep_log_note(
            cohort->grid.log,
            "%s of the %s candidates are pseudo-haploid or miss over half of their calls. "
            "Since that is most of them, neither rule applies, and they build the axes too.",
            ep_count_text(poor).text, ep_count_text(cohort->member_count).text);
        return 0;
    }
    for (int64_t i = 0; i < cohort->sample_count; i++)
        if (cohort->standing[i] == EP_MEMBER)
            cohort->standing[i] = fault[i];
    count_standings(cohort);
    return 0;
}

static void set_aside_small_groups(ep_cohort *cohort) {
    for (int64_t i = 0; i < cohort->sample_count; i++)
        if (cohort->standing[i] == EP_MEMBER && cohort->group[i] < cohort->group_count &&
            cohort->group_members[cohort->group[i]] < cohort->settings.min_group)
            cohort->standing[i] = EP_SMALL_GROUP;
    count_standings(cohort);
}

static int check_enough(const ep_cohort *cohort, ep_error *err) {
    if (cohort->member_count >= 2)
        return 0;
    ep_error_set(err, EP_FAILED, "%s: axes need at least 2 members, and there %s",
                 cohort->settings.input.paths[0], cohort->member_count ? "is 1" : "are none");
    ep_reasons_add(err, ". Left out: ", cohort->sample_fates, ep_sample_reasons, EP_SAMPLE_FATES);
    ep_reasons_add(err, ". Set aside: ", cohort->standings, ep_standing_reasons, EP_STANDINGS);
    return 1;
}

static int list_mine(ep_cohort *cohort, ep_error *err) {
    const ep_matrix *matrix = cohort->matrix;
    cohort->row = ep_alloc(&cohort->pool, matrix->rows, sizeof *cohort->row);
    cohort->sample = ep_alloc(&cohort->pool, matrix->rows, sizeof *cohort->sample);
    cohort->member = ep_alloc(&cohort->pool, matrix->rows, sizeof *cohort->member);
    if (ep_comm_check(&cohort->grid.all, &cohort->pool, err))
        return 1;
    for (int64_t i = 0, row = 0, member = 0; row < matrix->rows; i++) {
        bool is_member = cohort->standing[i] == EP_MEMBER, mine = matrix->sample[row] == i;
        if (is_member && mine) {
            cohort->row[cohort->rows] = ep_int(row);
            cohort->sample[cohort->rows] = i;
            cohort->member[cohort->rows++] = member;
        }
        row += mine;
        member += is_member;
    }
    return 0;
}

int ep_members_choose(ep_cohort *cohort, ep_error *err) {
    if (set_aside_poor_calls(cohort, err))
        return 1;
    if (ep_target_is_by_group(cohort->settings.target))
        set_aside_small_groups(cohort);
    if (check_enough(cohort, err) || ep_weights_settle(cohort, err))
        return 1;
    count_standings(cohort);
    return check_enough(cohort, err) || list_mine(cohort, err);
}
