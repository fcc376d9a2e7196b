#include "analysis/markers/fst_selection.h"

#include "analysis/clean/filters.h"
#include "analysis/clean/limits.h"
#include "analysis/clean/relatives.h"
#include "matrix/matrix.h"

/* These left the members before relatives were looked for. */
static bool is_unscreened(ep_standing standing) {
    return standing == EP_NOT_REFERENCE || standing == EP_SMALL_GROUP || standing == EP_WEIGHTLESS;
}

static bool has_unscreened(const ep_cleaning *cleaning) {
    const ep_dataset *dataset = cleaning->dataset;
    for (int64_t i = 0; i < dataset->sample_count; i++)
        if (dataset->group[i] < dataset->group_count &&
            is_unscreened(cleaning->selection.standing[i]))
            return true;
    return false;
}

/* Collective. Looks for relatives among all samples with a label. */
static int set_aside_relatives(ep_selection *selection, const ep_cleaning *cleaning,
                               ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    EP_CLEANUP(ep_panel_free) ep_panel panel = {0};
    EP_CLEANUP(ep_kinship_free) ep_kinship kinship = {0};
    const ep_dataset *dataset = cleaning->dataset;
    const ep_comm *all = &dataset->grid.all;
    double *missing = ep_alloc(&scratch, dataset->sample_count, sizeof *missing);
    if (ep_comm_check(all, &scratch, err) ||
        ep_filter_samples(selection, &cleaning->settings, missing, err))
        return 1;
    for (int64_t i = 0; i < dataset->sample_count; i++)
        if (dataset->group[i] == dataset->group_count)
            selection->standing[i] = EP_NOT_REFERENCE;
    ep_selection_count(selection);
    if (selection->member_count < 2)
        return 0;
    ep_relatives choice;
    if (ep_panel_make(&panel, selection, err) ||
        ep_kinship_find(&kinship, &panel, cleaning->applied.kinship.value, err) ||
        ep_comm_agree(all, ep_relatives_choose(&choice, &kinship, &scratch, err), err))
        return 1;
    for (int64_t i = 0; i < dataset->sample_count; i++)
        if (choice.placed[i])
            selection->standing[i] = EP_RELATIVE;
    return 0;
}

/* Collective. */
static int choose_samples(ep_selection *selection, const ep_cleaning *cleaning, ep_error *err) {
    const ep_dataset *dataset = cleaning->dataset;
    bool screens = cleaning->applied.kinship.set && has_unscreened(cleaning);
    if (screens && set_aside_relatives(selection, cleaning, err))
        return 1;
    for (int64_t i = 0; i < dataset->sample_count; i++) {
        uint8_t standing = cleaning->selection.standing[i];
        if (screens && selection->standing[i] == EP_RELATIVE)
            continue;
        bool out = standing == EP_FAILED_MIND || standing == EP_OUTLIER ||
                   (standing == EP_RELATIVE && !screens);
        selection->standing[i] = out ? standing : EP_MEMBER;
        if (dataset->group[i] == dataset->group_count)
            selection->standing[i] = EP_NOT_REFERENCE;
    }
    return 0;
}

/* A limit on frequency acts only if the user gave it. It takes a small group's own alleles first,
 * and makes the Fst of two groups depend on who else was sampled. */
static ep_marker_fate judge(const ep_cleaning *cleaning, ep_marker_fate fate, ep_moments moments) {
    double copies = ep_minor_copies(moments);
    if (fate == EP_FAILED_GENO || fate == EP_FAILED_HWE)
        return fate;
    if (moments.called > 0 &&
        ep_limit_missed(cleaning->settings.maf, copies / (2 * moments.called)))
        return EP_FAILED_MAF;
    return ep_limit_missed(cleaning->settings.mac, copies) ? EP_FAILED_MAC : EP_USED;
}

int ep_fst_select(ep_selection *selection, const ep_cleaning *cleaning, const ep_moments *moments,
                  ep_error *err) {
    const ep_matrix *matrix = cleaning->dataset->matrix;
    if (ep_selection_init(selection, cleaning->dataset, err) ||
        choose_samples(selection, cleaning, err))
        return 1;
    for (int64_t j = 0; j < matrix->columns; j++)
        selection->fate[matrix->marker[j]] =
            judge(cleaning, cleaning->selection.fate[matrix->marker[j]], moments[j]);
    ep_selection_merge(selection);
    return 0;
}
