/* Genotypes of groups on a two-level drift tree, under the Balding-Nichols model. Every marker is
 * drawn from its own random stream, so the result does not depend on who draws it. */
#ifndef EVENPCA_ANALYSIS_SIMULATE_H
#define EVENPCA_ANALYSIS_SIMULATE_H

#include "base/error.h"

/* Samples are listed group by group, then the admixed, then the children. Arrays are borrowed. */
typedef struct {
    int64_t groups, continents;  /* group g lies on continent g % continents */
    const int64_t *size;         /* per group */
    const double *group_fst;     /* from its continent */
    const double *continent_fst; /* from the root */
    int64_t admixed;             /* people who mix the first two groups */
    int64_t children;            /* each of two people of one group */
    int64_t markers;
    int64_t ld_block;  /* markers that a haplotype's alleles are correlated over; 1 for none */
    int64_t arrays;    /* genotyping arrays */
    int64_t inversion; /* markers in the middle of the first chromosome */
    double missing, min_frequency;
    uint64_t seed;
} ep_simulation;

/* Sizes that fall by `ratio` from group to group and sum to `total`, each at least 1. */
void ep_falling_sizes(int64_t total, double ratio, int64_t groups, int64_t *size);

int64_t ep_simulation_samples(const ep_simulation *simulation);
/* Markers on each chromosome but the last, which has the rest. */
int64_t ep_simulation_chromosome_length(const ep_simulation *simulation);
/* The share of the first group in the ancestry of an admixed person, numbered from 0. */
double ep_simulation_share(const ep_simulation *simulation, int64_t person);

typedef struct {
    int64_t group, parent[2]; /* parents are samples; the only person of a group is both */
} ep_simulated_child;

/* Children, samples and arrays are numbered from 0. */
ep_simulated_child ep_simulation_child(const ep_simulation *simulation, int64_t child);
int64_t ep_simulation_array(const ep_simulation *simulation, int64_t sample);
/* The sample's copies of the inverted arrangement. */
int ep_simulation_karyotype(const ep_simulation *simulation, int64_t sample);

/* Fills the counted allele's frequency in each group and then on each continent. Unless `record`
 * is NULL, also draws the marker's calls, in .bed coding. */
void ep_simulate_marker(const ep_simulation *simulation, int64_t marker, double *frequency,
                        uint8_t *record);

#endif
