#include "format/chromosomes.h"

#include "base/sizes.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LAST_AUTOSOME = 22, HUMAN_X = 23, HUMAN_MT = 26 };
enum { EIGENSOFT_MT = 90, EIGENSOFT_XY = 91, UNPLACED = 99 };

/* Every name that is not an autosome's. Numbers are those of PLINK and EIGENSOFT. */
static const struct {
    const char *name, *canonical;
    bool human_only;
} SPECIAL[] = {
    {"X", "X", false},
    {"Y", "Y", false},
    {"Z", "Z", false},
    {"W", "W", false},
    {"XY", "XY", false},
    {"PAR1", "XY", false},
    {"PAR2", "XY", false},
    {"MT", "MT", false},
    {"M", "MT", false},
    {"mito", "MT", false},
    {"mtDNA", "MT", false},
    {"mitochondrion", "MT", false},
    {"mitochondria", "MT", false},
    {"mitochondrial", "MT", false},
    {"rCRS", "MT", false},
    {"Pt", "Pt", false},
    {"Pltd", "Pt", false},
    {"Cp", "Pt", false},
    {"cpDNA", "Pt", false},
    {"plastid", "Pt", false},
    {"chloroplast", "Pt", false},
    {"23", "X", true},
    {"24", "Y", true},
    {"25", "XY", true},
    {"26", "MT", true},
    {"90", "MT", true},
    {"91", "XY", true},
    /* The accessions of GRCh37 and GRCh38, in RefSeq and GenBank, and of T2T-CHM13. */
    {"NC_000023", "X", false},
    {"CM000685", "X", false},
    {"NC_060947", "X", false},
    {"CP068255", "X", false},
    {"NC_000024", "Y", false},
    {"CM000686", "Y", false},
    {"NC_060948", "Y", false},
    {"CP086569", "Y", false},
    {"NC_012920", "MT", false},
    {"J01415", "MT", false},
    {"CP068254", "MT", false},
};

/* Bounds in base pairs that hold for every human genome build. */
enum {
    LONGEST_CHROMOSOME = 260000000,
    LONGEST_SMALL_AUTOSOME = 70000000, /* 19 to 22 */
    FIRST_SMALL_AUTOSOME = 19,
    LONGEST_MT = 17000,
    /* This many markers spread over a human X all but surely pass the end of its short arm. */
    TELLING_MARKERS = 20,
    X_SHORT_ARM = 60000000,
    STRAY_SHARE = 10,       /* under one marker for this many on 23 to 26 may be mislabelled */
    TOY_POSITIONS = 1000000 /* data that end before this have no real positions */
};

static bool is_number(const char *text) {
    return *text && !text[strspn(text, "0123456789")];
}

static const char *without_prefix(const char *name) {
    static const char *const PREFIXES[] = {"chromosome", "chrom", "chr", "super"};
    for (int p = 0; p < EP_COUNT(PREFIXES); p++) {
        size_t length = strlen(PREFIXES[p]);
        if (strncasecmp(name, PREFIXES[p], length) != 0)
            continue;
        length += name[length] == '_';
        name += name[length] ? length : 0;
        break;
    }
    if (is_number(name))
        while (name[0] == '0' && name[1])
            name++;
    return name;
}

/* The canonical name of a sex chromosome or organelle, or NULL. An accession may have a version. */
static const char *special_name(const char *name, bool human) {
    name = without_prefix(name);
    for (int i = 0; i < EP_COUNT(SPECIAL); i++) {
        const char *known = SPECIAL[i].name;
        size_t length = strlen(known);
        if ((!human && SPECIAL[i].human_only) || strncasecmp(name, known, length) != 0)
            continue;
        bool accession = length > 2 && is_number(known + length - 2);
        if (!name[length] || (accession && name[length] == '.'))
            return SPECIAL[i].canonical;
    }
    return NULL;
}

const char *ep_chromosome_canonical(const char *name, bool human) {
    const char *special = special_name(name, human);
    return special ? special : without_prefix(name);
}

static bool has_chromosome(const ep_markers *markers, const char *canonical) {
    for (int64_t c = 0; c < markers->chromosomes.count; c++)
        if (strcasecmp(ep_chromosome_canonical(markers->chromosomes.at[c], false), canonical) == 0)
            return true;
    return false;
}

/* The chromosome's number, or 0 if it has none. */
static long number_of(const char *name) {
    name = without_prefix(name);
    return is_number(name) ? strtol(name, NULL, 10) : 0;
}

/* Whether a chromosome of this name has no place among human ones that go by numbers. */
static bool is_foreign(const char *name, bool numbered_x) {
    const char *canonical = ep_chromosome_canonical(name, false);
    long number = number_of(name);
    return strcmp(canonical, "Z") == 0 || strcmp(canonical, "W") == 0 ||
           (numbered_x && strcmp(canonical, "X") == 0) ||
           (number > HUMAN_MT && number != EIGENSOFT_MT && number != EIGENSOFT_XY &&
            number != UNPLACED);
}

static bool looks_human(const ep_markers *markers) {
    int64_t count[HUMAN_MT + 1] = {0}, reach[HUMAN_MT + 1] = {0}, contrary = 0, past_mt = 0;
    bool numbered_x = has_chromosome(markers, "23"), foreign = false;
    long c = 0;
    for (int64_t j = 0; j < markers->count; j++) {
        if (j == 0 || markers->chromosome[j] != markers->chromosome[j - 1]) {
            const char *name = markers->chromosomes.at[markers->chromosome[j]];
            foreign = is_foreign(name, numbered_x);
            c = number_of(name) <= HUMAN_MT ? number_of(name) : 0;
        }
        int64_t position = markers->position[j];
        bool small = c >= FIRST_SMALL_AUTOSOME && c <= LAST_AUTOSOME;
        contrary +=
            foreign || (c > 0 && position > (small ? LONGEST_SMALL_AUTOSOME : LONGEST_CHROMOSOME));
        past_mt += c == HUMAN_MT && position > LONGEST_MT;
        count[c]++;
        reach[c] = ep_max(reach[c], position);
    }
    int64_t at_stake = 0;
    for (c = HUMAN_X; c <= HUMAN_MT; c++)
        at_stake += count[c];
    bool real_positions = reach[HUMAN_X] > TOY_POSITIONS || reach[HUMAN_MT] > TOY_POSITIONS;
    bool short_x = count[LAST_AUTOSOME] > 0 && count[HUMAN_X] >= TELLING_MARKERS &&
                   reach[HUMAN_X] < X_SHORT_ARM;
    return !(real_positions && short_x) &&
           STRAY_SHARE * (contrary + (real_positions ? past_mt : 0)) <= at_stake;
}

bool ep_markers_human(const ep_markers *markers, ep_species species) {
    if (species != EP_SPECIES_AUTO)
        return species == EP_SPECIES_HUMAN;
    return markers->autosomes > 0 ? markers->autosomes == LAST_AUTOSOME : looks_human(markers);
}

void ep_markers_take_header_line(ep_markers *markers, const char *line) {
    static const char START[] = "##chrSet=<", COUNT[] = "Ct=";
    const char *count = strncmp(line, START, strlen(START)) == 0 ? strstr(line, COUNT) : NULL;
    if (count)
        markers->autosomes = ep_max(0, strtol(count + strlen(COUNT), NULL, 10));
}

/* For names that hold one, such as PseudochrZ, chrY_KI270740v1_random or mitochondrion_genome. */
static const char *special_part(const char *name) {
    const char *tail = strcasestr(name, "chr"), *bare = without_prefix(tail ? tail : name);
    char word[16] = "";
    size_t length = strcspn(bare, "_");
    if (length >= sizeof word || (bare == name && length <= strlen("PAR1")))
        return NULL;
    return special_name(memcpy(word, bare, length), false);
}

ep_karyotype ep_markers_karyotype(const ep_markers *markers, ep_species species) {
    bool human = ep_markers_human(markers, species);
    return (ep_karyotype){
        .human = human,
        .autosomes = human ? 0 : markers->autosomes,
        .x_is_ten = has_chromosome(markers, "IX") && has_chromosome(markers, "XI"),
        .c_is_plastid = !has_chromosome(markers, "B") && !has_chromosome(markers, "D")};
}

const char *ep_chromosome_special(const ep_karyotype *karyotype, const char *name) {
    static const char *const AFTER_AUTOSOMES[] = {"X", "Y", "XY", "MT"};
    int64_t past = karyotype->autosomes > 0 ? number_of(name) - karyotype->autosomes : 0;
    if (past >= 1 && past <= EP_COUNT(AFTER_AUTOSOMES))
        return AFTER_AUTOSOMES[past - 1];
    if (karyotype->c_is_plastid && strcasecmp(name, "ChrC") == 0)
        return "Pt";
    const char *special = special_name(name, karyotype->human);
    special = special ? special : special_part(name);
    return special && karyotype->x_is_ten && strcmp(special, "X") == 0 ? NULL : special;
}

void ep_markers_autosomal(const ep_markers *markers, ep_species species, bool *autosomal) {
    ep_karyotype karyotype = ep_markers_karyotype(markers, species);
    for (int64_t c = 0; c < markers->chromosomes.count; c++)
        autosomal[c] = !ep_chromosome_special(&karyotype, markers->chromosomes.at[c]);
}
