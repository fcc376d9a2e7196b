/* Reads a file of sites once from start to end, in rounds of pieces; see piece.h.
 *
 * A regular file that is plain or BGZF is cut at any byte or block, and the pieces go to all
 * threads and all helpers. Of any other, such as a pipe, this rank's threads parse what it has
 * read. A piece that fails, or whose first unit does not follow the last piece's, is parsed again
 * here, where its start and its line number are known. So results and messages are those of reading
 * in order. */
#ifndef EVENPCA_FORMAT_GENOTYPES_STREAM_H
#define EVENPCA_FORMAT_GENOTYPES_STREAM_H

#include "format/genotypes/piece.h"
#include "format/lines.h"

/* The first member of the state of a part that is read in this way. */
typedef struct {
    /* Set by the format, once it has read the header from one of the two: */
    ep_lines lines;
    struct BGZF *bcf;
    ep_site_format format;
    int64_t start; /* of the next piece's first unit; at first, the size of a BCF's header */

    bool split, drained;
    int64_t offset;         /* in the file, of the next round */
    int64_t text;           /* bytes before `offset`, once decompressed */
    int64_t units, longest; /* so far */
    int64_t piece_size;
    int threads;
    ep_piece *pieces;    /* one for each thread */
    ep_file_span *spans; /* of this round: this rank's, and then each helper's */
    int planned, taken;

    const ep_site *site, *sites_end; /* what is left of the current batch */
    int64_t block_marker;            /* the next wanted marker within `site`, or -1 */
} ep_stream;

/* After the header. */
EP_CHECKED int ep_stream_open(ep_part *part, ep_error *err);
/* `read` and `close` for such a format. */
EP_CHECKED int ep_stream_read(ep_part *part, int64_t first, int64_t count, uint8_t *records,
                              ep_error *err);
void ep_stream_close(ep_part *part);
/* See ep_reader_serve. */
int64_t ep_stream_serve(ep_part *part, const ep_order *order, const void **reply);

#endif
