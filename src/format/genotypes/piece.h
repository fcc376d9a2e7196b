/* A file of sites, such as a VCF, is parsed in pieces, by any thread of any rank. A unit is a line,
 * or a record of a BCF. A piece takes the units that start after its first byte and no later than
 * its end, and reads on to finish the last. It makes a batch of sites, which is plain bytes.
 * Nothing here allocates but ep_piece_reserve. */
#ifndef EVENPCA_FORMAT_GENOTYPES_PIECE_H
#define EVENPCA_FORMAT_GENOTYPES_PIECE_H

#include "format/genotypes/part.h"

enum { EP_BGZF_HEADER = 18, EP_BGZF_BLOCK = 1 << 16, EP_BCF_FIXED = 32 };

/* In a batch its record follows, then four texts: chromosome, ID, other and counted allele. */
typedef struct {
    int64_t size;          /* with all that follows it */
    int64_t position, end; /* `end` is the last position of a gVCF's block, and otherwise 0 */
    ep_record_kind kind;
} ep_site;

/* The sites follow. */
typedef struct {
    int64_t size;       /* with the sites */
    int64_t start;      /* of the first unit, within the piece; -1 if the piece has failed */
    int64_t next_start; /* that of the next piece */
    int64_t units, longest_unit;
    int64_t tallies[EP_TALLY_KINDS];
} ep_batch;

/* A site while it is parsed. */
typedef struct {
    ep_site *site;
    uint8_t *record; /* has room for dosages, or for likelihoods if the part holds those */
    char *names, *names_end;
    int64_t *tallies;
    bool unended;  /* the file stops within this line */
    bool left_out; /* set by the parser */
    bool full;
} ep_draft;

/* Adds to the texts, and then the character `end`. */
void ep_draft_name(ep_draft *draft, const char *text, int64_t length, char end);

typedef struct {
    const ep_part *part;
    /* A line has a zero for its end, and is left as it was. The error holds only the cause. */
    int (*parse)(const ep_part *part, char *unit, int64_t size, ep_draft *draft, ep_error *err);
    /* For a BCF: whether EP_BCF_FIXED bytes look like the start of a record. NULL for text. */
    bool (*starts_record)(const ep_part *part, const uint8_t *bytes);
    bool bgzf;
    int64_t header_lines;
} ep_site_format;

typedef struct {
    ep_file_span span;
    char *text;
    int64_t filled, text_room;
    int64_t offset; /* in the file, of what follows the text; -1 if the text is all there is */
    ep_batch *batch;
    int64_t batch_room;
    bool full; /* it failed for want of room */
    uint8_t *packed;
    int64_t packed_start, packed_end;
    struct libdeflate_decompressor *inflater;
    ep_pool pool;
} ep_piece;

/* Makes room for that much text, keeping what is there, and for a batch of that size. */
EP_CHECKED int ep_piece_reserve(ep_piece *piece, int64_t text, int64_t batch, ep_error *err);
void ep_piece_free(ep_piece *piece);

/* Whether the bytes are the header of a BGZF block. */
bool ep_bgzf_starts(const uint8_t *bytes);
/* Finds the span of about `size` bytes of text from `offset` on, and moves `offset` past it. The
 * piece only lends its buffer. */
EP_CHECKED int ep_piece_plan(ep_piece *piece, const ep_site_format *format, int64_t *offset,
                             int64_t size, ep_file_span *span, ep_error *err);
/* Gives the piece a span of the file, which it will read by itself. */
void ep_piece_assign(ep_piece *piece, ep_file_span span);
/* Makes the batch. `start` is that of the first unit, and `before` the number of units before it.
 * Where they are not known, pass -1: the start is then a guess, which the caller must check. */
EP_CHECKED int ep_piece_parse(ep_piece *piece, const ep_site_format *format, int64_t start,
                              int64_t before, ep_error *err);

#endif
