#include "analysis/likelihood/model_priors.h"

#include "analysis/likelihood/priors.h"
#include "analysis/map/harmonise.h"
#include "base/sizes.h"
#include "matrix/call_sums.h"

/* Rank 0. Pairs the markers as the projection will, once it reads the dosages. */
static int link_markers(const ep_projection *projection, ep_link *link, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    EP_CLEANUP(ep_harmoniser_free) ep_harmoniser harmoniser = {0};
    int64_t markers = projection->markers.count;
    ep_links *links = ep_alloc(&scratch, markers, sizeof *links);
    ep_match match;
    if (ep_pool_check(&scratch, err) ||
        ep_harmoniser_init(&harmoniser, &projection->model, &projection->markers, err))
        return 1;
    for (int64_t j = 0; j < markers; j++)
        links[j] = ep_harmoniser_link(&harmoniser, j);
    if (ep_harmoniser_decide(&harmoniser, &projection->settings, &match, err))
        return 1;
    for (int64_t j = 0; j < markers; j++) {
        link[j] = links[j].by[match.by_id ? EP_BY_ID : EP_BY_POSITION];
        if (link[j].ambiguous && match.strands_differ)
            link[j].marker = -1;
    }
    return 0;
}

static ep_marker_prior prior_of(const ep_model *model, ep_link link, int axes) {
    if (link.marker < 0)
        return (ep_marker_prior){.mean = 1};
    const float *row = ep_model_row(model, link.marker);
    float scale = row[EP_MODEL_SCALE], origin = row[EP_MODEL_MEAN] + scale * row[EP_MODEL_CENTRE];
    ep_marker_prior prior = {.mean = link.swapped ? 2 - origin : origin,
                             .weight = 1 / (scale * scale)};
    for (int a = 0; a < axes; a++)
        prior.loading[a] = (link.swapped ? -scale : scale) * row[EP_MODEL_LOADINGS + a];
    return prior;
}

int ep_likelihoods_for_model(ep_source *source, const ep_projection *projection,
                             const ep_resources *resources, const ep_comm *comm,
                             double **information, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    *information = ep_alloc(&source->pool, source->shape.samples, sizeof **information);
    if (ep_comm_check(comm, &source->pool, err) ||
        ep_likelihoods_load(source, comm, resources->scratch, err))
        return 1;
    ep_likelihoods *held = source->likelihoods;
    ep_link *link = ep_alloc(&scratch, held->markers, sizeof *link);
    ep_marker_prior *priors =
        ep_alloc(&scratch, held->chunks * held->chunk_markers, sizeof *priors);
    int failed =
        ep_pool_check(&scratch, err) || (comm->rank == 0 && link_markers(projection, link, err));
    if (ep_comm_agree(comm, failed, err))
        return 1;
    ep_comm_bcast(comm, link, held->markers * (int64_t)sizeof *link);
    int axes = ep_int(ep_min(EP_PRIOR_AXES, projection->model.axes));
    for (int64_t j = 0, own = 0; j < held->markers; j++)
        if (j / held->chunk_markers % comm->size == comm->rank)
            priors[own++] = prior_of(&projection->model, link[j], axes);
    return ep_likelihoods_to_dosages(held, priors, axes, *information, err);
}

void ep_likelihoods_weigh_sums(ep_dense sums, int64_t axes, const int64_t *sample,
                               const double *information) {
    for (int64_t i = 0; i < sums.rows; i++)
        ep_sums_weigh(ep_dense_row(sums, i), axes, information[sample[i]]);
}
