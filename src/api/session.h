/* One run of one command: what every command needs before it starts and after it ends. */
#ifndef EVENPCA_API_SESSION_H
#define EVENPCA_API_SESSION_H

#include "api/run.h"
#include "base/resources.h"
#include "report/record.h"

typedef struct ep_session {
    const ep_command *command;
    ep_given *given;
    bool is_program;
    ep_options options;
    ep_comm world;
    ep_log *log;
    ep_resources resources;
    bool is_root;
    const char *repeat; /* a shell command that repeats the run, without its config file */

    ep_output output; /* rank 0 only */
    json_t *record;   /* becomes run.json; only rank 0's counts */
    FILE *summary;    /* rank 0's is handed over once the outputs are in place */

    ep_names paths; /* the inputs, with lists and patterns expanded */
    char *summary_text;
    size_t summary_size;
    ep_pool pool;
} ep_session;

/* Collective. Parses the run's arguments, runs its command, and commits the outputs. */
EP_CHECKED int ep_session_run(evenpca_run *run, const ep_comm *world, evenpca_result *result,
                              ep_error *err);

/* Rank 0. Refuses if an output of the command would replace this file. The session does so itself
 * for the files that options and arguments name. */
EP_CHECKED int ep_session_spare(const ep_session *session, const char *input, ep_error *err);

#endif
