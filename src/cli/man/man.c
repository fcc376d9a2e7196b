/* Prints the man page, from the tables that drive the parser and the help. */
#include "api/command.h"
#include "base/version.h"

#include <string.h>

static const char DESCRIPTION[] =
    "Principal components of genotypes depend on who was sampled. evenpca computes them for the "
    "mixture of groups that you choose, measures how much each axis owes to the sampling, and "
    "places further people on the same map.\n\n"
    "Started alone, it is one rank that uses all its processors. Under mpirun, the ranks share the "
    "genotypes. A run that fails leaves earlier results as they were.";

static const char CONFIG[] =
    "Each option is also a key of an INI file, without its dashes; the key \"input\" gives INPUT. "
    "Keys before any section, or under [common], go to every command that has them. Keys under a "
    "command's name, such as [pca], override those, and flags override both.";

/* Escapes what roff would act on. An empty line starts a paragraph. */
static void put_text(const char *text) {
    for (const char *at = text; *at; at++) {
        if (at == text || at[-1] == '\n')
            fputs(*at == '\n' ? ".PP" : "\\&", stdout);
        const char *escape = *at == '-'    ? "\\-"
                             : *at == '\\' ? "\\e"
                             : *at == '\'' ? "\\(aq"
                                           : (char[]){*at, '\0'};
        fputs(escape, stdout);
    }
}

static void put_between(const char *before, const char *text, const char *after) {
    fputs(before, stdout);
    put_text(text);
    fputs(after, stdout);
}

static void put_command(const ep_command *command) {
    put_between(".SS ", command->name, "");
    put_between(" \\- ", command->purpose, "\n");
    put_between("\\fBevenpca ", command->name, "\\fR ");
    put_between("", command->usage, "\n.PP\n");
    put_between("", command->details, "\n");
    for (const char *const *suffix = command->outputs; suffix && *suffix; suffix++)
        put_between(suffix == command->outputs ? ".PP\nOutputs: PREFIX" : "PREFIX", *suffix,
                    suffix[1] ? ",\n" : ".\n");
}

static void put_option(const ep_option *option) {
    puts(".TP");
    if (option->letter)
        printf("\\fB\\-%c\\fR, ", option->letter);
    put_between("\\fB\\-\\-", option->name, "\\fR");
    if (option->value)
        put_between(option->implied ? " [\\fI" : " \\fI", option->value,
                    option->implied ? "\\fR]" : "\\fR");
    put_between("\n", option->help, "\n");
    if (option->initial)
        put_between("(default: ", option->initial, ")\n");
    if (option->implied)
        put_between("(alone: ", option->implied, ")\n");
    if (option->commands == EP_ALL_COMMANDS)
        return;
    const char *before = ".br\nFor ";
    for (const ep_command *const *command = ep_commands; *command; command++)
        if (option->commands & (*command)->bit) {
            put_between(before, (*command)->name, "");
            before = ", ";
        }
    putchar('\n');
}

int main(void) {
    puts(".TH EVENPCA 1 \"\" \"evenpca " EP_VERSION "\" \"User Commands\"\n.nh\n.ad l\n"
         ".SH NAME\nevenpca \\- genotype PCA for the mixture of groups that you choose\n"
         ".SH SYNOPSIS\n[\\fBmpirun \\-np\\fR \\fIN\\fR] \\fBevenpca\\fR \\fICOMMAND\\fR "
         "[\\fIoptions\\fR]\n.br\n\\fBevenpca\\fR [\\fICOMMAND\\fR] \\fB\\-\\-help\\fR\n"
         ".br\n\\fBevenpca \\-\\-version\\fR");
    put_between(".SH DESCRIPTION\n", DESCRIPTION, "\n.SH COMMANDS\n");
    for (const ep_command *const *command = ep_commands; *command; command++)
        put_command(*command);
    puts(".SH OPTIONS");
    for (int i = 0; i < ep_option_count; i++)
        if (ep_option_table[i].kind == EP_OPTION_HEADING)
            put_between(".SS ", ep_option_table[i].name, "\n");
        else
            put_option(&ep_option_table[i]);
    put_between(".SH CONFIG FILES\n", CONFIG, "\n");
    puts(".SH EXIT STATUS\n0 for success, 2 for a wrong call, 1 for any other failure.\n"
         ".SH FILES\nUnder the installation prefix:\n"
         ".TP\n.I share/doc/evenpca\nThe manual.\n"
         ".TP\n.I share/evenpca\nJob scripts for Slurm and PBS, and config files for them.\n"
         ".SH SEE ALSO\n.BR mpirun (1)");
    return fflush(stdout) != 0 || ferror(stdout);
}
