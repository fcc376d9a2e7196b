/* A genotype input, opened for all the ranks of a run. */
#ifndef EVENPCA_MATRIX_SOURCE_H
#define EVENPCA_MATRIX_SOURCE_H

#include "base/grid.h"
#include "format/genotypes/reader.h"

/* Chosen markers that follow each other in the input: the first one's two numbers. */
typedef struct {
    int64_t chosen, input;
} ep_marker_run;

typedef struct ep_source {
    ep_reader *reader;     /* unless the input is seekable, only rank 0's reads; see helpers.h */
    ep_reader_shape shape; /* counts only the chosen samples and markers */
    int64_t record_samples;
    int64_t *sample;    /* per chosen sample: its place in a record; NULL if all are chosen */
    ep_marker_run *run; /* and one more for the end; NULL if all are chosen */
    int64_t runs;
    /* Likelihoods must be loaded before anything is read, and the shape is that of their dosages.
     */
    bool has_likelihoods;
    struct ep_likelihoods *likelihoods;
    ep_pool pool;
} ep_source;

/* Collective. Only rank 0 reads names, into `samples` and `markers`; see ep_reader_open. */
EP_CHECKED int ep_source_open(ep_source *source, const ep_input *input, ep_samples *samples,
                              ep_markers *markers, const ep_comm *comm, ep_error *err);
/* These leave out what is not marked, so that it is never held. Every rank passes the same marks.
 * Chosen samples are numbered anew; markers keep their numbers, and need a seekable input. */
EP_CHECKED int ep_source_choose_samples(ep_source *source, const bool *chosen, ep_error *err);
EP_CHECKED int ep_source_choose_markers(ep_source *source, const bool *chosen, ep_error *err);
/* A chosen marker's number in the input. */
int64_t ep_source_marker(const ep_source *source, int64_t chosen);

static inline int64_t ep_source_record_bytes(const ep_source *source) {
    return ep_record_bytes(source->shape.kind, source->record_samples);
}

/* Reads leave all of `records` in the kind that the shape then has. While that may widen, they need
 * room as dosages.
 *
 * Adds the records of `count` chosen markers of a seekable input to the `held` that are there. */
EP_CHECKED int ep_source_read(ep_source *source, int64_t first, int64_t count, uint8_t *records,
                              int64_t held, ep_error *err);
/* Called by all ranks, which must then agree. Gives rank 0 the next records of any other input. */
EP_CHECKED int ep_source_next(ep_source *source, const ep_comm *comm, int64_t first, int64_t count,
                              uint8_t *records, int64_t *got, ep_error *err);
/* Collective, after either. If any rank has met dosages, all turn to them, with the records held.
 */
void ep_source_agree_kind(ep_source *source, const ep_comm *comm, uint8_t *records, int64_t held);
/* Collective. Makes the grid of `rows` process rows or, if that is 0, one that suits the source. */
void ep_source_grid(const ep_source *source, const ep_comm *comm, int rows, ep_grid *grid);
/* Collective, after the last read: notes what the readers met, such as multi-allelic sites. */
void ep_source_note(ep_source *source, const ep_comm *comm);
void ep_source_close(ep_source *source);

#endif
