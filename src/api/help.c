#include "api/command.h"

#include <string.h>

enum { INDENT = 28, WIDTH = 96 };

/* Continues a line at `column`, breaking between words. Returns the column reached. */
static int wrap(FILE *stream, const char *text, int column) {
    while (*text) {
        int length = (int)strcspn(text, " ");
        if (column + 1 + length > WIDTH)
            column = fprintf(stream, "\n%*s", INDENT - 1, "") - 1;
        column += fprintf(stream, " %.*s", length, text);
        text += length + (text[length] == ' ');
    }
    return column;
}

/* Keeps the text's own line ends, and breaks longer lines between words. */
static void print_details(FILE *stream, const char *text) {
    while (*text) {
        size_t length = strcspn(text, "\n");
        if (length > WIDTH)
            for (length = WIDTH; length > 1 && text[length] != ' ';)
                length--;
        fprintf(stream, "%.*s\n", (int)length, text);
        text += length + (text[length] == ' ' || text[length] == '\n');
    }
}

static void print_option(FILE *stream, const ep_option *option) {
    int column = fprintf(stream, "  ");
    if (option->letter)
        column += fprintf(stream, "-%c, ", option->letter);
    column += fprintf(stream, "--%s", option->name);
    if (option->value)
        column += fprintf(stream, option->implied ? " [%s]" : " %s", option->value);
    if (column >= INDENT - 1)
        column = fprintf(stream, "\n") - 1;
    fprintf(stream, "%*s", INDENT - 1 - column, "");
    column = wrap(stream, option->help, INDENT - 1);
    if (option->initial || option->implied) {
        char text[64];
        snprintf(text, sizeof text, option->initial ? "(default: %s)" : "(alone: %s)",
                 option->initial ? option->initial : option->implied);
        wrap(stream, text, column);
    }
    fputc('\n', stream);
}

static void print_overview(FILE *stream) {
    fputs("evenpca: genotype PCA for the mixture of groups that you choose\n\n"
          "Usage: evenpca COMMAND [options]\n"
          "       mpirun -np N evenpca COMMAND [options]\n\nCommands:\n",
          stream);
    for (const ep_command *const *command = ep_commands; *command; command++)
        fprintf(stream, "  %-12s %s\n", (*command)->name, (*command)->purpose);
    fputs("\n\"evenpca COMMAND --help\" lists a command's options, and \"evenpca --version\" "
          "the version.\n",
          stream);
}

void ep_help_print(FILE *stream, const ep_command *command) {
    if (!command) {
        print_overview(stream);
        return;
    }
    fprintf(stream, "Usage: evenpca %s %s\n\n", command->name, command->usage);
    print_details(stream, command->details);
    const char *heading = NULL;
    for (int i = 0; i < ep_option_count; i++) {
        const ep_option *option = &ep_option_table[i];
        if (option->kind == EP_OPTION_HEADING)
            heading = option->name;
        if (!(option->commands & command->bit))
            continue;
        if (heading)
            fprintf(stream, "\n%s:\n", heading);
        heading = NULL;
        print_option(stream, option);
    }
}
