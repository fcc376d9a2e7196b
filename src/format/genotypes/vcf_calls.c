#include "format/genotypes/vcf_calls.h"

#include "base/sizes.h"

#include <htslib/hts_endian.h>
#include <math.h>
#include <string.h>

/* Rounding by the writer may take a number this far out of its range. */
static const double LEEWAY = 0.1;
enum { IMPOSSIBLE = -1 };

static const char *const FIELD_NAMES[EP_VCF_FIELDS] = {"GT", "DP", "MIN_DP", "DS",
                                                       "GP", "PL", "GL"};

static bool is_text(const char *text, size_t length, const char *wanted) {
    return length == strlen(wanted) && memcmp(text, wanted, length) == 0;
}

ep_vcf_field ep_vcf_field_named(const char *name, size_t length) {
    ep_vcf_field field = 0;
    while (field < EP_VCF_FIELDS && !is_text(name, length, FIELD_NAMES[field]))
        field++;
    return field;
}

bool ep_vcf_is_unseen_allele(const char *allele, size_t length) {
    return is_text(allele, length, "<NON_REF>") || is_text(allele, length, "<*>");
}

bool ep_vcf_leaves_out(const ep_part *part, bool failed_filter, ep_draft *draft) {
    draft->left_out = failed_filter && !part->input->keep_filtered;
    draft->tallies[EP_TALLY_FAILED_FILTER] += draft->left_out;
    return draft->left_out;
}

static int from_gt(const ep_vcf_sample *sample, int64_t *tallies) {
    if (sample->called == 0 || sample->called < sample->ploidy || sample->no_reads) {
        tallies[sample->called < sample->ploidy ? EP_TALLY_HALF_CALLED : EP_TALLY_NO_READS] +=
            sample->called > 0;
        return EP_DOSAGE_MISSING;
    }
    tallies[EP_TALLY_HAPLOID] += sample->ploidy == 1;
    tallies[EP_TALLY_POLYPLOID] += sample->ploidy > 2;
    return ep_dosage_byte(2.0 * sample->alternate / sample->ploidy);
}

/* A DS counts copies, so it needs the ploidy of the GT. A lone dot may stand for any ploidy. */
static int from_ds(const ep_vcf_sample *sample, int64_t alleles) {
    int ploidy = sample->ploidy > 1 || sample->called > 0 ? sample->ploidy : 2;
    double copies = 0;
    for (int64_t k = 0; k < ep_min(sample->count, EP_VCF_VALUES); k++)
        copies += sample->value[k];
    if (sample->count >= alleles || !(copies >= -LEEWAY && copies <= ploidy + LEEWAY))
        return IMPOSSIBLE;
    return ep_dosage_byte(copies <= 0 ? 0 : copies >= ploidy ? 2 : 2 * copies / ploidy);
}

/* Of two alleles, any ploidy is told by the number of genotypes; of more, only 1 and 2 are. */
static int from_gp(const ep_vcf_sample *sample, int64_t alleles) {
    int64_t count = sample->count;
    if (count < 2 || count > EP_VCF_VALUES ||
        (alleles > 2 && count != alleles && 2 * count != alleles * (alleles + 1)))
        return IMPOSSIBLE;
    double total = 0, share = 0;
    for (int64_t k = 0, first = 0, second = 0; k < count; k++) {
        double chance = sample->value[k];
        if (!(chance >= 0 && chance <= 1 + LEEWAY))
            return IMPOSSIBLE;
        total += chance;
        share += chance * (alleles == 2       ? (double)k / (double)(count - 1)
                           : count == alleles ? k > 0
                                              : ((first > 0) + (second > 0)) / 2.0);
        first = first == second ? (second++, 0) : first + 1;
    }
    return total == 0 ? EP_DOSAGE_MISSING : ep_dosage_byte(2 * share / total);
}

/* The likeliest genotype with each number of ALT alleles stands for all such. A haploid's one
 * allele tells as much as one of a diploid's two. */
static bool put_likelihoods(const ep_vcf_site *site, const ep_vcf_sample *sample, bool phred,
                            uint8_t *at) {
    int64_t alleles = site->alleles, used = ep_max(2, site->named_alleles), count = sample->count;
    bool haploid = count == alleles;
    float best[3] = {-INFINITY, -INFINITY, -INFINITY}, likelihood[3] = {1, 1, 1};
    if (count > 1 && !haploid && 2 * count != alleles * (alleles + 1))
        return false;
    count = count > 1 ? ep_min(haploid ? used : used * (used + 1) / 2, EP_VCF_VALUES) : 0;
    for (int64_t k = 0, first = 0, second = 0; k < count; k++) {
        int copies = haploid ? 2 * (k > 0) : (first > 0) + (second > 0);
        float log = phred ? sample->value[k] / -10 : sample->value[k];
        best[copies] = log > best[copies] ? log : best[copies];
        first = first == second ? (second++, 0) : first + 1;
    }
    float top = fmaxf(best[0], fmaxf(best[1], best[2]));
    for (int copies = 0; isfinite(top) && copies < 3; copies++)
        likelihood[copies] = expf((float)M_LN10 * (best[copies] - top));
    if (haploid)
        likelihood[1] = (likelihood[0] + likelihood[2]) / 2;
    ep_likelihoods_put(likelihood, at, site->part->samples);
    return true;
}

static int fail_sample(const ep_vcf_site *site, int64_t i, const char *cause, ep_error *err) {
    return ep_fail(err, "%s, for sample %.100s. Mend or remove that site", cause,
                   site->sample_names->at[i]);
}

/* A byte a sample, or likelihoods. A sample without a dosage has its call instead. */
static int read_samples(ep_vcf_site *site, ep_vcf_field field, ep_draft *draft, ep_error *err) {
    static const char *const CAUSES[EP_VCF_FIELDS] = {
        [EP_VCF_DS] = "a DS is not one number per ALT allele, 0 to 2 in all or to the GT's ploidy",
        [EP_VCF_GP] = "a GP is not one probability from 0 to 1 per genotype",
        [EP_VCF_PL] = "a PL is not one number per haploid or diploid genotype",
        [EP_VCF_GL] = "a GL is not one number per haploid or diploid genotype"};
    ep_vcf_sample sample;
    for (int64_t i = 0; i < site->part->samples; i++) {
        memset(&sample, 0, offsetof(ep_vcf_sample, value));
        if (!site->read_sample(site, i, field, &sample))
            return fail_sample(site, i,
                               field == EP_VCF_GT ? "a GT cannot be read"
                                                  : "a GT or a number cannot be read",
                               err);
        if (sample.highest >= site->alleles)
            return fail_sample(site, i, "a GT names an allele that is not in ALT", err);
        if (field >= EP_VCF_PL) {
            if (sample.ploidy > 2 && sample.count > 0)
                return ep_fail(err,
                               "sample %.100s is polyploid, and likelihoods are read only for "
                               "haploids and diploids. Use --calls GT or --calls DS",
                               site->sample_names->at[i]);
            if (!put_likelihoods(site, &sample, field == EP_VCF_PL, draft->record + i))
                return fail_sample(site, i, CAUSES[field], err);
            continue;
        }
        int dosage = sample.count == 0    ? from_gt(&sample, draft->tallies)
                     : field == EP_VCF_DS ? from_ds(&sample, site->alleles)
                                          : from_gp(&sample, site->alleles);
        if (dosage == IMPOSSIBLE)
            return fail_sample(site, i, CAUSES[field], err);
        draft->record[i] = (uint8_t)dosage;
    }
    draft->site->kind = field >= EP_VCF_PL ? EP_LIKELIHOODS : EP_DOSAGES;
    if (field < EP_VCF_PL && ep_dosages_are_whole(draft->record, site->part->samples)) {
        ep_records_narrow(draft->record, 1, site->part->samples);
        draft->site->kind = EP_CALLS;
    }
    return 0;
}

/* Counts towards the test for a merge of variants only. Sites where all have ALT twice say nothing:
 * a reference of another species gives any number of them. Returns whether anyone has a call. */
static bool tally_calls(ep_draft *draft, int64_t samples) {
    int64_t count[4];
    if (draft->site->kind != EP_CALLS)
        return true;
    ep_record_count(draft->record, samples, count);
    if (count[EP_CODE_ZERO] + count[EP_CODE_ONE] > 0) {
        draft->tallies[EP_TALLY_REFERENCE_CALLS] += count[EP_CODE_ZERO];
        draft->tallies[EP_TALLY_VARIANT_CALLS] += count[EP_CODE_ONE] + count[EP_CODE_TWO];
        draft->tallies[EP_TALLY_MISSING_CALLS] += count[EP_CODE_MISSING];
    }
    return count[EP_CODE_MISSING] < samples;
}

int ep_vcf_make_record(ep_vcf_site *site, ep_draft *draft, ep_error *err) {
    const bool *has = site->has;
    ep_call_field asked = site->part->input->calls;
    ep_vcf_field field = site->part->kind == EP_LIKELIHOODS
                             ? (has[EP_VCF_PL] ? EP_VCF_PL : EP_VCF_GL)
                             : (has[EP_VCF_DS] ? EP_VCF_DS : EP_VCF_GP);
    bool has_numbers = has[field] && asked != EP_FIELD_GT;
    /* The specification's own examples have a GT of 1 where ALT is a dot. */
    site->alleles = ep_max(2, site->alleles);
    if (has[EP_VCF_GT] && field < EP_VCF_PL && !(has_numbers && asked == EP_FIELD_DS)) {
        if (!site->plain_calls(site, draft) && read_samples(site, EP_VCF_GT, draft, err))
            return 1;
        if (tally_calls(draft, site->part->samples) || !has_numbers)
            return 0;
    }
    draft->left_out = !has_numbers;
    draft->tallies[EP_TALLY_NO_CALLS] += !has_numbers;
    draft->tallies[EP_TALLY_DOSAGE_SITES] += has_numbers && field < EP_VCF_PL;
    return has_numbers && read_samples(site, field, draft, err);
}
