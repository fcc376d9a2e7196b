/* One interface to every genotype format. No MPI: the matrix layer decides which rank reads what.
 *
 * A record is one marker, of one of these kinds:
 *
 *   calls        PLINK's .bed coding: (samples + 3) / 4 bytes, the first sample in the low bits.
 *                Bits past the last sample may hold anything.
 *   dosages      a byte a sample: 127 times the copies of the counted allele, or 255 for missing.
 *   likelihoods  three runs of a byte a sample, for 0, 1 and 2 copies: 255 times the fourth root of
 *                the likelihood over that of the likeliest genotype. */
#ifndef EVENPCA_FORMAT_GENOTYPES_READER_H
#define EVENPCA_FORMAT_GENOTYPES_READER_H

#include "base/log.h"
#include "format/input.h"

/* Copies of the counted allele. */
enum { EP_CODE_TWO = 0, EP_CODE_MISSING = 1, EP_CODE_ONE = 2, EP_CODE_ZERO = 3 };

enum { EP_DOSAGE_ONE = 127, EP_DOSAGE_TWO = 254, EP_DOSAGE_MISSING = 255 };

typedef enum { EP_CALLS, EP_DOSAGES, EP_LIKELIHOODS } ep_record_kind;

static inline int64_t ep_record_bytes(ep_record_kind kind, int64_t samples) {
    return kind == EP_CALLS ? (samples + 3) / 4 : kind == EP_DOSAGES ? samples : 3 * samples;
}

/* Turns `count` records of calls into records of dosages, in place. */
void ep_records_widen(uint8_t *records, int64_t count, int64_t samples);

/* Slots for the events that readers count, such as multi-allelic sites. */
enum { EP_READER_TALLIES = 24 };

typedef struct ep_reader ep_reader;

typedef struct {
    int64_t samples;
    int64_t markers; /* -1 if known only after the last read */
    bool seekable;   /* records can be read in any order, and by other ranks; markers >= 0 */
    ep_record_kind kind;
    bool may_widen;  /* the records are calls so far, and a later read may turn them to dosages */
    char format[32]; /* for people, such as "PLINK 1 .bed" */
} ep_reader_shape;

/* Opens the input and fills `samples`. `markers` is filled here if the shape gives their number,
 * and otherwise grows with each read; both are borrowed, start zeroed, and outlive the reader. */
EP_CHECKED int ep_reader_open(ep_reader **reader, const ep_input *input, ep_samples *samples,
                              ep_markers *markers, ep_error *err);
ep_reader_shape ep_reader_get_shape(const ep_reader *reader);
/* The number of markers in each of input->paths, for ep_reader_join. Seekable inputs only. */
const int64_t *ep_reader_part_markers(const ep_reader *reader);

/* Opens only the genotypes of a seekable input that another rank has opened and checked. If that
 * rank's records are dosages, call ep_reader_widen next. */
EP_CHECKED int ep_reader_join(ep_reader **reader, const ep_input *input, int64_t samples,
                              const int64_t *part_markers, ep_error *err);

/* Reads `count` records from marker `first` on; *got is smaller only at the end of the input.
 * Unless the input is seekable, each read starts where the last one ended. All the records are of
 * the kind that the shape has after the read, so while it may widen they need room as dosages. */
EP_CHECKED int ep_reader_read(ep_reader *reader, int64_t first, int64_t count, uint8_t *records,
                              int64_t *got, ep_error *err);

/* Other ranks can parse pieces of an input that is not seekable, on the orders of its reader. */
enum { EP_ORDER_SPANS = 128 };

typedef struct {
    int64_t offset; /* in the file */
    int64_t size;   /* once decompressed */
} ep_file_span;

typedef struct {
    int part;
    int fetch; /* the span of the last order whose result is wanted, or -1 to parse these */
    int count;
    int64_t file_size, text_room, batch_room;
    ep_file_span span[EP_ORDER_SPANS];
} ep_order;

typedef struct ep_helpers {
    int count; /* they are numbered from 1 */
    /* Waits for the reply to an order to fetch, and returns its size. Other orders have none. */
    int64_t (*ask)(struct ep_helpers *helpers, int helper, const ep_order *order, void *reply,
                   int64_t room);
} ep_helpers;

/* They are borrowed. Every read must have the same number of them. */
void ep_reader_set_helpers(ep_reader *reader, ep_helpers *helpers);
/* If the caller lists markers here, a block of a gVCF gives a record for each that lies in it. */
struct ep_wanted_sites *ep_reader_wanted(ep_reader *reader);
/* The number of records that came from such blocks. */
int64_t ep_reader_block_markers(const ep_reader *reader);
/* Carries out an order, on a reader that has joined with NULL for `part_markers`. Returns the size
 * of the reply. That is 0 if anything fails, and the other reader then does the work itself. */
int64_t ep_reader_serve(ep_reader *reader, const ep_order *order, const void **reply);

/* From now on gives dosages, as when another rank's reader has met some. */
void ep_reader_widen(ep_reader *reader);

/* Fails if a file that has been read since the last call is no longer as this reader found it. */
EP_CHECKED int ep_reader_check_unchanged(ep_reader *reader, ep_error *err);

/* This reader's EP_READER_TALLIES counts. The caller sums them over ranks, in place. */
int64_t *ep_reader_tallies(ep_reader *reader);
/* Puts the tallies into words, as notes. */
void ep_reader_note(const ep_reader *reader, ep_log *log);

/* Safe on NULL. Sets *reader to NULL. */
void ep_reader_close(ep_reader **reader);

#endif
