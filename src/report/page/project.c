#include "analysis/sensitivity/spread.h"
#include "base/memory_inputs.h"
#include "base/sizes.h"
#include "base/version.h"
#include "report/page/finding.h"
#include "report/page/loadings.h"
#include "report/page/methods.h"
#include "report/page/pages.h"

#include <math.h>

/* The fit's mixture, which a model keeps to itself. */
typedef struct {
    ep_names groups; /* the fit's `count` first, then those of the maps */
    int64_t count, *members;
    double *share;
} mixture;

static void mixture_free(mixture *fit) {
    ep_names_free(&fit->groups);
}

/* Leaves it empty unless the record of that very fit lies beside the model. */
static int read_mixture(mixture *fit, ep_page *page, const ep_projection *projection,
                        ep_error *err) {
    const char *path = ep_beside_model(projection->settings.model, ".run.json", &page->pool);
    json_auto_t *record = path ? json_load_file(ep_path_of(path), 0, NULL) : NULL;
    json_t *list = NULL;
    double trace = NAN;
    if (json_unpack(record, "{so s{sF}}", "groups", &list, "fit", "trace", &trace) ||
        fabs(trace - projection->model.trace) > 1e-9 * trace)
        return 0;
    fit->members = ep_alloc(&page->pool, (int64_t)json_array_size(list), sizeof *fit->members);
    fit->share = ep_alloc(&page->pool, (int64_t)json_array_size(list), sizeof *fit->share);
    if (ep_pool_check(&page->pool, err))
        return 1;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *name;
        json_int_t members;
        double share;
        int64_t g;
        if (json_unpack(json_array_get(list, i), "{ss sI sF}", "name", &name, "members", &members,
                        "share", &share))
            continue;
        if (ep_names_intern(&fit->groups, name, &g, err))
            return 1;
        fit->members[g] = members;
        fit->share[g] = share;
    }
    fit->count = fit->groups.count;
    return 0;
}

static void say_model(FILE *out, const ep_model *model) {
    static const char *const mixtures[] = {
        [EP_TARGET_SAMPLED] = "as sampled",
        [EP_TARGET_EQUAL] = "weighted to equal shares of their groups",
        [EP_TARGET_SHARES] = "weighted to specified shares of their groups",
        [EP_TARGET_WEIGHTS] = "weighted individually"};
    ep_say_count(out, model->members, "reference sample");
    fputs(" at ", out);
    ep_say_count(out, model->markers, "marker");
    fprintf(out, ", %s. ", mixtures[model->target]);
    ep_say_scaling(out, model->scale_rule);
}

static void say_match(FILE *out, const ep_projection *projection) {
    const ep_match *match = &projection->match;
    int64_t flipped = match->cases[EP_MATCH_FLIPPED] + match->cases[EP_MATCH_FLIPPED_SWAPPED];
    fprintf(out, "Of the reference markers, %s were matched by %s and alleles",
            ep_count_text(match->matched).text, match->by_id ? "ID" : "position");
    if (flipped > 0)
        fprintf(out, ", %s of them on the other strand", ep_count_text(flipped).text);
    if (match->cases[EP_MATCH_AMBIGUOUS] > 0)
        fprintf(out, ", after dropping %s with A/T or C/G alleles",
                ep_count_text(match->cases[EP_MATCH_AMBIGUOUS]).text);
    fputs(". ", out);
}

/* How far the typical placed sample can be trusted, unless its calls are complete. */
static void say_precision(FILE *out, ep_page *page, const ep_map *map) {
    enum { CALLS, ERROR, COLUMNS };
    ep_dense placed = ep_dense_new(&page->pool, ep_count_role(map, EP_ROLE_PLACED), COLUMNS);
    double *work = ep_alloc(&page->pool, placed.rows, sizeof *work);
    if (placed.rows == 0 || !placed.at || !work)
        return;
    for (int64_t i = 0, row = 0; i < map->count; i++)
        if (map->entry[i].role == EP_ROLE_PLACED) {
            ep_dense_row(placed, row)[CALLS] = (double)map->entry[i].called;
            ep_dense_row(placed, row++)[ERROR] = ep_dense_row(map->error, i)[0];
        }
    double error = ep_percentile(placed, ERROR, 0.5, work);
    if (error > 0)
        fprintf(out,
                "The median placed sample has %s calls and a standard error of %.2g on PC1, where "
                "the reference has a standard deviation of %.2g. ",
                ep_count_text(llround(ep_percentile(placed, CALLS, 0.5, work))).text, error,
                map->scale.spread);
}

static void say_finding(ep_page *page, const ep_projection *projection, ep_spectrum spectrum) {
    const ep_map *map = &projection->map;
    int64_t members = ep_count_role(map, EP_ROLE_MEMBER);
    int64_t unplaced = ep_count_role(map, EP_ROLE_UNPLACED), sparse = ep_count_too_sparse(map);
    FILE *out = page->finding.stream;
    fprintf(out, "The map places %s of ", ep_count_text(map->count - unplaced).text);
    ep_say_count(out, map->count, "sample");
    if (sparse > 0)
        fprintf(out, ", and leaves out %s with too few calls", ep_count_text(sparse).text);
    fputs(". ", out);
    if (unplaced > sparse)
        fprintf(out, "It leaves out %s whose calls do not fit the model: see the notes below. ",
                ep_count_text(unplaced - sparse).text);
    if (members > 0)
        fprintf(out, "Members of the reference, who keep their positions, make up %s of them. ",
                ep_count_text(members).text);
    say_precision(out, page, map);
    fprintf(out, "\nThe axes are those of %s, and rest on ", projection->settings.model);
    say_model(out, &projection->model);
    say_match(out, projection);
    ep_say_spectrum(out, page, spectrum);
}

static void say_methods(FILE *out, const ep_projection *projection) {
    const ep_map *map = &projection->map;
    int64_t placed = ep_count_role(map, EP_ROLE_PLACED);
    int64_t unfit = ep_count_role(map, EP_ROLE_UNPLACED) - ep_count_too_sparse(map);
    fputs("With evenpca " EP_VERSION ", ", out);
    ep_say_count(out, placed, "sample");
    fprintf(out, " %s projected onto principal components computed from ",
            placed == 1 ? "was" : "were");
    say_model(out, &projection->model);
    say_match(out, projection);
    if (projection->likelihoods)
        ep_say_likelihood_methods(out);
    ep_say_map_methods(out, map);
    if (unfit > 0)
        fprintf(out,
                "Samples were left out (n = %s) if they seemed to count the other allele, or to "
                "lack all homozygous reference calls. ",
                ep_count_text(unfit).text);
    fprintf(out,
            "Intervals span 1.96 standard errors either side. They reflect %s, but not genotyping "
            "error or the uncertainty of the components.",
            projection->likelihoods ? "the information that a sample lacks"
                                    : "missing and pseudo-haploid calls");
}

int ep_write_projection_page(ep_output *output, const json_t *record, ep_log *log,
                             const ep_projection *projection, ep_error *err) {
    EP_CLEANUP(ep_page_free) ep_page page = {0};
    EP_CLEANUP(mixture_free) mixture fit = {0};
    const ep_model *model = &projection->model;
    ep_points plotted = {.maps = 1, .distinct_maps = 1, .axes = ep_min(model->axes, EP_PAGE_AXES)};
    if (ep_page_open(&page, output, record, log, err))
        return 1;
    ep_axis *axis = ep_alloc(&page.pool, model->axes, sizeof *axis);
    if (ep_pool_check(&page.pool, err) || read_mixture(&fit, &page, projection, err) ||
        ep_points_add_map(&plotted, &page, &projection->members, model->markers, &fit.groups,
                          err) ||
        ep_points_add_map(&plotted, &page, &projection->map, model->markers, &fit.groups, err) ||
        ep_points_publish(&plotted, &page, &fit.groups, err) ||
        ep_page_model_loadings(&page, model, err))
        return 1;
    for (int64_t a = 0; a < model->axes; a++)
        axis[a] = (ep_axis){.eigenvalue = model->axis[a].eigenvalue,
                            .between_share = model->axis[a].between_share,
                            .effective_samples = model->axis[a].effective_samples,
                            .p_value = NAN,
                            .above_noise = model->axis[a].above_noise};
    ep_spectrum spectrum = {model->axes, axis, model->trace, model->noise_edge};
    say_finding(&page, projection, spectrum);
    say_methods(page.methods.stream, projection);
    ep_page_axes(&page, &plotted, spectrum);
    ep_page_mixture(&page, &plotted, fit.count, fit.members, fit.share, model->members,
                    model->target != EP_TARGET_SAMPLED);
    return ep_page_write(&page, "Projection", err);
}
