#include "report/page/bins.h"

#include "base/sizes.h"

#include <math.h>
#include <string.h>

/* Beyond so many chromosomes they are scaffolds, and the markers stand in one row. */
enum { BINS = 640, MOST_CHROMOSOMES = 100 };

/* A chromosome, as wide as its share of the markers. */
typedef struct ep_bin_run {
    int64_t markers, seen;
    double first, last; /* positions */
    int64_t start, bins;
    bool by_position; /* otherwise its markers go by their order */
} bin_run;

static int64_t marker_at(const ep_bins *bins, int64_t row) {
    return bins->used ? bins->used[row] : row;
}

static bin_run *run_at(const ep_bins *bins, int64_t row) {
    return &bins->run[bins->joined ? 0 : bins->markers->chromosome[marker_at(bins, row)]];
}

static void measure(ep_bins *bins) {
    memset(bins->run, 0, bins->markers->chromosomes.count * sizeof *bins->run);
    for (int64_t row = 0; row < bins->rows; row++) {
        bin_run *run = run_at(bins, row);
        double position = (double)bins->markers->position[marker_at(bins, row)];
        run->first = run->markers && run->first < position ? run->first : position;
        run->last = run->markers && run->last > position ? run->last : position;
        run->markers++;
    }
}

int ep_bins_lay_out(ep_bins *bins, ep_pool *pool, ep_error *err) {
    int64_t chromosomes = bins->markers->chromosomes.count, present = 0;
    bins->run = ep_alloc(pool, chromosomes, sizeof *bins->run);
    if (ep_pool_check(pool, err))
        return 1;
    measure(bins);
    for (int64_t c = 0; c < chromosomes; c++)
        present += bins->run[c].markers > 0;
    bins->joined = present > MOST_CHROMOSOMES;
    if (bins->joined)
        measure(bins);
    for (bin_run *run = bins->run; run < bins->run + chromosomes; run++) {
        run->start = bins->count;
        run->bins = ep_ceil_div(run->markers * ep_min(BINS, bins->rows), bins->rows);
        run->by_position = !bins->joined && run->last > run->first;
        bins->count += run->bins;
    }
    bins->held = ep_alloc(pool, bins->count, sizeof *bins->held);
    bins->first = ep_alloc(pool, bins->count, sizeof *bins->first);
    bins->last = ep_alloc(pool, bins->count, sizeof *bins->last);
    return ep_pool_check(pool, err);
}

int64_t ep_bins_add(ep_bins *bins, int64_t row) {
    bin_run *run = run_at(bins, row);
    double at =
        (double)(run->by_position ? bins->markers->position[marker_at(bins, row)] : ++run->seen);
    double share = run->by_position ? (at - run->first) / (run->last - run->first)
                                    : (at - 0.5) / (double)run->markers;
    int64_t bin = run->start + ep_min((int64_t)(share * (double)run->bins), run->bins - 1);
    bins->first[bin] = bins->held[bin] > 0 ? fmin(bins->first[bin], at) : at;
    bins->last[bin] = bins->held[bin] > 0 ? fmax(bins->last[bin], at) : at;
    bins->held[bin]++;
    return bin;
}

static json_t *list_runs(const ep_bins *bins) {
    json_t *list = json_array();
    for (int64_t c = 0; c < bins->markers->chromosomes.count; c++) {
        const bin_run *run = &bins->run[c];
        const char *name = bins->markers->chromosomes.at[c];
        if (run->bins > 0)
            json_array_append_new(
                list, json_pack("{so sI sI sb}", "name",
                                ep_json_text(bins->joined || strcmp(name, "0") == 0 ? "" : name),
                                "start", (json_int_t)run->start, "bins", (json_int_t)run->bins,
                                "by_position", run->by_position));
    }
    return list;
}

static json_t *integers(const double *values, int64_t count) {
    json_t *array = json_array();
    for (int64_t i = 0; i < count; i++)
        json_array_append_new(array, json_integer(llround(values[i])));
    return array;
}

json_t *ep_bins_describe(const ep_bins *bins) {
    return json_pack("{so so so so}", "chromosomes", list_runs(bins), "markers",
                     integers(bins->held, bins->count), "first", integers(bins->first, bins->count),
                     "last", integers(bins->last, bins->count));
}
