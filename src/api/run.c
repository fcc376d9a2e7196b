/* Describing a run. All of it becomes the arguments that the command line would have. */
#include "api/run.h"

#include "api/parse.h"
#include "base/version.h"

#include <stdlib.h>
#include <string.h>

#define ARRAY_NAME "<genotypes>"
#define MODEL_NAME "<model>"

const char *evenpca_version(void) {
    return EP_VERSION;
}

static evenpca_run *new_run(void) {
    evenpca_run *run = calloc(1, sizeof *run);
    if (run)
        run->comm = EP_NO_HANDLE;
    return run;
}

static void find_command(evenpca_run *run, const char *name) {
    run->command = ep_command_find(name);
    if (run->command)
        return;
    ep_error_set(&run->mistake, EP_WRONG_CALL, "there is no command \"%s\"", name);
    for (const ep_command *const *command = ep_commands; *command; command++)
        if (ep_nearest_name(name, &(*command)->name, 1)) {
            ep_error_add(&run->mistake, ". Did you mean %s?", (*command)->name);
            return;
        }
    ep_error_add(&run->mistake, ". See evenpca --help");
}

evenpca_run *evenpca_run_new(const char *command) {
    evenpca_run *run = new_run();
    if (run)
        find_command(run, command ? command : "");
    return run;
}

/* Whether the run can take more, which it cannot after a mistake or a NULL for what is needed. */
static bool goes_on(evenpca_run *run, bool complete) {
    if (run && !run->mistake.status && !(complete && run->command))
        ep_error_set(&run->mistake, EP_WRONG_CALL, "an argument is NULL, or a count is negative");
    return run && complete && !run->mistake.status;
}

/* A failure needs no answer here, since it has filled run->mistake. */
static void add_name(evenpca_run *run, ep_names *names, const char *text) {
    if (ep_names_add(names, text, strlen(text), &run->mistake))
        return;
}

static bool is_help(const char *argument) {
    return strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
}

evenpca_run *evenpca_run_from_command_line(int argc, char *const *argv) {
    evenpca_run *run = new_run();
    if (!run)
        return NULL;
    run->is_program = true;
    if (argc < 2 || strcmp(argv[1], "--version") == 0) {
        run->action = argc < 2 ? EP_ACTION_NONE : EP_ACTION_VERSION;
        return run;
    }
    bool help = is_help(argv[1]) || strcmp(argv[1], "help") == 0;
    if (1 + help < argc)
        find_command(run, argv[1 + help]);
    for (int i = 2; i < argc; i++) {
        help = help || is_help(argv[i]);
        add_name(run, &run->arguments, argv[i]);
    }
    run->action = help ? EP_ACTION_HELP : EP_ACTION_RUN;
    return run;
}

void evenpca_run_free(evenpca_run *run) {
    if (!run)
        return;
    ep_names_free(&run->arguments);
    ep_names_free(&run->inputs);
    ep_given_free(&run->given);
    for (int column = 0; column < EP_ARRAY_NAMES; column++)
        ep_names_free(&run->array.names[column]);
    free(run);
}

void evenpca_run_add_input(evenpca_run *run, const char *path) {
    if (goes_on(run, path))
        add_name(run, &run->inputs, path);
}

static const ep_option *find_option(evenpca_run *run, const char *name, bool complete) {
    if (!goes_on(run, name && complete))
        return NULL;
    const ep_option *option = ep_option_find(name, run->command->bit);
    if (!option) {
        ep_error_set(&run->mistake, EP_WRONG_CALL, "%s has no option %s", run->command->name, name);
        ep_option_suggest(name, run->command, "--", &run->mistake);
    }
    return option;
}

static void set(evenpca_run *run, const ep_option *option, const char *value) {
    EP_SCOPED ep_pool scratch = {0};
    const char *argument = ep_format(&scratch, "--%s=%s", option->name, value);
    if (!ep_pool_check(&scratch, &run->mistake))
        add_name(run, &run->arguments, argument);
}

void evenpca_run_set(evenpca_run *run, const char *option, const char *value) {
    const ep_option *found = find_option(run, option, value);
    if (found)
        set(run, found, found->implied && strcmp(value, "on") == 0 ? found->implied : value);
}

void evenpca_run_set_list(evenpca_run *run, const char *option, const char *const *items,
                          int64_t count) {
    const ep_option *found = find_option(run, option, count == 0 || (items && count > 0));
    const char *text;
    if (found && !ep_given_list(&run->given, found, items, count, &text, &run->mistake))
        set(run, found, text);
}

void evenpca_run_set_pairs(evenpca_run *run, const char *option, const char *const *keys,
                           const char *const *values, int64_t count) {
    const ep_option *found = find_option(run, option, count == 0 || (keys && values && count > 0));
    const char *text;
    if (found && !ep_given_pairs(&run->given, found, keys, values, count, &text, &run->mistake))
        set(run, found, text);
}

void evenpca_run_add_file(evenpca_run *run, const char *name, const void *bytes, int64_t size) {
    if (goes_on(run, name && (size == 0 || (bytes && size > 0))) &&
        ep_memory_inputs_add_file(&run->given.inputs, name, bytes, size, &run->mistake))
        return;
}

void evenpca_run_set_model(evenpca_run *run, const void *bytes, int64_t size) {
    evenpca_run_add_file(run, MODEL_NAME, bytes, size);
    evenpca_run_set(run, "model", MODEL_NAME);
}

void evenpca_run_set_genotypes(evenpca_run *run, const void *values, evenpca_element element,
                               int64_t samples, int64_t markers, int64_t sample_stride,
                               int64_t marker_stride) {
    if (!goes_on(run, samples >= 0 && markers >= 0 && (values || !samples || !markers)))
        return;
    if ((unsigned)element > EVENPCA_DOUBLE ||
        !(run->command->bit & (EP_PCA | EP_SENSITIVITY | EP_PROJECT))) {
        ep_error_set(&run->mistake, EP_WRONG_CALL, "%s takes no such array", run->command->name);
        return;
    }
    ep_array *array = &run->array;
    array->values = values;
    array->element = element;
    array->samples = samples;
    array->markers = markers;
    array->sample_stride = sample_stride;
    array->marker_stride = marker_stride;
    if (!ep_memory_inputs_add_array(&run->given.inputs, ARRAY_NAME, array, &run->mistake))
        evenpca_run_add_input(run, ARRAY_NAME);
}

void evenpca_run_set_names(evenpca_run *run, const char *column, const char *const *names,
                           int64_t count) {
    if (!goes_on(run, column && (count == 0 || (names && count > 0))))
        return;
    int at = 0;
    while (at < EP_ARRAY_NAMES && strcasecmp(ep_array_columns[at], column) != 0)
        at++;
    if (at == EP_ARRAY_NAMES) {
        ep_error_set(
            &run->mistake, EP_WRONG_CALL,
            "samples are named by FID and IID, and markers by ID, CHROM, POS, A1 and A2, not by %s",
            column);
        return;
    }
    ep_names_free(&run->array.names[at]);
    run->array.names[at] = (ep_names){0};
    run->array.named[at] = true;
    for (int64_t i = 0; i < count && !run->mistake.status; i++)
        add_name(run, &run->array.names[at], names[i] ? names[i] : "");
}

void evenpca_run_set_callbacks(evenpca_run *run, void (*log)(void *context, const char *line),
                               bool (*cancel)(void *context), void *context) {
    if (run)
        run->listener = (ep_listener){log, cancel, context};
}
