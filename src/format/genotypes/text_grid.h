/* A text matrix of genotypes, before it is known whether its lines are samples or markers. */
#ifndef EVENPCA_FORMAT_GENOTYPES_TEXT_GRID_H
#define EVENPCA_FORMAT_GENOTYPES_TEXT_GRID_H

#include "format/genotypes/text_formats.h"

/* What a column before or after the genotypes holds. */
typedef enum {
    EP_LEAD_SAMPLE,
    EP_LEAD_MARKER,
    EP_LEAD_NAME, /* of either */
    EP_LEAD_FID,
    EP_LEAD_CHROMOSOME,
    EP_LEAD_POSITION,
    EP_LEAD_COUNTED,
    EP_LEAD_ALT,
    EP_LEAD_REF,
    EP_LEAD_PHENOTYPE,
    EP_LEAD_UNUSED,
    EP_LEAD_KINDS
} ep_lead;

/* The headings of each kind, for ep_word_rank. */
extern const char *const ep_lead_words[EP_LEAD_KINDS];

typedef struct {
    ep_call_rows calls;
    ep_names headings;            /* of the genotype columns; empty without a header */
    ep_names lead[EP_LEAD_KINDS]; /* an entry per row, or empty */
    bool has_low, has_high;       /* some genotype is under 1; some is over 1 */
    bool run_together;            /* one digit a call, with no separator, as in EIGENSTRAT */
} ep_text_grid;

/* Start from {0}, and free even after a failure. Each line of a `numbered` matrix starts with its
 * number, as vcftools --012 writes it. */
EP_CHECKED int ep_text_grid_read(ep_text_grid *grid, const char *path, ep_coding coding,
                                 bool numbered, ep_error *err);
void ep_text_grid_free(ep_text_grid *grid);

#endif
