#include "base/log.h"

#include "base/resident.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <time.h>

/* Seconds between progress reports, and between questions whether to stop. */
static const double PROGRESS_INTERVAL = 0.25, STOP_INTERVAL = 0.02;

double ep_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void ep_log_init(ep_log *log, const ep_listener *listener) {
    double now = ep_now();
    *log = (ep_log){.listener = listener ? *listener : (ep_listener){0},
                    .started = now,
                    .stage_started = now,
                    .last_progress = now};
}

void ep_log_free(ep_log *log) {
    ep_names_free(&log->notes);
}

const char *ep_stage_name(ep_stage stage) {
    static const char *const names[EP_STAGES] = {
        "start",    "load",    "select",   "kinship",    "prune",    "solve", "axes",  "map",
        "diagnose", "markers", "controls", "replicates", "simulate", "write", "report"};
    return names[stage];
}

ep_stage ep_log_stage(ep_log *log, ep_stage stage) {
    double now = ep_now();
    ep_stage last = log->stage;
    log->cost[last].seconds += now - log->stage_started;
    log->cost[last].peak_bytes = log->whole_process
                                     ? (double)ep_peak_resident_bytes()
                                     : fmax(log->cost[last].peak_bytes, (double)ep_memory_peak());
    log->cost[last].pool_bytes = fmax(log->cost[last].pool_bytes, (double)ep_memory_peak());
    ep_memory_reset_peak();
    log->stage = stage;
    log->stage_started = now;
    return last;
}

void ep_log_io(ep_log *log, double started) {
    log->cost[log->stage].io_seconds += ep_now() - started;
}

int ep_log_check_cancelled(ep_log *log, ep_error *err) {
    const ep_listener *listener = &log->listener;
    if (listener->wants_to_stop && !log->cancelled && ep_now() - log->last_asked >= STOP_INTERVAL) {
        log->cancelled = listener->wants_to_stop(listener->context);
        log->last_asked = ep_now();
    }
    if (log->cancelled)
        ep_error_set(err, EP_CANCELLED, "the run was cancelled");
    return log->cancelled;
}

static bool is_heard(const ep_log *log) {
    return log->listener.say && !log->silent;
}

void ep_log_progress(ep_log *log, const char *format, ...) {
    double now = ep_now();
    if (!is_heard(log) || now - log->last_progress < PROGRESS_INTERVAL)
        return;
    char text[200], line[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    snprintf(line, sizeof line, "[%4.0f s] %s: %s", now - log->started, ep_stage_name(log->stage),
             text);
    log->listener.say(log->listener.context, line);
    log->last_progress = now;
}

void ep_log_note(ep_log *log, const char *format, ...) {
    ep_error note, err;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note.message, sizeof note.message, format, arguments);
    va_end(arguments);
    int64_t number;
    if (ep_names_intern(&log->notes, note.message, &number, &err) && is_heard(log))
        log->listener.say(log->listener.context, note.message);
}
