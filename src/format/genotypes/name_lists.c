/* The files that --sample-names and --marker-names give: a name a row, in the input's order. */
#include "base/sizes.h"
#include "format/genotypes/text_grid.h"
#include "format/tables/sheet.h"

enum { HEADER_SEARCH = 3 };

/* The column that a heading names, or else the first. Sets sheet->body. */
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

int ep_sample_names_read(const char *path, ep_samples *samples, ep_error *err) {
    if (ep_has_extension(path, ".fam") || ep_has_extension(path, ".psam"))
        return ep_fam_read(path, samples, err);
    if (ep_has_extension(path, ".ind"))
        return ep_ind_read(path, samples, NULL, err);
    EP_SHEET sheet = {0};
    int64_t column;
    if (ep_sheet_read(&sheet, path, err) || find_names(&sheet, EP_LEAD_SAMPLE, &column, err))
        return 1;
    int64_t fid = ep_sheet_column(&sheet, ep_lead_words[EP_LEAD_FID]);
    for (int64_t row = sheet.body; row < sheet.rows; row++)
        if (ep_samples_add(samples, ep_sheet_cell(&sheet, row, fid),
                           ep_sheet_cell(&sheet, row, column), err))
            return 1;
    samples->path = path;
    if (!ep_samples_check_distinct(samples, err))
        return 0;
    if (sheet.body == 0 && sheet.columns > 1)
        ep_error_add(err, ". If the IDs are in another column, put them first, or head their "
                          "column ID");
    return 1;
}

int ep_marker_names_read(const char *path, ep_markers *markers, ep_error *err) {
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
