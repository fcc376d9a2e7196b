/* What the fields of a VCF or BCF mean for one sample, however they are encoded. ALT alleles count
 * as one. */
#ifndef EVENPCA_FORMAT_GENOTYPES_VCF_CALLS_H
#define EVENPCA_FORMAT_GENOTYPES_VCF_CALLS_H

#include "format/genotypes/piece.h"

/* The fields that are used. */
typedef enum {
    EP_VCF_GT,
    EP_VCF_DP,
    EP_VCF_MIN_DP,
    EP_VCF_DS,
    EP_VCF_GP,
    EP_VCF_PL,
    EP_VCF_GL,
    EP_VCF_FIELDS
} ep_vcf_field;

/* The field with this name, or EP_VCF_FIELDS. */
ep_vcf_field ep_vcf_field_named(const char *name, size_t length);
/* Whether the allele is a gVCF's <NON_REF> or <*>, which stands for any allele that was not seen.
 */
bool ep_vcf_is_unseen_allele(const char *allele, size_t length);

/* Enough for the diploid genotypes of 22 alleles. Any further numbers are not used. */
enum { EP_VCF_VALUES = 256 };

typedef struct {
    int ploidy, called, alternate; /* alleles in the GT: all, those not missing, those not REF */
    int64_t highest;
    bool no_reads;
    int64_t count; /* of `value`; 0 if one of them is missing */
    float value[EP_VCF_VALUES];
} ep_vcf_sample;

typedef struct ep_vcf_site {
    const ep_part *part;
    const ep_names *sample_names;
    int64_t alleles, named_alleles; /* with and without an unseen one; REF is among them */
    bool has[EP_VCF_FIELDS];
    /* Writes packed calls if each GT is a usual diploid one, and otherwise returns false. */
    bool (*plain_calls)(const struct ep_vcf_site *site, ep_draft *draft);
    /* Reads GT, the depth and the numbers of `field`, which may be GT for none. It is called for
     * the samples in order, from the first. Returns false if they cannot be read. */
    bool (*read_sample)(struct ep_vcf_site *site, int64_t i, ep_vcf_field field,
                        ep_vcf_sample *sample);
} ep_vcf_site;

static inline ep_vcf_field ep_vcf_depth_field(const ep_vcf_site *site) {
    return site->has[EP_VCF_DP] ? EP_VCF_DP : EP_VCF_MIN_DP;
}

static inline void ep_vcf_add_allele(ep_vcf_sample *sample, int64_t allele) {
    sample->ploidy++;
    sample->called += allele >= 0;
    sample->alternate += allele > 0;
    sample->highest = allele > sample->highest ? allele : sample->highest;
}

/* Whether the site is left out for its FILTER. */
bool ep_vcf_leaves_out(const ep_part *part, bool failed_filter, ep_draft *draft);
/* Chooses among the site's fields, and makes the record or leaves the site out. */
EP_CHECKED int ep_vcf_make_record(ep_vcf_site *site, ep_draft *draft, ep_error *err);

#endif
