/* A genotype input: where it is, and the samples and markers that it names. */
#ifndef EVENPCA_FORMAT_INPUT_H
#define EVENPCA_FORMAT_INPUT_H

#include "base/names.h"

/* Decides whether chromosomes 23 to 26 are X, Y, XY and MT. */
typedef enum { EP_SPECIES_AUTO, EP_SPECIES_HUMAN, EP_SPECIES_OTHER } ep_species;
/* What the lines of a text matrix are. */
typedef enum { EP_ROWS_AUTO, EP_ROWS_SAMPLES, EP_ROWS_MARKERS } ep_matrix_rows;

/* Which field of a VCF gives the calls. */
typedef enum { EP_FIELD_AUTO, EP_FIELD_GT, EP_FIELD_DS, EP_FIELD_PL } ep_call_field;

/* All borrowed. Zero is the default of every field but the paths. */
typedef struct {
    const char *const *paths; /* files or fileset prefixes with the same samples, in marker order */
    int path_count;
    ep_species species;
    ep_call_field calls;
    ep_matrix_rows matrix_rows;
    const char *coding; /* what the numbers of a text matrix mean, or NULL if they must show it */
    const char *sample_names, *marker_names; /* files that name the lines of a bare text matrix */
    const char *labels, *label_column;       /* --groups and --group-column, or NULL */
    bool keep_filtered; /* use the sites of a VCF or .pvar that failed a FILTER */
} ep_input;

typedef struct {
    int64_t count;
    ep_names fid, iid; /* where the format has no family ID, fid is "0" */
    ep_names label;    /* groups, where the format carries them (.ind); otherwise empty */
    const char *path;  /* the file that names the samples; owned by the pool */
    ep_pool pool;
} ep_samples;

typedef struct {
    int64_t count;
    ep_names chromosomes; /* distinct, as the input spells them; "0" is unplaced */
    int32_t *chromosome;  /* index into chromosomes */
    int64_t *position;
    int64_t autosomes; /* how many numbered autosomes the input says that the species has, or 0 */
    ep_names id, counted, other; /* "." where unknown */
    ep_pool pool;
} ep_markers;

/* Appends the paths that one INPUT of a command stands for: the lines of FILE for @FILE, the
 * matches of a pattern such as chr*.bed with numbers in order, or else the argument itself. */
EP_CHECKED int ep_input_expand(const char *argument, ep_names *paths, ep_error *err);
/* Adds every file that the input consists of, such as the three of a PLINK fileset. */
EP_CHECKED int ep_input_files(const ep_input *input, ep_names *files, ep_error *err);

void ep_samples_free(ep_samples *samples);
void ep_markers_free(ep_markers *markers);

/* Sets autosomal[c] for each of markers->chromosomes: false for sex chromosomes and organelles. */
void ep_markers_autosomal(const ep_markers *markers, ep_species species, bool *autosomal);

#endif
