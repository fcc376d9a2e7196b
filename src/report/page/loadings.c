#include "report/page/loadings.h"

#include "base/sizes.h"
#include "report/page/bins.h"

#include <math.h>

typedef struct {
    ep_bins bins;
    ep_dense loadings;
    const ep_model *model; /* if set, it has the loadings */
    int64_t axes;
    ep_dense largest, typical; /* axes x bins */
} binning;

static void fill(binning *b) {
    for (int64_t row = 0; row < b->bins.rows; row++) {
        int64_t bin = ep_bins_add(&b->bins, row);
        for (int64_t a = 0; a < b->axes; a++) {
            double size = fabs(b->model ? ep_model_row(b->model, row)[EP_MODEL_LOADINGS + a]
                                        : ep_dense_row(b->loadings, row)[a]);
            double *largest = ep_dense_row(b->largest, a) + bin;
            *largest = size > *largest ? size : *largest;
            ep_dense_row(b->typical, a)[bin] += size * size;
        }
    }
    for (int64_t a = 0; a < b->axes; a++)
        for (int64_t bin = 0; bin < b->bins.count; bin++) {
            double *typical = ep_dense_row(b->typical, a) + bin;
            *typical = sqrt(*typical / fmax(b->bins.held[bin], 1));
        }
}

static json_t *columns(ep_dense by_axis) {
    json_t *array = json_array();
    for (int64_t a = 0; a < by_axis.rows; a++)
        json_array_append_new(array, ep_page_column(ep_dense_row(by_axis, a), by_axis.columns));
    return array;
}

/* Of the run's findings, the genomic regions. */
static json_t *list_regions(const json_t *record) {
    const json_t *findings = json_object_get(record, "findings");
    json_t *regions = json_array();
    for (size_t i = 0; i < json_array_size(findings); i++)
        if (json_object_get(json_array_get(findings, i), "chromosome"))
            json_array_append(regions, json_array_get(findings, i));
    return regions;
}

static int publish(ep_page *page, binning b, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    b.axes = ep_min(b.axes, EP_PAGE_AXES);
    if (ep_bins_lay_out(&b.bins, &scratch, err))
        return 1;
    b.largest = ep_dense_new(&scratch, b.axes, b.bins.count);
    b.typical = ep_dense_new(&scratch, b.axes, b.bins.count);
    if (ep_pool_check(&scratch, err))
        return 1;
    fill(&b);
    ep_page_set(page, "loadings",
                json_pack("{so so so so}", "bins", ep_bins_describe(&b.bins), "largest",
                          columns(b.largest), "typical", columns(b.typical), "regions",
                          list_regions(page->record)));
    return 0;
}

int ep_page_loadings(ep_page *page, const ep_markers *markers, const int64_t *used,
                     ep_dense loadings, ep_error *err) {
    binning b = {.bins = {.markers = markers, .used = used, .rows = loadings.rows},
                 .loadings = loadings,
                 .axes = loadings.columns};
    return publish(page, b, err);
}

int ep_page_model_loadings(ep_page *page, const ep_model *model, ep_error *err) {
    EP_CLEANUP(ep_markers_free) ep_markers markers = {.count = model->markers};
    markers.chromosome = ep_alloc(&markers.pool, model->markers, sizeof *markers.chromosome);
    markers.position = ep_alloc(&markers.pool, model->markers, sizeof *markers.position);
    if (ep_pool_check(&markers.pool, err))
        return 1;
    for (int64_t j = 0, chromosome; j < model->markers; j++) {
        if (ep_names_intern(&markers.chromosomes, model->marker[j].chromosome, &chromosome, err))
            return 1;
        markers.chromosome[j] = (int32_t)chromosome;
        markers.position[j] = model->marker[j].position;
    }
    binning b = {
        .bins = {.markers = &markers, .rows = model->markers}, .model = model, .axes = model->axes};
    return publish(page, b, err);
}
