/* The genotype formats that are tables of text. Each function is a part's `describe`. */
#ifndef EVENPCA_FORMAT_GENOTYPES_TEXT_FORMATS_H
#define EVENPCA_FORMAT_GENOTYPES_TEXT_FORMATS_H

#include "format/cells.h"
#include "format/genotypes/call_rows.h"

/* What --coding says. */
typedef struct {
    enum { EP_CODING_NONE, EP_CODING_RANGE, EP_CODING_DART, EP_CODING_STRUCTURE } kind;
    double low, high; /* of a range: what stands for no copy of the allele, and for all */
    int64_t leading;  /* of STRUCTURE: the columns before the alleles, or 0 if not given */
} ep_coding;

/* A file that is being cut into cells. */
typedef struct {
    ep_lines lines;
    ep_cells cells;
    ep_call_rows calls;
} ep_text_file;

void ep_text_file_free(ep_text_file *file);

EP_CHECKED int ep_text_matrix_read(ep_part *part, ep_coding coding, ep_samples *samples,
                                   ep_error *err);
EP_CHECKED int ep_structure_read(ep_part *part, ep_coding coding, ep_samples *samples,
                                 ep_error *err);
/* For these two, the file's cells are those of its header. A DArT report's samples start at column
 * `first`, which is 0 if no row above the header shows it. */
EP_CHECKED int ep_hapmap_read(ep_part *part, ep_text_file *file, ep_samples *samples,
                              ep_error *err);
EP_CHECKED int ep_dart_read(ep_part *part, ep_coding coding, ep_text_file *file, int64_t first,
                            ep_samples *samples, ep_error *err);

/* Takes the header's cells from column `first` on as the samples, and gets ready for their calls.
 */
EP_CHECKED int ep_text_file_samples(ep_text_file *file, int64_t first, ep_samples *samples,
                                    ep_error *err);
/* Reads a position, or 0 for a missing one. */
EP_CHECKED int ep_text_file_position(const ep_text_file *file, int64_t column, int64_t *position,
                                     ep_error *err);

/* Whether a line of two or more cells is the header of a HapMap file. */
bool ep_hapmap_starts(const ep_cells *cells);

#endif
