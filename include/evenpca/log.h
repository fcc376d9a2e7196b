/* What a run tells its user while it works, and where its time goes. Each rank has one log. */
#ifndef EVENPCA_LOG_H
#define EVENPCA_LOG_H

#include "evenpca/names.h"

#include <stdio.h>

typedef enum {
    EP_STAGE_START,
    EP_STAGE_LOAD,
    EP_STAGE_SELECT,
    EP_STAGE_KINSHIP,
    EP_STAGE_PRUNE,
    EP_STAGE_SOLVE,
    EP_STAGE_AXES,
    EP_STAGE_MAP,
    EP_STAGE_DIAGNOSE,
    EP_STAGE_CONTROLS,
    EP_STAGE_REPLICATES,
    EP_STAGE_SIMULATE,
    EP_STAGE_WRITE,
    EP_STAGE_REPORT,
    EP_STAGES
} ep_stage;

typedef struct {
    double seconds;
    double comm_seconds; /* in our own collectives, waiting included */
    double io_seconds;
    double comm_bytes;    /* this rank's payload in our own collectives */
    double peak_bytes;    /* resident memory's high-water mark at the end of the stage */
    double pool_bytes;    /* the pools' peak within the stage */
    double planned_bytes; /* what the plan allowed for that; 0 without one */
} ep_cost;

typedef struct {
    FILE *stream;  /* NULL on ranks that stay silent */
    bool terminal; /* progress rewrites one line; otherwise it is plain lines, seldom */
    bool line_open;
    ep_stage stage;
    double started, stage_started, last_progress;
    ep_cost cost[EP_STAGES];
    ep_names notes;
} ep_log;

/* Seconds on a monotonic clock. */
double ep_now(void);

void ep_log_init(ep_log *log, FILE *stream);
void ep_log_free(ep_log *log);
/* Books the time from now on to this stage, which may have run before. Returns the last stage. */
ep_stage ep_log_stage(ep_log *log, ep_stage stage);
const char *ep_stage_name(ep_stage stage);
/* Books the time since `started`, an ep_now(), as reading or writing. */
void ep_log_io(ep_log *log, double started);
/* Shown only once a stage has become long. Cheap enough to call for every block of work. */
void ep_log_progress(ep_log *log, const char *format, ...) EP_PRINTF(2);
/* Wipes the progress line from a terminal. */
void ep_log_clear(ep_log *log);
/* Keeps a whole sentence for the summary, run.json and the report, which show rank 0's notes. */
void ep_log_note(ep_log *log, const char *format, ...) EP_PRINTF(2);

#endif
