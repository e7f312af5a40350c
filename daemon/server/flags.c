#include "server/flags.h"

#include "proto/options.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_GRACE_S = 10 };

static const cg_option options[] = {
    {"socket", CG_OPTION_TEXT, "PATH", "serve on this Unix socket, to its owner only", NULL},
    {"group", CG_OPTION_TEXT, "NAME", "let this group use the socket too", NULL},
    {"listen", CG_OPTION_TEXT, "HOST:PORT", "serve on TCP; needs --token-file", NULL},
    {"token-file", CG_OPTION_TEXT, "FILE", "the secret that TCP clients must send first", NULL},
    {"metrics", CG_OPTION_TEXT, "HOST:PORT", "answer Prometheus over HTTP", NULL},
    {"device", CG_OPTION_TEXT, "NAME", "use this GPU: a UUID, an index, or part of its name (default: the best)", NULL},
    {"no-gpu", CG_OPTION_FLAG, NULL, "serve on the CPU alone", NULL},
    {"threads", CG_OPTION_NUMBER, "N", "threads that a CPU solver may use (default: the cores that it is allowed)",
     NULL},
    {"idle-exit", CG_OPTION_NUMBER, "SECONDS", "leave after this long without a client", NULL},
    {"grace", CG_OPTION_NUMBER, "SECONDS", "time for running jobs to finish after SIGTERM (default: 10)", NULL},
    {"log-jobs", CG_OPTION_FLAG, NULL, "log a line for each job, as it does under systemd", NULL},
    {"limit", CG_OPTION_REPEATED, "NAME=VALUE", "change one of the limits below; VALUE may end in K, M or G", NULL},
    {"inject-fault", CG_OPTION_REPEATED, "KIND@N", "for tests: the GPU's slice N meets lost, memory or hang", NULL},
    {"help", CG_OPTION_FLAG, NULL, "show this text", NULL},
    {"version", CG_OPTION_FLAG, NULL, "show the version", NULL},
    {0},
};

void cg_flags_print_help(FILE *stream)
{
    (void)fputs("cgd keeps a GPU warm and solves the matrices and water networks that are sent to it.\n\n"
                "Usage: cgd [OPTION]...\n\n",
                stream);
    cg_options_print(stream, options);
    (void)fputs("\nWith neither --socket nor --listen, the socket is $CGD_SOCKET, or else ./cgd.sock.\n\nLimits:\n",
                stream);
    const cg_limits limits = cg_limits_default();
    for (const cg_limit *limit = cg_limit_table; limit->name; limit++)
        (void)fprintf(stream, "  %-22s  %13zu  %s\n", limit->name, cg_limits_get(&limits, limit), limit->meaning);
    (void)fputs("\nExamples:\n"
                "  cgd --socket /tmp/cgd.sock &\n"
                "  cgctl submit town.inp --socket /tmp/cgd.sock\n"
                "  cgd --listen 127.0.0.1:7400 --token-file token.txt --limit memory_bytes=16G\n",
                stream);
}

static cg_status read_token(const char *path, cg_flags *flags, cg_error *err)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return cg_fail(err, CG_ERR_INPUT, "cannot read the token file %s: %s", path, strerror(errno));
    size_t size = fread(flags->token, 1, sizeof flags->token - 1, file);
    bool whole = fgetc(file) == EOF;
    (void)fclose(file);

    while (size > 0 && isspace((unsigned char)flags->token[size - 1]))
        size--;
    flags->token[size] = '\0';
    const char *token = flags->token + strspn(flags->token, " \t\r\n");
    if (!whole || !*token || size > CG_MAX_TOKEN_BYTES || strlen(flags->token) != size || strchr(token, '\n'))
        return cg_fail(err, CG_ERR_INPUT, "the token file %s must hold one line of 1 to %d characters", path,
                       CG_MAX_TOKEN_BYTES);
    flags->server.token = token;
    return CG_OK;
}

// Leaves *out as it is if the option was not given.
static cg_status read_number(const cg_arguments *arguments, const char *name, double least, double most, double *out,
                             cg_error *err)
{
    *out = cg_option_number(arguments, name, *out);
    if (cg_option_given(arguments, name) && (*out < least || *out > most))
        return cg_fail(err, CG_ERR_INPUT, "--%s takes a number from %g to %.0f, not '%s'", name, least, most,
                       cg_option_text(arguments, name));
    return CG_OK;
}

static cg_status read_server_options(const cg_arguments *arguments, cg_flags *flags, cg_error *err)
{
    cg_server_options *server = &flags->server;
    server->socket_path = cg_option_text(arguments, "socket");
    server->group = cg_option_text(arguments, "group");
    server->address = cg_option_text(arguments, "listen");
    server->metrics_address = cg_option_text(arguments, "metrics");
    server->logs_jobs = cg_option_given(arguments, "log-jobs");
    CG_TRY(read_number(arguments, "idle-exit", 1e-3, 1e9, &server->idle_exit_s, err));
    CG_TRY(read_number(arguments, "grace", 0, 1e6, &server->grace_s, err));
    const char *token_path = cg_option_text(arguments, "token-file");
    return token_path ? read_token(token_path, flags, err) : CG_OK;
}

static cg_status read_service_options(const cg_arguments *arguments, cg_service_options *service, cg_error *err)
{
    service->gpu.device = cg_option_text(arguments, "device");
    service->no_gpu = cg_option_given(arguments, "no-gpu");
    if (service->no_gpu && service->gpu.device)
        return cg_fail(err, CG_ERR_INPUT, "--device and --no-gpu exclude each other");
    double threads = 0;
    CG_TRY(read_number(arguments, "threads", 1, 1024, &threads, err));
    service->threads = (int)threads;
    if (service->threads != threads)
        return cg_fail(err, CG_ERR_INPUT, "--threads takes a whole number, not '%s'",
                       cg_option_text(arguments, "threads"));
    const char *text = NULL;
    for (size_t i = 0; (text = cg_option_text_at(arguments, "limit", i)); i++)
        CG_TRY(cg_limits_set(&service->limits, text, err));
    for (size_t i = 0; (text = cg_option_text_at(arguments, "inject-fault", i)); i++)
        CG_TRY(cg_fault_plan_add(&service->gpu.faults, text, err));
    return CG_OK;
}

static cg_status read_options(const cg_arguments *arguments, cg_flags *flags, cg_error *err)
{
    if (arguments->operand_count > 0)
        return cg_fail(err, CG_ERR_INPUT, "unknown option '%s'", arguments->operands[0]);
    flags->help = cg_option_given(arguments, "help");
    flags->version = cg_option_given(arguments, "version");
    CG_TRY(read_server_options(arguments, flags, err));
    return read_service_options(arguments, &flags->service, err);
}

// Decides where to listen, given the options and what systemd passed.
static cg_status choose_sockets(cg_flags *flags, cg_error *err)
{
    cg_server_options *server = &flags->server;
    CG_TRY(cg_supervisor_sockets(&server->activation, err));
    server->logs_jobs |= cg_supervisor_is_present();
    if (server->activation.local >= 0)
        server->socket_path = NULL;
    if (server->activation.remote >= 0)
        server->address = NULL;
    bool has_tcp = server->address || server->activation.remote >= 0;
    if (has_tcp && !server->token)
        return cg_fail(err, CG_ERR_INPUT, "%s needs --token-file, or anyone could use the daemon",
                       server->address ? "--listen" : "a TCP socket");
    if (server->token && !has_tcp)
        return cg_fail(err, CG_ERR_INPUT, "--token-file applies only with --listen");
    if (!server->socket_path && !has_tcp && server->activation.local < 0) {
        const char *named = getenv("CGD_SOCKET");
        bool is_path = named && *named && (strchr(named, '/') || !strchr(named, ':'));
        server->socket_path = is_path ? named : "./cgd.sock";
    }
    if (server->group && !server->socket_path)
        return cg_fail(err, CG_ERR_INPUT, "--group applies only to a Unix socket that the daemon makes itself");
    return CG_OK;
}

cg_status cg_flags_parse(int argc, char *const *argv, cg_flags *flags, cg_error *err)
{
    static const cg_option_group groups[] = {{"", options}, {0}};
    *flags = (cg_flags){.service.limits = cg_limits_default(), .server.grace_s = DEFAULT_GRACE_S};
    cg_arguments arguments;
    cg_status status = cg_arguments_parse(&arguments, groups, argc - 1, argv + 1, err);
    if (status == CG_OK)
        status = read_options(&arguments, flags, err);
    cg_arguments_release(&arguments);
    return status == CG_OK ? choose_sockets(flags, err) : status;
}
