#include "cli/progress.h"

#include <stdio.h>
#include <unistd.h>

enum { BATCH_SECONDS = 15 };

void ep_progress_clear(ep_progress *progress) {
    if (progress->line_open)
        fputs("\r\033[K", stderr);
    progress->line_open = false;
}

void ep_progress_show(void *progress, const char *line) {
    ep_progress *self = progress;
    bool terminal = isatty(STDERR_FILENO);
    time_t now = time(NULL);
    self->last = self->last ? self->last : now;
    if (!terminal && now - self->last < BATCH_SECONDS)
        return;
    ep_progress_clear(self);
    fprintf(stderr, "%s%s", line, terminal ? "" : "\n");
    *self = (ep_progress){terminal, now};
}
