/* Markers that match by name can still carry calls that would misplace every sample. These sums
 * over the matched sites show the common ways. No MPI. */
#ifndef EVENPCA_ANALYSIS_MAP_CONCORDANCE_H
#define EVENPCA_ANALYSIS_MAP_CONCORDANCE_H

#include "analysis/map/harmonise.h"
#include "matrix/view.h"

enum {
    EP_CONCORDANCE_CALLS,
    EP_CONCORDANCE_ZEROS,       /* calls without the input's counted allele */
    EP_CONCORDANCE_SITES,       /* that have a call */
    EP_CONCORDANCE_UNCONFIRMED, /* sites that are lone or disputed */
    EP_CONCORDANCE_INVARIANT,   /* sites where nobody has the counted allele, or that are lone */
    EP_CONCORDANCE_EXPECTED,    /* how many the members' frequencies predict */
    EP_CONCORDANCE_LOPSIDED,    /* sites where one allele is rare among the members */
    EP_CONCORDANCE_RARE,        /* its frequency in the input, summed over those */
    EP_CONCORDANCE_SUMS
};

typedef struct {
    double sum[EP_CONCORDANCE_SUMS];
    double residual; /* the mean square per call that the samples' positions leave */
} ep_concordance;

/* `counts` says how many of all the input's samples have each call at the site. */
void ep_concordance_add_site(ep_concordance *concordance, const ep_model *model, ep_link link,
                             ep_genotype_counts counts);
/* Rank 0. Fails if the positions cannot be believed. */
EP_CHECKED int ep_concordance_check(const ep_concordance *concordance,
                                    const ep_projection *projection, ep_error *err);

#endif
