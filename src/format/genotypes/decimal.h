/* Reads the numbers of genotype files, which have too many for strtof. */
#ifndef EVENPCA_FORMAT_GENOTYPES_DECIMAL_H
#define EVENPCA_FORMAT_GENOTYPES_DECIMAL_H

#include <locale.h>
#include <stdbool.h>
#include <stdlib.h>

static inline bool ep_is_digit(char c) {
    return (unsigned)(c - '0') <= 9;
}

/* Moves past the number at *at, or returns false if there is none. */
static inline bool ep_take_number(const char **at, float *value) {
    static const float TENTHS[] = {1,     1e-1f, 1e-2f, 1e-3f, 1e-4f,
                                   1e-5f, 1e-6f, 1e-7f, 1e-8f, 1e-9f};
    const char *text = *at + (**at == '-'), *start = text;
    int32_t digits = 0, decimals = 0;
    for (; ep_is_digit(*text) && text < start + 9; text++)
        digits = 10 * digits + (*text - '0');
    if (*text == '.' && text > start)
        for (text++; ep_is_digit(*text) && text < start + 10; text++, decimals++)
            digits = 10 * digits + (*text - '0');
    if (text > start && !ep_is_digit(*text) && (*text | ' ') != 'e') {
        *value = (float)(**at == '-' ? -digits : digits) * TENTHS[decimals];
        *at = text;
        return true;
    }
    char *end;
    if ((unsigned char)**at <= ' ') /* which strtof would skip */
        return false;
    /* A thread of OpenMP has the process's locale, which a caller of the library may have set. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    *value = strtof_l(*at, &end, plain);
    freelocale(plain);
    bool found = end > *at;
    *at = end;
    return found;
}

#endif
