#include "report/marker_tables.h"

#include "analysis/thresholds.h"
#include "base/sizes.h"

ep_table ep_fst_table(const ep_fst *fst) {
    static const ep_fst_pair NONE;
    const ep_fst_pair *pair = fst->pair ? fst->pair : &NONE;
    return (ep_table){fst->pair_count,
                      {{EP_FIELD("group_a", TEXT, pair, group_a)},
                       {EP_FIELD("group_b", TEXT, pair, group_b)},
                       {EP_FIELD("fst", NUMBER, pair, fst)},
                       {EP_FIELD("se", NUMBER, pair, se)}}};
}

ep_table ep_scan_table(const ep_scan *scan) {
    const ep_markers *markers = &scan->dataset->markers;
    return (ep_table){scan->dataset->marker_count,
                      {{EP_FIELD("CHROM", TEXT, scan->marker, chromosome)},
                       {EP_ARRAY("POS", INTEGER, markers->position)},
                       {EP_ARRAY("ID", TEXT, markers->id.at)},
                       {EP_FIELD("used", FLAG, scan->marker, used)},
                       {EP_FIELD("reason", TEXT, scan->marker, reason)},
                       {EP_FIELD("statistic", NUMBER, scan->marker, statistic)},
                       {EP_FIELD("p_value", NUMBER, scan->marker, p_value)}}};
}

double ep_scan_limit(const ep_scan *scan) {
    return ep_threshold.scan_family_error / (double)ep_max(1, scan->tested);
}

static int64_t count_outstanding(const ep_scan *scan) {
    int64_t count = 0;
    for (int64_t j = 0; j < scan->dataset->marker_count; j++)
        count += scan->marker[j].p_value < ep_scan_limit(scan);
    return count;
}

void ep_say_scan(FILE *out, const ep_scan *scan) {
    fprintf(out, "The scan tested %s markers along %s %s above noise, and found %s with p < %.2g.",
            ep_count_text(scan->tested).text, ep_count_text(scan->axes).text,
            scan->axes == 1 ? "axis" : "axes", ep_count_text(count_outstanding(scan)).text,
            ep_scan_limit(scan));
}

int ep_report_fst(ep_output *output, FILE *summary, json_t *record, const ep_fst *fst,
                  ep_error *err) {
    ep_table table = ep_fst_table(fst);
    if (fst->pair_count > 0)
        fprintf(summary, "Fst is from %s samples at %s markers.\n",
                ep_count_text(fst->samples).text, ep_count_text(fst->markers).text);
    json_object_set_new(record, "fst",
                        json_pack("{sI sI sI sb}", "samples", (json_int_t)fst->samples, "markers",
                                  (json_int_t)fst->markers, "blocks", (json_int_t)fst->blocks,
                                  "by_individual", fst->by_individual));
    return ep_table_write(output, ".fst.tsv", &table, err);
}

int ep_report_scan(ep_output *output, FILE *summary, json_t *record, const ep_scan *scan,
                   ep_error *err) {
    ep_table table = ep_scan_table(scan);
    if (scan->tested > 0) {
        ep_say_scan(summary, scan);
        fputc('\n', summary);
    }
    json_object_set_new(record, "scan",
                        json_pack("{sI sI sf sI sb}", "axes", (json_int_t)scan->axes, "tested",
                                  (json_int_t)scan->tested, "limit", ep_scan_limit(scan),
                                  "below_limit", (json_int_t)count_outstanding(scan), "by_rank",
                                  scan->by_rank));
    return ep_table_write(output, ".markers.tsv", &table, err);
}
