/* The map: members and newcomers on one scale. docs/map.md defines it. */
#ifndef EVENPCA_ANALYSIS_MAP_MAP_H
#define EVENPCA_ANALYSIS_MAP_MAP_H

#include "analysis/fit/pca.h"
#include "format/model.h"

typedef enum { EP_ROLE_MEMBER, EP_ROLE_PLACED, EP_ROLE_UNPLACED, EP_ROLES } ep_role;

extern const char *const ep_role_names[EP_ROLES];

typedef struct {
    const char *fid, *iid;
    const char *group;  /* NULL without a label */
    const char *reason; /* why it has its role: a key without spaces */
    ep_role role;
    int64_t called; /* among the markers of the axes */
} ep_map_entry;

/* Only rank 0 has entries, in input order. Names are borrowed from the dataset or projection. */
typedef struct {
    int64_t count, axes;
    ep_map_entry *entry;
    ep_dense position; /* a row for each entry; NAN if it is unplaced */
    ep_dense error;    /* standard errors, from the calls that a sample lacks; NAN likewise */
    ep_map_scale scale;
    /* For the map of a fit, on the sample side: the members' scores. Under pairwise comparison they
     * are least-squares solutions over each member's calls, so that missing ones do not draw them
     * in. */
    ep_dense scores;
    ep_pool pool;
} ep_map;

struct ep_kinship;
/* Collective. Places every sample of the dataset on the fit's axes. The map starts zeroed.
 * `kinship` names the members' relatives, and may be NULL. */
EP_CHECKED int ep_map_fit(ep_map *map, const ep_fit *fit, const struct ep_kinship *kinship,
                          ep_error *err);
void ep_map_free(ep_map *map);

/* Rank 0. The model of a fit and its map, which borrows the dataset's names. */
EP_CHECKED int ep_model_make(ep_model *model, const ep_whole_fit *whole, const ep_map *map,
                             ep_error *err);

#endif
