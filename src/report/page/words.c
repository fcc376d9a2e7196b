#include "report/page/words.h"

#include "base/plural.h"
#include "base/sizes.h"

void ep_say_percent(FILE *out, double share) {
    fprintf(out, share < 0.01 ? "%#.2g%%" : "%.1f%%", 100 * share);
}

void ep_say_count(FILE *stream, int64_t count, const char *noun) {
    fprintf(stream, "%s %s%s", ep_count_text(count).text, noun, ep_plural(count));
}

const char *ep_say_between(int64_t i, int64_t count) {
    return i == 0 ? "" : i == count - 1 ? " and " : ", ";
}

/* Where the item of a list that starts at this axis ends: runs of three or more are one item. */
static int64_t item_end(const bool *chosen, int64_t axes, int64_t first) {
    int64_t last = first;
    while (last + 1 < axes && chosen[last + 1])
        last++;
    return last - first >= 2 ? last : first;
}

int64_t ep_say_axes(FILE *stream, const bool *chosen, int64_t axes) {
    int64_t items = 0, item = 0, count = 0;
    for (int64_t a = 0; a < axes; a++)
        if (chosen[a]) {
            a = item_end(chosen, axes, a);
            items++;
        }
    for (int64_t a = 0; a < axes; a++)
        if (chosen[a]) {
            int64_t last = item_end(chosen, axes, a);
            fprintf(stream, "%sPC%d", ep_say_between(item++, items), (int)a + 1);
            if (last > a)
                fprintf(stream, " to PC%d", (int)last + 1);
            count += last - a + 1;
            a = last;
        }
    return count;
}
