/* Fills ep_options from flags, then a config file, then the defaults. */
#ifndef EVENPCA_API_PARSE_H
#define EVENPCA_API_PARSE_H

#include "api/command.h"

/* `arguments` are those after the command's name. */
EP_CHECKED int ep_options_parse(ep_options *options, const ep_command *command, int count,
                                const char *const *arguments, ep_error *err);
void ep_options_free(ep_options *options);
/* Whether the user set it, by flag or config file. */
bool ep_option_given(const ep_options *options, const char *name);

/* The row for one of these commands, or NULL. Case is ignored, and _ stands for -. */
const ep_option *ep_option_find(const char *name, int commands);
/* Adds a suggestion for a name that was not found to the message. */
void ep_option_suggest(const char *name, const ep_command *command, const char *dashes,
                       ep_error *err);
/* Checks and stores a value. The error's message is only the cause. */
EP_CHECKED int ep_option_set(ep_options *options, const ep_option *option, const char *text,
                             ep_error *err);

/* Sets what the flags have not from options->config. */
EP_CHECKED int ep_config_read(ep_options *options, const ep_command *command, ep_error *err);

#endif
