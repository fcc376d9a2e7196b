/* The file of saved replicates, which grows by one record as each is finished.
 * docs/sensitivity.md gives its layout. */
#ifndef EVENPCA_FORMAT_SAVED_H
#define EVENPCA_FORMAT_SAVED_H

#include "base/dense.h"
#include "base/log.h"

/* What the records of a file were computed for. */
typedef struct {
    uint64_t fingerprint; /* of the data and the settings */
    int64_t size, axes;   /* of a draw */
} ep_saved_key;

typedef struct {
    const char *path;    /* borrowed */
    const char *shelved; /* where the file of another key went, or NULL */
    FILE *stream;
    ep_log *log;
    int64_t words;    /* in a record, before its checksum */
    int64_t count;    /* of the records that were read or appended */
    bool appending;   /* whatever followed those records is gone */
    double synced;    /* when, by ep_now() */
    uint64_t *record; /* as in the file */
    ep_pool pool;
} ep_saved;

/* Opens or creates the file, and locks it. One that was made for another key is renamed, with a
 * note, and comes back when it is opened for that key again. The reader starts zeroed. */
EP_CHECKED int ep_saved_open(ep_saved *saved, const char *path, ep_saved_key key, ep_log *log,
                             ep_error *err);
/* A solution has 1 + size rows of `axes` numbers, without gaps. Sets *found if the next record is
 * whole, sound and of the draw with this hash. After one that is not, only append. */
EP_CHECKED int ep_saved_read(ep_saved *saved, uint64_t draw, ep_dense solution, bool *found,
                             ep_error *err);
EP_CHECKED int ep_saved_append(ep_saved *saved, uint64_t draw, ep_dense solution, ep_error *err);
void ep_saved_close(ep_saved *saved);

#endif
