/* Likelihoods of samples that are projected: their priors come from the model. */
#ifndef EVENPCA_ANALYSIS_LIKELIHOOD_MODEL_PRIORS_H
#define EVENPCA_ANALYSIS_LIKELIHOOD_MODEL_PRIORS_H

#include "analysis/map/project.h"
#include "matrix/source.h"

/* Collective. Reads the source, which then gives dosages that fall back on the map's origin. Sets
 * *information to an array with each chosen sample's, which lasts as long as the source. */
EP_CHECKED int ep_likelihoods_for_model(ep_source *source, const ep_projection *projection,
                                        const ep_resources *resources, const ep_comm *comm,
                                        double **information, ep_error *err);

/* Turns the call sums of these samples, made as if every dosage were a call, into what calls at the
 * rate of each one's information would give. Positions and their errors then follow as usual. */
void ep_likelihoods_weigh_sums(ep_dense sums, int64_t axes, const int64_t *sample,
                               const double *information);

#endif
