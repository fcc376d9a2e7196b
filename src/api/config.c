/* Config files. Keys before any section, or under [common], go to each command that has them;
 * keys under a command's name go to that command and override the common ones. */
#include "api/parse.h"

#include "format/lines.h"

#include <ini.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    ep_options *options;
    const ep_command *command;
    const ep_names *lines;
    const char *line;
    int number;     /* of the current line */
    bool own_pass;  /* the command's own section is read first, the common keys second */
    bool has_input; /* from the flags or an earlier pass */
    int *set_at;    /* per option: the line that set it in this pass */
    ep_error *err;
    bool failed;
} config;

/* inih holds 200 bytes of a line, which a path can exceed, and reads an indented line as more of
 * the last value. So it is given each line without its indent and only as far as its value. */
static char *next_line(char *buffer, int size, void *user) {
    config *self = user;
    if (self->failed || self->number == self->lines->count)
        return NULL;
    self->line = self->lines->at[self->number++];
    const char *start = self->line + strspn(self->line, " \t");
    snprintf(buffer, (size_t)size - 1, "%.*s", (int)strcspn(start, "=:") + 1, start);
    return buffer;
}

/* What follows the key on the current line, without quotes or a trailing comment. */
static int line_value(config *self, const char **text, ep_error *err) {
    const char *value = self->line + strcspn(self->line, "=:") + 1;
    value += strspn(value, " \t");
    const char *end = *value == '"' || *value == '\'' ? strchr(value + 1, *value) : NULL;
    if (end) {
        const char *rest = end + 1 + strspn(end + 1, " \t");
        if (*rest && !strchr(";#", *rest))
            return ep_wrong_call(
                err, "%s follows the closing quote. Quote the whole value or none of it", rest);
        value++;
    } else {
        for (end = value; *end && !(strchr(";#", *end) && strchr(" \t", end[-1]));)
            end++;
        while (end > value && strchr(" \t", end[-1]))
            end--;
    }
    *text = ep_format(&self->options->pool, "%.*s", (int)(end - value), value);
    return ep_pool_check(&self->options->pool, err);
}

static int take_option(config *self, const ep_option *option, const char *value, ep_error *err) {
    int row = (int)(option - ep_option_table);
    if (self->set_at[row])
        return ep_wrong_call(err, "%s is already set on line %d", option->name, self->set_at[row]);
    self->set_at[row] = self->number;
    if (strcmp(option->name, "config") == 0)
        return ep_wrong_call(err, "a config file cannot name another");
    if (self->options->texts[row])
        return 0;
    self->options->texts[row] = value;
    ep_error cause;
    if (ep_option_set(self->options, option, value, &cause))
        return ep_wrong_call(err, "%s: %s", option->name, cause.message);
    return 0;
}

static int take(config *self, const char *section, const char *key, ep_error *err) {
    bool common =
        !*section || strcasecmp(section, "common") == 0 || strcasecmp(section, "evenpca") == 0;
    const ep_command *owner = common ? self->command : ep_command_find(section);
    if (!owner)
        return ep_wrong_call(err, "the section [%s] is neither [common] nor a command", section);
    bool is_input = strcasecmp(key, "input") == 0;
    if (!is_input && !ep_option_find(key, common ? EP_ALL_COMMANDS : owner->bit)) {
        ep_error_set(err, EP_WRONG_CALL, "%s has no option \"%s\"", owner->name, key);
        ep_option_suggest(key, owner, "", err);
        return 1;
    }
    bool planned = self->command->bit == EP_PLAN && owner->bit == ep_planned_command(self->options);
    if ((owner != self->command && !planned) || common == self->own_pass)
        return 0;

    const char *value;
    if (line_value(self, &value, err))
        return 1;
    if (is_input)
        return !self->has_input && (!common || owner->most_inputs > 0) &&
               ep_names_add(&self->options->inputs, value, strlen(value), err);
    const ep_option *option = ep_option_find(key, self->command->bit);
    return option && take_option(self, option, value, err);
}

static int on_key(void *user, const char *section, const char *key, const char *cut_value) {
    (void)cut_value;
    config *self = user;
    ep_error cause;
    if (take(self, section, key, &cause)) {
        ep_error_set(self->err, cause.status, "%s, line %d: %s", self->options->config,
                     self->number, cause.message);
        self->failed = true;
    }
    return 1;
}

static int read_pass(config self, bool own_pass) {
    const char *path = self.options->config;
    self.own_pass = own_pass;
    self.has_input = self.options->inputs.count > 0;
    self.set_at = ep_alloc(&self.options->pool, ep_option_count, sizeof *self.set_at);
    if (ep_pool_check(&self.options->pool, self.err))
        return 1;
    int bad_line = ini_parse_stream(next_line, &self, on_key, &self);
    if (bad_line)
        return ep_wrong_call(self.err, "%s, line %d: expected \"key = value\" or \"[section]\"",
                             path, bad_line);
    return self.failed;
}

/* Blank lines are kept, so that a line's place gives its number. */
static int read_lines(const char *path, ep_names *all, ep_error *err) {
    EP_SCOPED_LINES ep_lines lines = {0};
    struct stat status;
    if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode))
        return ep_fail(err, "%s: a config file cannot be a pipe, since every rank reads it", path);
    if (ep_lines_open(&lines, path, err))
        return 1;
    while (!ep_lines_next(&lines, err)) {
        if (!lines.text)
            return 0;
        while (all->count < lines.number)
            if (ep_names_add(all, lines.text, all->count + 1 < lines.number ? 0 : lines.length,
                             err))
                return 1;
    }
    return 1;
}

int ep_config_read(ep_options *options, const ep_command *command, ep_error *err) {
    EP_CLEANUP(ep_names_free) ep_names lines = {0};
    config self = {options, command, &lines, .err = err};
    return read_lines(options->config, &lines, err) || read_pass(self, true) ||
           read_pass(self, false);
}
