/* The lines of a local text file: plain, gzip, BGZF, Zstandard or UTF-16. A line may have up to
 * 256 MiB. */
#ifndef EVENPCA_FORMAT_LINES_H
#define EVENPCA_FORMAT_LINES_H

#include "base/pool.h"

typedef struct {
    int64_t bytes, lines;
} ep_text_size;

typedef struct {
    const char *path;
    int64_t number; /* of the current line, from 1 */
    char *text;     /* the current line without its end, writable; NULL after the last one */
    size_t length;
    bool unended; /* the file stops within this line */

    struct hFILE *file;
    struct BGZF *bgzf;
    struct ep_decoder *decoder;
    ep_text_size limit, seen; /* lines are counted only under a limit */
    char *buffer;
    size_t start, filled;
    bool drained, looked_ahead;
    ep_pool pool;
} ep_lines;

/* Opens a path for htslib. It is never taken for a URL, and htslib prints nothing. */
EP_CHECKED int ep_hfile_open(struct hFILE **file, const char *path, ep_error *err);
/* Fails for a BGZF file that was cut between two blocks. Of a pipe, that is known only once
 * it is `drained`. */
EP_CHECKED int ep_bgzf_check_end(struct BGZF *stream, const char *path, bool drained,
                                 ep_error *err);

/* Start from {0}, and close even after a failure. The path is borrowed. */
EP_CHECKED int ep_lines_open(ep_lines *lines, const char *path, ep_error *err);
/* Also fails for more text than the limit: a file at once, and a pipe when it gets there. */
EP_CHECKED int ep_lines_open_limited(ep_lines *lines, const char *path, ep_text_size limit,
                                     ep_error *err);
/* For a file that is open already, and which `lines` then owns. */
EP_CHECKED int ep_lines_adopt(ep_lines *lines, struct hFILE *file, const char *path, ep_error *err);
/* Moves to the next line that is not blank. */
EP_CHECKED int ep_lines_next(ep_lines *lines, ep_error *err);
/* Whether the text differs from the bytes of the file. */
bool ep_lines_compressed(const ep_lines *lines);
void ep_lines_close(ep_lines *lines);
#define EP_SCOPED_LINES EP_CLEANUP(ep_lines_close)

/* Like ep_fail, with the file and the line in front. */
#define ep_lines_fail(lines, err, ...)                                                             \
    (ep_error_set(err, EP_FAILED, "%s, line %lld: ", (lines)->path, (long long)(lines)->number),   \
     ep_error_add(err, __VA_ARGS__), 1)

/* Cuts up to `most` fields out of the current line, in place and without their quotes, and returns
 * their number. Tabs alone separate if that gives `least` fields, so that names may hold spaces;
 * otherwise any blanks do. Only a line of exactly `least` cells between tabs can have empty ones.
 */
int ep_lines_split(ep_lines *lines, char **fields, int least, int most);

#endif
