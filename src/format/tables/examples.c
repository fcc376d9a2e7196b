#include "format/tables/examples.h"

#include <stdio.h>
#include <string.h>

enum { MOST_EXAMPLES = 5, LONGEST_EXAMPLE = 70 };

void ep_examples_add(ep_examples *examples, const char *name) {
    if (examples->count > MOST_EXAMPLES) {
        examples->count++;
        return;
    }
    size_t used = strlen(examples->text);
    char *end = examples->text + used;
    name = *name ? name : "(empty)";
    size_t length = strlen(name);
    if (examples->count++ == MOST_EXAMPLES)
        snprintf(end, sizeof examples->text - used, " and others");
    else /* long names are mostly paths, which differ at their ends */
        snprintf(end, sizeof examples->text - used, "%s%s%s", used ? ", " : "",
                 length > LONGEST_EXAMPLE ? "..." : "",
                 name + (length > LONGEST_EXAMPLE ? length - LONGEST_EXAMPLE : 0));
}
