#include "base/names.h"

#include "base/sizes.h"

#include <ctype.h>
#include <string.h>

enum { TEXT_CHUNK = 1 << 16, LONGEST_COMPARED = 64 };

/* The index is a hash table with linear probing, at most three quarters full. A slot holds a name's
 * number plus one, under the top bits of its hash, which spare most comparisons. */
enum { NUMBER_BITS = 40, LEAST_SLOTS = 16 };
static const uint64_t NUMBER_MASK = (UINT64_C(1) << NUMBER_BITS) - 1;

int ep_names_add(ep_names *names, const char *text, size_t length, ep_error *err) {
    if (length >= names->spare_size) {
        size_t size = length + TEXT_CHUNK;
        names->spare = ep_alloc(&names->pool, (int64_t)size, 1);
        names->spare_size = names->spare ? size : 0;
    }
    const char **at = ep_grow(&names->pool, names->at, names->count + 1, sizeof *at);
    if (at)
        names->at = at;
    if (!at || !names->spare)
        return ep_pool_check(&names->pool, err);
    at[names->count++] = memcpy(names->spare, text, length);
    names->spare += length + 1;
    names->spare_size -= length + 1;
    return 0;
}

/* FNV-1a, with its top half folded in, since the low bits choose the slot. */
static uint64_t hash_of(const char *text) {
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    hash = (hash ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

/* The slot that holds the text, or the empty one where it belongs. */
static uint64_t *slot_of(const ep_names *names, const char *text, uint64_t hash) {
    for (uint64_t place = hash;; place++) {
        uint64_t *slot = &names->index[place & (uint64_t)(names->slots - 1)];
        if (*slot == 0 || ((*slot ^ hash) <= NUMBER_MASK &&
                           strcmp(names->at[(*slot & NUMBER_MASK) - 1], text) == 0))
            return slot;
    }
}

static int64_t slots_for(int64_t count) {
    int64_t slots = LEAST_SLOTS;
    while (slots / 4 * 3 < count)
        slots *= 2;
    return slots;
}

int ep_names_index(ep_names *names, ep_error *err) {
    if (!names->index || names->slots / 4 * 3 < names->count) {
        ep_release(&names->pool, names->index);
        names->indexed = 0;
        names->slots = slots_for(names->count);
        names->index = ep_alloc(&names->pool, names->slots, sizeof *names->index);
        if (!names->index)
            return ep_pool_check(&names->pool, err);
    }
    while (names->indexed < names->count) {
        const char *text = names->at[names->indexed++];
        uint64_t hash = hash_of(text), *slot = slot_of(names, text, hash);
        if (*slot == 0)
            *slot = (hash & ~NUMBER_MASK) | (uint64_t)names->indexed;
    }
    return 0;
}

int64_t ep_names_find(const ep_names *names, const char *text) {
    return names->index ? (int64_t)(*slot_of(names, text, hash_of(text)) & NUMBER_MASK) - 1 : -1;
}

int ep_names_intern(ep_names *names, const char *text, int64_t *number, ep_error *err) {
    if (ep_names_index(names, err))
        return 1;
    *number = ep_names_find(names, text);
    if (*number >= 0)
        return 0;
    *number = names->count;
    return ep_names_add(names, text, strlen(text), err) || ep_names_index(names, err);
}

void ep_names_free(ep_names *names) {
    ep_pool_free(&names->pool);
    *names = (ep_names){0};
}

/* Levenshtein distance between the beginnings of two strings, ignoring case. */
static int64_t edit_distance(const char *a, const char *b) {
    size_t a_length = strnlen(a, LONGEST_COMPARED), b_length = strnlen(b, LONGEST_COMPARED);
    int64_t row[LONGEST_COMPARED + 1];
    for (size_t j = 0; j <= b_length; j++)
        row[j] = (int64_t)j;
    for (size_t i = 0; i < a_length; i++) {
        int64_t diagonal = row[0]++;
        for (size_t j = 0; j < b_length; j++) {
            bool differ = tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]);
            int64_t best = ep_min(diagonal + differ, 1 + ep_min(row[j], row[j + 1]));
            diagonal = row[j + 1];
            row[j + 1] = best;
        }
    }
    return row[b_length];
}

const char *ep_nearest_name(const char *text, const char *const *candidates, int64_t count) {
    const char *nearest = NULL;
    int64_t length = (int64_t)strlen(text), limit = ep_min(length, 2 + length / 4);
    for (int64_t i = 0; i < count; i++) {
        int64_t distance = edit_distance(text, candidates[i]);
        if (distance < limit) {
            limit = distance;
            nearest = candidates[i];
        }
    }
    return nearest;
}
