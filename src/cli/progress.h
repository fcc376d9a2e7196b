/* Shows a run's progress on standard error. Start from {0}. */
#ifndef EVENPCA_CLI_PROGRESS_H
#define EVENPCA_CLI_PROGRESS_H

#include <stdbool.h>
#include <time.h>

typedef struct {
    bool line_open;
    time_t last; /* when a line was last shown, or else first offered */
} ep_progress;

/* On a terminal it rewrites one line; otherwise it writes plain lines, seldom. */
void ep_progress_show(void *progress, const char *line);
/* Wipes the line from a terminal. */
void ep_progress_clear(ep_progress *progress);

#endif
