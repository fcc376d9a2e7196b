#include "report/record.h"

#include "base/sizes.h"

#include <math.h>
#include <string.h>

json_t *ep_json_text(const char *text) {
    json_t *string = json_string(text);
    if (string)
        return string;
    EP_SCOPED ep_pool scratch = {0};
    char *ascii = ep_format(&scratch, "%s", text);
    for (char *at = ascii; at && *at; at++)
        if (*at & 0x80)
            *at = '?';
    return json_string(ascii);
}

json_t *ep_json_texts(const char *const *texts, int64_t count) {
    json_t *array = json_array();
    for (int64_t i = 0; i < count; i++)
        json_array_append_new(array, ep_json_text(texts[i]));
    return array;
}

json_t *ep_json_number(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

static const char *const MEASURES[] = {"seconds",    "compute_seconds", "comm_seconds",
                                       "io_seconds", "comm_bytes",      "peak_bytes",
                                       "pool_bytes", "planned_bytes"};
enum { MEASURE_COUNT = EP_COUNT(MEASURES) };

/* Collective. NULL if no rank spent any time. */
static json_t *spread(const ep_cost *cost, const ep_comm *comm) {
    double mine[MEASURE_COUNT] = {
        cost->seconds,      cost->seconds - cost->comm_seconds - cost->io_seconds,
        cost->comm_seconds, cost->io_seconds,
        cost->comm_bytes,   cost->peak_bytes,
        cost->pool_bytes,   cost->planned_bytes};
    double least[MEASURE_COUNT], sum[MEASURE_COUNT], most[MEASURE_COUNT];
    for (int i = 0; i < MEASURE_COUNT; i++)
        least[i] = sum[i] = most[i] = mine[i];
    ep_comm_reduce(comm, least, MEASURE_COUNT, EP_FLOAT64, EP_MIN);
    ep_comm_reduce(comm, sum, MEASURE_COUNT, EP_FLOAT64, EP_SUM);
    ep_comm_reduce(comm, most, MEASURE_COUNT, EP_FLOAT64, EP_MAX);
    if (most[0] == 0)
        return NULL;
    json_t *object = json_object();
    for (int i = 0; i < MEASURE_COUNT; i++)
        json_object_set_new(
            object, MEASURES[i],
            json_pack("{sfsfsf}", "min", least[i], "mean", sum[i] / comm->size, "max", most[i]));
    return object;
}

void ep_record_costs(json_t *record, const ep_comm *comm) {
    ep_log_stage(comm->log, comm->log->stage);
    ep_log before = *comm->log, *log = &before; /* the reductions below are metered too */
    json_t *stages = json_object();
    ep_cost total = {0};
    for (ep_stage stage = 0; stage < EP_STAGES; stage++) {
        const ep_cost *cost = &log->cost[stage];
        json_t *object = spread(cost, comm);
        if (object)
            json_object_set_new(stages, ep_stage_name(stage), object);
        total.seconds += cost->seconds;
        total.comm_seconds += cost->comm_seconds;
        total.io_seconds += cost->io_seconds;
        total.comm_bytes += cost->comm_bytes;
        total.peak_bytes = fmax(total.peak_bytes, cost->peak_bytes);
        total.pool_bytes = fmax(total.pool_bytes, cost->pool_bytes);
        total.planned_bytes = fmax(total.planned_bytes, cost->planned_bytes);
    }
    json_object_set_new(record, "total", spread(&total, comm));
    json_object_set_new(record, "stages", stages);
}

int ep_record_write(json_t *record, ep_output *output, ep_error *err) {
    FILE *stream;
    if (ep_output_open(output, ".run.json", &stream, err))
        return 1;
    json_t *paths = json_array();
    for (int i = 0; i < output->count; i++)
        json_array_append_new(paths, ep_json_text(output->files[i].path));
    json_object_set_new(record, "outputs", paths);
    if (json_dumpf(record, stream, JSON_INDENT(1) | JSON_REAL_PRECISION(12)) != 0 &&
        !ferror(stream))
        return ep_fail(err, "%s.run.json: out of memory while writing it", output->prefix);
    fputc('\n', stream);
    return 0;
}
