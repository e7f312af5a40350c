#include "client/commands/command.h"

#include <string.h>

void cg_print_overview(FILE *stream)
{
    fputs("Usage: cgctl COMMAND [OPTIONS]\n\n"
          "Sends jobs to cgd, the solver daemon, and starts one for you if none is running.\n\n"
          "Commands:\n",
          stream);
    for (const cg_command *const *command = cg_commands; *command; command++)
        fprintf(stream, "  %-13s %s\n", (*command)->name, (*command)->summary);
    fputs("\nExamples:\n", stream);
    for (const cg_command *const *command = cg_commands; *command; command++)
        fprintf(stream, "  %.*s\n", (int)strcspn((*command)->examples, "\n"), (*command)->examples);
    fputs("\n`cgctl COMMAND --help` gives a command's options, and `cgctl --version` the version.\n"
          "Exit codes: 0 solved, 1 not converged, 2 bad input or usage, 3 no daemon or a daemon failure.\n",
          stream);
}

void cg_print_command_help(FILE *stream, const cg_command *command)
{
    fprintf(stream, "Usage: cgctl %s %s%s[OPTIONS]\n\n%s", command->name, command->operands,
            *command->operands ? " " : "", command->description);
    for (const cg_option_group *group = command->groups; group->title; group++) {
        if (*group->title)
            fprintf(stream, "\n%s:\n", group->title);
        cg_options_print(stream, group->options);
    }
    fputs("\nExamples:\n", stream);
    for (const char *line = command->examples; *line;) {
        const size_t length = strcspn(line, "\n");
        fprintf(stream, "  %.*s\n", (int)length, line);
        line += length + (line[length] == '\n');
    }
}
