#include "report/shell.h"

#include <jansson.h>
#include <string.h>

void ep_put_shell_word(FILE *stream, const char *word) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
                                "_-+.,:/@%";
    if (*word && word[strspn(word, plain)] == '\0') {
        fputs(word, stream);
        return;
    }
    json_auto_t *utf8 = json_string(word);
    fputc('\'', stream);
    for (; *word; word++)
        if (*word == '\'')
            fputs("'\\''", stream);
        else if (!utf8 && *word & 0x80)
            fprintf(stream, "'\"$(printf '\\%o')\"'", (unsigned char)*word);
        else
            fputc(*word, stream);
    fputc('\'', stream);
}
