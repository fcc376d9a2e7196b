#include "report/model_summary.h"

static const struct {
    const char *key, *words;
} CAUSES[EP_WITHHELD_CAUSES] = {
    [EP_WITHHELD_FEW_MEMBERS] = {"few_members", "the members are too few"},
    [EP_WITHHELD_NOISE] = {"noise", "the next axis is only their own noise"},
    [EP_WITHHELD_PERSON] = {"person", "the axes would rest too much on one person"},
    [EP_WITHHELD_FAMILY] = {"family", "the next axis rests on relatives"},
};

void ep_summarise_model(FILE *stream, const ep_model *model, int64_t fit_axes,
                        ep_withheld withheld) {
    if (model->personal)
        fputs("\nThe model keeps every axis and is marked as personal data. Do not share it.\n",
              stream);
    if (withheld.cause == EP_WITHHELD_NOTHING)
        return;
    fprintf(stream, "\nThe model holds %d of the %d axes. It leaves out PC%d", (int)model->axes,
            (int)fit_axes, (int)model->axes + 1);
    if (fit_axes > model->axes + 1)
        fprintf(stream, " %s PC%d", fit_axes > model->axes + 2 ? "to" : "and", (int)fit_axes);
    fprintf(stream,
            ", which could reveal members' calls:\n%s. --model-axes all keeps every axis, "
            "for private use.\n",
            CAUSES[withheld.cause].words);
    if (withheld.person)
        fprintf(stream, "That person is %s. A fit without them may keep more axes.\n",
                withheld.person);
}

json_t *ep_record_model(const ep_model *model, ep_withheld withheld) {
    return json_pack("{sI sb ss?}", "axes", (json_int_t)model->axes, "personal", model->personal,
                     "withheld", CAUSES[withheld.cause].key);
}
