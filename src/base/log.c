#include "evenpca/log.h"

#include "base/resident.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Seconds between progress reports. */
static const double TERMINAL_INTERVAL = 0.25, BATCH_INTERVAL = 15;

double ep_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void ep_log_init(ep_log *log, FILE *stream) {
    double now = ep_now();
    *log = (ep_log){.stream = stream,
                    .terminal = stream && isatty(fileno(stream)),
                    .started = now,
                    .stage_started = now,
                    .last_progress = now};
}

void ep_log_free(ep_log *log) {
    ep_names_free(&log->notes);
}

const char *ep_stage_name(ep_stage stage) {
    static const char *const names[EP_STAGES] = {
        "start", "load",     "select",   "kinship",    "prune",    "solve", "axes",
        "map",   "diagnose", "controls", "replicates", "simulate", "write", "report"};
    return names[stage];
}

ep_stage ep_log_stage(ep_log *log, ep_stage stage) {
    double now = ep_now();
    ep_stage last = log->stage;
    log->cost[last].seconds += now - log->stage_started;
    log->cost[last].peak_bytes = (double)ep_peak_resident_bytes();
    log->cost[last].pool_bytes = fmax(log->cost[last].pool_bytes, (double)ep_memory_peak());
    ep_memory_reset_peak();
    log->stage = stage;
    log->stage_started = now;
    return last;
}

void ep_log_io(ep_log *log, double started) {
    log->cost[log->stage].io_seconds += ep_now() - started;
}

void ep_log_clear(ep_log *log) {
    if (log->line_open)
        fputs("\r\033[K", log->stream);
    log->line_open = false;
}

void ep_log_progress(ep_log *log, const char *format, ...) {
    double now = ep_now();
    if (!log->stream ||
        now - log->last_progress < (log->terminal ? TERMINAL_INTERVAL : BATCH_INTERVAL))
        return;
    char text[200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    ep_log_clear(log);
    fprintf(log->stream, "[%4.0f s] %s: %s%s", now - log->started, ep_stage_name(log->stage), text,
            log->terminal ? "" : "\n");
    fflush(log->stream);
    log->line_open = log->terminal;
    log->last_progress = now;
}

void ep_log_note(ep_log *log, const char *format, ...) {
    ep_error note, err;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note.message, sizeof note.message, format, arguments);
    va_end(arguments);
    int64_t number;
    if (ep_names_intern(&log->notes, note.message, &number, &err) && log->stream)
        fprintf(log->stream, "Note: %s\n", note.message);
}
