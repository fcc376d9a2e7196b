#include "analysis/map/blocks.h"

#include "base/sizes.h"
#include "format/genotypes/wanted_sites.h"

/* Of the matched markers, anyone has a variant at more than one in this many. And no more than one
 * in this many of those may count REF in the model. */
enum { HUNDRED = 100 };

static ep_marker model_marker(const void *model, int64_t j) {
    const ep_model_marker *at = &((const ep_model *)model)->marker[j];
    return (ep_marker){at->chromosome, at->position, at->id, at->counted, at->other};
}

void ep_blocks_want(ep_reader *reader, const ep_model *model) {
    *ep_reader_wanted(reader) =
        (ep_wanted_sites){.list = model, .count = model->markers, .marker_at = model_marker};
}

int ep_blocks_check(const ep_reader *reader, const ep_projection *projection, ep_error *err) {
    const ep_match *match = &projection->match;
    const char *path = projection->settings.input.paths[0];
    int64_t in_blocks = ep_reader_block_markers(reader), listed = match->matched - in_blocks;
    int64_t swapped = match->cases[EP_MATCH_SWAPPED] + match->cases[EP_MATCH_FLIPPED_SWAPPED];
    if (in_blocks == 0)
        return 0;
    if (match->by_id || HUNDRED * listed < in_blocks)
        return ep_fail(err,
                       "%s matches %s poorly: %s of the model's markers lie in its blocks of 0/0, "
                       "but hardly any is at one of its variants. Check the genome build",
                       path, projection->settings.model, ep_count_text(in_blocks).text);
    return HUNDRED * swapped > listed &&
           ep_fail(
               err,
               "%s has blocks of 0/0, which name no alleles, and %s counts the reference allele "
               "at %s of the file's variants. Build the model from data that count ALT (plink2 "
               "--ref-from-fa), or call genotypes at the model's sites",
               path, projection->settings.model, ep_count_text(swapped).text);
}
