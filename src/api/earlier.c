#include "api/earlier.h"

#include <string.h>

#define RECORD ".run.json"
#define EARLIER "earlier"

/* The record of that name, or NULL. */
static json_t *load(ep_session *session, const char *stem) {
    const char *path = ep_format(&session->pool, "%s%s" RECORD, session->output.prefix, stem);
    return path ? json_load_file(path, 0, NULL) : NULL;
}

/* What follows the prefix in the name of the record's i-th output, or NULL. Folders are not
 * compared, since the run may have named its prefix from elsewhere. */
static const char *listed_suffix(const json_t *record, size_t i, const char *prefix) {
    const char *path = json_string_value(json_array_get(json_object_get(record, "outputs"), i));
    json_auto_t *recorded = ep_json_text(prefix);
    if (!path || !recorded)
        return NULL;
    const char *name = basename(json_string_value(recorded));
    return strncmp(basename(path), name, strlen(name)) == 0 ? basename(path) + strlen(name) : NULL;
}

static size_t count_listed(const json_t *record) {
    return json_array_size(json_object_get(record, "outputs"));
}

static bool lists(const json_t *record, const char *prefix, const char *suffix) {
    for (size_t i = 0; i < count_listed(record); i++) {
        const char *listed = listed_suffix(record, i, prefix);
        if (listed && strcmp(listed, suffix) == 0)
            return true;
    }
    return false;
}

static int keep_others(ep_session *session, const json_t *record, const char *owner,
                       ep_error *err) {
    ep_output *output = &session->output;
    for (int i = 0; i < output->count; i++)
        if (lists(record, output->prefix, output->files[i].suffix) &&
            ep_output_set_aside(output, output->files[i].suffix, owner, err))
            return 1;
    ep_log_note(session->log,
                "The earlier %s run's record, and any of its files that this run would replace, "
                "are now %s.%s.*.",
                owner, output->prefix, owner);
    return ep_output_set_aside(output, RECORD, owner, err);
}

/* `later` is the record of another command's run since then, or NULL. */
static int retire_leftovers(ep_session *session, const json_t *own, const json_t *later,
                            ep_error *err) {
    ep_output *output = &session->output;
    const char *prefix = output->prefix, *name = session->command->name;
    int before = output->move_count;
    /* A record that does not list itself was copied from another prefix. */
    size_t count = lists(own, prefix, RECORD) ? count_listed(own) : 0;
    for (size_t i = 0; i < count; i++) {
        const char *left = listed_suffix(own, i, prefix);
        if (!left)
            continue;
        if (lists(later, prefix, left))
            left = ep_format(&session->pool, ".%s%s", name, left);
        else if (ep_output_has(output, left) || strcmp(left, RECORD) == 0)
            continue;
        if (ep_pool_check(&session->pool, err) || ep_output_set_aside(output, left, EARLIER, err))
            return 1;
    }
    if (output->move_count > before)
        ep_log_note(session->log,
                    "Files of the earlier %s run that this one does not replace are now "
                    "%s." EARLIER ".*.",
                    name, prefix);
    return 0;
}

int ep_earlier_set_aside(ep_session *session, ep_error *err) {
    json_auto_t *last = load(session, "");
    const char *name = json_string_value(json_object_get(last, "analysis"));
    const ep_command *owner = name ? ep_command_find(name) : NULL;
    if (!owner || owner == session->command)
        return owner && retire_leftovers(session, last, NULL, err);
    const char *stem = ep_format(&session->pool, ".%s", session->command->name);
    json_auto_t *own = stem ? load(session, stem) : NULL;
    return ep_pool_check(&session->pool, err) || keep_others(session, last, owner->name, err) ||
           retire_leftovers(session, own, last, err);
}
