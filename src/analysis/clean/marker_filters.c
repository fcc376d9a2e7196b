#include "analysis/clean/filters.h"
#include "analysis/clean/limits.h"

static ep_marker_fate judge(const ep_scaling *scaling, int64_t column,
                            const ep_cleaning_settings *settings) {
    ep_moments moments = scaling->moments[column];
    if (ep_limit_exceeded(settings->geno, ep_marker_missing(scaling, column)))
        return EP_FAILED_GENO;
    if (moments.called > 0 &&
        ep_limit_missed(settings->maf, ep_minor_copies(moments) / (2 * moments.called)))
        return EP_FAILED_MAF;
    return ep_marker_varies(moments) ? EP_USED : EP_CONSTANT;
}

void ep_filter_markers(ep_selection *selection, const ep_scaling *scaling,
                       const ep_cleaning_settings *settings) {
    for (int64_t j = 0; j < scaling->columns; j++)
        if (selection->fate[scaling->marker[j]] == EP_USED)
            selection->fate[scaling->marker[j]] = judge(scaling, j, settings);
    ep_selection_merge(selection);
}
