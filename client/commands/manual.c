// `cgctl manual`: the man page and the shell completions, made from the table of commands.
#include "client/commands/command.h"
#include "proto/rpc.h"

#include <string.h>

static void print_roff(const char *text)
{
    for (const char *at = text; *at; at++) {
        if ((at == text || at[-1] == '\n') && (*at == '.' || *at == '\''))
            fputs("\\&", stdout);
        if (*at == '-' || *at == '\\')
            fputs(*at == '-' ? "\\-" : "\\e", stdout);
        else
            putchar(*at);
    }
}

static void print_man_option(const cg_command *command, const cg_option *option)
{
    (void)command;
    fputs(".TP\n\\fB\\-\\-", stdout);
    print_roff(option->name);
    printf("\\fR \\fI%s\\fR\n", option->value ? option->value : "");
    print_roff(option->help);
    putchar('\n');
}

static void for_each_option(const cg_command *command, void (*print)(const cg_command *, const cg_option *))
{
    for (const cg_option_group *group = command->groups; group->title; group++)
        for (const cg_option *option = group->options; option->name; option++)
            print(command, option);
}

static void print_man_command(const cg_command *command)
{
    printf(".SS cgctl %s %s\n", command->name, command->operands);
    print_roff(command->description);
    for (const cg_option_group *group = command->groups; group->title; group++) {
        if (group->options == cg_connection_options)
            continue;
        if (*group->title)
            printf(".PP\n%s:\n", group->title);
        for (const cg_option *option = group->options; option->name; option++)
            print_man_option(command, option);
    }
    puts(".PP\nExamples:\n.RS\n.nf");
    print_roff(command->examples);
    puts(".fi\n.RE");
}

static void print_man(void)
{
    puts(
        ".TH CGCTL 1 \"\" \"cgd " CG_VERSION "\"\n.ad l\n.nh\n"
        ".SH NAME\ncgctl \\- solve water networks and linear systems with cgd\n"
        ".SH SYNOPSIS\n.B cgctl\n.I COMMAND\n.RI [ OPTIONS ]\n"
        ".SH DESCRIPTION\nSends jobs to the solver daemon: the one that is named, or else the system service, or else\n"
        "a private one that it starts. Every command that calls the daemon takes:");
    for (const cg_option *option = cg_connection_options; option->name; option++)
        print_man_option(NULL, option);
    puts(".SH COMMANDS");
    for (const cg_command *const *command = cg_commands; *command; command++)
        print_man_command(*command);
    puts(".SH EXIT STATUS\n0 solved, 1 not converged, 2 bad input or usage, 3 no daemon or a daemon failure.\n"
         ".SH SEE ALSO\n.BR cgd (1)");
}

static void print_choices(const cg_option *option)
{
    for (const char *at = option->value; *at; at++)
        putchar(*at == '|' ? ' ' : *at);
}

static void print_bash_name(const cg_command *command, const cg_option *option)
{
    (void)command;
    printf(" --%s", option->name);
}

static void print_bash_choices(const cg_command *command, const cg_option *option)
{
    if (option->kind != CG_OPTION_CHOICE)
        return;
    printf("    '%s --%s|'*) words='", command->name, option->name);
    print_choices(option);
    puts("' ;;");
}

// With no word to offer, bash falls back on the names of files.
static void print_bash(void)
{
    puts("_cgctl() {\n    local word=${COMP_WORDS[COMP_CWORD]} words=\n"
         "    case \"${COMP_WORDS[1]} ${COMP_WORDS[COMP_CWORD - 1]}|$word\" in");
    for (const cg_command *const *command = cg_commands; *command; command++) {
        for_each_option(*command, print_bash_choices);
        printf("    '%s '*'|-'*) words='--help", (*command)->name);
        for_each_option(*command, print_bash_name);
        puts("' ;;");
    }
    fputs("    esac\n    ((COMP_CWORD > 1)) || words='--help --version", stdout);
    for (const cg_command *const *command = cg_commands; *command; command++)
        printf(" %s", (*command)->name);
    puts("'\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n}\ncomplete -o default -F _cgctl cgctl");
}

// For use between single quotes.
static void print_zsh_text(const char *text)
{
    for (; *text; text++) {
        if (strchr("[]:\\", *text))
            putchar('\\');
        if (*text == '\'')
            fputs("'\\'", stdout);
        putchar(*text);
    }
}

static void print_zsh_option(const cg_command *command, const cg_option *option)
{
    (void)command;
    printf(" \\\n    '--%s%s[", option->name, option->value ? "=" : "");
    print_zsh_text(option->help);
    putchar(']');
    if (option->kind == CG_OPTION_CHOICE) {
        fputs(":value:(", stdout);
        print_choices(option);
        putchar(')');
    } else if (option->value) {
        fputs(cg_option_takes_text(option) ? ":value:_files" : ":value: ", stdout);
    }
    putchar('\'');
}

static void print_zsh(void)
{
    fputs("#compdef cgctl\nif ((CURRENT == 2)); then\n    _values command", stdout);
    for (const cg_command *const *command = cg_commands; *command; command++) {
        printf(" \\\n        '%s[", (*command)->name);
        print_zsh_text((*command)->summary);
        fputs("]'", stdout);
    }
    puts("\n    return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in");
    for (const cg_command *const *command = cg_commands; *command; command++) {
        printf("%s) _arguments '*:file:_files'", (*command)->name);
        for_each_option(*command, print_zsh_option);
        puts(" ;;");
    }
    puts("esac");
}

static cg_status run(cg_client *client)
{
    const char *form = client->arguments.operands[0];
    if (strcmp(form, "man") == 0)
        print_man();
    else if (strcmp(form, "bash") == 0)
        print_bash();
    else if (strcmp(form, "zsh") == 0)
        print_zsh();
    else
        return cg_fail(&client->err, CG_ERR_INPUT, "manual takes man, bash or zsh, not '%s'", form);
    return CG_OK;
}

static const cg_option_group groups[] = {{0}};

const cg_command cg_manual_command = {
    .name = "manual",
    .operands = "man|bash|zsh",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "print the man page, or a shell's completion",
    .description = "Prints the man page or the completion for a shell, which `make install` puts in place.\n",
    .groups = groups,
    .examples = "source <(cgctl manual bash)\n"
                "cgctl manual man | man -l -\n",
    .run = run,
};
