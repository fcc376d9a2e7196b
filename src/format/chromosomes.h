/* What the name of a chromosome means. ep_markers_autosomal follows from these. */
#ifndef EVENPCA_FORMAT_CHROMOSOMES_H
#define EVENPCA_FORMAT_CHROMOSOMES_H

#include "format/input.h"

/* Whether the numbers 23 to 26 stand for X, Y, XY and MT. With EP_SPECIES_AUTO they do, unless the
 * input's ##chrSet, or the chromosomes or positions of more than a few markers, say otherwise. */
bool ep_markers_human(const ep_markers *markers, ep_species species);

/* One spelling for each chromosome: "chr01" is "1", "chrM" is "MT", and in human data "23" is "X".
 * Other names stay as they are, less a prefix such as "chr". The result is part of `name`, or
 * constant. */
const char *ep_chromosome_canonical(const char *name, bool human);

/* Takes the number of autosomes from PLINK 2's ##chrSet line, and ignores any other line. */
void ep_markers_take_header_line(ep_markers *markers, const char *line);

/* What all the chromosomes of an input tell about the name of each. */
typedef struct {
    bool human;
    int64_t autosomes; /* if not 0, the next four numbers are X, Y, XY and MT */
    bool x_is_ten;     /* yeast and stickleback number their chromosomes in Roman numerals */
    bool c_is_plastid; /* ChrC, as in Arabidopsis, and not the third of chromosomes with letters */
} ep_karyotype;

ep_karyotype ep_markers_karyotype(const ep_markers *markers, ep_species species);
/* X, Y, XY, Z, W, MT or Pt; or NULL for an autosome. */
const char *ep_chromosome_special(const ep_karyotype *karyotype, const char *name);

#endif
