#include "report/simulated.h"

#include "base/sizes.h"
#include "report/tsv.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum { SPACING = 5000, ROUND_BYTES = 16 << 20 };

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

/* A flaw has columns in the truth only if it was asked for. */
static void name_flaws(ep_tsv *truth, const ep_simulation *simulation) {
    ep_tsv_series(truth, "parent", simulation->children > 0 ? 2 : 0);
    if (simulation->arrays > 1)
        ep_tsv_text(truth, "array");
    if (simulation->inversion > 0)
        ep_tsv_text(truth, "karyotype");
    ep_tsv_end_row(truth);
}

static void write_flaws(FILE *truth, const ep_simulation *simulation, int64_t sample,
                        const int64_t *parent) {
    if (parent)
        fprintf(truth, "\tS%" PRId64 "\tS%" PRId64, parent[0] + 1, parent[1] + 1);
    else if (simulation->children > 0)
        fputs("\tNA\tNA", truth);
    if (simulation->arrays > 1)
        fprintf(truth, "\tArray%" PRId64, ep_simulation_array(simulation, sample) + 1);
    if (simulation->inversion > 0)
        fprintf(truth, "\t%d", ep_simulation_karyotype(simulation, sample));
    fputc('\n', truth);
}

/* The three files with a line per sample. */
typedef struct {
    FILE *fam;
    ep_tsv groups, truth;
    int64_t written;
} sample_files;

/* `share` is for the admixed, and `parent` is NULL but for children. */
static void write_sample(sample_files *files, const ep_simulation *simulation, int64_t g,
                         double share, const int64_t *parent) {
    FILE *truth = files->truth.stream;
    ep_short_text name = group_name(simulation, g);
    int64_t continent = g % simulation->continents, number = ++files->written;
    fprintf(files->fam, "%s\tS%" PRId64 "\t0\t0\t0\t-9\n", name.text, number);
    fprintf(files->groups.stream, "S%" PRId64 "\t%s\n", number, name.text);
    fprintf(truth, "S%" PRId64 "\t%s\t", number, name.text);
    if (g == simulation->groups)
        fprintf(truth, "NA\tNA\tNA\t%.9g\t%.9g", share, 1 - share);
    else
        fprintf(truth, "%" PRId64 "\t%.9g\t%.9g\t%d\t%d", continent + 1,
                simulation->continent_fst[continent], simulation->group_fst[g], g == 0, g == 1);
    write_flaws(truth, simulation, number - 1, parent);
}

static int write_samples(ep_output *output, const ep_simulation *simulation, ep_error *err) {
    sample_files files = {0};
    if (ep_output_open(output, ".fam", &files.fam, err) ||
        ep_tsv_open(&files.groups, output, ".groups.tsv", "IID group\n", err) ||
        ep_tsv_open(&files.truth, output, ".truth.tsv",
                    "IID group continent continent_fst group_fst share_Pop1 share_Pop2", err))
        return 1;
    name_flaws(&files.truth, simulation);
    for (int64_t g = 0; g < simulation->groups; g++)
        for (int64_t i = 0; i < simulation->size[g]; i++)
            write_sample(&files, simulation, g, 0, NULL);
    for (int64_t i = 0; i < simulation->admixed; i++)
        write_sample(&files, simulation, simulation->groups, ep_simulation_share(simulation, i),
                     NULL);
    for (int64_t i = 0; i < simulation->children; i++) {
        ep_simulated_child child = ep_simulation_child(simulation, i);
        write_sample(&files, simulation, child.group, 0, child.parent);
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

static void write_marker(marker_files *files, const ep_simulation *simulation, int64_t marker,
                         const double *frequency) {
    int64_t per_chromosome = ep_simulation_chromosome_length(simulation);
    int64_t spacing = ep_min(SPACING, INT32_MAX / per_chromosome);
    char id[32];
    snprintf(id, sizeof id, "M%" PRId64, marker + 1);
    fprintf(files->bim, "%" PRId64 "\t%s\t0\t%" PRId64 "\tA\tG\n", marker / per_chromosome + 1, id,
            (marker % per_chromosome + 1) * spacing);
    ep_tsv_text(&files->frequencies, id);
    ep_tsv_numbers(&files->frequencies, frequency, simulation->groups);
    ep_tsv_end_row(&files->frequencies);
}

int ep_write_simulation(ep_output *output, const ep_simulation *simulation, const ep_comm *comm,
                        ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    bool root = comm->rank == 0;
    int64_t markers = simulation->markers;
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
            write_marker(&files, simulation, first + i, round + i * width);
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
