/* Lists of chromosomes in PLINK's spelling: names and ranges, between commas or spaces. */
#include "format/tables/marker_lists.h"

#include "base/sizes.h"
#include "format/chromosomes.h"
#include "format/tables/examples.h"
#include "format/tables/sheet.h"

#include <stdlib.h>
#include <string.h>

enum { HUMAN_X = 23 };

typedef struct {
    const ep_names *names; /* as the input spells them */
    ep_karyotype karyotype;
    bool *wanted; /* by name */
} choice;

/* A chromosome's place in a range, or -1. In human data X, Y, XY and MT follow 22. */
static long place_of(const char *name, bool human) {
    const char *canonical = ep_chromosome_canonical(name, human);
    if (*canonical && !canonical[strspn(canonical, "0123456789")])
        return strtol(canonical, NULL, 10);
    int rank = human ? ep_word_rank(canonical, "x y xy mt") : -1;
    return rank < 0 ? -1 : HUMAN_X + rank;
}

static bool choose_name(const choice *list, const char *word) {
    const char *wanted = ep_chromosome_canonical(word, list->karyotype.human);
    bool found = false;
    for (int64_t c = 0; c < list->names->count; c++) {
        const char *name = list->names->at[c];
        const char *special = ep_chromosome_special(&list->karyotype, name);
        if (strcasecmp(ep_chromosome_canonical(name, list->karyotype.human), wanted) == 0 ||
            (special && strcasecmp(special, wanted) == 0))
            found = list->wanted[c] = true;
    }
    return found;
}

/* A contig's name may hold a dash, so a word is a range only if it is no name. */
static int choose_word(const choice *list, char *word, bool *found, ep_error *err) {
    if ((*found = strcasecmp(word, "all") == 0))
        memset(list->wanted, true, (size_t)list->names->count * sizeof *list->wanted);
    *found |= choose_name(list, word);
    char *dash = strchr(word, '-');
    if (*found || !dash)
        return 0;
    *dash = '\0';
    long first = place_of(word, list->karyotype.human),
         last = place_of(dash + 1, list->karyotype.human);
    *dash = '-';
    if (first < 0 || last < first)
        return ep_wrong_call(err,
                             "--chr: '%s' is neither a chromosome of the input nor a rising "
                             "range such as 1-22",
                             word);
    for (int64_t c = 0; c < list->names->count; c++) {
        long place = place_of(list->names->at[c], list->karyotype.human);
        if (place >= first && place <= last)
            *found = list->wanted[c] = true;
    }
    return 0;
}

int ep_chromosome_list_read(const char *text, const ep_markers *markers, ep_species species,
                            bool *listed, ep_log *log, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    choice list = {&markers->chromosomes, ep_markers_karyotype(markers, species),
                   ep_alloc(&scratch, markers->chromosomes.count, sizeof(bool))};
    char *rest = ep_format(&scratch, "%s", text);
    if (ep_pool_check(&scratch, err))
        return 1;
    ep_examples absent = {0}, ours = {0};
    bool any = false, found;
    for (char *word; (word = strsep(&rest, ", \t"));) {
        if (!*word)
            continue;
        if (choose_word(&list, word, &found, err))
            return 1;
        if (!found)
            ep_examples_add(&absent, word);
        any |= found;
    }
    for (int64_t c = 0; c < list.names->count; c++)
        ep_examples_add(&ours, list.names->at[c]);
    if (!any)
        return ep_fail(err, "--chr '%s' selects no marker: the input's chromosomes are %s", text,
                       ours.text);
    if (absent.count > 0)
        ep_log_note(log, "The input has no marker on %s, which --chr names.", absent.text);
    for (int64_t j = 0; j < markers->count; j++)
        listed[j] = list.wanted[markers->chromosome[j]];
    return 0;
}

void ep_chromosomes_explain(const ep_markers *markers, ep_species species, const int64_t *dropped,
                            ep_error *text) {
    enum { MOST_NAMED = 12 };
    ep_karyotype karyotype = ep_markers_karyotype(markers, species);
    int64_t named = 0, largest = -1;
    bool by_number = false;
    for (int64_t c = 0; c < markers->chromosomes.count; c++) {
        const char *name = markers->chromosomes.at[c];
        const char *special = dropped[c] > 0 ? ep_chromosome_special(&karyotype, name) : NULL;
        if (!special || named++ >= MOST_NAMED)
            continue;
        bool numbered = place_of(name, false) >= 0;
        ep_error_add(text, "%s%.60s (%s",
                     largest >= 0 ? ", " : "Markers not on an autosome were dropped: ", name,
                     strcmp(special, "MT") == 0   ? "the mitochondrion"
                     : strcmp(special, "Pt") == 0 ? "the plastid"
                                                  : "a sex chromosome");
        if (numbered)
            ep_error_add(text, ", %s %s", special, karyotype.human ? "in humans" : "by ##chrSet");
        ep_error_add(text, "; %s)", ep_count_text(dropped[c]).text);
        by_number |= numbered && karyotype.human;
        largest = largest < 0 || dropped[c] > dropped[largest] ? c : largest;
    }
    if (named > MOST_NAMED)
        ep_error_add(text, " and %s more", ep_count_text(named - MOST_NAMED).text);
    if (by_number)
        ep_error_add(text, ". If the data are not human, --species other keeps the numbered ones");
    if (largest >= 0)
        ep_error_add(text,
                     ". --chr all keeps every chromosome, and --chr %.60s uses that one alone",
                     markers->chromosomes.at[largest]);
}
