/* Small cohorts with a known pedigree, built sample by sample. A row is a sample's number. */
#ifndef EVENPCA_TESTS_COHORTS_H
#define EVENPCA_TESTS_COHORTS_H

#include "base/pool.h"
#include "base/random.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { NO_CALL = 3 };

typedef struct {
    int samples, markers;
    uint8_t *calls; /* copies of the counted allele, a row for each sample */
    double *root;   /* allele frequencies */
    ep_random random;
    ep_pool pool;
} cohort;

static inline double uniform(cohort *c) {
    return ep_random_uniform(&c->random);
}

static inline void cohort_init(cohort *c, int most_samples, int markers) {
    *c = (cohort){.markers = markers, .random = ep_random_stream(1, (uint64_t)most_samples)};
    c->calls = ep_alloc(&c->pool, most_samples, markers);
    c->root = ep_alloc(&c->pool, markers, sizeof *c->root);
    for (int j = 0; j < markers; j++)
        c->root[j] = 0.05 + 0.9 * uniform(c);
}

static inline void cohort_free(cohort *c) {
    ep_pool_free(&c->pool);
}

static inline uint8_t *calls_of(const cohort *c, int row) {
    return c->calls + (int64_t)row * c->markers;
}

/* A population that has fixed this share of the root's markers, which is then its Fst. */
static inline const double *drifted(cohort *c, double fixed) {
    double *p = ep_alloc(&c->pool, c->markers, sizeof *p);
    for (int j = 0; j < c->markers; j++)
        p[j] = uniform(c) < fixed ? uniform(c) < c->root[j] : c->root[j];
    return p;
}

/* These add samples, and return the first. Here each has an allele from either population. */
static inline int add_crosses(cohort *c, const double *p, const double *q, int count) {
    for (int i = 0; i < count; i++, c->samples++)
        for (int j = 0; j < c->markers; j++) {
            int first = uniform(c) < p[j];
            calls_of(c, c->samples)[j] = (uint8_t)(first + (uniform(c) < q[j]));
        }
    return c->samples - count;
}

static inline int add_people(cohort *c, const double *p, int count) {
    return add_crosses(c, p, p, count);
}

/* A second parent below 0 is a new stranger from the root for each child. */
static inline int add_children(cohort *c, int parent, int other, int count) {
    for (int i = 0; i < count; i++, c->samples++)
        for (int j = 0; j < c->markers; j++) {
            int first = 2 * uniform(c) < calls_of(c, parent)[j];
            double p = other < 0 ? c->root[j] : calls_of(c, other)[j] / 2.0;
            calls_of(c, c->samples)[j] = (uint8_t)(first + (uniform(c) < p));
        }
    return c->samples - count;
}

static inline int add_copies(cohort *c, int row, int count) {
    for (int i = 0; i < count; i++)
        memcpy(calls_of(c, c->samples++), calls_of(c, row), c->markers);
    return c->samples - count;
}

/* These spoil a share of a row's calls. A heterozygote whose allele drops out is a homozygote. */
static inline void drop_alleles(cohort *c, int row, double share) {
    for (uint8_t *call = calls_of(c, row); call < calls_of(c, row + 1); call++)
        if (*call == 1 && uniform(c) < share)
            *call = uniform(c) < 0.5 ? 0 : 2;
}

static inline void drop_calls(cohort *c, int row, double share) {
    for (uint8_t *call = calls_of(c, row); call < calls_of(c, row + 1); call++)
        *call = uniform(c) < share ? NO_CALL : *call;
}

static inline void miscall(cohort *c, int row, double share) {
    for (uint8_t *call = calls_of(c, row); call < calls_of(c, row + 1); call++)
        *call = uniform(c) < share ? (uint8_t)ep_random_below(&c->random, 3) : *call;
}

static inline int add_lines(cohort *c, const double *p, int count) {
    int first = add_people(c, p, count);
    for (int row = first; row < c->samples; row++)
        drop_alleles(c, row, 1);
    return first;
}

/* Each run of markers becomes copies of its first: complete LD. */
static inline void link_markers(cohort *c, int run) {
    for (int row = 0; row < c->samples; row++)
        for (int j = 0; j < c->markers; j++)
            calls_of(c, row)[j] = calls_of(c, row)[j - j % run];
}

static inline void write_fileset(const cohort *c, FILE *bed, FILE *bim, FILE *fam) {
    static const int code_of[] = {3, 2, 0, 1};
    fputs("\x6c\x1b\x01", bed);
    for (int j = 0; j < c->markers; j++) {
        fprintf(bim, "1 m%d 0 %d A G\n", j, j + 1);
        for (int first = 0; first < c->samples; first += 4) {
            int byte = 0;
            for (int i = 0; i < 4 && first + i < c->samples; i++)
                byte |= code_of[calls_of(c, first + i)[j]] << 2 * i;
            fputc(byte, bed);
        }
    }
    for (int row = 0; row < c->samples; row++)
        fprintf(fam, "s%d s%d 0 0 0 -9\n", row, row);
}

#endif
