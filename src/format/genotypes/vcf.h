/* The state of a VCF or BCF part, and the parsers of its two encodings. */
#ifndef EVENPCA_FORMAT_GENOTYPES_VCF_H
#define EVENPCA_FORMAT_GENOTYPES_VCF_H

#include "format/genotypes/stream.h"
#include "format/genotypes/vcf_calls.h"

/* A BCF's records name things by their numbers in its header. */
typedef struct {
    ep_names names;
    int32_t *name; /* per number: its place in `names` plus one, or 0 */
    int64_t numbers;
} ep_bcf_dictionary;

typedef struct {
    ep_stream stream;
    ep_names samples;
    bool declares[EP_VCF_FIELDS];
    ep_bcf_dictionary contigs, keys;
} ep_vcf;

/* See ep_site_format. */
EP_CHECKED int ep_vcf_parse_line(const ep_part *part, char *line, int64_t size, ep_draft *draft,
                                 ep_error *err);
EP_CHECKED int ep_bcf_parse_record(const ep_part *part, char *unit, int64_t size, ep_draft *draft,
                                   ep_error *err);
bool ep_bcf_starts_record(const ep_part *part, const uint8_t *bytes);

#endif
