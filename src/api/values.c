/* Turns the text of an option into its value. */
#include "api/parse.h"

#include "base/sizes.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The place of the text among a|b|c, or -1. */
static int choice_of(const char *text, const char *choices) {
    for (int place = 0; *choices; place++) {
        size_t length = strcspn(choices, "|");
        if (length == strlen(text) && strncasecmp(text, choices, length) == 0)
            return place;
        choices += length + (choices[length] == '|');
    }
    return -1;
}

static int parse_flag(const char *text, bool *flag, ep_error *err) {
    int place = choice_of(text, "no|yes|false|true|off|on|0|1");
    *flag = place % 2 == 1;
    return place < 0 ? ep_wrong_call(err, "\"%s\" is neither yes nor no", text) : 0;
}

static int parse_number(const ep_option *option, const char *text, void *field, ep_error *err) {
    if (option->may_be_off && choice_of(text, "off") == 0) {
        *(double *)field = NAN;
        return 0;
    }
    char *end;
    double value = strtod(text, &end);
    bool whole = option->kind == EP_OPTION_INTEGER;
    if (*end || !(value >= option->least && value <= option->most) ||
        (whole && value != floor(value)))
        return ep_wrong_call(err, "\"%s\" is not a %snumber from %.16g to %.16g", text,
                             whole ? "whole " : "", option->least, option->most);
    if (whole)
        *(int64_t *)field = (int64_t)value;
    else
        *(double *)field = value;
    return 0;
}

static int parse_size(const char *text, int64_t *bytes, ep_error *err) {
    char *unit;
    double value = strtod(text, &unit);
    int place = choice_of(unit + (*unit == ' '), "K|KB|KiB|M|MB|MiB|G|GB|GiB|T|TB|TiB");
    value = ldexp(value, 10 * (1 + place / 3));
    if (place < 0 || !(value >= 1 && value < 0x1p60))
        return ep_wrong_call(err, "\"%s\" is not a size with a unit, such as 512M or 4G", text);
    *bytes = (int64_t)value;
    return 0;
}

static int parse_grid(const char *text, ep_grid_shape *grid, ep_error *err) {
    char *end;
    long rows = strtol(text, &end, 10);
    long columns = tolower((unsigned char)*end) == 'x' ? strtol(end + 1, &end, 10) : 0;
    if (*end || rows < 1 || columns < 1 || rows > INT_MAX / columns)
        return ep_wrong_call(err, "\"%s\" is not a grid such as 2x4", text);
    *grid = (ep_grid_shape){ep_int(rows), ep_int(columns)};
    return 0;
}

int ep_option_set(ep_options *options, const ep_option *option, const char *text, ep_error *err) {
    void *field = (char *)options + option->offset;
    if (!*text)
        return ep_wrong_call(err, "the value is empty");
    switch (option->kind) {
    case EP_OPTION_FLAG:
        return parse_flag(text, field, err);
    case EP_OPTION_INTEGER:
    case EP_OPTION_REAL:
        return parse_number(option, text, field, err);
    case EP_OPTION_CHOICE:
        *(int *)field = choice_of(text, option->value);
        return *(int *)field < 0
                   ? ep_wrong_call(err, "\"%s\" is not one of %s", text, option->value)
                   : 0;
    case EP_OPTION_SIZE:
        return parse_size(text, field, err);
    case EP_OPTION_GRID:
        return parse_grid(text, field, err);
    default:
        *(const char **)field = text;
        return 0;
    }
}
