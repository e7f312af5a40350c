#include "client/cli/output/failure.h"
#include "client/cli/output/stream.h"
#include "client/commands/command.h"
#include "proto/rpc.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

static bool has_option(int word_count, char *const *words, const char *option)
{
    for (int i = 0; i < word_count && strcmp(words[i], "--") != 0; i++)
        if (strcmp(words[i], option) == 0)
            return true;
    return false;
}

static bool takes_next_word(const char *word)
{
    for (const cg_option *option = cg_connection_options; option->name; option++)
        if (strncmp(word, "--", 2) == 0 && strcmp(word + 2, option->name) == 0)
            return true;
    return false;
}

// Removes the command's name from the words and returns it, or NULL. The connection's options may come before it.
static const char *take_name(int *word_count, char **words)
{
    for (int i = 0; i < *word_count; i += takes_next_word(words[i]) ? 2 : 1) {
        const char *word = words[i];
        if (word[0] != '-') {
            memmove(words + i, words + i + 1, (size_t)(--*word_count - i) * sizeof *words);
            return word;
        }
    }
    return NULL;
}

static const cg_command *find_command(const char *name)
{
    const cg_command *const *command = cg_commands;
    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}

static cg_status parse(cg_client *client, const cg_command *command, int word_count, char *const *words)
{
    const cg_arguments *arguments = &client->arguments;
    CG_TRY(cg_arguments_parse(&client->arguments, command->groups, word_count, words, &client->err));
    if (arguments->operand_count < command->min_operands)
        return cg_fail(&client->err, CG_ERR_INPUT, "%s needs %s", command->name, command->operands);
    if (arguments->operand_count > command->max_operands)
        return cg_fail(&client->err, CG_ERR_INPUT, "unexpected argument '%s'",
                       arguments->operands[command->max_operands]);
    for (size_t i = 0; i < arguments->replaced_count; i++) {
        const char *name = arguments->replaced[i].option->name;
        fprintf(stderr, "cgctl: warning: --%s is given more than once: '%s' is used, and '%s' is not\n", name,
                cg_option_text(arguments, name), arguments->replaced[i].text);
    }
    return CG_OK;
}

static cg_status run(cg_client *client, const cg_command *command)
{
    const cg_status status = command->run(client);
    // A Ctrl-C that was held back ends the process here, by the signal, so that a shell loop around it stops too.
    if (client->was_interrupted && cg_stream_flush(stdout) && status == CG_OK)
        raise(SIGINT);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (!cg_stream_flush(stdout) && status == CG_OK)
        return cg_fail_path(&client->err, "write", "standard output");
    return status;
}

static cg_exit_code execute(const cg_command *command, int word_count, char *const *words)
{
    cg_client client = {0};
    const cg_status parsed = parse(&client, command, word_count, words);
    const cg_status status = parsed == CG_OK ? run(&client, command) : parsed;
    cg_exit_code code = client.not_converged ? CG_EXIT_NOT_CONVERGED : CG_EXIT_SOLVED;
    if (status != CG_OK)
        code = cg_report_failure(&client, status);
    if (parsed != CG_OK)
        fprintf(stderr, "See `cgctl %s --help`.\n", command->name);
    cg_client_release(&client);
    return code;
}

static cg_exit_code dispatch(int word_count, char **words)
{
    bool wants_help = has_option(word_count, words, "--help") || has_option(word_count, words, "-h");
    const char *name = take_name(&word_count, words);
    if (name && strcmp(name, "help") == 0) {
        wants_help = true;
        name = take_name(&word_count, words);
    }
    if (!name && has_option(word_count, words, "--version")) {
        puts("cgctl " CG_VERSION);
        return CG_EXIT_SOLVED;
    }
    if (!name) {
        cg_print_overview(wants_help ? stdout : stderr);
        return wants_help ? CG_EXIT_SOLVED : CG_EXIT_INPUT;
    }

    const cg_command *command = find_command(name);
    if (!command) {
        fprintf(stderr, "cgctl: unknown command '%s'\nSee `cgctl --help`.\n", name);
        return CG_EXIT_INPUT;
    }
    if (!wants_help)
        return execute(command, word_count, words);
    cg_print_command_help(stdout, command);
    return CG_EXIT_SOLVED;
}

int main(int argc, char **argv)
{
    setvbuf(stderr, NULL, _IOLBF, 0);
    signal(SIGXFSZ, SIG_IGN); // so that a limit on the size of files is reported like a full disk
    FILE *standard_output = cg_stream_open(STDOUT_FILENO);
    if (!standard_output) {
        perror("cgctl");
        return CG_EXIT_DAEMON;
    }
    FILE *const original = stdout;
    stdout = standard_output;
    const cg_exit_code code = dispatch(argc - 1, argv + 1);
    stdout = original;
    fclose(standard_output);
    return (int)code;
}
