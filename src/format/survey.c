#include "format/survey.h"

#include "base/sizes.h"
#include "format/genotypes/part.h"
#include "format/lines.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

/* A list that grows by doubling holds up to twice its entries, and three times while it moves. */
static const double GROWN = 2, GROWING = 3;
/* Bytes in lists: a sample's three names, a marker's three with its place, and a name in an index.
 */
static const double SAMPLE_BYTES = 24, MARKER_BYTES = 36, INDEXED_BYTES = 20;
static const double USUAL_NAME_BYTES = 18;
/* A row of a table, with what matches it to a sample; and the buffers of an open file. */
static const double ROW_BYTES = 200, FILE_BYTES = 2 << 20;
/* The columns of a line that can hold names. */
enum { NAME_COLUMNS = 6, LINES_PER_CHECK = 1024, RECORD_BYTES_AT_ONCE = 1 << 20 };

/* Labels stand among a table's first columns, and repeat. A column of more texts holds none. */
enum { LABEL_COLUMNS = 12, MOST_LABELS = 5000 };

typedef struct {
    ep_names of_column[LABEL_COLUMNS];
} labels;

static void labels_free(labels *self) {
    for (int c = 0; c < LABEL_COLUMNS; c++)
        ep_names_free(&self->of_column[c]);
}

/* Cuts up the line. */
static bool add_labels(labels *self, char *line) {
    const char *separators = strchr(line, '\t') ? "\t" : strchr(line, ',') ? ",;" : " ;";
    ep_error cause;
    int64_t number;
    for (int c = 0; c < LABEL_COLUMNS && line; c++) {
        const char *cell = strsep(&line, separators);
        ep_names *seen = &self->of_column[c];
        if (seen->count <= MOST_LABELS && ep_names_intern(seen, cell, &number, &cause))
            return false;
    }
    return true;
}

typedef struct {
    int64_t lines, records;  /* all lines, and those that do not start with # */
    int64_t contigs;         /* how often the first cell changes */
    int64_t widest, longest; /* a line's cells and bytes */
    double cells, bytes, name_bytes;
} text_count;

static bool is_regular(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static void count_line(text_count *count, const ep_lines *lines, char previous[NAME_MAX]) {
    const char *text = lines->text;
    int64_t cells = 1, columns = 1, name_bytes = 1;
    for (const char *at = text; *at; at++) {
        bool blank = *at == '\t' || *at == ' ';
        cells += blank || *at == ',' || *at == ';';
        columns += blank && at[1] != ' ';
        name_bytes += columns <= NAME_COLUMNS;
    }
    count->lines++;
    count->cells += (double)cells;
    count->bytes += (double)lines->length + 1;
    count->widest = ep_max(count->widest, cells);
    count->longest = ep_max(count->longest, (int64_t)lines->length);
    if (text[0] == '#')
        return;
    count->records++;
    count->name_bytes += (double)name_bytes;
    size_t first = strcspn(text, "\t ");
    if (first >= NAME_MAX || strncmp(previous, text, first) != 0 || previous[first]) {
        count->contigs++;
        snprintf(previous, NAME_MAX, "%.*s", (int)first, text);
    }
}

/* `seen` may be NULL. */
static bool count_text(const ep_survey *survey, const char *path, text_count *count, labels *seen) {
    EP_SCOPED_LINES ep_lines lines = {0};
    ep_error cause;
    char previous[NAME_MAX] = "";
    *count = (text_count){0};
    if (!is_regular(path) || ep_lines_open(&lines, path, &cause))
        return false;
    while (!ep_lines_next(&lines, &cause)) {
        if (!lines.text)
            return true;
        count_line(count, &lines, previous);
        if ((seen && !add_labels(seen, lines.text)) ||
            (count->lines % LINES_PER_CHECK == 0 && ep_now() > survey->deadline))
            break;
    }
    return false;
}

/* The longest line, and a pointer for each of its bytes. */
static void pass_through(ep_survey *survey, const text_count *count, double bytes) {
    double line = GROWING * (1 + sizeof(char *)) * (double)count->longest;
    survey->passing = fmax(survey->passing, FILE_BYTES + line + bytes);
}

bool ep_survey_table(ep_survey *survey, const char *path) {
    text_count count;
    EP_CLEANUP(labels_free) labels seen = {0};
    if (!count_text(survey, path, &count, &seen))
        return false;
    for (const ep_names *texts = seen.of_column; texts < seen.of_column + LABEL_COLUMNS; texts++)
        if (texts->count <= ep_min(MOST_LABELS, count.lines / 2 + 1))
            survey->groups = ep_max(survey->groups, texts->count);
    survey->columns = ep_max(survey->columns, count.widest);
    survey->rows = ep_max(survey->rows, count.lines);
    pass_through(survey, &count,
                 2 * count.bytes + (GROWING * sizeof(char *) + INDEXED_BYTES) * count.cells +
                     ROW_BYTES * (double)count.lines);
    return true;
}

double ep_catalog_bytes(int64_t samples, int64_t markers) {
    return (GROWN * SAMPLE_BYTES + USUAL_NAME_BYTES) * (double)samples +
           (GROWN * MARKER_BYTES + USUAL_NAME_BYTES) * (double)markers;
}

/* A reader may keep a second copy of the names, and makes a third to see that they differ. */
static void add_samples(ep_survey *survey, int64_t samples, double name_bytes) {
    double bytes = (double)samples * GROWING * (SAMPLE_BYTES + INDEXED_BYTES) + 3 * name_bytes;
    survey->kept += survey->samples == 0 ? bytes : 0;
    survey->passing = fmax(survey->passing, bytes);
    survey->samples = ep_max(survey->samples, samples);
}

static void add_markers(ep_survey *survey, int64_t markers, int64_t contigs, double name_bytes) {
    survey->markers += markers;
    survey->contigs += contigs;
    survey->kept +=
        GROWN * (MARKER_BYTES * (double)markers + INDEXED_BYTES * (double)contigs) + name_bytes;
}

/* Calls in text are read whole, into a growing list and then into records of so many bytes. */
static void add_text_calls(ep_survey *survey, const text_count *count, double bytes) {
    survey->streamed = true;
    survey->kept += bytes;
    pass_through(survey, count, GROWING * bytes);
}

static bool survey_fileset(ep_survey *survey, const ep_part *part) {
    text_count samples, markers, calls;
    if (!count_text(survey, part->sample_path, &samples, NULL) ||
        !count_text(survey, part->marker_path, &markers, NULL))
        return false;
    add_samples(survey, samples.records, samples.name_bytes);
    add_markers(survey, markers.records, markers.contigs, markers.name_bytes);
    pass_through(survey, &markers, 0);
    if (part->format == &ep_bed_format || part->format == &ep_pgen_format)
        return true;
    if (count_text(survey, part->path, &calls, NULL))
        add_text_calls(survey, &calls, (double)samples.records * (double)markers.records / 4);
    return ep_now() < survey->deadline;
}

static void survey_matrix(ep_survey *survey, const text_count *count) {
    int64_t columns = count->widest > NAME_COLUMNS ? count->widest : count->longest;
    double name_bytes = count->name_bytes + (double)count->longest;
    add_samples(survey, count->lines + columns, name_bytes);
    survey->samples = count->lines;
    survey->either_way = true;
    add_markers(survey, columns, 1, name_bytes);
    survey->kept += GROWN * MARKER_BYTES * (double)count->lines;
    /* One fraction makes each call take a byte. */
    add_text_calls(survey, count, (double)count->lines * (double)columns);
}

/* A binary stream, such as a BCF. The list of markers is emptied after every read. */
static bool survey_records(ep_survey *survey, const ep_input *input) {
    EP_CLEANUP(ep_samples_free) ep_samples samples = {0};
    EP_CLEANUP(ep_markers_free) ep_markers markers = {0};
    EP_CLEANUP(ep_reader_close) ep_reader *reader = NULL;
    EP_SCOPED ep_pool scratch = {0};
    ep_error cause;
    int64_t before = ep_memory_held();
    if (ep_reader_open(&reader, input, &samples, &markers, &cause))
        return false;
    add_samples(survey, samples.count, (double)(ep_memory_held() - before));
    /* No kind of record takes more for a sample. */
    int64_t size = samples.count * (int64_t)sizeof(double);
    int64_t most = ep_max(1, RECORD_BYTES_AT_ONCE / size), got = most;
    uint8_t *records = ep_alloc(&scratch, most, (size_t)size);
    for (int64_t first = 0; got == most; first += got) {
        if (!records || ep_now() > survey->deadline ||
            ep_reader_read(reader, first, most, records, &got, &cause))
            return false;
        double name_bytes = 0;
        for (int64_t j = 0; j < markers.count; j++) {
            ep_marker at = ep_markers_at(&markers, j);
            name_bytes += (double)(strlen(at.chromosome) + strlen(at.id) + strlen(at.counted) +
                                   strlen(at.other) + 4);
        }
        add_markers(survey, markers.count, markers.chromosomes.count, name_bytes);
        ep_markers_free(&markers);
    }
    return true;
}

static bool survey_part(ep_survey *survey, const ep_part *part, const ep_input *alone) {
    text_count count;
    if (part->sample_path && part->marker_path)
        return survey_fileset(survey, part);
    survey->streamed = true;
    bool by_lines = part->format == &ep_vcf_format || part->format == &ep_text_matrix_format;
    if (!by_lines || !count_text(survey, part->path, &count, NULL))
        return is_regular(part->path) && survey_records(survey, alone);
    if (part->format != &ep_vcf_format) {
        survey_matrix(survey, &count);
        return true;
    }
    add_samples(survey, count.widest, (double)count.longest);
    add_markers(survey, count.records, count.contigs, count.name_bytes);
    pass_through(survey, &count, 0);
    return true;
}

bool ep_survey_genotypes(ep_survey *survey, const ep_input *input) {
    bool counted = true;
    for (int p = 0; counted && p < input->path_count; p++) {
        ep_input alone = *input;
        alone.paths += p;
        alone.path_count = 1;
        ep_part part = {.input = &alone};
        ep_error cause;
        counted =
            !ep_part_locate(&part, alone.paths[0], &cause) && survey_part(survey, &part, &alone);
        ep_pool_free(&part.lasting);
    }
    survey->passing += (GROWING - GROWN) * sizeof(char *) * (double)survey->markers;
    return counted;
}
