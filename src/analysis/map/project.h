/* Places the samples of an input on a model's axes, in one pass. docs/map.md gives the rules. */
#ifndef EVENPCA_ANALYSIS_MAP_PROJECT_H
#define EVENPCA_ANALYSIS_MAP_PROJECT_H

#include "analysis/map/map.h"

/* What became of a marker of the input. The first four are used, and their bits say how. */
typedef enum {
    EP_MATCH_SAME = 0,
    EP_MATCH_SWAPPED = 1,
    EP_MATCH_FLIPPED = 2,
    EP_MATCH_FLIPPED_SWAPPED = 3,
    EP_MATCH_AMBIGUOUS,
    EP_MATCH_OTHER_ALLELES,
    EP_MATCH_REPEATED,
    EP_MATCH_ABSENT,
    EP_MATCH_CASES
} ep_match_case;

extern const ep_reason ep_match_reasons[EP_MATCH_CASES];

typedef struct {
    bool by_id;          /* or else by position */
    bool strands_differ; /* so that A/T and C/G markers are dropped */
    int64_t matched, cases[EP_MATCH_CASES];
} ep_match;

/* All borrowed. Paths that are not needed are NULL. */
typedef struct {
    ep_input input;
    const char *model;
    const char *groups, *group_column;
    const char *keep, *remove;
} ep_project_settings;

typedef struct {
    ep_project_settings settings;
    ep_grid grid;
    char format[32];
    bool likelihoods; /* the input has them, and not calls */
    const char *kernel;
    int64_t block;
    int64_t sample_fates[EP_SAMPLE_FATES];
    ep_match match;
    ep_model model; /* only rank 0 has its axes and its markers' names */

    /* Rank 0 only. */
    ep_samples samples;
    ep_markers markers;
    ep_names groups;
    ep_map map; /* of the input's samples */
    /* Theirs as plain sums, with missing calls at the mean, and then as a pairwise fit's. */
    ep_dense scores;
    /* The fit's members that the input does not repeat, once the projection has met them. */
    ep_map members;
    ep_pool pool;
} ep_projection;

/* Collective. The projection must not move, and starts zeroed. */
EP_CHECKED int ep_project(ep_projection *projection, const ep_project_settings *settings,
                          const ep_resources *resources, const ep_comm *comm, ep_error *err);
/* Collective. */
void ep_projection_free(ep_projection *projection);

/* A fit's members on the model's axes, and after them the relatives that it placed. Both land too
 * far out if they are projected as newcomers. */
typedef struct {
    ep_map map;
    ep_dense scores; /* a row for each entry, with its own noise in it; from the map's pool */
} ep_members;

void ep_members_free(ep_members *members);
/* Rank 0. A sample that is one of them given again takes its place on the fit's map, and the other
 * members are copied to projection->members. */
EP_CHECKED int ep_projection_meet(ep_projection *projection, const ep_members *members,
                                  ep_error *err);

/* The path of the fit's table with this suffix, or NULL unless the model's ends with ".model". */
const char *ep_beside_model(const char *model, const char *suffix, ep_pool *pool);

#endif
