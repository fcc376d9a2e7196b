#include "analysis/simulate.h"

#include "base/random.h"
#include "base/sizes.h"
#include "format/genotypes/records.h"

#include <math.h>
#include <string.h>

/* A gamete takes each segment of a chromosome from either of the parent's haplotypes, which gives
 * two crossovers on average. None falls within an LD block or the inversion. */
enum { CHROMOSOMES = 22, SEGMENTS = 5, INVERSION_SEGMENT = CHROMOSOMES * SEGMENTS };
/* The share of a haplotype's alleles that are independent of its LD block. */
static const double FRESH = 0.1;

/* Each has streams of its own, so that one option changes nothing that another draws. */
typedef enum { SITES = 1, BLOCKS, MEIOSES, PARENTS, ARRAYS, KARYOTYPES } purpose;

/* Seeds are below 2^53. */
static ep_random stream(const ep_simulation *simulation, purpose use, int64_t number) {
    return ep_random_stream(simulation->seed | (uint64_t)use << 56, (uint64_t)number);
}

/* What a stream gives after n draws. */
static inline uint64_t nth_bits(ep_random random, int64_t n) {
    random.state += (uint64_t)n * 0x9e3779b97f4a7c15;
    return ep_random_bits(&random);
}

void ep_falling_sizes(int64_t total, double ratio, int64_t groups, int64_t *size) {
    /* From the smallest group up, so that the largest takes up the rounding. */
    double parts = 0;
    for (int64_t g = 0; g < groups; g++)
        parts += pow(ratio, (double)g);
    int64_t left = total;
    for (int64_t g = groups - 1; g > 0; g--) {
        double part = pow(ratio, (double)g);
        size[g] = ep_max(1, ep_min(left - g, llround((double)left * part / parts)));
        left -= size[g];
        parts -= part;
    }
    size[0] = left;
}

int64_t ep_simulation_samples(const ep_simulation *simulation) {
    int64_t samples = simulation->admixed + simulation->children;
    for (int64_t g = 0; g < simulation->groups; g++)
        samples += simulation->size[g];
    return samples;
}

int64_t ep_simulation_chromosome_length(const ep_simulation *simulation) {
    return ep_ceil_div(simulation->markers, CHROMOSOMES);
}

/* People take the streams from the top, markers those from the bottom. */
double ep_simulation_share(const ep_simulation *simulation, int64_t person) {
    ep_random random = ep_random_stream(simulation->seed, ~(uint64_t)person);
    return ep_random_uniform(&random);
}

ep_simulated_child ep_simulation_child(const ep_simulation *simulation, int64_t child) {
    ep_random random = stream(simulation, PARENTS, child);
    int64_t people = ep_simulation_samples(simulation) - simulation->admixed - simulation->children;
    assert(people > 0);
    int64_t parent = ep_random_below(&random, people), group = 0, first = 0;
    while (first + simulation->size[group] <= parent)
        first += simulation->size[group++];
    int64_t size = simulation->size[group];
    int64_t further = 1 + ep_random_below(&random, ep_max(1, size - 1));
    return (ep_simulated_child){group, {parent, first + (parent - first + further) % size}};
}

int64_t ep_simulation_array(const ep_simulation *simulation, int64_t sample) {
    ep_random random = stream(simulation, ARRAYS, sample);
    return ep_random_below(&random, simulation->arrays);
}

static double normal(ep_random *random) {
    double radius = sqrt(-2 * log(ep_random_uniform(random)));
    return radius * cos(2 * M_PI * ep_random_uniform(random));
}

/* The logarithm of a gamma variate, by Marsaglia and Tsang (2000). It is drawn at shape + 1 and
 * brought down, and kept as a logarithm because small shapes underflow. */
static double log_gamma_variate(ep_random *random, double shape) {
    double d = shape + 2.0 / 3, c = 1 / sqrt(9 * d);
    for (;;) {
        double x = normal(random), v = pow(1 + c * x, 3);
        if (v > 0 && log(ep_random_uniform(random)) < x * x / 2 + d * (1 - v + log(v)))
            return log(d * v) + log(ep_random_uniform(random)) / shape;
    }
}

/* A beta variate with mean p and variance fst p (1 - p). */
static double drift(ep_random *random, double p, double fst) {
    if (fst == 0 || p <= 0 || p >= 1)
        return p;
    double size = (1 - fst) / fst;
    double counted = log_gamma_variate(random, size * p);
    double other = log_gamma_variate(random, size * (1 - p));
    return 1 / (1 + exp(other - counted));
}

/* What all samples' calls at one marker have in common. A haplotype pair is two bits. */
typedef struct {
    const ep_simulation *simulation;
    ep_random calls;   /* a number for each sample */
    ep_random block;   /* likewise, and shared by the markers of an LD block */
    ep_random meioses; /* likewise, and shared by the markers that are inherited together */
    uint32_t mirror;   /* all ones where the counted allele goes with the block's other one */
    bool in_inversion;
    double inverted_sign; /* whether the counted allele is commoner or rarer when inverted */
    int64_t lacking_array;
} site;

static site site_at(const ep_simulation *simulation, int64_t marker, ep_random calls) {
    int64_t length = ep_simulation_chromosome_length(simulation), position = marker % length;
    int64_t block = position / simulation->ld_block * simulation->ld_block;
    int64_t into_inversion = marker - (length - simulation->inversion) / 2;
    bool in_inversion = into_inversion >= 0 && into_inversion < simulation->inversion;
    int64_t segment = marker / length * SEGMENTS + block * SEGMENTS / length;
    ep_random own = stream(simulation, SITES, marker);
    uint64_t coins = ep_random_bits(&own);
    return (site){simulation,
                  calls,
                  stream(simulation, BLOCKS, marker - position + block),
                  stream(simulation, MEIOSES, in_inversion ? INVERSION_SEGMENT : segment),
                  coins & 1 ? UINT32_MAX : 0,
                  in_inversion,
                  coins & 2 ? 1 : -1,
                  ep_random_below(&own, simulation->arrays + 1)};
}

static unsigned gametes(const unsigned parent[2], uint64_t coins) {
    return (parent[0] >> (coins & 1) & 1) | (parent[1] >> (coins >> 1 & 1) & 1) << 1;
}

static unsigned founder_arrangements(const ep_simulation *simulation, int64_t sample) {
    return nth_bits(stream(simulation, KARYOTYPES, 0), sample) & 3;
}

int ep_simulation_karyotype(const ep_simulation *simulation, int64_t sample) {
    int64_t child = sample - (ep_simulation_samples(simulation) - simulation->children);
    if (child < 0)
        return __builtin_popcount(founder_arrangements(simulation, sample));
    ep_simulated_child family = ep_simulation_child(simulation, child);
    unsigned parent[] = {founder_arrangements(simulation, family.parent[0]),
                         founder_arrangements(simulation, family.parent[1])};
    return __builtin_popcount(
        gametes(parent, nth_bits(stream(simulation, MEIOSES, INVERSION_SEGMENT), sample)));
}

/* A haplotype has one quantile for a whole block, and the counted allele wherever that is below the
 * frequency, but for a share of markers where it draws afresh. So frequencies are kept exactly. */
static inline unsigned linked_allele(uint32_t own, uint32_t quantile, double p) {
    double fresh = FRESH * 0x1p16;
    return ((double)own < fresh * p) | (((double)own >= fresh) & ((double)quantile < 0x1p32 * p));
}

/* The low half of a sample's number decides its alleles, and the high half whether it is called. */
__attribute__((always_inline)) static inline unsigned founder_haplotypes(const site *at,
                                                                         int64_t sample, double p) {
    const ep_simulation *simulation = at->simulation;
    uint64_t bits = nth_bits(at->calls, sample), low = bits & UINT32_MAX;
    if (simulation->ld_block == 1 && !at->in_inversion) {
        unsigned copies =
            (low < (uint64_t)(0x1p32 * p * p)) + (low < (uint64_t)(0x1p32 * p * (2 - p)));
        return copies + (copies == 2) + (copies & (unsigned)(bits >> 32) & 1);
    }
    double first = p, second = p;
    if (at->in_inversion) {
        unsigned inverted = founder_arrangements(simulation, sample);
        double shift = at->inverted_sign * p * (1 - p);
        first += inverted & 1 ? shift : -shift;
        second += inverted & 2 ? shift : -shift;
    }
    uint64_t quantiles = nth_bits(at->block, sample);
    return linked_allele(low & UINT16_MAX, (uint32_t)quantiles ^ at->mirror, first) |
           linked_allele((uint32_t)(low >> 16), (uint32_t)(quantiles >> 32) ^ at->mirror, second)
               << 1;
}

static inline void write_call(const site *at, int64_t sample, unsigned haplotypes,
                              uint8_t *record) {
    const ep_simulation *simulation = at->simulation;
    bool missing =
        nth_bits(at->calls, sample) >> 32 < (uint64_t)(0x1p32 * simulation->missing) ||
        (simulation->arrays > 1 && ep_simulation_array(simulation, sample) == at->lacking_array);
    ep_record_add_call(record, sample, missing ? 3 : (haplotypes + 1) / 2);
}

static void draw_calls(const site *at, const double *frequency, uint8_t *restrict record) {
    const ep_simulation *simulation = at->simulation;
    memset(record, 0, ep_ceil_div(ep_simulation_samples(simulation), 4));
    int64_t sample = 0;
    for (int64_t g = 0; g < simulation->groups; g++)
        for (int64_t end = sample + simulation->size[g]; sample < end; sample++)
            write_call(at, sample, founder_haplotypes(at, sample, frequency[g]), record);
    for (int64_t person = 0; person < simulation->admixed; person++, sample++) {
        double share = ep_simulation_share(simulation, person);
        double p = share * frequency[0] + (1 - share) * frequency[1];
        write_call(at, sample, founder_haplotypes(at, sample, p), record);
    }
    for (int64_t child = 0; child < simulation->children; child++, sample++) {
        ep_simulated_child family = ep_simulation_child(simulation, child);
        unsigned parent[] = {founder_haplotypes(at, family.parent[0], frequency[family.group]),
                             founder_haplotypes(at, family.parent[1], frequency[family.group])};
        write_call(at, sample, gametes(parent, nth_bits(at->meioses, sample)), record);
    }
}

void ep_simulate_marker(const ep_simulation *simulation, int64_t marker, double *frequency,
                        uint8_t *record) {
    ep_random random = ep_random_stream(simulation->seed, (uint64_t)marker);
    double least = simulation->min_frequency, *continent = frequency + simulation->groups;
    double root = least + (1 - 2 * least) * ep_random_uniform(&random);
    for (int64_t c = 0; c < simulation->continents; c++)
        continent[c] = drift(&random, root, simulation->continent_fst[c]);
    for (int64_t g = 0; g < simulation->groups; g++)
        frequency[g] =
            drift(&random, continent[g % simulation->continents], simulation->group_fst[g]);
    if (record) {
        site at = site_at(simulation, marker, random);
        draw_calls(&at, frequency, record);
    }
}
