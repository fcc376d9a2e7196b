#include "report/model_summary.h"

static const struct {
    const char *key, *words;
} CAUSES[EP_WITHHELD_CAUSES] = {
    [EP_WITHHELD_FEW_MEMBERS] = {"few_members", "the members are too few"},
    [EP_WITHHELD_NOISE] = {"noise", "the next axis is only their own noise"},
    [EP_WITHHELD_PERSON] = {"person", "the axes would rest too much on one person"},
    [EP_WITHHELD_FAMILY] = {"family", "the next axis rests on relatives"},
};

void ep_summarise_model(FILE *stream, const ep_model *model, int64_t fit_axes, ep_withheld cause) {
    if (model->personal)
        fputs("\nThe model keeps every axis and is marked as personal data. Do not share it.\n",
              stream);
    if (cause == EP_WITHHELD_NOTHING)
        return;
    fprintf(stream, "\nThe model holds %d of the %d axes. It leaves out PC%d", (int)model->axes,
            (int)fit_axes, (int)model->axes + 1);
    if (fit_axes > model->axes + 1)
        fprintf(stream, " to PC%d", (int)fit_axes);
    fprintf(stream,
            ", which could reveal members' calls:\n%s. --model-axes all keeps every axis, "
            "for private use.\n",
            CAUSES[cause].words);
}

json_t *ep_record_model(const ep_model *model, ep_withheld cause) {
    return json_pack("{sI sb ss?}", "axes", (json_int_t)model->axes, "personal", model->personal,
                     "withheld", CAUSES[cause].key);
}
