/* The files that name the samples of a fileset: .fam, .psam and .ind. */
#include "base/sizes.h"
#include "format/genotypes/catalog.h"
#include "format/lines.h"
#include "format/tables/sheet.h"

#include <ctype.h>
#include <string.h>

enum { FAM_COLUMNS = 6, FAM_SEX = 4, FAM_LEAST = 5, IND_COLUMNS = 3 };

/* What the lines so far have shown of a .fam or .psam. */
typedef struct {
    bool has_header, has_fid, has_sid;
    int width;      /* of the header or the first sample, counted up to FAM_COLUMNS */
    int64_t line;   /* of the first sample */
    bool has_words; /* where the first sample's sex should be */
} fam_layout;

static bool is_sex(const char *text) {
    return strlen(text) == 1 || text[0] == '-' || isdigit((unsigned char)text[0]) ||
           ep_word_rank(text, "na nan male female unknown") >= 0;
}

static bool take_header(fam_layout *layout, char *const *field, int count) {
    const char *first = field[0] + (field[0][0] == '#');
    bool has_fid = strcasecmp(first, "FID") == 0 && count > 1 && strcasecmp(field[1], "IID") == 0;
    if (!has_fid && strcasecmp(first, "IID") != 0)
        return false;
    bool has_sid = count > 1 + has_fid && strcasecmp(field[1 + has_fid], "SID") == 0;
    *layout =
        (fam_layout){.has_header = true, .has_fid = has_fid, .has_sid = has_sid, .width = count};
    return true;
}

/* A title that passed for a sample would move every name to the next person's genotypes, and the
 * size of a .bed need not show it. */
static int check_fam_line(const ep_lines *lines, fam_layout *layout, char *const *field, int count,
                          int64_t sample, ep_error *err) {
    if (count < 1 + layout->has_fid)
        return ep_lines_fail(lines, err,
                             "expected FID and IID, separated by spaces or tabs, found one column");
    if (layout->has_header)
        return 0;
    bool has_words = count > FAM_SEX && !is_sex(field[FAM_SEX]);
    if (sample == 0)
        *layout = (fam_layout){false, true, false, count, lines->number, has_words};
    if (ep_min(count, FAM_LEAST) == ep_min(layout->width, FAM_LEAST) &&
        !(sample == 1 && layout->has_words && !has_words))
        return 0;
    return ep_lines_fail(lines, err,
                         "the columns differ from those of line %lld. Each line should be FID, "
                         "IID, father, mother, sex and phenotype, with no title above them%s",
                         (long long)layout->line,
                         lines->unended && sample > 1 ? ". The file seems truncated" : "");
}

/* An SID tells apart several samples of one person. All but the first are named IID_SID. */
static int add_sample(ep_samples *samples, ep_names *people, const fam_layout *layout,
                      char *const *field, int count, ep_error *err) {
    const char *fid = layout->has_fid ? field[0] : "0", *iid = field[layout->has_fid];
    if (!layout->has_sid || count < 2 + layout->has_fid)
        return ep_samples_add(samples, fid, iid, err);
    EP_SCOPED ep_pool scratch = {0};
    const char *person = ep_format(&scratch, "%s\t%s", fid, iid);
    const char *joined = ep_format(&scratch, "%s_%s", iid, field[1 + layout->has_fid]);
    int64_t known = people->count, number;
    return ep_pool_check(&scratch, err) || ep_names_intern(people, person, &number, err) ||
           ep_samples_add(samples, fid, number < known ? joined : iid, err);
}

int ep_fam_read(const char *path, ep_samples *samples, ep_error *err) {
    EP_SCOPED_LINES ep_lines lines = {0};
    if (ep_lines_open(&lines, path, err))
        return 1;
    EP_CLEANUP(ep_names_free) ep_names people = {0};
    fam_layout layout = {.has_fid = true, .width = FAM_COLUMNS};
    while (true) {
        if (ep_lines_next(&lines, err))
            return 1;
        if (!lines.text)
            return 0;
        char *field[FAM_COLUMNS];
        int count = ep_lines_split(&lines, field, layout.width, FAM_COLUMNS);
        if (samples->count == 0 && !layout.has_header &&
            (take_header(&layout, field, count) || field[0][0] == '#'))
            continue;
        if (check_fam_line(&lines, &layout, field, count, samples->count, err) ||
            add_sample(samples, &people, &layout, field, count, err))
            return 1;
    }
}

int ep_ind_read(const char *path, ep_samples *samples, ep_omitted *ignored, ep_error *err) {
    EP_SCOPED_LINES ep_lines lines = {0};
    if (ep_lines_open(&lines, path, err))
        return 1;
    while (true) {
        if (ep_lines_next(&lines, err))
            return 1;
        if (!lines.text)
            return 0;
        char *field[IND_COLUMNS];
        int count = ep_lines_split(&lines, field, IND_COLUMNS, IND_COLUMNS);
        if (field[0][0] == '#')
            continue;
        if (count < IND_COLUMNS)
            return ep_lines_fail(&lines, err, "expected 3 columns (ID, sex, group), found %d",
                                 count);
        const char *label = field[2];
        bool ignore = ignored && strcmp(label, "Ignore") == 0;
        if (ignored && ep_omitted_count(ignored, ignore, err))
            return 1;
        if (!ignore && (ep_samples_add(samples, NULL, field[0], err) ||
                        ep_names_add(&samples->label, label, strlen(label), err)))
            return 1;
    }
}
