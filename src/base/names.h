/* A growing list of strings of any length, with optional look-up by text. Start from {0}. */
#ifndef EVENPCA_BASE_NAMES_H
#define EVENPCA_BASE_NAMES_H

#include "base/pool.h"

typedef struct {
    int64_t count;
    const char **at; /* the strings never move */

    ep_pool pool;
    char *spare;
    size_t spare_size;
    uint64_t *index;
    int64_t slots, indexed;
} ep_names;

/* Appends a copy of text[0 .. length). */
EP_CHECKED int ep_names_add(ep_names *names, const char *text, size_t length, ep_error *err);
/* Sets *number to the text's place in the list, and appends it if it is new. */
EP_CHECKED int ep_names_intern(ep_names *names, const char *text, int64_t *number, ep_error *err);
/* Makes all names added so far visible to ep_names_find. Interning does so too. */
EP_CHECKED int ep_names_index(ep_names *names, ep_error *err);
/* The first indexed name equal to the text, or -1. */
int64_t ep_names_find(const ep_names *names, const char *text);
void ep_names_free(ep_names *names);

/* The candidate that the text is most likely a misspelling of, or NULL if none is close. */
const char *ep_nearest_name(const char *text, const char *const *candidates, int64_t count);

#endif
