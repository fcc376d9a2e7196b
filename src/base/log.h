/* What a run tells its user while it works, and where its time goes. Each rank has one log. */
#ifndef EVENPCA_BASE_LOG_H
#define EVENPCA_BASE_LOG_H

#include "base/names.h"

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
    EP_STAGE_MARKERS,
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

/* Whom the log speaks to. Either function may be NULL. */
typedef struct {
    void (*say)(void *context, const char *line);
    bool (*wants_to_stop)(void *context);
    void *context;
} ep_listener;

typedef struct {
    ep_listener listener;
    bool silent;
    bool whole_process; /* the run has the process to itself, so all its memory counts */
    bool cancelled;
    double last_asked; /* whether to stop */
    ep_stage stage;
    double started, stage_started, last_progress;
    ep_cost cost[EP_STAGES];
    ep_names notes;
} ep_log;

/* Seconds on a monotonic clock. */
double ep_now(void);

/* The listener is copied, and may be NULL. */
void ep_log_init(ep_log *log, const ep_listener *listener);
void ep_log_free(ep_log *log);
/* Books the time from now on to this stage, which may have run before. Returns the last stage. */
ep_stage ep_log_stage(ep_log *log, ep_stage stage);
const char *ep_stage_name(ep_stage stage);
/* Books the time since `started`, an ep_now(), as reading or writing. */
void ep_log_io(ep_log *log, double started);
/* Said a few times a second at most. Cheap enough to call for every block of work. */
void ep_log_progress(ep_log *log, const char *format, ...) EP_PRINTF(2);
/* Fails from the moment that the listener wants to stop. Ranks ask whenever they agree. */
EP_CHECKED int ep_log_check_cancelled(ep_log *log, ep_error *err);
/* Keeps a whole sentence for the summary, run.json and the report, which show rank 0's notes. */
void ep_log_note(ep_log *log, const char *format, ...) EP_PRINTF(2);

#endif
