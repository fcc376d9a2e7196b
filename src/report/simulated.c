#include "report/simulated.h"

#include "base/sizes.h"
#include "report/tsv.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum { CHROMOSOMES = 22, SPACING = 5000, ROUND_BYTES = 16 << 20 };

/* The three files with a line or record per marker. */
typedef struct {
    FILE *bed, *bim;
    ep_tsv frequencies;
} marker_files;

/* The admixed are group number `groups`. */
static ep_short_text group_name(const ep_simulation *simulation, int64_t g) {
    ep_short_text name = {"Admixed"};
    if (g < simulation->groups)
        snprintf(name.text, sizeof name.text, "Pop%" PRId64, g + 1);
    return name;
}

static int write_samples(ep_output *output, const ep_simulation *simulation, ep_error *err) {
    FILE *fam;
    ep_tsv groups, truth;
    if (ep_output_open(output, ".fam", &fam, err) ||
        ep_tsv_open(&groups, output, ".groups.tsv", "IID group\n", err) ||
        ep_tsv_open(&truth, output, ".truth.tsv",
                    "IID group continent continent_fst group_fst share_Pop1 share_Pop2\n", err))
        return 1;
    for (int64_t g = 0, sample = 1; g <= simulation->groups; g++) {
        bool mixed = g == simulation->groups;
        ep_short_text name = group_name(simulation, g);
        int64_t continent = g % simulation->continents;
        for (int64_t i = 0; i < (mixed ? simulation->admixed : simulation->size[g]);
             i++, sample++) {
            fprintf(fam, "%s\tS%" PRId64 "\t0\t0\t0\t-9\n", name.text, sample);
            fprintf(groups.stream, "S%" PRId64 "\t%s\n", sample, name.text);
            fprintf(truth.stream, "S%" PRId64 "\t%s\t", sample, name.text);
            double share = ep_simulation_share(simulation, i);
            if (mixed)
                fprintf(truth.stream, "NA\tNA\tNA\t%.9g\t%.9g\n", share, 1 - share);
            else
                fprintf(truth.stream, "%" PRId64 "\t%.9g\t%.9g\t%d\t%d\n", continent + 1,
                        simulation->continent_fst[continent], simulation->group_fst[g], g == 0,
                        g == 1);
        }
    }
    return 0;
}

static int open_marker_files(ep_output *output, const ep_simulation *simulation,
                             marker_files *files, ep_error *err) {
    if (ep_output_open(output, ".bed", &files->bed, err) ||
        ep_output_open(output, ".bim", &files->bim, err) ||
        ep_tsv_open(&files->frequencies, output, ".frequencies.tsv", "ID", err))
        return 1;
    fputs("\x6c\x1b\x01", files->bed);
    ep_tsv_series(&files->frequencies, "Pop", ep_int(simulation->groups));
    ep_tsv_end_row(&files->frequencies);
    return 0;
}

static void write_marker(marker_files *files, int64_t marker, int64_t markers,
                         const double *frequency, int64_t groups) {
    int64_t per_chromosome = ep_ceil_div(markers, CHROMOSOMES);
    int64_t spacing = ep_min(SPACING, INT32_MAX / per_chromosome);
    char id[32];
    snprintf(id, sizeof id, "M%" PRId64, marker + 1);
    fprintf(files->bim, "%" PRId64 "\t%s\t0\t%" PRId64 "\tA\tG\n", marker / per_chromosome + 1, id,
            (marker % per_chromosome + 1) * spacing);
    ep_tsv_text(&files->frequencies, id);
    ep_tsv_numbers(&files->frequencies, frequency, groups);
    ep_tsv_end_row(&files->frequencies);
}

int ep_write_simulation(ep_output *output, const ep_simulation *simulation, int64_t markers,
                        const ep_comm *comm, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    bool root = comm->rank == 0;
    /* A marker travels as doubles: its frequencies, then the bytes of its record. */
    int64_t bytes = ep_ceil_div(ep_simulation_samples(simulation), 4);
    int64_t frequencies = simulation->groups + simulation->continents;
    int64_t width = frequencies + ep_ceil_div(bytes, sizeof(double));
    int64_t each = ep_ceil_div(ROUND_BYTES / sizeof(double), width * comm->size);
    double *mine = ep_alloc(&scratch, each * width, sizeof *mine);
    double *round = ep_alloc(&scratch, root ? each * comm->size * width : 0, sizeof *round);
    int64_t *place = ep_alloc(&scratch, each, sizeof *place);
    marker_files files = {0};
    int failed = ep_pool_check(&scratch, err) ||
                 (root && (open_marker_files(output, simulation, &files, err) ||
                           write_samples(output, simulation, err)));

    for (int64_t first = 0; !ep_comm_agree(comm, failed, err); first += each * comm->size) {
        if (first >= markers)
            return 0;
        int64_t count = ep_min(each * comm->size, markers - first);
        int64_t drawn = (count - comm->rank + comm->size - 1) / comm->size;
#pragma omp parallel for schedule(static)
        for (int64_t i = 0; i < drawn; i++) {
            place[i] = i * comm->size + comm->rank;
            ep_simulate_marker(simulation, first + place[i], mine + i * width,
                               (uint8_t *)(mine + i * width + frequencies));
        }
        failed = ep_comm_gatherv(comm, mine, place, drawn, width, round, err);
        double started = ep_now();
        for (int64_t i = 0; root && !failed && i < count; i++) {
            write_marker(&files, first + i, markers, round + i * width, simulation->groups);
            if (fwrite(round + i * width + frequencies, bytes, 1, files.bed) != 1)
                failed =
                    ep_fail(err, "%s.bed: cannot write it: %s", output->prefix, strerror(errno));
        }
        ep_log_io(comm->log, started);
        ep_log_progress(comm->log, "%s of %s markers", ep_count_text(first + count).text,
                        ep_count_text(markers).text);
    }
    return 1;
}
