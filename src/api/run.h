/* What lies behind the handles of evenpca.h. */
#ifndef EVENPCA_API_RUN_H
#define EVENPCA_API_RUN_H

#include "api/command.h"
#include "api/given.h"
#include "base/comm.h"
#include "format/genotypes/array.h"

typedef enum { EP_ACTION_RUN, EP_ACTION_HELP, EP_ACTION_VERSION, EP_ACTION_NONE } ep_action;

struct evenpca_run {
    ep_action action;
    const ep_command *command; /* NULL if none is named */
    bool is_program;           /* it comes from a command line */
    ep_names arguments;        /* as a command line would have them after the command's name */
    ep_names inputs;           /* follow those, behind a "--" */
    ep_given given;
    ep_array array;
    ep_listener listener;
    int comm; /* the handle, or EP_NO_HANDLE */
    ep_error mistake;
};

typedef struct {
    const char *name;
    char *bytes; /* from malloc */
    size_t size;
} ep_result_output;

struct evenpca_result {
    ep_error error;
    char *summary; /* from malloc; may be NULL */
    ep_result_output *outputs;
    int64_t count;
    ep_pool pool;
};

/* Takes over the bytes, even if it fails. */
EP_CHECKED int ep_result_add(evenpca_result *result, const char *name, char *bytes, size_t size,
                             ep_error *err);
/* Spells the flags in the error and the summary as keywords: --min-group becomes min_group. */
void ep_result_drop_flags(evenpca_result *result);

#endif
