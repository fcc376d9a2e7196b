#include "report/page/cleaning.h"

#include "analysis/clean/kinship.h"
#include "base/sizes.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_PAIRS = 1000 };

/* The first of each list of reasons stands for those that stay. */
static void list_steps(json_t *steps, const int64_t *counts, const ep_reason *reasons, int count) {
    for (int i = 1; i < count; i++)
        if (counts[i] > 0)
            json_array_append_new(steps,
                                  json_pack("{ss ss sI}", "key", reasons[i].key, "words",
                                            reasons[i].words, "count", (json_int_t)counts[i]));
}

static json_t *describe_path(const ep_selection *selection) {
    json_t *samples = json_array(), *markers = json_array();
    list_steps(samples, selection->dataset->sample_fates, ep_sample_reasons, EP_SAMPLE_FATES);
    list_steps(samples, selection->standings, ep_standing_reasons, EP_STANDINGS);
    list_steps(markers, selection->marker_fates, ep_marker_reasons, EP_MARKER_FATES);
    return json_pack("{s{so sI} s{so sI}}", "samples", "steps", samples, "left",
                     (json_int_t)selection->member_count, "markers", "steps", markers, "left",
                     (json_int_t)selection->marker_count);
}

/* Each axis's correlation with the share of missing calls, over all members. */
static json_t *correlate_with_missing(const ep_map *map) {
    int64_t axes = ep_min(map->axes, EP_PAGE_AXES);
    double members = 0, mean_called = 0, called_squares = 0;
    double mean[EP_PAGE_AXES] = {0}, squares[EP_PAGE_AXES] = {0}, products[EP_PAGE_AXES] = {0};
    for (int64_t i = 0; i < map->count; i++) {
        if (map->entry[i].role != EP_ROLE_MEMBER)
            continue;
        const double *row = ep_dense_row(map->position, i);
        double called = (double)map->entry[i].called, step = called - mean_called;
        mean_called += step / ++members;
        called_squares += step * (called - mean_called);
        for (int64_t a = 0; a < axes; a++) {
            double off = row[a] - mean[a];
            mean[a] += off / members;
            squares[a] += off * (row[a] - mean[a]);
            products[a] += off * (called - mean_called);
        }
    }
    for (int64_t a = 0; a < axes; a++)
        products[a] /= -sqrt(squares[a] * called_squares);
    return ep_page_numbers(products, axes);
}

static json_t *list_batch_shares(const ep_fit *fit) {
    json_t *shares = json_array();
    for (int64_t a = 0; a < ep_min(fit->axes, EP_PAGE_AXES); a++)
        json_array_append_new(shares, ep_json_number(fit->axis[a].batch_share));
    return shares;
}

static int closer_first(const void *left, const void *right) {
    const ep_related_pair *a = left, *b = right;
    if (a->kinship != b->kinship)
        return a->kinship > b->kinship ? -1 : 1;
    return a->a != b->a ? (a->a < b->a ? -1 : 1) : (a->b < b->b ? -1 : 1);
}

static json_t *describe_relatives(ep_page *page, const ep_kinship *kinship, const ep_map *map) {
    EP_SCOPED ep_pool scratch = {0};
    int64_t count = kinship ? kinship->count : 0;
    ep_related_pair *pairs = ep_alloc(&scratch, count, sizeof *pairs);
    if (!pairs)
        return NULL;
    for (int64_t i = 0; i < count; i++)
        pairs[i] = kinship->pairs[i];
    qsort(pairs, count, sizeof *pairs, closer_first);
    json_t *list = json_array();
    for (const ep_related_pair *pair = pairs; pair < pairs + ep_min(count, MOST_PAIRS); pair++) {
        const ep_map_entry *a = &map->entry[pair->a], *b = &map->entry[pair->b];
        json_array_append_new(list, json_pack("{s[oo] sf si}", "ids",
                                              ep_page_sample(page, a->fid, a->iid),
                                              ep_page_sample(page, b->fid, b->iid), "kinship",
                                              pair->kinship, "degree", pair->degree));
    }
    return json_pack("{sI so}", "total", (json_int_t)count, "pairs", list);
}

void ep_page_cleaning(ep_page *page, const ep_cleaning *cleaning, const ep_fit *fit,
                      const ep_map *map) {
    ep_page_set(page, "cleaning",
                json_pack("{so so sb so so}", "path", describe_path(&cleaning->selection),
                          "relatives", describe_relatives(page, cleaning->kinship, map), "families",
                          cleaning->applied.families, "with_missing", correlate_with_missing(map),
                          "of_batch", list_batch_shares(fit)));
}
