/* The one table of options. It drives flags, config files, help and the run's record. */
#ifndef EVENPCA_API_OPTIONS_H
#define EVENPCA_API_OPTIONS_H

#include "base/names.h"

/* Sets of commands. */
enum {
    EP_PCA = 1 << 0,
    EP_SENSITIVITY = 1 << 1,
    EP_PROJECT = 1 << 2,
    EP_RESCALE = 1 << 3,
    EP_ANCESTRY = 1 << 4,
    EP_SIMULATE = 1 << 5,
    EP_PLAN = 1 << 6,
    EP_ASSIGN = 1 << 7,
    EP_ALL_COMMANDS = (1 << 8) - 1
};

typedef struct {
    int rows, columns;
} ep_grid_shape;

/* An option that has no default and was not given is NULL, 0, or NAN if it is a real number.
 * A choice is its place in the table's list, which follows the library's enum. */
typedef struct {
    ep_names inputs;
    const char *out, *config;

    int species, calls, matrix_rows;
    const char *coding, *sample_names, *marker_names;
    bool keep_filtered;

    const char *keep, *remove, *extract, *exclude, *exclude_regions, *chromosomes, *prune_window;
    double maf, geno, mind, prune;
    int clean, local_axes, missing_rule;
    double mac, hwe, kinship, outliers;
    const char *batch;

    const char *groups, *group_column, *target, *weights, *reference;
    int64_t min_group;

    int64_t axis_count;
    int scale, noise, solver, model_axes;
    double tolerance;
    bool loadings, evec, scan, pairwise_fst;

    int64_t replicates, per_group, teams;
    const char *model;

    const char *axes, *sources;
    double edge;

    int64_t samples, markers, populations, continents, admixed, seed;
    const char *sizes, *fst, *continent_fst;
    int64_t ld_block, relatives, arrays, inversion;
    double size_ratio, missing, min_frequency;

    int analysis;
    int64_t ranks, ranks_per_node;

    int64_t threads, block, memory;
    ep_grid_shape grid;
    const char *scratch, *kernel;
    bool quiet;

    const char **texts; /* per row of the table: the value as given, or NULL */
    ep_pool pool;
} ep_options;

typedef enum {
    EP_OPTION_HEADING, /* a row that only titles the next ones in the help */
    EP_OPTION_FLAG,    /* bool */
    EP_OPTION_TEXT,    /* const char * */
    EP_OPTION_INPUT,   /* const char *, which may name a file that the run reads */
    EP_OPTION_INTEGER, /* int64_t */
    EP_OPTION_REAL,    /* double */
    EP_OPTION_CHOICE,  /* int; `value` lists the choices as a|b|c */
    EP_OPTION_SIZE,    /* int64_t, in bytes */
    EP_OPTION_GRID     /* ep_grid_shape */
} ep_option_kind;

typedef struct {
    const char *name;
    int commands;
    ep_option_kind kind;
    size_t offset;
    const char *value; /* what the help calls the value */
    const char *help;
    const char *initial; /* the default, as text */
    const char *implied; /* the value of a number option that is given without one */
    double least, most;
    bool may_be_off; /* a real number that takes "off" too, as NAN */
    char letter;
} ep_option;

extern const ep_option ep_option_table[];
extern const int ep_option_count;

#endif
