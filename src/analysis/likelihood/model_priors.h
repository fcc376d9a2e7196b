/* Likelihoods of samples that are projected: their priors come from the model. */
#ifndef EVENPCA_ANALYSIS_LIKELIHOOD_MODEL_PRIORS_H
#define EVENPCA_ANALYSIS_LIKELIHOOD_MODEL_PRIORS_H

#include "evenpca/project.h"
#include "matrix/source.h"

/* Collective. Reads the source, which then gives dosages that fall back on the map's origin. Sets
 * each chosen sample's `information`. */
EP_CHECKED int ep_likelihoods_for_model(ep_source *source, const ep_projection *projection,
                                        const ep_resources *resources, const ep_comm *comm,
                                        double *information, ep_error *err);

#endif
