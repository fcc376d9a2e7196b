#include "format/tables/sample_rows.h"

#include "base/sizes.h"

#include <string.h>

enum { LEADING_ROWS = 10, PEDIGREE_COLUMNS = 6 };

/* The samples under one kind of key: IID, or FID and IID. */
typedef struct {
    const ep_samples *samples;
    ep_names keys;
    int64_t *first;   /* by key: its first sample */
    int64_t *second;  /* by key: another sample that has it, or 0 */
    int64_t *seen_in; /* by key: the last count that met it */
    int64_t counts;
    char *pair; /* room to spell a key of two parts */
    ep_pool pool;
} lookup;

static void lookup_free(lookup *in) {
    ep_names_free(&in->keys);
    ep_pool_free(&in->pool);
}

/* `fid` is NULL for a look-up by IID. A failed allocation is left in the pool. */
static const char *key_text(lookup *in, const char *fid, const char *joint, const char *iid) {
    if (!fid)
        return iid;
    char *pair = ep_grow(&in->pool, in->pair, (int64_t)(strlen(fid) + strlen(iid) + 2), 1);
    if (!pair)
        return "";
    stpcpy(stpcpy(stpcpy(pair, fid), joint), iid);
    return in->pair = pair;
}

/* `joint` stands between FID and IID; NULL for IID alone. */
static int lookup_init(lookup *in, const ep_samples *samples, const char *joint, ep_error *err) {
    in->samples = samples;
    in->second = ep_alloc(&in->pool, samples->count, sizeof *in->second);
    in->first = ep_alloc(&in->pool, samples->count, sizeof *in->first);
    in->seen_in = ep_alloc(&in->pool, samples->count, sizeof *in->seen_in);
    if (ep_pool_check(&in->pool, err))
        return 1;
    for (int64_t i = 0; i < samples->count; i++) {
        const char *text =
            key_text(in, joint ? samples->fid.at[i] : NULL, joint, samples->iid.at[i]);
        int64_t known = in->keys.count, key;
        if (ep_names_intern(&in->keys, text, &key, err))
            return 1;
        (key == known ? in->first : in->second)[key] = i;
    }
    return ep_pool_check(&in->pool, err);
}

static int64_t key_in_row(lookup *in, const ep_sheet *sheet, int64_t row, int64_t fid_column,
                          int64_t iid_column) {
    const char *fid = fid_column < 0 ? NULL : ep_sheet_cell(sheet, row, fid_column);
    int64_t key =
        ep_names_find(&in->keys, key_text(in, fid, "\t", ep_sheet_cell(sheet, row, iid_column)));
    /* A row that starts with # is commented out, unless the sample's own IDs start so. */
    bool remark = key >= 0 && iid_column > 0 && ep_sheet_is_comment(sheet, row) &&
                  strcmp(ep_sheet_cell(sheet, row, 0), in->samples->fid.at[in->first[key]]) != 0;
    return remark ? -1 : key;
}

static bool is_new(lookup *in, int64_t key) {
    if (key < 0 || in->seen_in[key] == in->counts)
        return false;
    in->seen_in[key] = in->counts;
    return true;
}

/* How many different keys the columns hold. */
static int64_t count_keys(lookup *in, const ep_sheet *sheet, int64_t fid_column,
                          int64_t iid_column) {
    int64_t count = 0;
    in->counts++;
    for (int64_t row = sheet->body; row < sheet->rows; row++)
        if (iid_column < sheet->row[row].cells)
            count += is_new(in, key_in_row(in, sheet, row, fid_column, iid_column));
    return count;
}

/* Of samples that stand side by side, all but one would be lost. A pedigree's row also names
 * several, and so may a row of small numbers where the IDs are numbers. */
static int check_one_per_row(lookup *by_iid, const ep_sheet *sheet, ep_error *err) {
    for (int64_t row = 0; row < ep_min(sheet->rows, LEADING_ROWS); row++) {
        int64_t cells = sheet->row[row].cells, named = 0;
        by_iid->counts++;
        for (int64_t column = 0; column < cells; column++)
            named += is_new(by_iid, key_in_row(by_iid, sheet, row, -1, column));
        bool only_names = named == cells &&
                          named > (sheet->rows == 1 && sheet->separator == ',' ? 1 : 2) &&
                          !ep_cell_is_number(ep_sheet_cell(sheet, row, cells - 1));
        if (only_names || (named > ep_max(sheet->rows, PEDIGREE_COLUMNS) && 2 * named > cells))
            return ep_sheet_fail(sheet, row, err,
                                 "%s samples stand side by side. Give each a line of its own",
                                 ep_count_text(named).text);
    }
    return 0;
}

/* Of the first `columns`, the one that names the most samples, or -1. */
static int64_t fullest_column(const ep_sheet *sheet, lookup *by_iid, int64_t columns) {
    int64_t best = -1, most = 0;
    for (int64_t column = 0; column < columns; column++) {
        int64_t count = count_keys(by_iid, sheet, -1, column);
        best = count > most ? column : best;
        most = ep_max(most, count);
    }
    return best;
}

static bool is_id_heading(const char *text) {
    return ep_word_rank(text, EP_IID_WORDS " " EP_FID_WORDS) >= 0;
}

static int find_header(ep_sheet *sheet, lookup *by_iid, int64_t iid_column, ep_error *err) {
    int64_t first = 0;
    while (key_in_row(by_iid, sheet, first, -1, iid_column) < 0)
        first++;
    return ep_sheet_find_header(sheet, first,
                                EP_IID_WORDS " " EP_FID_WORDS " " EP_GROUP_WORDS " weight", err);
}

static bool is_headed_iid(const ep_sheet *sheet, int64_t column) {
    return ep_word_rank(ep_sheet_heading(sheet, column), EP_IID_WORDS) >= 0;
}

/* Fails if the other column names a sample where the chosen one has something else. */
static int check_rival(const ep_sample_rows *match, lookup *by_iid, int64_t other, ep_error *err) {
    const ep_sheet *sheet = match->sheet;
    int64_t iid = match->iid_column;
    for (int64_t row = sheet->body; row < sheet->rows; row++)
        if (key_in_row(by_iid, sheet, row, -1, other) >= 0 &&
            strcmp(ep_sheet_cell(sheet, row, iid), ep_sheet_cell(sheet, row, other)) != 0)
            return ep_fail(err,
                           "%s names samples in both column %s and column %s. Head the one that "
                           "holds their IDs IID",
                           sheet->path, ep_sheet_column_text(sheet, ep_min(iid, other)).text,
                           ep_sheet_column_text(sheet, ep_max(iid, other)).text);
    return 0;
}

/* The column that is headed as IDs, if it names samples. Otherwise the one that names the most,
 * with the family IDs before it or alone; a data frame's row names yield to its equal. */
static int choose_iid_column(ep_sample_rows *match, lookup *by_iid, lookup *by_pair,
                             ep_error *err) {
    const ep_sheet *sheet = match->sheet;
    int64_t headed = ep_sheet_column(sheet, EP_IID_WORDS), most = 0, rival = -1;
    bool settled = match->is_list || ep_word_rank(ep_sheet_heading(sheet, headed), "iid") == 0;
    match->iid_column = headed;
    if (headed >= 0 && settled && count_keys(by_iid, sheet, -1, headed) > 0)
        return 0;
    for (int64_t column = 0; column < sheet->columns; column++) {
        if (match->is_list && !is_headed_iid(sheet, column) && (headed >= 0 || column > 1))
            continue;
        int64_t pairs = column > 0 ? count_keys(by_pair, sheet, column - 1, column) : 0;
        int64_t named = ep_max(pairs, count_keys(by_iid, sheet, -1, column));
        int64_t order = 4 * (named + (is_headed_iid(sheet, column) ? sheet->rows : 0)) +
                        2 * (int64_t)(pairs == named) + !ep_sheet_is_row_names(sheet, column);
        if (named > 0 && order >= most) {
            rival = order == most ? match->iid_column : -1;
            match->iid_column = column;
            most = order;
        }
    }
    /* A list names few samples, so there a larger count settles nothing. */
    if (match->is_list && headed < 0 && most > 0 && !ep_sheet_is_row_names(sheet, 0) &&
        count_keys(by_pair, sheet, 0, 1) == 0)
        rival = 1 - match->iid_column;
    return rival >= 0 && check_rival(match, by_iid, rival, err);
}

static bool is_real_family(const char *fid, const char *iid) {
    return *fid && strcmp(fid, "0") != 0 && strcmp(fid, iid) != 0;
}

static void assign(ep_sample_rows *match, int64_t row, int64_t sample) {
    match->sample_of[row] = sample;
    match->matched += match->row_of[sample] < 0;
    if (match->row_of[sample] < 0)
        match->row_of[sample] = row;
}

/* Rows that have a sample's IID but not its FID. In a list, as in PLINK, they are about someone
 * else; in a table, only if the sample has a row of its own. */
static int assign_by_iid(ep_sample_rows *match, lookup *by_iid, int64_t fid, ep_error *err) {
    const ep_sheet *sheet = match->sheet;
    const ep_samples *samples = match->samples;
    bool has_pairs = match->matched > 0;
    for (int64_t row = sheet->body; row < sheet->rows; row++) {
        int64_t key = key_in_row(by_iid, sheet, row, -1, match->iid_column);
        if (key < 0 || match->sample_of[row] >= 0 || (has_pairs && by_iid->second[key]))
            continue;
        int64_t i = by_iid->first[key], other = by_iid->second[key];
        const char *id = samples->iid.at[i], *ours = samples->fid.at[i];
        if (other)
            return ep_sheet_fail(sheet, row, err,
                                 "%s has a sample '%s' in family '%s' and another in family '%s'. "
                                 "Put the family IDs in a column before the sample IDs",
                                 samples->path, id, ours, samples->fid.at[other]);
        const char *theirs = ep_sheet_cell(sheet, row, fid);
        bool namesake = is_real_family(theirs, id) && is_real_family(ours, id);
        if (namesake && (match->is_list || (has_pairs && match->row_of[i] >= 0)))
            continue;
        if (namesake && has_pairs)
            ep_examples_add(&match->other_families, id);
        assign(match, row, i);
    }
    return 0;
}

static int assign_rows(ep_sample_rows *match, lookup *by_iid, lookup *by_pair, ep_error *err) {
    const ep_sheet *sheet = match->sheet;
    int64_t iid = match->iid_column, headed = ep_sheet_column(sheet, EP_FID_WORDS);
    int64_t fid = headed >= 0 && headed != iid ? headed : iid - 1;
    for (int64_t row = sheet->body; fid >= 0 && row < sheet->rows; row++) {
        int64_t key = key_in_row(by_pair, sheet, row, fid, iid);
        if (key >= 0)
            assign(match, row, by_pair->first[key]);
    }
    match->fid_column = fid == headed || match->matched > 0 ? fid : -1;
    bool as_in_plink = iid == 1 && !is_headed_iid(sheet, 1) && !ep_sheet_is_row_names(sheet, 0);
    return assign_by_iid(match, by_iid, fid == headed || as_in_plink ? fid : -1, err);
}

/* Sets the column to one that names samples, or -1. smartpca and PLINK's VCF export join FID and
 * IID into one name. */
static int find_samples(const ep_sample_rows *match, lookup *by_iid, int64_t *column,
                        ep_error *err) {
    static const char *const joints[] = {NULL, ":", "_", " "};
    const ep_sheet *sheet = match->sheet;
    *column = -1;
    for (int64_t i = 0; i < EP_COUNT(joints) && *column < 0; i++) {
        lookup_free(by_iid);
        *by_iid = (lookup){0};
        if (lookup_init(by_iid, match->samples, joints[i], err) ||
            check_one_per_row(by_iid, sheet, err))
            return 1;
        *column = match->is_list ? fullest_column(sheet, by_iid, 2) : -1;
        *column = *column < 0 ? fullest_column(sheet, by_iid, sheet->columns) : *column;
    }
    return 0;
}

int ep_sample_rows_match(ep_sample_rows *match, ep_sheet *sheet, const ep_samples *samples,
                         bool is_list, ep_error *err) {
    *match = (ep_sample_rows){sheet, samples, is_list, .iid_column = -1, .fid_column = -1};
    EP_CLEANUP(lookup_free) lookup by_iid = {0}, by_pair = {0};
    int64_t column;
    match->row_of = ep_alloc(&match->pool, samples->count, sizeof *match->row_of);
    match->sample_of = ep_alloc(&match->pool, sheet->rows, sizeof *match->sample_of);
    if (ep_pool_check(&match->pool, err) || lookup_init(&by_pair, samples, "\t", err) ||
        find_samples(match, &by_iid, &column, err))
        return 1;
    memset(match->row_of, -1, (size_t)samples->count * sizeof *match->row_of);
    memset(match->sample_of, -1, (size_t)sheet->rows * sizeof *match->sample_of);
    if (column >= 0 && (find_header(sheet, &by_iid, column, err) ||
                        choose_iid_column(match, &by_iid, &by_pair, err) ||
                        (match->iid_column >= 0 && assign_rows(match, &by_iid, &by_pair, err))))
        return 1;
    for (int64_t row = 0; row < sheet->rows; row++)
        match->unmatched += ep_sample_rows_is_stranger(match, row);
    return ep_pool_check(&by_iid.pool, err) || ep_pool_check(&by_pair.pool, err);
}

void ep_sample_rows_free(ep_sample_rows *match) {
    ep_pool_free(&match->pool);
}

bool ep_sample_rows_is_stranger(const ep_sample_rows *match, int64_t row) {
    const ep_sheet *sheet = match->sheet;
    const char *id = ep_sheet_cell(sheet, row, ep_max(match->iid_column, 0));
    return row >= sheet->body && match->sample_of[row] < 0 && !ep_sheet_is_comment(sheet, row) &&
           (*id || match->iid_column < 0) && !is_id_heading(id);
}
