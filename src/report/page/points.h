/* The samples and groups that a page holds. A large cohort is thinned to keep the page small. */
#ifndef EVENPCA_REPORT_PAGE_POINTS_H
#define EVENPCA_REPORT_PAGE_POINTS_H

#include "analysis/map/map.h"
#include "format/tables/coordinates.h"
#include "report/page/page.h"

enum { EP_PAGE_MAPS = 3 };

/* A sample that has a position. All is borrowed. */
typedef struct {
    const char *fid, *iid;
    const char *reason; /* for its role, as in the map's table; NULL if not known */
    const char *batch;  /* NULL without one */
    const double *position[EP_PAGE_MAPS]; /* its row of each map; NULL where it is not on one */
    const double *error[EP_PAGE_MAPS];    /* its standard errors there, or NULL */
    const double *detail;                 /* its shares or its assignment, or NULL */
    float called;                         /* the share of markers; NAN if not known */
    int32_t group;                        /* -1 without a label; the page's, once thinned */
    bool placed;
    bool outlier; /* kept by the thinning although the random draw passed it over */
} ep_dot;

/* A sample that has none. All is borrowed. */
typedef struct {
    const char *fid, *iid, *reason;
    const char *group; /* NULL without a label */
    float called;
} ep_unplaced;

/* Its memory is the page's. */
typedef struct {
    ep_dot *dot;
    int64_t count;
    /* The samples without a position are all counted, and the first of them listed. */
    int64_t unplaced_count;
    ep_unplaced *unplaced;
    int maps;
    int distinct_maps;     /* the leading ones that hold everyone and are no function of another */
    int64_t axes, details; /* how much of each row the page shows */
    bool has_errors, has_batches;

    /* Set by ep_points_publish. The page's groups are the listed ones, then one for those too many
     * to list, and one for samples without a label. */
    int64_t listed;
    int64_t *source;     /* per listed group: its number among the names */
    int32_t *page_group; /* per name */
} ep_points;

/* Appends a map's samples, with their errors, interning their groups. */
EP_CHECKED int ep_points_add_map(ep_points *plotted, ep_page *page, const ep_map *map,
                                 int64_t markers, ep_names *groups, ep_error *err);
/* A table's samples, with their rows of `position`, `second` and `detail`, which are as
 * wide as the table's axes, likewise, and `width`. The last two may be NULL. With one map, the
 * samples have the table's standard errors. */
EP_CHECKED int ep_points_of_table(ep_points *plotted, ep_page *page, const ep_coordinates *table,
                                  const double *position, const double *second,
                                  const double *detail, int64_t width, ep_error *err);

/* Thins the points, and sets the page's "groups", "samples", "unplaced", "reasons" and "batches".
 */
EP_CHECKED int ep_points_publish(ep_points *plotted, ep_page *page, const ep_names *groups,
                                 ep_error *err);

/* After that: an entry of the page's "maps", which takes `axes`, with a column of positions and of
 * any errors for each axis; a column for each detail; and for each listed group the first `width`
 * values of its row. */
json_t *ep_points_map(const ep_points *plotted, int map, json_t *axes);
json_t *ep_points_details(const ep_points *plotted);
json_t *ep_points_group_rows(const ep_points *plotted, const double *rows, int64_t stride,
                             int64_t width);

#endif
