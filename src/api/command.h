/* The commands. Each lives in a file of its name. */
#ifndef EVENPCA_API_COMMAND_H
#define EVENPCA_API_COMMAND_H

#include "api/options.h"

#include <stdio.h>

struct ep_session;

typedef struct {
    const char *name;
    int bit;
    const char *purpose; /* one line */
    const char *usage;   /* what follows "evenpca NAME" */
    const char *details; /* for its help: a paragraph and an example */
    int least_inputs, most_inputs;
    const char *const *outputs; /* every suffix that it may write, then NULL; NULL if none */
    /* Collective. Opens its files on the session's output; the session commits them. */
    int (*run)(struct ep_session *session, ep_error *err);
} ep_command;

extern const ep_command ep_command_pca;
extern const ep_command ep_command_sensitivity;
extern const ep_command ep_command_project;
extern const ep_command ep_command_rescale;
extern const ep_command ep_command_ancestry;
extern const ep_command ep_command_assign;
extern const ep_command ep_command_simulate;
extern const ep_command ep_command_plan;

/* The bit of the command that a call of plan is about. */
int ep_planned_command(const ep_options *options);

/* Ends with NULL. */
extern const ep_command *const ep_commands[];
const ep_command *ep_command_find(const char *name);

/* The help of one command, or the overview if it is NULL. */
void ep_help_print(FILE *stream, const ep_command *command);

#endif
