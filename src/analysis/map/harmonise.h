/* Pairs an input's markers with a model's. They may arrive a few at a time, so each is paired both
 * by position and by ID, and the choice between the two comes last. No MPI. */
#ifndef EVENPCA_ANALYSIS_MAP_HARMONISE_H
#define EVENPCA_ANALYSIS_MAP_HARMONISE_H

#include "analysis/map/project.h"

enum { EP_BY_POSITION, EP_BY_ID, EP_KEYS };

typedef struct {
    int32_t marker; /* of the model, or -1 */
    bool swapped;
    bool ambiguous; /* A/T or C/G, so right only if the strands agree */
    bool lone;      /* the input names one allele at most, which fits almost any pair */
    bool disputed;  /* the other key pairs it with another marker */
} ep_link;

/* A marker of the input, paired under each key. */
typedef struct {
    ep_link by[EP_KEYS];
} ep_links;

enum { EP_MATCH_EXAMPLES = 3 };

typedef struct {
    ep_names keys;
    int32_t *first;                   /* per key: its first marker of the model, or -1 */
    int32_t *next;                    /* per marker of the model: the next with its key, or -1 */
    uint8_t *state;                   /* likewise */
    int64_t cases[2][EP_MATCH_CASES]; /* of other markers, and of ambiguous ones */
    int64_t conflicts, conflict[EP_MATCH_EXAMPLES][2]; /* the first with other alleles: the pairs */
} ep_match_index;

/* Markers come in runs of one chromosome, so the last one's spelling is kept. */
enum { EP_KEY_SIZE = 256, EP_KEY_DIGITS = 20 };
typedef struct {
    const char *chromosome;
    char text[EP_KEY_SIZE]; /* room for the position's digits, then the chromosome */
} ep_place_key;

typedef struct {
    const ep_model *model;     /* borrowed */
    const ep_markers *markers; /* borrowed; may grow */
    ep_match_index index[EP_KEYS];
    bool *reserved; /* per marker of the model: the input has one with its position and ID */
    ep_place_key place;
    ep_pool pool;
} ep_harmoniser;

/* Start from {0}. */
EP_CHECKED int ep_harmoniser_init(ep_harmoniser *harmoniser, const ep_model *model,
                                  const ep_markers *markers, ep_error *err);
void ep_harmoniser_free(ep_harmoniser *harmoniser);
/* If all of the input's markers are known: keeps each marker of the model for the one that has both
 * its position and its ID, whatever comes before that. */
void ep_harmoniser_reserve(ep_harmoniser *harmoniser);
/* Each of the input's markers once, in order. */
ep_links ep_harmoniser_link(ep_harmoniser *harmoniser, int64_t marker);
/* After the last. Fails, with examples, if the match is poor. */
EP_CHECKED int ep_harmoniser_decide(const ep_harmoniser *harmoniser,
                                    const ep_project_settings *settings, ep_match *match,
                                    ep_error *err);

#endif
