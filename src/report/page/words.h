/* Numbers and lists as a sentence gives them. */
#ifndef EVENPCA_REPORT_PAGE_WORDS_H
#define EVENPCA_REPORT_PAGE_WORDS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Prints "12.3%", or two figures of a share under 1%. */
void ep_say_percent(FILE *out, double share);
/* Prints "1 group" or "1,200 groups". */
void ep_say_count(FILE *stream, int64_t count, const char *noun);
/* What precedes item i of a list in a sentence: nothing, a comma or "and". */
const char *ep_say_between(int64_t i, int64_t count);
/* Prints "PC1 to PC3 and PC5" for the axes that are chosen, and returns how many are. */
int64_t ep_say_axes(FILE *stream, const bool *chosen, int64_t axes);

#endif
