#include "api/command.h"

#include <strings.h>

const ep_command *const ep_commands[] = {
    &ep_command_pca,      &ep_command_sensitivity, &ep_command_project,
    &ep_command_rescale,  &ep_command_ancestry,    &ep_command_assign,
    &ep_command_simulate, &ep_command_plan,        NULL,
};

const ep_command *ep_command_find(const char *name) {
    const ep_command *const *command = ep_commands;
    while (*command && strcasecmp((*command)->name, name) != 0)
        command++;
    return *command;
}
