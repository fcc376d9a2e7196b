/* The tables of `rescale` and `ancestry`. */
#ifndef EVENPCA_REPORT_COORDINATE_TABLES_H
#define EVENPCA_REPORT_COORDINATE_TABLES_H

#include "analysis/coordinates/ancestry.h"
#include "analysis/coordinates/entropy.h"
#include "report/tsv.h"

/* The cells FID, IID and group. */
void ep_tsv_sample(ep_tsv *tsv, const ep_coordinates *table, int64_t i);

/* .rescaled.tsv, .centres.tsv, .distances.tsv and .neighbours.tsv */
EP_CHECKED int ep_write_rescaling(ep_output *output, const ep_rescaling *result, ep_error *err);
/* .ancestry.tsv and .ancestry_groups.tsv */
EP_CHECKED int ep_write_ancestry(ep_output *output, const ep_ancestry *result, ep_error *err);

#endif
