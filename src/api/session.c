#include "api/session.h"

#include "api/advice.h"
#include "api/compare.h"
#include "api/earlier.h"
#include "api/parse.h"
#include "base/plural.h"
#include "base/sizes.h"
#include "base/version.h"
#include "report/shell.h"

#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void session_free(ep_session *session) {
    if (session->summary)
        fclose(session->summary);
    free(session->summary_text);
    json_decref(session->record);
    ep_output_free(&session->output);
    ep_names_free(&session->paths);
    ep_options_free(&session->options);
    ep_pool_free(&session->pool);
}

static void put_repeat(FILE *stream, const ep_session *session) {
    const ep_options *options = &session->options;
    fprintf(stream, "evenpca %s", session->command->name);
    for (int64_t i = 0; i < options->inputs.count; i++) {
        const char *input = options->inputs.at[i];
        fputs(input[0] == '-' && input[1] != '\0' ? " ./" : " ", stream);
        ep_put_shell_word(stream, input);
    }
    for (int i = 0; i < ep_option_count; i++) {
        const ep_option *option = &ep_option_table[i];
        const char *text = options->texts[i];
        if (!text || text == options->config)
            continue;
        if (option->kind == EP_OPTION_FLAG) {
            if (*(const bool *)((const char *)options + option->offset))
                fprintf(stream, " --%s", option->name);
            continue;
        }
        fprintf(stream, " --%s%c", option->name, text[0] == '-' ? '=' : ' ');
        ep_put_shell_word(stream, text);
    }
}

static const char *repeat_command(ep_session *session) {
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (stream) {
        put_repeat(stream, session);
        fclose(stream);
    }
    const char *kept = ep_format(&session->pool, "%s", text ? text : "");
    free(text);
    return kept;
}

static json_t *setting(const ep_options *options, const ep_option *option, const char *text) {
    const void *field = (const char *)options + option->offset;
    if (option->kind == EP_OPTION_FLAG)
        return json_boolean(*(const bool *)field);
    if (!text)
        return json_null();
    if (option->kind == EP_OPTION_REAL && !isnan(*(const double *)field))
        return json_real(*(const double *)field);
    if (option->kind == EP_OPTION_INTEGER || option->kind == EP_OPTION_SIZE)
        return json_integer(*(const int64_t *)field);
    return ep_json_text(text);
}

static json_t *start_record(const ep_session *session) {
    const ep_options *options = &session->options;
    json_t *settings = json_object();
    for (int i = 0; i < ep_option_count; i++) {
        const ep_option *option = &ep_option_table[i];
        const char *text = options->texts[i] ? options->texts[i] : option->initial;
        if (option->commands & session->command->bit)
            json_object_set_new(settings, option->name, setting(options, option, text));
    }
    char started[32];
    struct tm parts;
    strftime(started, sizeof started, "%FT%TZ", gmtime_r(&(time_t){time(NULL)}, &parts));
    return json_pack("{ss ss so ss so so si si sI}", "version", EP_VERSION, "analysis",
                     session->command->name, "command", ep_json_text(session->repeat), "started",
                     started, "inputs", ep_json_texts(options->inputs.at, options->inputs.count),
                     "settings", settings, "ranks", session->world.size, "threads",
                     session->resources.threads, "memory_limit",
                     (json_int_t)session->resources.memory);
}

int ep_session_spare(const ep_session *session, const char *input, ep_error *err) {
    const char *const *outputs = session->command->outputs;
    return outputs && ep_output_spare(&session->output, outputs, input, err);
}

/* An option may name one file, or several with commas between them. */
static int spare_option(ep_session *session, const char *text, ep_error *err) {
    char *rest = ep_format(&session->pool, "%s", text);
    int failed = ep_pool_check(&session->pool, err) || ep_session_spare(session, text, err);
    while (!failed && rest)
        failed = ep_session_spare(session, strsep(&rest, ","), err);
    return failed;
}

static int check_outputs(ep_session *session, ep_error *err) {
    const ep_options *options = &session->options;
    if (!options->out) {
        session->output = (ep_output){.prefix = "result", .in_memory = true};
        return 0;
    }
    if (ep_output_init(&session->output, options->out, session->command->outputs, err))
        return 1;
    for (int64_t i = 0; i < options->inputs.count; i++)
        if (ep_session_spare(session, options->inputs.at[i], err))
            return 1;
    for (int i = 0; i < ep_option_count; i++)
        if (options->texts[i] && ep_option_table[i].kind == EP_OPTION_INPUT &&
            spare_option(session, options->texts[i], err))
            return 1;
    return 0;
}

/* These describe a host. The config file counts by the options that it sets. */
static bool may_differ_by_rank(const ep_option *option) {
    static const char *const names[] = {"kernel", "threads", "memory", "scratch", "config"};
    for (int i = 0; i < EP_COUNT(names); i++)
        if (strcmp(option->name, names[i]) == 0)
            return true;
    return false;
}

/* Collective. Ranks with different options would wait for each other in different collectives. */
static int compare_options(const ep_options *options, const ep_comm *world, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const char **phrases =
        ep_alloc(&scratch, ep_option_count + options->inputs.count, sizeof *phrases);
    int64_t count = 0;
    for (int i = 0; phrases && i < ep_option_count; i++) {
        const char *name = ep_option_table[i].name, *text = options->texts[i];
        if (!may_differ_by_rank(&ep_option_table[i]))
            phrases[count++] = text ? ep_format(&scratch, "--%s %s", name, text)
                                    : ep_format(&scratch, "no --%s", name);
    }
    for (int64_t i = 0; phrases && i < options->inputs.count; i++)
        phrases[count++] = ep_format(&scratch, "the input %s", options->inputs.at[i]);
    return ep_comm_check(world, &scratch, err) || ep_ranks_compare(world, phrases, count, err);
}

/* Collective. */
static int start(ep_session *session, ep_error *err) {
    const ep_options *options = &session->options;
    if (options->quiet)
        session->log->silent = true;
    char *out = ep_format(&session->pool, "%s", options->out ? options->out : "");
    const char *temporary = getenv("TMPDIR") ? getenv("TMPDIR") : P_tmpdir;
    session->resources = (ep_resources){
        .threads = ep_int(options->threads),
        .memory = options->memory,
        .scratch = options->scratch                      ? options->scratch
                   : options->out || session->is_program ? dirname(out)
                                                         : temporary,
        .kernel = options->kernel,
        .grid_rows = options->grid.rows,
        .block = options->block,
    };
    int64_t cells = (int64_t)options->grid.rows * options->grid.columns;
    if (cells && cells != session->world.size && session->command->bit != EP_PLAN)
        return ep_wrong_call(err, "--grid %dx%d needs %s ranks, and this run has %d",
                             options->grid.rows, options->grid.columns, ep_count_text(cells).text,
                             session->world.size);
    ep_resources_claim(&session->resources, &session->world);
    session->repeat = repeat_command(session);
    if (ep_comm_check(&session->world, &session->pool, err))
        return 1;
    session->record = start_record(session);
    session->summary = open_memstream(&session->summary_text, &session->summary_size);
    int failed = !session->record || !session->summary
                     ? ep_fail(err, "out of memory at the start of the run")
                     : session->is_root && session->command->outputs && check_outputs(session, err);
    return ep_comm_agree(&session->world, failed, err);
}

/* Collective. */
static int commit(ep_session *session, ep_error *err) {
    const ep_names *notes = &session->log->notes;
    ep_output *output = &session->output;
    int failed = session->is_root && session->command->outputs && !output->in_memory &&
                 ep_earlier_set_aside(session, err);
    for (int64_t i = 0; i < notes->count; i++)
        fprintf(session->summary, "%sNote: %s\n", i ? "" : "\n", notes->at[i]);
    if (!session->command->outputs)
        return 0;
    if (fflush(session->summary) == 0)
        json_object_set_new(session->record, "summary", ep_json_text(session->summary_text));
    json_object_set_new(session->record, "notes", ep_json_texts(notes->at, notes->count));
    ep_record_costs(session->record, &session->world);
    failed = failed || (session->is_root && (ep_record_write(session->record, output, err) ||
                                             ep_output_commit(output, err)));
    /* It is too late to cancel once the files are in place. */
    session->log->listener.wants_to_stop = NULL;
    return ep_comm_agree(&session->world, failed, err);
}

static void summarise_files(ep_session *session) {
    const ep_log *log = session->log;
    const ep_output *output = &session->output;
    FILE *out = session->summary;
    fprintf(out, "\nWrote %s.{", output->prefix);
    for (int i = 0; i < output->count; i++)
        fprintf(out, "%s%s", i ? "," : "", output->files[i].suffix + 1);
    int ranks = session->world.size, threads = session->resources.threads;
    fprintf(out, "}\n%.1f s on %d rank%s of %d thread%s; %s at peak%s.\n", ep_now() - log->started,
            ranks, ep_plural(ranks), threads, ep_plural(threads),
            ep_bytes_text(log->cost[log->stage].peak_bytes).text, ranks > 1 ? " on rank 0" : "");
}

/* Rank 0. */
static int hand_over(ep_session *session, evenpca_result *result, ep_error *err) {
    ep_output *output = &session->output;
    for (int i = 0; output->in_memory && i < output->count; i++) {
        ep_output_bytes taken = ep_output_take(&output->files[i]);
        if (ep_result_add(result, output->files[i].suffix + 1, taken.at, taken.size, err))
            return 1;
    }
    if (!output->in_memory && output->count > 0)
        summarise_files(session);
    if (fflush(session->summary) == 0 && !(session->is_program && session->options.quiet))
        result->summary = strdup(session->summary_text);
    return 0;
}

static int parse(ep_session *session, const evenpca_run *run, ep_error *err) {
    int64_t count = run->arguments.count;
    const char **all = ep_alloc(&session->pool, count + run->inputs.count + 2, sizeof *all);
    if (ep_pool_check(&session->pool, err))
        return 1;
    for (int64_t i = 0; i < count; i++)
        all[i] = run->arguments.at[i];
    if (run->inputs.count > 0)
        all[count++] = "--";
    for (int64_t i = 0; i < run->inputs.count; i++)
        all[count++] = run->inputs.at[i];
    const ep_command *command = run->command;
    return ep_options_parse(&session->options, command, ep_int(count), all, err) ||
           (run->is_program && command->outputs && !session->options.out &&
            ep_wrong_call(err, "--out is missing. Usage: evenpca %s %s", command->name,
                          command->usage));
}

int ep_session_run(evenpca_run *run, const ep_comm *world, evenpca_result *result, ep_error *err) {
    EP_CLEANUP(session_free)
    ep_session session = {.command = run->command,
                          .given = &run->given,
                          .is_program = run->is_program,
                          .world = *world,
                          .log = world->log,
                          .is_root = world->rank == 0};
    if (ep_comm_agree(world, parse(&session, run, err), err) ||
        compare_options(&session.options, world, err))
        return 1;
    if (start(&session, err) || run->command->run(&session, err) || commit(&session, err)) {
        ep_session_advise(&session, err);
        return 1;
    }
    ep_memory_set_limit(INT64_MAX);
    return ep_comm_agree(world, session.is_root && hand_over(&session, result, err), err);
}
