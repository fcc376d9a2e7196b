/* Users' text in a command that they may paste into a shell. */
#ifndef EVENPCA_REPORT_SHELL_H
#define EVENPCA_REPORT_SHELL_H

#include <stdio.h>

/* In quotes, unless it needs none. The result is always UTF-8, so that JSON and HTML can hold it: a
 * word in another encoding has the shell's printf supply its bytes. */
void ep_put_shell_word(FILE *stream, const char *word);

#endif
