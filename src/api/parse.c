#include "api/parse.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static bool names(const ep_option *option, const char *name) {
    if (option->letter && name[0] == option->letter && name[1] == '\0')
        return true;
    const char *own = option->name;
    while (*own && *own == (*name == '_' ? '-' : tolower((unsigned char)*name)))
        own++, name++;
    return *own == '\0' && *name == '\0';
}

const ep_option *ep_option_find(const char *name, int commands) {
    for (int i = 0; i < ep_option_count; i++)
        if ((ep_option_table[i].commands & commands) && names(&ep_option_table[i], name))
            return &ep_option_table[i];
    return NULL;
}

bool ep_option_given(const ep_options *options, const char *name) {
    for (int i = 0; i < ep_option_count; i++)
        if (options->texts[i] && names(&ep_option_table[i], name))
            return true;
    return false;
}

void ep_option_suggest(const char *name, const ep_command *command, const char *dashes,
                       ep_error *err) {
    const ep_option *elsewhere = ep_option_find(name, EP_ALL_COMMANDS);
    for (const ep_command *const *other = ep_commands; elsewhere && *other; other++)
        if (elsewhere->commands & (*other)->bit) {
            ep_error_add(err, "; it belongs to %s", (*other)->name);
            return;
        }
    EP_SCOPED ep_pool scratch = {0};
    const char **known = ep_alloc(&scratch, ep_option_count, sizeof *known);
    int count = 0;
    for (int i = 0; known && i < ep_option_count; i++)
        if (ep_option_table[i].commands & command->bit)
            known[count++] = ep_option_table[i].name;
    const char *nearest = ep_nearest_name(name, known, count);
    if (nearest)
        ep_error_add(err, ". Did you mean %s%s?", dashes, nearest);
    else
        ep_error_add(err, ". See evenpca %s --help", command->name);
}

/* The value of a flag that has no "=": the next argument, which is then used up, or the implied. */
static const char *value_after(const ep_option *option, const char *next, int *at) {
    if (option->kind == EP_OPTION_FLAG)
        return "yes";
    bool off = option->may_be_off && next && strcasecmp(next, "off") == 0;
    if (option->implied && !off &&
        (!next || next[strspn(next, "0123456789.eE+-,%")] != '\0' || !*next))
        return option->implied;
    if (!next || strncmp(next, "--", 2) == 0)
        return NULL;
    ++*at;
    return next;
}

/* Someone who repeats a file or a list may mean both, so the later one cannot just win. Only
 * --remove has one meaning then: the lists add up, whereas two --keep might narrow each other. */
static bool might_add_up(const ep_option *option) {
    return option->kind == EP_OPTION_INPUT ||
           (option->kind == EP_OPTION_TEXT && strchr(option->value, ','));
}

static int parse_flag(ep_options *options, const ep_command *command, const char *const *arguments,
                      int *at, ep_error *err) {
    const char *argument = arguments[*at];
    bool is_long = argument[1] == '-';
    int length = is_long ? (int)strcspn(argument, "=") : 2;
    const char *flag = ep_format(&options->pool, "%.*s", length, argument);
    if (!flag)
        return ep_pool_check(&options->pool, err);
    const char *name = flag + 1 + is_long, *rest = argument + length;
    const ep_option *option = ep_option_find(name, command->bit);
    if (!option || (!is_long && isalpha((unsigned char)*rest))) {
        ep_error_set(err, EP_WRONG_CALL, "%s has no option %s", command->name,
                     is_long ? flag : argument);
        ep_option_suggest(is_long ? name : argument + 1, command, "--", err);
        return 1;
    }

    const char *text = *rest ? rest + (*rest == '=') : value_after(option, arguments[*at + 1], at);
    if (!text)
        return ep_wrong_call(err, "%s needs a value: %s", flag, option->value);
    const char **given = &options->texts[option - ep_option_table];
    if (*given && *text && strcmp(option->name, "remove") == 0)
        text = ep_format(&options->pool, "%s,%s", *given, text);
    else if (*given && might_add_up(option) && strcmp(*given, text) != 0)
        return ep_wrong_call(err, "%s is given twice, as %s and as %s", flag, *given, text);
    if (!text)
        return ep_pool_check(&options->pool, err);
    ep_error cause;
    if (ep_option_set(options, option, text, &cause))
        return ep_wrong_call(err, "%s: %s", flag, cause.message);
    *given = text;
    return 0;
}

static int set_defaults(ep_options *options, const ep_command *command, ep_error *err) {
    for (int i = 0; i < ep_option_count; i++) {
        const ep_option *option = &ep_option_table[i];
        if (options->texts[i] || !(option->commands & command->bit))
            continue;
        if (option->kind == EP_OPTION_REAL)
            *(double *)((char *)options + option->offset) = NAN;
        if (option->initial && ep_option_set(options, option, option->initial, err))
            return 1;
    }
    return 0;
}

static int check_call(const ep_options *options, const ep_command *command, ep_error *err) {
    if (options->inputs.count > command->most_inputs)
        return ep_wrong_call(err, "unexpected argument \"%s\". Usage: evenpca %s %s",
                             options->inputs.at[command->most_inputs], command->name,
                             command->usage);
    if (options->inputs.count < command->least_inputs)
        return ep_wrong_call(err, "the input is missing. Usage: evenpca %s %s", command->name,
                             command->usage);
    if (options->block % 4 != 0)
        return ep_wrong_call(err, "--block: %d is not a multiple of 4", (int)options->block);
    return 0;
}

int ep_options_parse(ep_options *options, const ep_command *command, int count,
                     const char *const *arguments, ep_error *err) {
    options->texts = ep_alloc(&options->pool, ep_option_count, sizeof *options->texts);
    if (ep_pool_check(&options->pool, err))
        return 1;
    bool flags_ended = false;
    for (int at = 0; at < count; at++) {
        const char *argument = arguments[at];
        if (flags_ended || argument[0] != '-' || argument[1] == '\0') {
            if (ep_names_add(&options->inputs, argument, strlen(argument), err))
                return 1;
        } else if (strcmp(argument, "--") == 0) {
            flags_ended = true;
        } else if (parse_flag(options, command, arguments, &at, err)) {
            return 1;
        }
    }
    return (options->config && ep_config_read(options, command, err)) ||
           set_defaults(options, command, err) || check_call(options, command, err);
}

void ep_options_free(ep_options *options) {
    ep_names_free(&options->inputs);
    ep_pool_free(&options->pool);
}
