/* Joins the parts of an input into one run of markers. Pipes apart, one part is open at a time, so
 * an input may have more files than a process may open. */
#include "base/sizes.h"
#include "format/genotypes/stream.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

_Static_assert((int)EP_TALLY_KINDS <= (int)EP_READER_TALLIES, "each tally needs a slot");

struct ep_reader {
    ep_input input;
    ep_part *parts, *open;
    int part_count;
    int64_t *part_markers;
    ep_reader_shape shape;
    int64_t tallies[EP_READER_TALLIES];
    ep_reader_setup setup;
    ep_pool pool;
};

static void close_part(ep_part *part) {
    if (part->state && part->format->close)
        part->format->close(part);
    if (part->descriptor >= 0)
        close(part->descriptor);
    ep_pool_free(&part->pool);
    part->state = NULL;
    part->descriptor = -1;
}

static void move_to(ep_reader *reader, ep_part *part) {
    if (reader->open && !reader->open->piped)
        close_part(reader->open);
    reader->open = part;
}

static int open_part(ep_reader *reader, ep_part *part, ep_error *err) {
    if (reader->open == part)
        return 0;
    move_to(reader, part);
    if (!part->format->open || !part->format->open(part, err))
        return 0;
    move_to(reader, NULL);
    return 1;
}

/* Finds every file first, so that a missing one is reported before anything long is read. */
static int create(ep_reader **created, const ep_input *input, ep_markers *markers, ep_error *err) {
    ep_reader *reader = *created = calloc(1, sizeof *reader);
    if (!reader)
        return ep_fail(err, "out of memory while opening the genotypes");
    if (input->path_count < 1)
        return ep_wrong_call(err, "no genotype file was given");
    reader->input = *input;
    reader->parts = ep_alloc(&reader->pool, input->path_count, sizeof *reader->parts);
    reader->part_markers = ep_alloc(&reader->pool, input->path_count, sizeof(int64_t));
    if (ep_pool_check(&reader->pool, err))
        return 1;
    while (reader->part_count < input->path_count) {
        ep_part *part = &reader->parts[reader->part_count];
        *part = (ep_part){.input = &reader->input,
                          .catalog = markers,
                          .tallies = reader->tallies,
                          .setup = &reader->setup,
                          .number = reader->part_count,
                          .markers = -1,
                          .descriptor = -1};
        if (ep_part_locate(part, input->paths[reader->part_count++], err))
            return 1;
        if (part->format != reader->parts->format)
            return ep_fail(err, "%s is %s, but %s is %s. Give all inputs in one format", part->path,
                           part->format->name, reader->parts->path, reader->parts->format->name);
        for (const ep_part *earlier = reader->parts; earlier < part; earlier++)
            if (earlier->found->st_dev == part->found->st_dev &&
                earlier->found->st_ino == part->found->st_ino)
                return ep_wrong_call(err, "%s is given twice. Give each input once", part->path);
    }
    return 0;
}

static int describe_part(ep_reader *reader, ep_part *part, ep_samples *samples, ep_error *err) {
    samples->path =
        ep_format(&samples->pool, "%s", part->sample_path ? part->sample_path : part->path);
    move_to(reader, part);
    if (ep_pool_check(&samples->pool, err) || part->format->describe(part, samples, err))
        return 1;
    part->samples = samples->count;
    if (samples->count == 0)
        return ep_fail(err, "%s has no samples, so there are no genotypes to analyse",
                       samples->path);
    int failed = part->format->open && part->format->open(part, err);
    part->described = true;
    return failed;
}

static void set_shape(ep_reader *reader) {
    const ep_part *first = reader->parts;
    ep_reader_shape *shape = &reader->shape;
    *shape = (ep_reader_shape){.samples = first->samples, .seekable = true, .kind = shape->kind};
    snprintf(shape->format, sizeof shape->format, "%s",
             first->variant ? first->variant : first->format->name);
    for (int p = 0; p < reader->part_count; p++) {
        int64_t markers = reader->part_markers[p] = reader->parts[p].markers;
        shape->markers = markers < 0 || shape->markers < 0 ? -1 : shape->markers + markers;
        shape->seekable &= reader->parts[p].seekable;
        shape->kind = (ep_record_kind)ep_max(shape->kind, reader->parts[p].kind);
        shape->may_widen |= reader->parts[p].may_widen;
    }
    shape->may_widen &= shape->kind == EP_CALLS;
}

static bool same_site(ep_marker a, ep_marker b) {
    return a.position > 0 && a.position == b.position && strcmp(a.chromosome, b.chromosome) == 0 &&
           strcmp(a.id, b.id) == 0 && strcmp(a.counted, b.counted) == 0 &&
           strcmp(a.other, b.other) == 0;
}

/* A pattern easily catches both chr1.vcf.gz and a copy of it, whose markers would count twice. */
static int check_parts_differ(const ep_reader *reader, ep_error *err) {
    const ep_part *parts = reader->parts;
    const ep_markers *markers = parts->catalog;
    for (int64_t p = 0, start = 0; p < reader->part_count; start += parts[p++].markers)
        for (int64_t q = 0, earlier = 0; parts[p].markers > 0 && q < p;
             earlier += parts[q++].markers)
            if (parts[q].markers > 0 &&
                same_site(ep_markers_at(markers, earlier), ep_markers_at(markers, start)))
                return ep_fail(err,
                               "%s and %s both start with the marker at %.100s:%lld. Give inputs "
                               "that hold different markers",
                               parts[q].path, parts[p].path,
                               ep_markers_at(markers, start).chromosome,
                               (long long)markers->position[start]);
    return 0;
}

/* Once their number is known. */
static int check_markers(const ep_reader *reader, ep_error *err) {
    if (reader->shape.markers != 0)
        return reader->shape.markers > 0 && reader->parts->catalog &&
               check_parts_differ(reader, err);
    const ep_part *part = reader->parts;
    const char *path = part->marker_path ? part->marker_path : part->path;
    ep_error_set(err, EP_FAILED, "%s has no markers", path);
    if (reader->tallies[EP_TALLY_NO_CALLS] > 0)
        ep_error_add(err, " with genotypes: its sites lack the field that is read. --calls GT, DS "
                          "or PL chooses it");
    else if (reader->tallies[EP_TALLY_FAILED_FILTER] > 0)
        ep_error_add(err, " that passed its FILTERs. --keep-filtered uses the others");
    return 1;
}

/* After the last site. Where files that list only variants have been merged, a sample is missing
 * wherever it is 0/0, and the axes would follow how much each has lost. */
static int check_calls(const ep_reader *reader, ep_error *err) {
    enum { TELLING = 100, CALLS_A_MISSING = 20 };
    const int64_t *tally = reader->tallies;
    int64_t zeros = tally[EP_TALLY_REFERENCE_CALLS], calls = zeros + tally[EP_TALLY_VARIANT_CALLS];
    if (reader->input.calls == EP_FIELD_DS && tally[EP_TALLY_DOSAGE_SITES] == 0)
        return ep_fail(err, "%s has no site with DS or GP, which --calls DS asks for",
                       reader->parts->path);
    if (calls < TELLING || TELLING * zeros >= calls ||
        CALLS_A_MISSING * tally[EP_TALLY_MISSING_CALLS] < calls)
        return 0;
    return ep_fail(
        err,
        "%s: %s of its %s calls at sites that vary are 0/0, and %s more are missing, so "
        "it lists only variants. Call the samples jointly, or merge their gVCFs. If every "
        "site was well covered in all of them, bcftools merge --missing-to-ref will do",
        reader->parts->path, ep_count_text(zeros).text, ep_count_text(calls).text,
        ep_count_text(tally[EP_TALLY_MISSING_CALLS]).text);
}

/* Fails if --calls asks for what the input cannot give, or only some parts are likelihoods. */
static int check_kind(const ep_reader *reader, const ep_part *part, ep_error *err) {
    const ep_part *first = reader->parts;
    ep_call_field asked = reader->input.calls;
    if (asked != EP_FIELD_AUTO && part->format != &ep_vcf_format &&
        (asked == EP_FIELD_PL ? part->kind != EP_LIKELIHOODS
                              : part->kind > (asked == EP_FIELD_GT ? EP_CALLS : EP_DOSAGES)))
        return ep_wrong_call(err, "--calls chooses a field of a VCF or BCF, and %s is %s",
                             part->path, part->format->name);
    return (part->kind == EP_LIKELIHOODS) != (first->kind == EP_LIKELIHOODS) &&
           ep_fail(err,
                   "only one of %s and %s has calls or dosages. --calls PL reads the likelihoods "
                   "of both",
                   first->path, part->path);
}

static int describe_parts(ep_reader *reader, ep_samples *samples, ep_error *err) {
    if (describe_part(reader, reader->parts, samples, err) ||
        ep_samples_check_distinct(samples, err) || check_kind(reader, reader->parts, err))
        return 1;
    for (int p = 1; p < reader->part_count; p++) {
        EP_CLEANUP(ep_samples_free) ep_samples others = {0};
        if (describe_part(reader, &reader->parts[p], &others, err) ||
            ep_samples_check_same(samples, &others, err) ||
            check_kind(reader, &reader->parts[p], err))
            return 1;
    }
    set_shape(reader);
    return check_markers(reader, err);
}

int ep_reader_open(ep_reader **reader, const ep_input *input, ep_samples *samples,
                   ep_markers *markers, ep_error *err) {
    if (!create(reader, input, markers, err) && !describe_parts(*reader, samples, err))
        return 0;
    ep_reader_close(reader);
    return 1;
}

int ep_reader_join(ep_reader **reader, const ep_input *input, int64_t samples,
                   const int64_t *part_markers, ep_error *err) {
    if (create(reader, input, NULL, err)) {
        ep_reader_close(reader);
        return 1;
    }
    for (int p = 0; p < input->path_count; p++) {
        ep_part *part = &(*reader)->parts[p];
        part->samples = samples;
        part->markers = part_markers ? part_markers[p] : -1;
        part->seekable = part_markers;
    }
    set_shape(*reader);
    return 0;
}

ep_reader_shape ep_reader_get_shape(const ep_reader *reader) {
    return reader->shape;
}

const int64_t *ep_reader_part_markers(const ep_reader *reader) {
    return reader->part_markers;
}

void ep_reader_set_helpers(ep_reader *reader, ep_helpers *helpers) {
    reader->setup.helpers = helpers;
}

ep_wanted_sites *ep_reader_wanted(ep_reader *reader) {
    return &reader->setup.wanted;
}

int64_t ep_reader_block_markers(const ep_reader *reader) {
    return reader->tallies[EP_TALLY_IN_BLOCKS];
}

/* A path such as /dev/stdin is another file on each rank. */
int64_t ep_reader_serve(ep_reader *reader, const ep_order *order, const void **reply) {
    ep_part *part = reader ? &reader->parts[order->part] : NULL;
    ep_error unused;
    bool able = part && !part->piped && part->format->read == ep_stream_read &&
                part->found->st_size == order->file_size && !open_part(reader, part, &unused);
    return able ? ep_stream_serve(part, order, reply) : 0;
}

void ep_reader_widen(ep_reader *reader) {
    reader->shape.kind = EP_DOSAGES;
    reader->shape.may_widen = false;
}

/* Appends a part's records to the *got that are there, and brings all to one kind. */
static int read_part(ep_reader *reader, ep_part *part, int64_t first, int64_t count,
                     uint8_t *records, int64_t *got, ep_error *err) {
    int64_t samples = reader->shape.samples;
    uint8_t *own = records + *got * ep_record_bytes(reader->shape.kind, samples);
    part->checked = false;
    if (open_part(reader, part, err) || part->format->read(part, first, count, own, err))
        return ep_part_check_unchanged(part, err) | 1; /* the better explanation, if it holds */
    count = part->markers < 0 ? count : ep_min(count, part->markers - first);
    if (part->kind < reader->shape.kind) {
        ep_records_widen(own, count, samples);
    } else if (part->kind > reader->shape.kind) {
        memmove(records + *got * samples, own, count * samples);
        ep_records_widen(records, *got, samples);
        ep_reader_widen(reader);
    }
    *got += count;
    return 0;
}

int ep_reader_read(ep_reader *reader, int64_t first, int64_t count, uint8_t *records, int64_t *got,
                   ep_error *err) {
    int64_t part_start = 0;
    *got = 0;
    for (ep_part *part = reader->parts; part < reader->parts + reader->part_count; part++) {
        int64_t from = first + *got - part_start, wanted = count - *got;
        if (part->markers >= 0)
            wanted = ep_min(wanted, part->markers - from);
        if (wanted > 0 && read_part(reader, part, from, wanted, records, got, err))
            return 1;
        if (*got == count)
            return 0;
        part_start += part->markers;
    }
    set_shape(reader);
    return check_markers(reader, err) || check_calls(reader, err);
}

int ep_reader_check_unchanged(ep_reader *reader, ep_error *err) {
    for (ep_part *part = reader->parts; part < reader->parts + reader->part_count; part++) {
        if (!part->checked && ep_part_check_unchanged(part, err))
            return 1;
        part->checked = true;
    }
    return 0;
}

int64_t *ep_reader_tallies(ep_reader *reader) {
    return reader->tallies;
}

void ep_reader_note(const ep_reader *reader, ep_log *log) {
    static const struct {
        const char *what, *rule;
    } NOTES[EP_TALLY_KINDS] = {
        [EP_TALLY_MULTIALLELIC] = {"Multi-allelic sites", "Their ALT alleles count as one."},
        [EP_TALLY_FAILED_FILTER] = {"Sites with a failed FILTER",
                                    "They were left out; --keep-filtered keeps them."},
        [EP_TALLY_NO_CALLS] = {"Sites without the field that is read", "They were left out."},
        [EP_TALLY_NO_READS] = {"Calls with DP=0", "They count as missing."},
        [EP_TALLY_DOSAGE_SITES] = {"Sites read from DS or GP", "They count as dosages."},
        [EP_TALLY_IN_BLOCKS] = {"Markers within the blocks of a gVCF",
                                "They have the block's call."},
        [EP_TALLY_HAPLOID] = {"Haploid calls", "They count as homozygous."},
        [EP_TALLY_POLYPLOID] = {"Calls with a ploidy above 2",
                                "They count as their share of ALT alleles."},
        [EP_TALLY_HALF_CALLED] = {"Partly missing calls, such as 0/.", "They count as missing."},
        [EP_TALLY_CHANGED_IDS] = {".ind or .snp files whose IDs fail the .geno's checksum",
                                  "That is harmless if IDs were renamed. If lines were reordered, "
                                  "names and genotypes no longer match."},
        [EP_TALLY_IGNORED_SAMPLES] = {"Samples labelled Ignore", "They were left out."},
    };
    for (int t = 0; t < EP_TALLY_KINDS; t++)
        if (reader->tallies[t] > 0 && NOTES[t].what)
            ep_log_note(log, "%s: %s. %s", NOTES[t].what, ep_count_text(reader->tallies[t]).text,
                        NOTES[t].rule);
}

void ep_reader_close(ep_reader **reader) {
    if (!*reader)
        return;
    for (int p = 0; p < (*reader)->part_count; p++) {
        close_part(&(*reader)->parts[p]);
        ep_omitted_free(&(*reader)->parts[p].omitted);
        ep_pool_free(&(*reader)->parts[p].lasting);
    }
    ep_wanted_free(&(*reader)->setup.wanted);
    ep_pool_free(&(*reader)->pool);
    free(*reader);
    *reader = NULL;
}
