/* A text matrix, PLINK's .raw and .traw included: which way round it is, and its names. */
#include "base/sizes.h"
#include "format/genotypes/text_grid.h"
#include "format/tables/sheet.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    ep_part *part;
    const char *sample_list, *marker_list; /* files of names, or NULL */
    ep_text_grid grid;
    ep_samples listed_samples;
    ep_markers listed_markers;
    ep_sheet labels;
    ep_pool pool;
} text_matrix;

static void free_matrix(text_matrix *matrix) {
    ep_text_grid_free(&matrix->grid);
    ep_samples_free(&matrix->listed_samples);
    ep_markers_free(&matrix->listed_markers);
    ep_sheet_free(&matrix->labels);
    ep_pool_free(&matrix->pool);
}

/* A pipe can be read only once, and the groups need it. */
static int read_labels(text_matrix *matrix, ep_error *err) {
    const ep_input *input = matrix->part->input;
    struct stat status;
    return input->labels && stat(input->labels, &status) == 0 && S_ISREG(status.st_mode) &&
           (ep_sheet_read(&matrix->labels, input->labels, err) ||
            ep_names_index(&matrix->labels.cells, err));
}

static const ep_names *row_names(const ep_text_grid *grid) {
    for (int kind = EP_LEAD_SAMPLE; kind < EP_LEAD_NAME; kind++)
        if (grid->lead[kind].count > 0)
            return &grid->lead[kind];
    return &grid->lead[EP_LEAD_NAME];
}

/* Whether most of the names are IDs of dbSNP or like snp12; or, with `labels`, are among those. */
static bool mostly(const ep_names *names, const ep_names *labels) {
    int64_t count = 0;
    for (int64_t k = 0; k < names->count; k++) {
        const char *name = names->at[k];
        size_t prefix = strncasecmp(name, "rs", 2) == 0    ? 2
                        : strncasecmp(name, "snp", 3) == 0 ? 3
                                                           : 0;
        count += labels ? !ep_cell_is_number(name) && ep_names_find(labels, name) >= 0
                        : prefix > 0 && name[prefix] && !isalpha((unsigned char)name[prefix]);
    }
    return 2 * count > names->count;
}

/* All that tells which way round the matrix is must agree. */
static int find_orientation(const text_matrix *matrix, ep_matrix_rows *rows, ep_error *err) {
    const ep_text_grid *grid = &matrix->grid;
    const ep_names *lead = grid->lead, *down = row_names(grid), *across = &grid->headings;
    const ep_names *labels = &matrix->labels.cells;
    int64_t lines = grid->calls.count, columns = grid->calls.columns;
    int64_t samples = matrix->listed_samples.count, markers = matrix->listed_markers.count;
    bool of_samples = lead[EP_LEAD_FID].count + lead[EP_LEAD_SAMPLE].count > 0 ||
                      matrix->part->sample_path || mostly(down, labels) || mostly(across, NULL) ||
                      (lines != columns && (samples == lines || markers == columns));
    bool of_markers = lead[EP_LEAD_MARKER].count + lead[EP_LEAD_POSITION].count > 0 ||
                      mostly(across, labels) || mostly(down, NULL) ||
                      (lines != columns && (samples == columns || markers == lines));
    of_markers |= !of_samples && grid->run_together && down->count == 0; /* EIGENSTRAT */
    *rows = matrix->part->input->matrix_rows;
    if (*rows == EP_ROWS_AUTO && of_samples != of_markers)
        *rows = of_samples ? EP_ROWS_SAMPLES : EP_ROWS_MARKERS;
    return *rows == EP_ROWS_AUTO &&
           ep_fail(err,
                   "%s has %s lines of %s genotypes, and a line may be a sample or a marker. Add "
                   "--matrix-rows samples or --matrix-rows markers",
                   matrix->part->path, ep_count_text(lines).text, ep_count_text(columns).text);
}

/* The first heading without a digit where nine in ten have one, as `smoker` among rs numbers. */
static const char *odd_heading(const ep_names *headings) {
    const char *odd = NULL;
    int64_t count = 0;
    for (int64_t k = headings->count - 1; k >= 0; k--)
        if (!strpbrk(headings->at[k], "0123456789") && ++count)
            odd = headings->at[k];
    return count <= ep_max(1, headings->count / 10) && headings->count > 2 ? odd : NULL;
}

/* What PLINK and vcftools export is never in doubt. */
static int check_coding(const text_matrix *matrix, bool sample_rows, ep_error *err) {
    const ep_text_grid *grid = &matrix->grid;
    const char *path = matrix->part->path, *odd = sample_rows ? odd_heading(&grid->headings) : NULL;
    if (matrix->part->input->coding || matrix->part->sample_path ||
        grid->lead[EP_LEAD_COUNTED].count > 0 ||
        (grid->lead[EP_LEAD_FID].count > 0 && grid->lead[EP_LEAD_PHENOTYPE].count > 0))
        return 0;
    if (row_names(grid)->count > 0 && strstr(row_names(grid)->at[0], "|F|"))
        return ep_fail(err,
                       "%s has DArT's marker IDs. Add --coding dart if it has DArT's scores, or "
                       "--coding 0..2 if the numbers count an allele",
                       path);
    if (!grid->has_low || !grid->has_high)
        return ep_fail(err,
                       "%s has no genotype %s 1, so its coding is in doubt. Add --coding 0..2 if "
                       "the numbers count an allele in diploids, or %s",
                       path, grid->has_low ? "above" : "below",
                       grid->has_low
                           ? "--coding 0..1 for haploids and for 0, 0.5 and 1, or --coding "
                             "-1..1 for -1, 0 and 1"
                           : "--coding 1..2 for haploids, or --coding structure for "
                             "STRUCTURE's alleles");
    return odd &&
           ep_fail(err,
                   "%s has a column '%.80s' that is not named like its markers. Remove it or "
                   "head it 'trait'; or, if it is a marker, add --coding 0..2",
                   path, odd);
}

static const char *entry(const ep_names *names, int64_t k) {
    return names->count > 0 ? names->at[k] : NULL;
}

/* A .traw joins FID and IID with an underscore. They are parted only where the place is certain. */
static int add_joined_name(text_matrix *matrix, ep_samples *samples, const char *name,
                           ep_error *err) {
    size_t half = strlen(name) / 2;
    const char *joint = strchr(name, '_');
    if (name[half] == '_' && strlen(name) % 2 && strncmp(name, name + half + 1, half) == 0)
        joint = name + half;
    else if (joint != strrchr(name, '_') && strncmp(name, "0_", 2) != 0)
        joint = NULL;
    if (!joint)
        return ep_samples_add(samples, NULL, name, err);
    const char *fid = ep_format(&matrix->pool, "%.*s", ep_int(joint - name), name);
    return ep_pool_check(&matrix->pool, err) || ep_samples_add(samples, fid, joint + 1, err);
}

static int name_samples(text_matrix *matrix, bool in_rows, ep_samples *samples, ep_error *err) {
    ep_part *part = matrix->part;
    const ep_text_grid *grid = &matrix->grid;
    const ep_samples *listed = &matrix->listed_samples;
    const ep_names *own = in_rows ? row_names(grid) : &grid->headings;
    int64_t count = in_rows ? grid->calls.count : grid->calls.columns;
    bool use_list = matrix->sample_list;
    if (use_list &&
        ep_part_check_count(part, count, listed->count, "samples", matrix->sample_list, err))
        return 1;
    for (int64_t i = 0; i < count; i++) {
        char number[24];
        snprintf(number, sizeof number, "%lld", (long long)i + 1);
        const char *iid = use_list ? listed->iid.at[i] : own->count > 0 ? own->at[i] : number;
        const char *fid = use_list  ? listed->fid.at[i]
                          : in_rows ? entry(&grid->lead[EP_LEAD_FID], i)
                                    : NULL;
        bool joined = !use_list && !in_rows && grid->lead[EP_LEAD_COUNTED].count > 0;
        if (joined ? add_joined_name(matrix, samples, iid, err)
                   : ep_samples_add(samples, fid, iid, err))
            return 1;
    }
    return 0;
}

/* A .raw heads a column ID_A or ID_A(/G), where A is counted. Cuts `name` into its pieces. */
static int read_raw_heading(const ep_part *part, char *name, ep_marker *marker, ep_error *err) {
    char *other = strstr(name, "(/");
    if (other) {
        *other = 0;
        marker->other = strsep(&(char *){other + 2}, ")");
    }
    char *counted = strrchr(name, '_');
    if (counted && strcmp(counted, "_HET") == 0)
        return ep_fail(err,
                       "%s has dominance columns such as %.100s. Export it with A instead of AD",
                       part->path, name);
    if (counted) {
        *counted = 0;
        marker->counted = counted + 1;
    }
    marker->id = name;
    return 0;
}

static int read_marker_row(const text_matrix *matrix, int64_t j, ep_marker *marker, ep_error *err) {
    const ep_names *lead = matrix->grid.lead;
    const char *position = entry(&lead[EP_LEAD_POSITION], j);
    bool traw = lead[EP_LEAD_COUNTED].count > 0;
    marker->chromosome = entry(&lead[EP_LEAD_CHROMOSOME], j);
    marker->counted = entry(&lead[traw ? EP_LEAD_COUNTED : EP_LEAD_ALT], j);
    marker->other = entry(&lead[traw ? EP_LEAD_ALT : EP_LEAD_REF], j);
    return position && !ep_position_parse(position, &marker->position) &&
           !ep_cell_is_missing(position) &&
           ep_fail(err, "%s: the position '%.40s' of marker %lld is not a whole number",
                   matrix->part->path, position, (long long)j + 1);
}

/* The matrix knows best which allele it counts. */
static ep_marker completed(ep_marker listed, ep_marker own) {
    if (own.chromosome) {
        listed.chromosome = own.chromosome;
        listed.position = own.position;
    }
    if (own.counted && strcmp(own.counted, listed.counted) != 0) {
        bool swapped = strcmp(own.counted, listed.other) == 0;
        listed.other = swapped ? listed.counted : own.other;
        listed.counted = own.counted;
    }
    return listed;
}

static int name_markers(text_matrix *matrix, bool in_rows, ep_error *err) {
    ep_part *part = matrix->part;
    const ep_markers *listed = &matrix->listed_markers;
    const ep_names *own = in_rows ? row_names(&matrix->grid) : &matrix->grid.headings;
    bool raw = !in_rows && matrix->grid.lead[EP_LEAD_PHENOTYPE].count > 0;
    if (matrix->marker_list && ep_part_check_count(part, part->markers, listed->count, "markers",
                                                   matrix->marker_list, err))
        return 1;
    for (int64_t j = 0; j < part->markers; j++) {
        char *name = own->count > 0
                         ? ep_format(&matrix->pool, "%s", own->at[j])
                         : ep_format(&matrix->pool, "%lld", (long long)part->catalog->count + 1);
        ep_marker marker = {.id = name};
        if (ep_pool_check(&matrix->pool, err) ||
            (raw && read_raw_heading(part, name, &marker, err)) ||
            (in_rows && read_marker_row(matrix, j, &marker, err)))
            return 1;
        if (listed->count > 0)
            marker = completed(ep_markers_at(listed, j), marker);
        if (ep_markers_add(part->catalog, marker, err))
            return 1;
        ep_release(&matrix->pool, name);
    }
    return 0;
}

int ep_text_matrix_read(ep_part *part, ep_coding coding, ep_samples *samples, ep_error *err) {
    const ep_input *input = part->input;
    EP_CLEANUP(free_matrix)
    text_matrix matrix = {
        .part = part,
        .sample_list = input->sample_names ? input->sample_names : part->sample_path,
        .marker_list = input->marker_names ? input->marker_names : part->marker_path};
    ep_text_grid *grid = &matrix.grid;
    ep_matrix_rows rows;
    if ((matrix.sample_list &&
         ep_sample_names_read(matrix.sample_list, &matrix.listed_samples, err)) ||
        (matrix.marker_list &&
         ep_marker_names_read(matrix.marker_list, &matrix.listed_markers, err)) ||
        read_labels(&matrix, err) ||
        ep_text_grid_read(grid, part->path, coding, part->sample_path != NULL, err) ||
        find_orientation(&matrix, &rows, err))
        return 1;
    bool sample_rows = rows == EP_ROWS_SAMPLES;
    part->variant = sample_rows ? "text matrix, a sample a line" : "text matrix, a marker a line";
    return check_coding(&matrix, sample_rows, err) ||
           ep_call_rows_load(&grid->calls, rows, part, err) ||
           name_samples(&matrix, sample_rows, samples, err) ||
           name_markers(&matrix, !sample_rows, err);
}
