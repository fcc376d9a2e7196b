#include "format/tables/coordinates.h"

#include "base/sizes.h"
#include "format/genotypes/catalog.h"
#include "format/tables/coordinate_layout.h"
#include "format/tables/group_column.h"
#include "format/tables/labels.h"
#include "format/tables/noise_axes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Squares and their sums stay finite. */
static const double LARGEST_COORDINATE = 1e100;

typedef struct {
    ep_sheet sheet;
    ep_coordinate_layout layout;
    int64_t *row;                      /* by sample */
    int order[EP_MOST_TABLE_AXES];     /* by axis of the result: its place in the layout */
    bool is_noise[EP_MOST_TABLE_AXES]; /* by place in the layout */
    ep_pool pool;
} reading;

static void reading_free(reading *in) {
    ep_sheet_free(&in->sheet);
    ep_pool_free(&in->pool);
}

/* Reads the 2 of "2" or "PC2", and the spaces around it; 0 if there is no number. */
static long next_axis(const char **text) {
    *text += strspn(*text, " ");
    *text += strncasecmp(*text, "PC", 2) == 0 ? 2 : 0;
    char *end;
    long number = strtol(*text, &end, 10);
    *text = end + strspn(end, " ");
    return number;
}

static int choose_axis(reading *in, long number, bool *chosen, int *count, ep_error *err) {
    const ep_coordinate_layout *layout = &in->layout;
    int place = 0;
    while (place < layout->axes && layout->number[place] != number)
        place++;
    if (place == layout->axes)
        return ep_fail(err, "%s has no PC%ld: it has %d ax%cs, up to PC%d. Choose with --axes",
                       in->sheet.path, number, layout->axes, layout->axes == 1 ? 'i' : 'e',
                       layout->number[layout->axes - 1]);
    if (chosen[place])
        return ep_wrong_call(err, "--axes names axis %ld twice", number);
    chosen[place] = true;
    in->order[(*count)++] = place;
    return 0;
}

static int choose_listed(ep_coordinates *table, reading *in, const char *text, bool *chosen,
                         ep_error *err) {
    const char *at = text;
    do {
        long first = next_axis(&at), last = first;
        if (*at == '-' || *at == ':') {
            at++;
            last = next_axis(&at);
        }
        if (first < 1 || last < first || (*at && *at != ','))
            return ep_wrong_call(err, "--axes: \"%s\" is not a list such as 1,2 or 1-4", text);
        for (long number = first; number <= last; number++)
            if (choose_axis(in, number, chosen, &table->axes, err))
                return 1;
    } while (*at++);
    return 0;
}

/* Without a list, the axes above noise are chosen, or the first axis if all are noise. */
static int choose_axes(ep_coordinates *table, reading *in, const char *text, ep_error *err) {
    bool chosen[EP_MOST_TABLE_AXES] = {false};
    if (ep_noise_axes_read(in->sheet.path, &in->layout, in->is_noise, &table->noise_path,
                           &table->pool, err) ||
        (text && choose_listed(table, in, text, chosen, err)))
        return 1;
    for (int place = 0; !text && place < in->layout.axes; place++)
        if (!in->is_noise[place]) {
            chosen[place] = true;
            in->order[table->axes++] = place;
        }
    table->table_axes = table->axes;
    for (int place = 0; place < in->layout.axes; place++)
        if (!chosen[place])
            in->order[table->table_axes++] = place;
    table->axes = table->axes ? table->axes : 1;
    return 0;
}

/* A cell too many or too few would move the coordinates to other axes. */
static int check_width(const reading *in, int64_t row, ep_error *err) {
    const ep_sheet *sheet = &in->sheet;
    const ep_coordinate_layout *layout = &in->layout;
    int64_t cells = sheet->row[row].cells, width = layout->width;
    bool spaced = sheet->separator == ' ', label_last = layout->group == width - 1;
    bool lacks_axes = cells > layout->column[0] && cells <= layout->column[layout->axes - 1] &&
                      ep_cell_is_number(ep_sheet_cell(sheet, row, layout->column[0]));
    if ((cells > width && (spaced || sheet->separator == ',')) ||
        (spaced && cells < width - label_last) || lacks_axes)
        return ep_sheet_fail(sheet, row, err,
                             "there are %lld cells where %lld are expected. The line is cut short, "
                             "or a name or number holds a %s and needs quotation marks",
                             (long long)cells, (long long)width, spaced ? "space" : "separator");
    return 0;
}

/* In our own tables, # may be the start of a family ID. */
static bool is_remark(const reading *in, int64_t row) {
    const ep_sheet *sheet = &in->sheet;
    const char *value = ep_sheet_cell(sheet, row, in->layout.column[0]);
    bool ours = strcmp(ep_sheet_heading(sheet, 0), "FID") == 0 &&
                strcmp(ep_sheet_heading(sheet, 2), "group") == 0;
    return ep_sheet_is_comment(sheet, row) &&
           !(ours && (ep_cell_is_number(value) || strcmp(value, "NA") == 0));
}

static int find_rows(reading *in, int64_t *count, ep_error *err) {
    const ep_sheet *sheet = &in->sheet;
    int64_t column = in->layout.column[0];
    const char *heading = ep_sheet_heading(sheet, column);
    in->row = ep_alloc(&in->pool, sheet->rows, sizeof *in->row);
    if (ep_pool_check(&in->pool, err))
        return 1;
    *count = 0;
    for (int64_t row = sheet->body; row < sheet->rows; row++) {
        bool header_again = *heading && strcmp(ep_sheet_cell(sheet, row, column), heading) == 0;
        if (header_again || is_remark(in, row))
            continue;
        if (check_width(in, row, err))
            return 1;
        in->row[(*count)++] = row;
    }
    if (*count == 0)
        return ep_fail(err, "%s has no rows of coordinates", sheet->path);
    int64_t last = in->row[*count - 1];
    const char *name = ep_sheet_cell(sheet, last, !*ep_sheet_cell(sheet, last, 0));
    return ep_word_rank(name, EP_TOTAL_WORDS) >= 0 &&
           ep_sheet_fail(sheet, last, err,
                         "'%s' may sum up the other lines. Remove the line or, if it is a sample, "
                         "move it up",
                         name);
}

/* What the part of a name before a colon is. */
typedef enum { PREFIX_NONE, PREFIX_FAMILY, PREFIX_GROUP } name_prefix;

/* Global25 writes Group:Sample, and smartpca FID:IID for every sample of a PLINK fileset. */
static name_prefix find_prefix(const reading *in, int64_t count) {
    const ep_coordinate_layout *layout = &in->layout;
    int64_t prefixed = 0;
    for (int64_t i = 0; layout->fid < 0 && i < count; i++)
        prefixed += strchr(ep_sheet_cell(&in->sheet, in->row[i], layout->iid), ':') != NULL;
    if (layout->eigenvalue_row >= 0)
        return prefixed == count ? PREFIX_FAMILY : PREFIX_NONE;
    return prefixed > 0 && layout->group < 0 ? PREFIX_GROUP : PREFIX_NONE;
}

static int add_sample(ep_samples *samples, const reading *in, int64_t row, name_prefix prefix,
                      int64_t group_column, ep_error *err) {
    const ep_sheet *sheet = &in->sheet;
    EP_SCOPED ep_pool scratch = {0};
    const char *fid = ep_sheet_cell(sheet, row, in->layout.fid);
    const char *iid = ep_sheet_cell(sheet, row, in->layout.iid);
    const char *label = ep_sheet_cell(sheet, row, group_column);
    if (in->layout.iid < 0)
        iid = ep_format(&scratch, "row%lld", (long long)samples->count + 1);
    else if (!*iid)
        return ep_sheet_fail(sheet, row, err, "the sample has no name");
    else if (prefix != PREFIX_NONE) {
        size_t length = strcspn(iid, ":");
        fid = ep_format(&scratch, "%.*s", (int)length, iid);
        iid += iid[length] && iid[length + 1] ? length + 1 : 0;
        label = prefix == PREFIX_GROUP && group_column < 0 ? fid : label;
    }
    if (ep_pool_check(&scratch, err) || !fid || !label)
        return 1;
    label = strcmp(label, "???") == 0 ? "" : label; /* smartpca's word for none */
    return ep_check_group_name(sheet, row, label, err) ||
           ep_samples_add(samples, *fid ? fid : NULL, iid, err) ||
           ep_names_add(&samples->label, label, strlen(label), err);
}

static int read_samples(ep_coordinates *table, reading *in, const ep_coordinates_source *source,
                        ep_log *log, ep_error *err) {
    ep_samples *samples = &table->samples;
    const char *wanted = source->group_column;
    int64_t count, column = source->groups ? -1 : in->layout.group;
    if (!source->groups && wanted && ep_word_rank(wanted, "fid iid") < 0) {
        if (ep_named_column(&in->sheet, wanted, &column, err))
            return 1;
        wanted = NULL;
    }
    if (find_rows(in, &count, err))
        return 1;
    name_prefix prefix = find_prefix(in, count);
    for (int64_t i = 0; i < count; i++)
        if (add_sample(samples, in, in->row[i], prefix, column, err))
            return 1;
    samples->path = ep_format(&samples->pool, "%s", source->path);
    table->group = ep_alloc(&table->pool, count, sizeof *table->group);
    return ep_pool_check(&samples->pool, err) || ep_pool_check(&table->pool, err) ||
           ep_samples_check_distinct(samples, err) ||
           ep_groups_read(source->groups, wanted, samples, &table->groups, table->group, log, err);
}

static double variance_of(const double *values, int64_t count) {
    double mean = 0, squares = 0, seen = 0;
    for (int64_t i = 0; i < count; i++) {
        if (isnan(values[i]))
            continue;
        double step = values[i] - mean;
        mean += step / ++seen;
        squares += step * (values[i] - mean);
    }
    return seen > 0 ? squares / seen : 0;
}

static int read_axis(ep_coordinates *table, const reading *in, int axis, double *values,
                     ep_error *err) {
    const ep_sheet *sheet = &in->sheet;
    int64_t count = table->samples.count;
    int number = in->layout.number[in->order[axis]];
    if (ep_sheet_numbers(sheet, in->layout.column[in->order[axis]], in->row, count, values, err))
        return 1;
    for (int64_t i = 0; i < count; i++) {
        double *position = table->position + i * table->axes;
        if (fabs(values[i]) > LARGEST_COORDINATE)
            return ep_sheet_fail(sheet, in->row[i], err, "%g is too large for a coordinate",
                                 values[i]);
        if (axis >= table->axes)
            continue;
        position[axis] = values[i];
        if (!isnan(position[0]) != !isnan(values[i]))
            return ep_sheet_fail(sheet, in->row[i], err,
                                 "'%s' has a coordinate on only one of PC%d and PC%d. Complete "
                                 "the line, or remove it",
                                 table->samples.iid.at[i], table->axis[0].number, number);
    }
    table->axis[axis] =
        (ep_table_axis){number, variance_of(values, count), NAN, in->is_noise[in->order[axis]]};
    return 0;
}

static int read_positions(ep_coordinates *table, reading *in, ep_log *log, ep_error *err) {
    int64_t count = table->samples.count;
    table->axis = ep_alloc(&table->pool, table->table_axes, sizeof *table->axis);
    table->position = ep_alloc(&table->pool, count * table->axes, sizeof *table->position);
    table->group_size = ep_alloc(&table->pool, table->groups.count, sizeof *table->group_size);
    table->column = ep_alloc(&table->pool, table->table_axes * count, sizeof *table->column);
    if (ep_pool_check(&table->pool, err))
        return 1;
    for (int axis = 0; axis < table->table_axes; axis++)
        if (read_axis(table, in, axis, table->column + axis * count, err))
            return 1;
    ep_examples unplaced = {0};
    for (int64_t i = 0; i < count; i++)
        if (isnan(table->position[i * table->axes]))
            ep_examples_add(&unplaced, table->samples.iid.at[i]);
        else if (table->group[i] >= 0)
            table->group_size[table->group[i]]++;
    table->placed = count - unplaced.count;
    if (table->placed == 0)
        return ep_fail(err, "no sample in %s has coordinates: all are NA", in->sheet.path);
    if (unplaced.count > 0)
        ep_log_note(log, "Without coordinates, and so NA, are %s of %s samples: %s.",
                    ep_count_text(unplaced.count).text, ep_count_text(count).text, unplaced.text);
    return 0;
}

static int read_errors_and_roles(ep_coordinates *table, const reading *in, ep_error *err) {
    const ep_sheet *sheet = &in->sheet;
    int64_t count = table->samples.count, role = ep_sheet_column(sheet, "role");
    table->error = ep_alloc(&table->pool, table->table_axes * count, sizeof *table->error);
    table->projected = ep_alloc(&table->pool, count, sizeof *table->projected);
    if (ep_pool_check(&table->pool, err))
        return 1;
    for (int64_t i = 0; i < count; i++)
        table->projected[i] = strcmp(ep_sheet_cell(sheet, in->row[i], role), "placed") == 0;
    for (int axis = 0; axis < table->table_axes; axis++) {
        ep_short_text heading;
        snprintf(heading.text, sizeof heading.text, "se%d", table->axis[axis].number);
        if (ep_sheet_numbers(sheet, ep_sheet_column(sheet, heading.text), in->row, count,
                             table->error + axis * count, err))
            return 1;
    }
    return 0;
}

/* smartpca puts them in its first line, and PLINK in a file beside the vectors, one to a line. */
static int read_eigenvalues(ep_coordinates *table, reading *in, ep_error *err) {
    static const char VECTORS[] = ".eigenvec";
    const char *path = in->sheet.path;
    int64_t row = in->layout.eigenvalue_row;
    EP_SHEET beside = {0};
    if (row < 0) {
        size_t stem = strlen(path) - ep_min((int64_t)strlen(path), (int64_t)strlen(VECTORS));
        char *name = ep_format(&in->pool, "%.*s.eigenval", (int)stem, path);
        if (!name || strcmp(path + stem, VECTORS) != 0 || access(name, F_OK) != 0)
            return ep_pool_check(&in->pool, err);
        if (ep_sheet_read(&beside, name, err))
            return 1;
    }
    for (int axis = 0; axis < table->table_axes; axis++) {
        int64_t number = table->axis[axis].number, line = number <= beside.rows ? number - 1 : -1;
        double *value = &table->axis[axis].eigenvalue;
        if (row >= 0 ? ep_sheet_numbers(&in->sheet, number, &row, 1, value, err)
                     : ep_sheet_numbers(&beside, 0, &line, 1, value, err))
            return 1;
    }
    return 0;
}

int ep_coordinates_read(ep_coordinates *table, const ep_coordinates_source *source, ep_log *log,
                        ep_error *err) {
    EP_CLEANUP(reading_free) reading in = {0};
    return ep_sheet_read(&in.sheet, source->path, err) ||
           ep_coordinate_layout_find(&in.layout, &in.sheet, err) ||
           choose_axes(table, &in, source->axes, err) ||
           read_samples(table, &in, source, log, err) || read_positions(table, &in, log, err) ||
           read_errors_and_roles(table, &in, err) || read_eigenvalues(table, &in, err);
}

void ep_coordinates_free(ep_coordinates *table) {
    ep_samples_free(&table->samples);
    ep_names_free(&table->groups);
    ep_pool_free(&table->pool);
}
