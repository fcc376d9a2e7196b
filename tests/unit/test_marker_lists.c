#include "format/tables/marker_lists.h"

#include "base/sizes.h"
#include "format/genotypes/catalog.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

static const ep_marker MARKERS[] = {
    {"1", 1000, "rs1", "A", "G"},          {"1", 2000, "rs2", "A", "G"},
    {"1", 3000, "rs3;rs4", "A", "G"},      {"2", 2000, "rs2", "A", "G"},
    {"6", 25000000, "6:25:A,C", "A", "G"}, {"23", 2000, ".", "A", "G"},
    {"ctg-1", 5, "rs7", "A", "G"}};

typedef enum { IDS, REGIONS, CHROMOSOMES } list_kind;

typedef struct {
    const char *extension, *text;
    const char *marks;   /* an x for each listed marker; NULL for a refusal */
    const char *message; /* part of the error or of the last note; NULL for none */
} example;

static int read_list(list_kind kind, const example *given, const ep_markers *markers, bool *listed,
                     ep_log *log, ep_error *err) {
    if (kind == CHROMOSOMES)
        return ep_chromosome_list_read(given->text, markers, EP_SPECIES_HUMAN, listed, log, err);
    EP_SCOPED ep_pool pool = {0};
    char *path = ep_format(&pool, "%s/evenpca-XXXXXX%s", P_tmpdir, given->extension);
    int file = mkstemps(path, (int)strlen(given->extension));
    assert_int_equal(write(file, given->text, strlen(given->text)), strlen(given->text));
    close(file);
    int failed = kind == IDS
                     ? ep_marker_list_read(path, markers, listed, log, err)
                     : ep_region_list_read(path, markers, EP_SPECIES_HUMAN, listed, log, err);
    unlink(path);
    return failed;
}

static void check(list_kind kind, const example *given) {
    EP_CLEANUP(ep_markers_free) ep_markers markers = {0};
    EP_CLEANUP(ep_log_free) ep_log log = {0};
    ep_error err = {0};
    for (int j = 0; j < EP_COUNT(MARKERS); j++)
        assert_int_equal(ep_markers_add(&markers, MARKERS[j], &err), 0);
    bool listed[EP_COUNT(MARKERS)];
    char marks[EP_COUNT(MARKERS) + 1] = "";
    int failed = read_list(kind, given, &markers, listed, &log, &err);
    for (int j = 0; !failed && j < EP_COUNT(MARKERS); j++)
        marks[j] = listed[j] ? 'x' : '.';
    const char *said = !failed && log.notes.count ? log.notes.at[log.notes.count - 1] : err.message;
    if (strcmp(marks, given->marks ? given->marks : "") != 0 ||
        (given->message ? !strstr(said, given->message) : *said != '\0'))
        fail_msg("\"%s\" gave \"%s\" and said \"%s\"", given->text, marks, said);
}

static void test_marker_ids(void **state) {
    (void)state;
    static const example examples[] = {
        {".txt", "rs1\nrs2\nrs1\n", "xx.x...", NULL},
        {".txt", "rs1 rs7\r\n\r\nrs2", "xx.x..x", NULL},
        {".txt", "SNP\n\"rs7\"\n", "......x", NULL},
        {".txt", "rs1 # but not rs2\n# rs7\n", "x......", NULL},
        {".txt", "rs3;rs4\n", "..x....", NULL},
        {".txt", "6:25:A,C\n", "....x..", NULL},
        {".txt", "# kept\nrs1\n.\nrs99\n", "x......", "rs99"},
        {".csv", "CHR,SNP,proxy\n1,rs1,rs7\n", "x......", NULL},
        {".tsv", "SNP\tproxy\n1\trs1\trs7\n", "x......", NULL},
        {".csv", "SNP,proxy\nrs1,rs7,checked\nrs7;rs2,rs2\n", "x......", "rs7;rs2"},
        {".pvar", "##source=a\n#CHROM\tPOS\tID\tREF\tALT\n1\t1000\trs1\tA\tG\n", "x......", NULL},
        {".bim", "1\trs1\t0\t1000\tA\trs7\n", "x......", NULL},
        {".txt", "", ".......", "lists no markers"},
        {".txt", "1:1000\n1:2000\n", NULL, "It lists 1:1000, 1:2000, and the input's IDs are rs1"}};
    for (int i = 0; i < EP_COUNT(examples); i++)
        check(IDS, &examples[i]);
}

static void test_regions(void **state) {
    (void)state;
    static const example examples[] = {
        {".txt", "1 1000 2000 first\n", "xx.....", NULL},
        {".txt", "1 1001 2999\n", ".x.....", NULL},
        {".bed", "track name=a\nchr1\t1000\t3000\n", ".xx....", NULL},
        {".txt", "1 500 3500\n1 600 700\n", "xxx....", NULL},
        {".txt", "chrX 1 2000\nctg-1 5 5\n", ".....xx", NULL},
        {".txt", "chr6:25,000,000-35,000,000\n", "....x..", NULL},
        {".txt", "6:25000000-35000000\n2:1-2000\n", "...xx..", NULL},
        {".txt", "6 25,000,000 35,000,000\n", "....x..", NULL},
        {".csv", "6.0,2.5e7,35000000.0\n", "....x..", NULL},
        {".csv", "Regions of 2024\nname;end;start;chrom\nMHC;35.000.000;25.000.000;6\n", "....x..",
         NULL},
        {".txt", "1 1 1000\n8 1 1000\n", "x......", "lacks the chromosome of 1 of the regions"},
        {".txt", "8 1 1000\n", ".......", "No marker lies in a region"},
        {".txt", "6 25 35\n", NULL, "seem to be in megabases"},
        {".txt", "6 25000 35000\n", ".......", "positions are read as base pairs"},
        {".txt", "NC_000001.11 1 1000\n", NULL, "Name the chromosomes as the input does"},
        {".txt", "6 25.5 33.5\n", NULL, "line 1: expected a chromosome, and a start and an end"},
        {".txt", "1 NA 1000\n2 1 2000\n", NULL, "line 1: expected a chromosome"},
        {".txt", "1 1 5\n1 2000 1000\n", NULL, "line 2: the region ends at 1000"},
        {".txt", "rs1\nrs2\n", NULL, "lists no regions"}};
    for (int i = 0; i < EP_COUNT(examples); i++)
        check(REGIONS, &examples[i]);
}

static void test_chromosomes(void **state) {
    (void)state;
    static const example examples[] = {{NULL, "1-22", "xxxxx..", NULL},
                                       {NULL, "chr2, 6 x", "...xxx.", NULL},
                                       {NULL, "chr3-X,ctg-1", "....xxx", NULL},
                                       {NULL, "2,9", "...x...", "no marker on 9"},
                                       {NULL, "9", NULL, "chromosomes are 1, 2, 6, 23, ctg-1"},
                                       {NULL, "6-2", NULL, "rising range"}};
    for (int i = 0; i < EP_COUNT(examples); i++)
        check(CHROMOSOMES, &examples[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_marker_ids),
                                       cmocka_unit_test(test_regions),
                                       cmocka_unit_test(test_chromosomes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
