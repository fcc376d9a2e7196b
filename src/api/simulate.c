#include "api/parse.h"
#include "api/session.h"
#include "base/plural.h"
#include "base/sizes.h"
#include "report/simulated.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int64_t item_count(const char *list) {
    int64_t count = 1;
    for (; *list; list++)
        count += *list == ',';
    return count;
}

/* Reads exactly `count` numbers with the separator between them. */
static bool read_numbers(const char *text, char separator, int64_t count, double *values) {
    for (int64_t i = 0; i < count; i++) {
        char *end;
        values[i] = strtod(text, &end);
        if (end == text || *end != (i + 1 < count ? separator : '\0'))
            return false;
        text = end + 1;
    }
    return true;
}

static int read_fst(const char *flag, const char *text, int64_t count, double *fst, ep_error *err) {
    double ends[2];
    bool one = read_numbers(text, ':', 1, ends), valid = true;
    if (one || read_numbers(text, ':', 2, ends))
        for (int64_t i = 0; i < count; i++)
            fst[i] = ends[0] + (ends[!one] - ends[0]) * (double)i / (double)ep_max(1, count - 1);
    else
        valid = read_numbers(text, ',', count, fst);
    for (int64_t i = 0; valid && i < count; i++)
        valid = fst[i] >= 0 && fst[i] < 1;
    if (!valid)
        return ep_wrong_call(err,
                             "%s: \"%s\" is not one value, LOW:HIGH or a list of %d, each at "
                             "least 0 and below 1",
                             flag, text, ep_int(count));
    return 0;
}

static int read_sizes(const ep_options *options, int64_t groups, double *numbers, int64_t *size,
                      ep_error *err) {
    if (!options->sizes) {
        if (options->samples < groups)
            return ep_wrong_call(err, "%d samples cannot fill %d groups. Lower --populations",
                                 ep_int(options->samples), ep_int(groups));
        ep_falling_sizes(options->samples, options->size_ratio, groups, size);
        return 0;
    }
    if (ep_option_given(options, "samples") || ep_option_given(options, "populations") ||
        ep_option_given(options, "size-ratio"))
        return ep_wrong_call(err, "--sizes replaces --samples, --populations and --size-ratio");
    bool valid = read_numbers(options->sizes, ',', groups, numbers);
    for (int64_t g = 0; valid && g < groups; g++) {
        valid = numbers[g] >= 1 && numbers[g] <= 1e9 && numbers[g] == floor(numbers[g]);
        size[g] = valid ? (int64_t)numbers[g] : 0;
    }
    return valid ? 0
                 : ep_wrong_call(err,
                                 "--sizes: \"%s\" is not a list of head counts, such as "
                                 "360,40",
                                 options->sizes);
}

static int describe(const ep_options *options, ep_pool *pool, ep_simulation *simulation,
                    ep_error *err) {
    int64_t groups = options->sizes ? item_count(options->sizes) : options->populations;
    int64_t continents = ep_min(options->continents, groups);
    int64_t *size = ep_alloc(pool, groups, sizeof *size);
    double *group_fst = ep_alloc(pool, groups, sizeof *group_fst);
    double *continent_fst = ep_alloc(pool, continents, sizeof *continent_fst);
    *simulation = (ep_simulation){.groups = groups,
                                  .continents = continents,
                                  .size = size,
                                  .group_fst = group_fst,
                                  .continent_fst = continent_fst,
                                  .admixed = options->admixed,
                                  .children = options->relatives,
                                  .markers = options->markers,
                                  .ld_block = options->ld_block,
                                  .arrays = options->arrays,
                                  .inversion = options->inversion,
                                  .missing = options->missing,
                                  .min_frequency = options->min_frequency,
                                  .seed = (uint64_t)options->seed};
    if (options->admixed > 0 && groups < 2)
        return ep_wrong_call(err, "--admixed needs two groups to mix");
    int64_t length = ep_simulation_chromosome_length(simulation);
    if (options->inversion > length)
        return ep_wrong_call(err,
                             "--inversion: a chromosome has only %s markers. Lower it, or raise "
                             "--markers",
                             ep_count_text(length).text);
    return ep_pool_check(pool, err) || read_sizes(options, groups, group_fst, size, err) ||
           read_fst("--fst", options->fst, groups, group_fst, err) ||
           (continents > 1 &&
            read_fst("--continent-fst", options->continent_fst, continents, continent_fst, err));
}

static bool exists(ep_session *session, const char *suffix) {
    const char *path = ep_format(&session->pool, "%s%s", session->output.prefix, suffix);
    return session->options.out && path && access(path, F_OK) == 0;
}

/* Rank 0. A fileset with no truth beside it may be real genotypes, which no rerun brings back. */
static int spare_real_data(ep_session *session, ep_error *err) {
    static const char *const suffixes[] = {".bed", ".bim", ".fam", ".groups.tsv"};
    for (int i = 0; i < EP_COUNT(suffixes); i++)
        if (exists(session, suffixes[i]) && !exists(session, ".truth.tsv"))
            return ep_wrong_call(err,
                                 "%s%s exists, and is not from an earlier simulation. Choose "
                                 "another --out, or remove it",
                                 session->options.out, suffixes[i]);
    return ep_pool_check(&session->pool, err);
}

static int run(ep_session *session, ep_error *err) {
    const ep_options *options = &session->options;
    ep_simulation simulation;
    ep_log_stage(session->log, EP_STAGE_SIMULATE);
    int failed = describe(options, &session->pool, &simulation, err) ||
                 (session->is_root && spare_real_data(session, err));
    if (ep_comm_agree(&session->world, failed, err) ||
        ep_write_simulation(&session->output, &simulation, &session->world, err))
        return 1;
    int64_t samples = ep_simulation_samples(&simulation);
    json_object_set_new(session->record, "counts",
                        json_pack("{sIsIsI}", "samples", (json_int_t)samples, "markers",
                                  (json_int_t)options->markers, "groups",
                                  (json_int_t)simulation.groups));
    fprintf(session->summary, "Simulated %s samples at %s markers: %s group%s and %s admixed.\n",
            ep_count_text(samples).text, ep_count_text(options->markers).text,
            ep_count_text(simulation.groups).text, ep_plural(simulation.groups),
            ep_count_text(simulation.admixed).text);
    if (simulation.children > 0)
        fprintf(session->summary, "Children of people in the groups: %s.\n",
                ep_count_text(simulation.children).text);
    return 0;
}

const ep_command ep_command_simulate = {
    .name = "simulate",
    .bit = EP_SIMULATE,
    .purpose = "make a cohort of unequal groups, with the truth beside it",
    .usage = "--out PREFIX [options]",
    .details = "Writes a PLINK fileset of groups that drifted apart on a tree, their labels, and\n"
               "the true ancestry and allele frequencies. It can add the flaws of raw data: LD,\n"
               "relatives, merged arrays and an inversion.\n\n"
               "Example: evenpca simulate --sizes 360,40 --continents 1 --fst 0.01 --out sim",
    .outputs = (const char *const[]){".bed", ".bim", ".fam", ".groups.tsv", ".truth.tsv",
                                     ".frequencies.tsv", ".run.json", NULL},
    .run = run,
};
