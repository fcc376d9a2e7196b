/* Which row of a sheet is about which sample. The ID columns are those that match the samples. */
#ifndef EVENPCA_FORMAT_TABLES_SAMPLE_ROWS_H
#define EVENPCA_FORMAT_TABLES_SAMPLE_ROWS_H

#include "base/log.h"
#include "format/input.h"
#include "format/tables/examples.h"
#include "format/tables/sheet.h"

/* Headings, for ep_word_rank and ep_sheet_column, best first. */
#define EP_IID_WORDS                                                                               \
    "iid id sample sampleid samplename samples individual individualid ind indid indiv "           \
    "poseidonid geneticid subject subjectid participantid eid name"
#define EP_FID_WORDS "fid familyid family famid"
#define EP_TOTAL_WORDS "total totals grandtotal sum mean average"
#define EP_GROUP_WORDS                                                                             \
    "group groups groupname groupid grouplabel population pop populations populationcode "         \
    "populationid populationname popcode popid popname poplabel cluster clst label"

typedef struct {
    ep_sheet *sheet; /* borrowed, as are the samples */
    const ep_samples *samples;
    bool is_list;
    int64_t iid_column;         /* -1 if no column matches */
    int64_t fid_column;         /* -1 unless a heading or a sample's own FID shows it */
    int64_t *row_of;            /* by sample: a row, or -1 */
    int64_t *sample_of;         /* by row: its sample, or -1 */
    int64_t matched;            /* samples that have a row */
    int64_t unmatched;          /* rows that name no sample */
    ep_examples other_families; /* samples that were matched although their FID differs */
    ep_pool pool;
} ep_sample_rows;

#define EP_SAMPLE_ROWS EP_CLEANUP(ep_sample_rows_free) ep_sample_rows

/* Finds the ID columns and the sheet's header. In a list that chooses samples, a further column may
 * name others, such as parents, so the IDs stand in the first two or under a heading that says so.
 */
EP_CHECKED int ep_sample_rows_match(ep_sample_rows *match, ep_sheet *sheet,
                                    const ep_samples *samples, bool is_list, ep_error *err);
void ep_sample_rows_free(ep_sample_rows *match);

/* Whether the row is in the table's body, and names something that is not among the samples. */
bool ep_sample_rows_is_stranger(const ep_sample_rows *match, int64_t row);
/* Fails if no row names a sample, with the likely cause. Otherwise notes rows that nearly do. */
EP_CHECKED int ep_sample_rows_require(const ep_sample_rows *match, ep_log *log, ep_error *err);
/* Reads a table that says something of each sample, matches it, and checks its rows. */
EP_CHECKED int ep_sample_table_read(ep_sample_rows *match, ep_sheet *sheet, const char *path,
                                    const ep_samples *samples, ep_log *log, ep_error *err);
/* Fails if two rows about one sample differ in the column. */
EP_CHECKED int ep_sample_rows_agree(const ep_sample_rows *match, int64_t column, ep_log *log,
                                    ep_error *err);

#endif
