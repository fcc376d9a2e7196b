/* A text matrix, PLINK's .raw and .traw included: which way round it is, and its names. */
#include "base/sizes.h"
#include "format/genotypes/text_grid.h"
#include "format/tables/sheet.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

enum { SAMPLE_ROWS = 1 << EP_ROWS_SAMPLES, MARKER_ROWS = 1 << EP_ROWS_MARKERS, HEADER_SEARCH = 3 };

typedef struct {
    ep_part *part;
    const char *sample_list, *marker_list; /* files of names, or NULL */
    ep_text_grid grid;
    ep_samples listed_samples; /* from --sample-names, or else from the labels */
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

/* The column that a heading names, or else the first whose cells all differ. Sets sheet->body. */
static int find_names(ep_sheet *sheet, ep_lead kind, int64_t *column, ep_error *err) {
    const ep_lead kinds[] = {kind, EP_LEAD_NAME};
    for (int k = 0; k < EP_COUNT(kinds); k++)
        for (int64_t row = 0; row < ep_min(HEADER_SEARCH, sheet->rows); row++)
            for (*column = 0; *column < sheet->columns; ++*column)
                if (ep_word_rank(ep_sheet_cell(sheet, row, *column), ep_lead_words[kinds[k]]) >= 0)
                    return ep_sheet_set_header(sheet, row, 0, err);
    *column = 0;
    return 0;
}

static int samples_from_sheet(ep_sheet *sheet, ep_samples *samples, ep_error *err) {
    int64_t column;
    if (find_names(sheet, EP_LEAD_SAMPLE, &column, err))
        return 1;
    int64_t fid = ep_sheet_column(sheet, ep_lead_words[EP_LEAD_FID]);
    for (int64_t row = sheet->body; row < sheet->rows; row++)
        if (ep_samples_add(samples, ep_sheet_cell(sheet, row, fid),
                           ep_sheet_cell(sheet, row, column), err))
            return 1;
    return 0;
}

static int read_sample_names(const char *path, ep_samples *samples, ep_error *err) {
    if (ep_has_extension(path, ".fam") || ep_has_extension(path, ".psam"))
        return ep_fam_read(path, samples, err);
    if (ep_has_extension(path, ".ind"))
        return ep_ind_read(path, samples, NULL, err);
    EP_SHEET sheet = {0};
    return ep_sheet_read(&sheet, path, err) || samples_from_sheet(&sheet, samples, err);
}

static int read_marker_names(const char *path, ep_markers *markers, ep_error *err) {
    if (ep_has_extension(path, ".snp"))
        return ep_snp_read(path, markers, err);
    if (ep_has_extension(path, ".pos"))
        return ep_positions_read(path, markers, err);
    if (ep_has_extension(path, ".bim") || ep_has_extension(path, ".map") ||
        ep_has_extension(path, ".pvar"))
        return ep_bim_read(path, markers, NULL, err);
    EP_SHEET sheet = {0};
    int64_t column;
    if (ep_sheet_read(&sheet, path, err) || find_names(&sheet, EP_LEAD_MARKER, &column, err))
        return 1;
    for (int64_t row = sheet.body; row < sheet.rows; row++)
        if (ep_markers_add(markers, (ep_marker){.id = ep_sheet_cell(&sheet, row, column)}, err))
            return 1;
    return 0;
}

/* A pipe can be read only once, and the groups need it. */
static int read_labels(text_matrix *matrix, ep_error *err) {
    const ep_input *input = matrix->part->input;
    struct stat status;
    if (matrix->sample_list || !input->labels || stat(input->labels, &status) != 0 ||
        !S_ISREG(status.st_mode))
        return 0;
    return ep_sheet_read(&matrix->labels, input->labels, err) ||
           ep_names_index(&matrix->labels.cells, err) ||
           samples_from_sheet(&matrix->labels, &matrix->listed_samples, err);
}

static const ep_names *row_names(const ep_text_grid *grid) {
    for (int kind = EP_LEAD_SAMPLE; kind < EP_LEAD_NAME; kind++)
        if (grid->lead[kind].count > 0)
            return &grid->lead[kind];
    return &grid->lead[EP_LEAD_NAME];
}

static bool starts_like(const char *name, const char *const *prefixes) {
    for (; *prefixes; prefixes++) {
        size_t length = strlen(*prefixes);
        if (strncasecmp(name, *prefixes, length) == 0 && name[length] &&
            !isalpha((unsigned char)name[length]))
            return true;
    }
    return false;
}

static bool is_marker_name(const text_matrix *matrix, const char *name) {
    (void)matrix;
    return starts_like(name, (const char *[]){"rs", "snp", "marker", "locus", "chr", "AX", NULL});
}

static bool is_sample_name(const text_matrix *matrix, const char *name) {
    return starts_like(name, (const char *[]){"ind", "sample", NULL}) ||
           (!ep_cell_is_number(name) && ep_names_find(&matrix->labels.cells, name) >= 0);
}

static bool mostly(const text_matrix *matrix, const ep_names *names,
                   bool (*fits)(const text_matrix *, const char *)) {
    int64_t count = 0;
    for (int64_t k = 0; k < names->count; k++)
        count += fits(matrix, names->at[k]);
    return 2 * count > names->count;
}

static int vote(bool sample_rows, bool marker_rows) {
    return (sample_rows ? SAMPLE_ROWS : 0) | (marker_rows ? MARKER_ROWS : 0);
}

/* Kinds of evidence, the strongest first. The first that points only one way decides. */
static int find_orientation(const text_matrix *matrix, ep_matrix_rows *rows, ep_error *err) {
    const ep_text_grid *grid = &matrix->grid;
    const ep_names *down = row_names(grid), *across = &grid->headings;
    int64_t samples = matrix->listed_samples.count, markers = matrix->listed_markers.count;
    int by_count = vote(samples == grid->rows || markers == grid->columns,
                        samples == grid->columns || markers == grid->rows);
    bool from_labels = matrix->labels.rows > 0 && markers == 0;
    const int votes[] = {
        1 << matrix->part->input->matrix_rows,
        vote(grid->lead[EP_LEAD_FID].count > 0 || matrix->part->sample_path,
             grid->lead[EP_LEAD_POSITION].count > 0),
        from_labels ? 0 : by_count,
        vote(grid->lead[EP_LEAD_SAMPLE].count > 0 || mostly(matrix, down, is_sample_name) ||
                 mostly(matrix, across, is_marker_name),
             grid->lead[EP_LEAD_MARKER].count > 0 || mostly(matrix, down, is_marker_name) ||
                 mostly(matrix, across, is_sample_name)),
        by_count,
        vote(false, grid->run_together && down->count == 0),
    };
    for (int v = 0; v < EP_COUNT(votes); v++)
        if (votes[v] == SAMPLE_ROWS || votes[v] == MARKER_ROWS) {
            *rows = votes[v] == SAMPLE_ROWS ? EP_ROWS_SAMPLES : EP_ROWS_MARKERS;
            return 0;
        }
    return ep_fail(err,
                   "%s has %s lines of %s genotypes, and nothing tells whether a line is a "
                   "sample or a marker. Add --matrix-rows samples or --matrix-rows markers",
                   matrix->part->path, ep_count_text(grid->rows).text,
                   ep_count_text(grid->columns).text);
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
    int64_t count = in_rows ? grid->rows : grid->columns;
    bool use_list = matrix->sample_list;
    if (use_list &&
        ep_part_check_count(part, count, listed->count, "samples", matrix->sample_list, err))
        return 1;
    /* Labels whose IDs are numbers refer to the matrix's own order. */
    if (!use_list && own->count == 0 && listed->count == count &&
        !ep_cell_is_number(listed->iid.at[0])) {
        use_list = true;
        part->tallies[EP_TALLY_NAMED_BY_LABELS] = count;
    }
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

static int describe(ep_part *part, ep_samples *samples, ep_error *err) {
    const ep_input *input = part->input;
    EP_CLEANUP(free_matrix)
    text_matrix matrix = {
        .part = part,
        .sample_list = input->sample_names ? input->sample_names : part->sample_path,
        .marker_list = input->marker_names ? input->marker_names : part->marker_path};
    ep_text_grid *grid = &matrix.grid;
    ep_matrix_rows rows;
    if ((matrix.sample_list &&
         read_sample_names(matrix.sample_list, &matrix.listed_samples, err)) ||
        (matrix.marker_list &&
         read_marker_names(matrix.marker_list, &matrix.listed_markers, err)) ||
        read_labels(&matrix, err) ||
        ep_text_grid_read(grid, part->path, part->sample_path != NULL, part->tallies, err) ||
        find_orientation(&matrix, &rows, err))
        return 1;
    bool sample_rows = rows == EP_ROWS_SAMPLES;
    part->variant = sample_rows ? "text matrix, a sample a line" : "text matrix, a marker a line";
    part->markers = sample_rows ? grid->columns : grid->rows;
    if (name_samples(&matrix, sample_rows, samples, err) ||
        name_markers(&matrix, !sample_rows, err))
        return 1;
    if (sample_rows)
        return ep_part_load_rows(part, grid->codes, grid->rows, err);
    part->loaded = ep_alloc(&part->lasting, grid->rows, ep_record_size(grid->columns));
    if (!part->loaded)
        return ep_pool_check(&part->lasting, err);
    memcpy(part->loaded, grid->codes, grid->rows * ep_record_size(grid->columns));
    return 0;
}

const ep_genotype_format ep_text_matrix_format = {"a text matrix", describe, NULL,
                                                  ep_part_read_loaded, NULL};
