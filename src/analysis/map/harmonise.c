#include "analysis/map/harmonise.h"

#include "base/sizes.h"
#include "format/chromosomes.h"
#include "format/genotypes/catalog.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

/* IDs win if they pair this many times as many markers as positions do. */
static const double FAR_MORE = 2;
/* Strands differ if more than this share of the markers that could show it are flipped. */
static const double STRAY_FLIPS = 0.001;
/* Chance meetings of positions or IDs show as other alleles, in more than this share. */
static const double MOST_CONFLICTS = 0.25;
/* Below ENOUGH markers, a match needs this share of the smaller side; and it always needs FEWEST,
 * or half of a smaller model. */
static const double LEAST_OVERLAP = 0.05;
enum { ENOUGH = 1000, FEWEST = 100 };
/* A position or ID that more of the model's markers share is a placeholder, such as NA. */
enum { MOST_SHARING = 32 };

/* What the input has shown of a marker of the model so far. */
enum { UNSEEN, CONFLICTING, TAKEN };

const ep_reason ep_match_reasons[EP_MATCH_CASES] = {
    [EP_MATCH_SAME] = {"same", "as they are"},
    [EP_MATCH_SWAPPED] = {"swapped", "with alleles swapped"},
    [EP_MATCH_FLIPPED] = {"flipped", "on the other strand"},
    [EP_MATCH_FLIPPED_SWAPPED] = {"flipped_swapped", "on the other strand and swapped"},
    [EP_MATCH_AMBIGUOUS] = {"ambiguous", "A/T or C/G while the strands differ"},
    [EP_MATCH_OTHER_ALLELES] = {"other_alleles", "with other alleles"},
    [EP_MATCH_REPEATED] = {"repeated", "repeated"},
    [EP_MATCH_ABSENT] = {"absent", "not in the model"}};

static ep_marker model_marker(const ep_model *model, int64_t j) {
    const ep_model_marker *at = &model->marker[j];
    return (ep_marker){at->chromosome, at->position, at->id, at->counted, at->other};
}

/* NULL if the marker has no such key. A model does not know its species, so 23 is never taken for
 * X, and markers that are spelt in those two ways meet by ID alone. */
static const char *key_of(ep_marker marker, int kind, ep_place_key *place) {
    if (kind == EP_BY_ID)
        return *marker.id && strcmp(marker.id, ".") != 0 ? marker.id : NULL;
    char *key = place->text + EP_KEY_DIGITS;
    if (!place->chromosome || strcmp(place->chromosome, marker.chromosome) != 0)
        snprintf(key, EP_KEY_SIZE - EP_KEY_DIGITS, " %s",
                 ep_chromosome_canonical(marker.chromosome, false));
    place->chromosome = marker.chromosome;
    if (marker.position <= 0 || strcmp(key, " 0") == 0)
        return NULL;
    for (int64_t rest = marker.position; rest > 0; rest /= 10)
        *--key = (char)('0' + rest % 10);
    return key;
}

static int index_model(ep_harmoniser *harmoniser, int kind, ep_error *err) {
    const ep_model *model = harmoniser->model;
    ep_match_index *index = &harmoniser->index[kind];
    index->first = ep_alloc(&harmoniser->pool, model->markers, sizeof *index->first);
    index->next = ep_alloc(&harmoniser->pool, model->markers, sizeof *index->next);
    index->state = ep_alloc(&harmoniser->pool, model->markers, sizeof *index->state);
    if (ep_pool_check(&harmoniser->pool, err))
        return 1;
    for (int64_t j = model->markers - 1; j >= 0; j--) {
        const char *key = key_of(model_marker(model, j), kind, &harmoniser->place);
        int64_t known = index->keys.count, number;
        if (!key)
            continue;
        if (ep_names_intern(&index->keys, key, &number, err))
            return 1;
        index->next[j] = number < known ? index->first[number] : -1;
        index->first[number] = ep_int(j);
    }
    for (int64_t number = 0; number < index->keys.count; number++) {
        int sharing = 0;
        for (int32_t j = index->first[number]; j >= 0; j = index->next[j])
            sharing++;
        if (sharing > MOST_SHARING)
            index->first[number] = -1;
    }
    return 0;
}

/* The model's first marker with this one's key, or -1. */
static int32_t first_sharing(const ep_harmoniser *harmoniser, int kind, ep_marker marker,
                             ep_place_key *place) {
    const char *key = key_of(marker, kind, place);
    int64_t number = key ? ep_names_find(&harmoniser->index[kind].keys, key) : -1;
    return number < 0 ? -1 : harmoniser->index[kind].first[number];
}

int ep_harmoniser_init(ep_harmoniser *harmoniser, const ep_model *model, const ep_markers *markers,
                       ep_error *err) {
    *harmoniser = (ep_harmoniser){.model = model, .markers = markers};
    harmoniser->reserved =
        ep_alloc(&harmoniser->pool, model->markers, sizeof *harmoniser->reserved);
    return index_model(harmoniser, EP_BY_POSITION, err) || index_model(harmoniser, EP_BY_ID, err);
}

void ep_harmoniser_free(ep_harmoniser *harmoniser) {
    for (int kind = 0; kind < EP_KEYS; kind++)
        ep_names_free(&harmoniser->index[kind].keys);
    ep_pool_free(&harmoniser->pool);
}

/* NULL where the file names none, as PLINK and EIGENSOFT do for an allele that nobody carries. */
typedef struct {
    const char *counted, *other;
} alleles;

static const char *if_known(const char *allele) {
    return allele[0] == '\0' || (allele[1] == '\0' && strchr(".0XxNn", allele[0])) ? NULL : allele;
}

static alleles alleles_of(ep_marker marker) {
    return (alleles){if_known(marker.counted), if_known(marker.other)};
}

/* Only a single base has one. */
static const char *complement(const char *allele) {
    static const char bases[] = "ACGT", *const complements[] = {"T", "G", "C", "A"};
    const char *at = allele && !allele[1] ? strchr(bases, toupper((unsigned char)*allele)) : NULL;
    return at ? complements[at - bases] : NULL;
}

static bool is_same(const char *a, const char *b) {
    return a && b && strcasecmp(a, b) == 0;
}

/* One allele is the same, and the other is too or is unknown. */
static bool agree(alleles a, alleles b) {
    bool counted = is_same(a.counted, b.counted), other = is_same(a.other, b.other);
    return (counted || other) && (counted || !a.counted || !b.counted) &&
           (other || !a.other || !b.other);
}

static ep_match_case compare(alleles model, alleles input) {
    if (agree(model, input) || (!model.counted && !model.other && !input.counted && !input.other))
        return EP_MATCH_SAME;
    if (agree(model, (alleles){input.other, input.counted}))
        return EP_MATCH_SWAPPED;
    alleles flipped = {complement(input.counted), complement(input.other)};
    if ((input.counted && !flipped.counted) || (input.other && !flipped.other))
        return EP_MATCH_OTHER_ALLELES;
    return agree(model, flipped)                                     ? EP_MATCH_FLIPPED
           : agree(model, (alleles){flipped.other, flipped.counted}) ? EP_MATCH_FLIPPED_SWAPPED
                                                                     : EP_MATCH_OTHER_ALLELES;
}

static bool is_ambiguous(alleles pair) {
    return is_same(complement(pair.counted), pair.other);
}

static bool is_twin(ep_marker a, ep_marker b) {
    return a.position == b.position && strcmp(a.id, b.id) == 0;
}

void ep_harmoniser_reserve(ep_harmoniser *harmoniser) {
    for (int64_t input = 0; input < harmoniser->markers->count; input++) {
        ep_marker marker = ep_markers_at(harmoniser->markers, input);
        for (int32_t j = first_sharing(harmoniser, EP_BY_POSITION, marker, &harmoniser->place);
             j >= 0; j = harmoniser->index[EP_BY_POSITION].next[j]) {
            ep_marker known = model_marker(harmoniser->model, j);
            harmoniser->reserved[j] |=
                is_twin(known, marker) &&
                compare(alleles_of(known), alleles_of(marker)) != EP_MATCH_OTHER_ALLELES;
        }
    }
}

/* Among the model's markers from `first` on: one with the same position and ID before any other,
 * and then the one whose alleles need the least mending. */
static ep_match_case choose(const ep_harmoniser *harmoniser, const ep_match_index *index,
                            int32_t first, ep_marker input, int32_t *chosen) {
    ep_match_case best = EP_MATCH_OTHER_ALLELES;
    bool repeated = false, best_is_twin = false;
    for (int32_t j = first; j >= 0; j = index->next[j]) {
        ep_marker known = model_marker(harmoniser->model, j);
        ep_match_case found = compare(alleles_of(known), alleles_of(input));
        bool twin = is_twin(known, input);
        if (found == EP_MATCH_OTHER_ALLELES)
            continue;
        if (index->state[j] == TAKEN || (harmoniser->reserved[j] && !twin)) {
            repeated = true;
        } else if (twin == best_is_twin ? found < best : twin) {
            best = found;
            best_is_twin = twin;
            *chosen = j;
        }
    }
    return best == EP_MATCH_OTHER_ALLELES && repeated ? EP_MATCH_REPEATED : best;
}

static void note_conflict(ep_match_index *index, int64_t input, int32_t model) {
    if (index->state[model] != UNSEEN)
        return;
    index->state[model] = CONFLICTING;
    if (index->conflicts < EP_MATCH_EXAMPLES) {
        index->conflict[index->conflicts][0] = input;
        index->conflict[index->conflicts++][1] = model;
    }
}

static ep_link link_by(ep_harmoniser *harmoniser, int kind, int64_t input) {
    ep_match_index *index = &harmoniser->index[kind];
    ep_marker marker = ep_markers_at(harmoniser->markers, input);
    alleles pair = alleles_of(marker);
    int32_t first = first_sharing(harmoniser, kind, marker, &harmoniser->place);
    ep_link link = {.marker = -1, .lone = !pair.counted || !pair.other};
    ep_match_case found =
        first < 0 ? EP_MATCH_ABSENT : choose(harmoniser, index, first, marker, &link.marker);
    if (found == EP_MATCH_OTHER_ALLELES)
        note_conflict(index, input, first);
    if (link.marker >= 0) {
        index->state[link.marker] = TAKEN;
        link.swapped = found & EP_MATCH_SWAPPED;
        link.ambiguous = is_ambiguous(pair) ||
                         is_ambiguous(alleles_of(model_marker(harmoniser->model, link.marker)));
    }
    index->cases[link.ambiguous][found]++;
    return link;
}

ep_links ep_harmoniser_link(ep_harmoniser *harmoniser, int64_t marker) {
    ep_link place = link_by(harmoniser, EP_BY_POSITION, marker),
            id = link_by(harmoniser, EP_BY_ID, marker);
    place.disputed = id.disputed = place.marker >= 0 && id.marker >= 0 && place.marker != id.marker;
    return (ep_links){{place, id}};
}

static int64_t used_among(const int64_t *cases) {
    return cases[EP_MATCH_SAME] + cases[EP_MATCH_SWAPPED] + cases[EP_MATCH_FLIPPED] +
           cases[EP_MATCH_FLIPPED_SWAPPED];
}

static ep_match outcome(const ep_harmoniser *harmoniser, int kind) {
    const int64_t *plain = harmoniser->index[kind].cases[0],
                  *ambiguous = harmoniser->index[kind].cases[1];
    int64_t flipped = plain[EP_MATCH_FLIPPED] + plain[EP_MATCH_FLIPPED_SWAPPED];
    ep_match match = {.by_id = kind == EP_BY_ID,
                      .strands_differ = (double)flipped > STRAY_FLIPS * (double)used_among(plain)};
    for (int c = 0; c < EP_MATCH_CASES; c++) {
        match.cases[c] += plain[c];
        match.cases[match.strands_differ ? EP_MATCH_AMBIGUOUS : c] += ambiguous[c];
    }
    match.matched = used_among(match.cases);
    return match;
}

static int64_t count_state(const ep_harmoniser *harmoniser, int kind, uint8_t state) {
    int64_t count = 0;
    for (int64_t j = 0; j < harmoniser->model->markers; j++)
        count += harmoniser->index[kind].state[j] == state;
    return count;
}

static void add_marker(ep_error *err, const char *before, ep_marker marker) {
    ep_error_add(err, "%s%.60s (%.40s:%" PRId64 " %.20s/%.20s)", before, marker.id,
                 marker.chromosome, marker.position, marker.counted, marker.other);
}

static int refuse_conflicts(const ep_harmoniser *harmoniser, int kind, ep_error *err) {
    const ep_match_index *index = &harmoniser->index[kind];
    int64_t conflicts = count_state(harmoniser, kind, CONFLICTING);
    ep_error_add(err, "%s of the %s markers that share %s have other alleles",
                 ep_count_text(conflicts).text,
                 ep_count_text(conflicts + count_state(harmoniser, kind, TAKEN)).text,
                 kind == EP_BY_ID ? "an ID" : "a position");
    for (int64_t i = 0; i < index->conflicts; i++) {
        add_marker(err, i ? "; " : ": the input has ",
                   ep_markers_at(harmoniser->markers, index->conflict[i][0]));
        add_marker(err, i ? " for " : " for the model's ",
                   model_marker(harmoniser->model, index->conflict[i][1]));
    }
    ep_error_add(err, ". Check the genome build, and that both name their alleles in the same way");
    return 1;
}

/* The examples are markers without a partner, where there are any. */
static int refuse_few(const ep_harmoniser *harmoniser, int kind, const ep_match *match,
                      ep_error *err) {
    const ep_model *model = harmoniser->model;
    const ep_match_index *index = &harmoniser->index[kind];
    ep_error_add(err, "of its %s markers and the model's %s, %s match by position and %s by ID",
                 ep_count_text(harmoniser->markers->count).text, ep_count_text(model->markers).text,
                 ep_count_text(outcome(harmoniser, EP_BY_POSITION).matched).text,
                 ep_count_text(outcome(harmoniser, EP_BY_ID).matched).text);
    if (match->cases[EP_MATCH_AMBIGUOUS] > 0)
        ep_error_add(err, ", without %s that are %s",
                     ep_count_text(match->cases[EP_MATCH_AMBIGUOUS]).text,
                     ep_match_reasons[EP_MATCH_AMBIGUOUS].words);
    for (int64_t j = 0, shown = 0; j < harmoniser->markers->count && shown < EP_MATCH_EXAMPLES;
         j++) {
        ep_place_key place = {0};
        ep_marker marker = ep_markers_at(harmoniser->markers, j);
        if (first_sharing(harmoniser, kind, marker, &place) < 0)
            add_marker(err, shown++ ? ", " : ". Only the input has ", marker);
    }
    for (int64_t j = 0, shown = 0; j < model->markers && shown < EP_MATCH_EXAMPLES; j++)
        if (index->state[j] != TAKEN)
            add_marker(err, shown++ ? ", " : ". Only the model has ", model_marker(model, j));
    ep_error_add(err, ". Check the genome build and the marker IDs, or build the axes on the "
                      "markers that both have");
    return 1;
}

/* A bare matrix's markers are known only by their numbers, which mean nothing in another layout. */
static int check_numbering(const ep_harmoniser *harmoniser, const ep_project_settings *settings,
                           ep_error *err) {
    int64_t count = harmoniser->markers->count, number;
    if (count == 0 || count == harmoniser->model->input_markers)
        return 0;
    ep_marker last = ep_markers_at(harmoniser->markers, count - 1);
    if (last.position > 0 || !ep_position_parse(last.id, &number) || number != count)
        return 0;
    return ep_fail(err,
                   "%s: its %s markers have no names, and %s was built from an input with %s. Name "
                   "the markers of both (--marker-names)",
                   settings->input.paths[0], ep_count_text(count).text, settings->model,
                   ep_count_text(harmoniser->model->input_markers).text);
}

/* Fewer meetings than `fewest` say nothing. */
static bool meets_by_chance(const ep_harmoniser *harmoniser, int kind, int64_t fewest) {
    int64_t conflicts = count_state(harmoniser, kind, CONFLICTING);
    int64_t met = conflicts + count_state(harmoniser, kind, TAKEN);
    return met >= fewest && (double)conflicts > MOST_CONFLICTS * (double)met;
}

static int better_key(const ep_harmoniser *harmoniser, int64_t fewest) {
    double by_position = (double)count_state(harmoniser, EP_BY_POSITION, TAKEN);
    double by_id = (double)count_state(harmoniser, EP_BY_ID, TAKEN);
    double margin = meets_by_chance(harmoniser, EP_BY_POSITION, fewest) ? 1 : FAR_MORE;
    return by_id > margin * by_position ? EP_BY_ID : EP_BY_POSITION;
}

int ep_harmoniser_decide(const ep_harmoniser *harmoniser, const ep_project_settings *settings,
                         ep_match *match, ep_error *err) {
    int64_t markers = harmoniser->model->markers, fewest = ep_min(FEWEST, ep_ceil_div(markers, 2));
    int kind = better_key(harmoniser, fewest);
    *match = outcome(harmoniser, kind);
    double overlap = (double)match->matched / (double)ep_min(markers, harmoniser->markers->count);
    bool conflicting = meets_by_chance(harmoniser, kind, fewest);
    bool few = match->matched < fewest || (match->matched < ENOUGH && overlap < LEAST_OVERLAP);
    if (!conflicting && !few)
        return check_numbering(harmoniser, settings, err);
    ep_error_set(err, EP_FAILED, "%s matches %s poorly: ", settings->input.paths[0],
                 settings->model);
    return conflicting ? refuse_conflicts(harmoniser, kind, err)
                       : refuse_few(harmoniser, kind, match, err);
}
