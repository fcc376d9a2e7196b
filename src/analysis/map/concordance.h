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
    EP_CONCORDANCE_SKEW,        /* the squared skew, summed over the sites */
    EP_CONCORDANCE_SUMS
};

typedef struct {
    double sum[EP_CONCORDANCE_SUMS];
} ep_concordance;

/* A sample's row of tallies. A site's skew is 1 less the members' mean dosage. */
enum {
    EP_TALLY_EXCESS, /* dosage less 1, summed over its calls */
    EP_TALLY_SKEWED, /* the same, with each call multiplied by its site's skew */
    EP_TALLY_PRODUCTS,
    EP_TALLY_CALLS = EP_TALLY_PRODUCTS,
    EP_TALLY_HETEROZYGOUS,
    EP_TALLY_EXPLAINED, /* the squares that its position explains */
    EP_TALLY_RESIDUAL,  /* and those that it leaves */
    EP_TALLIES
};

/* In terms of the allele that the input counts. */
static inline double ep_site_skew(const ep_model *model, ep_link link) {
    double skew = 1 - (double)ep_model_row(model, link.marker)[EP_MODEL_MEAN];
    return link.swapped ? -skew : skew;
}

/* `counts` says how many of all the input's samples have each call at the site. */
void ep_concordance_add_site(ep_concordance *concordance, const ep_model *model, ep_link link,
                             ep_genotype_counts counts);
/* Rank 0. Fails if the positions as a whole cannot be believed, and otherwise marks on the map the
 * single samples whose positions cannot. `tallies` has a row for each. */
EP_CHECKED int ep_concordance_check(const ep_concordance *concordance, ep_dense tallies,
                                    ep_projection *projection, ep_error *err);

#endif
