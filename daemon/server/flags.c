#include "server/flags.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_GRACE_S = 10 };

typedef enum flag {
    SOCKET,
    GROUP,
    LISTEN,
    TOKEN_FILE,
    METRICS,
    DEVICE,
    NO_GPU,
    THREADS,
    IDLE_EXIT,
    GRACE,
    LOG_JOBS,
    LIMIT,
    INJECT_FAULT,
    HELP,
    VERSION,
    FLAGS
} flag;

static const struct {
    const char *name, *value, *meaning;
} table[FLAGS] = {
    [SOCKET] = {"--socket", "PATH", "serve on this Unix socket, to its owner only"},
    [GROUP] = {"--group", "NAME", "let this group use the socket too"},
    [LISTEN] = {"--listen", "HOST:PORT", "serve on TCP; needs --token-file"},
    [TOKEN_FILE] = {"--token-file", "FILE", "the secret that TCP clients must send first"},
    [METRICS] = {"--metrics", "HOST:PORT", "answer Prometheus over HTTP"},
    [DEVICE] = {"--device", "NAME", "use this GPU: a UUID, an index, or part of its name (default: the best)"},
    [NO_GPU] = {"--no-gpu", NULL, "serve on the CPU alone"},
    [THREADS] = {"--threads", "N", "threads that a CPU solver may use (default: the cores that it is allowed)"},
    [IDLE_EXIT] = {"--idle-exit", "SECONDS", "leave after this long without a client"},
    [GRACE] = {"--grace", "SECONDS", "time for running jobs to finish after SIGTERM (default: 10)"},
    [LOG_JOBS] = {"--log-jobs", NULL, "log a line for each job, as it does under systemd"},
    [LIMIT] = {"--limit", "NAME=VALUE", "change one of the limits below; VALUE may end in K, M or G"},
    [INJECT_FAULT] = {"--inject-fault", "KIND@N", "for tests: the GPU's slice N meets lost, memory or hang"},
    [HELP] = {"--help", NULL, "show this text"},
    [VERSION] = {"--version", NULL, "show the version"},
};

void cg_flags_print_help(FILE *stream)
{
    (void)fputs("cgd keeps a GPU warm and solves the matrices and water networks that are sent to it.\n\n"
                "Usage: cgd [OPTION]...\n\n",
                stream);
    for (int i = 0; i < FLAGS; i++)
        (void)fprintf(stream, "  %s %-*s  %s\n", table[i].name, 20 - (int)strlen(table[i].name),
                      table[i].value ? table[i].value : "", table[i].meaning);
    (void)fputs("\nWith neither --socket nor --listen, the socket is $CGD_SOCKET, or else ./cgd.sock.\n\nLimits:\n",
                stream);
    const cg_limits limits = cg_limits_default();
    for (const cg_limit *limit = cg_limit_table; limit->name; limit++)
        (void)fprintf(stream, "  %-20s  %13zu  %s\n", limit->name, cg_limits_get(&limits, limit), limit->meaning);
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

static cg_status read_number(flag which, const char *text, double least, double most, double *out, cg_error *err)
{
    char *end = NULL;
    *out = strtod(text, &end);
    if (end == text || *end || !(*out >= least && *out <= most) || (which == THREADS && *out != (int)*out))
        return cg_fail(err, CG_ERR_INPUT, "%s takes a number from %g to %.0f, not '%s'", table[which].name, least, most,
                       text);
    return CG_OK;
}

static cg_status apply(flag which, const char *value, cg_flags *flags, cg_error *err)
{
    double threads = 0;
    switch (which) {
    case SOCKET:
        flags->server.socket_path = value;
        break;
    case LISTEN:
        flags->server.address = value;
        break;
    case GROUP:
        flags->server.group = value;
        break;
    case METRICS:
        flags->server.metrics_address = value;
        break;
    case GRACE:
        return read_number(which, value, 0, 1e6, &flags->server.grace_s, err);
    case LOG_JOBS:
        flags->server.logs_jobs = true;
        break;
    case INJECT_FAULT:
        return cg_fault_plan_add(&flags->service.gpu.faults, value, err);
    case TOKEN_FILE:
        return read_token(value, flags, err);
    case DEVICE:
        flags->service.gpu.device = value;
        break;
    case NO_GPU:
        flags->service.no_gpu = true;
        break;
    case THREADS:
        CG_TRY(read_number(which, value, 1, 1024, &threads, err));
        flags->service.threads = (int)threads;
        break;
    case IDLE_EXIT:
        return read_number(which, value, 1e-3, 1e9, &flags->server.idle_exit_s, err);
    case LIMIT:
        return cg_limits_set(&flags->service.limits, value, err);
    default:
        flags->help |= which == HELP;
        flags->version |= which == VERSION;
    }
    return CG_OK;
}

// Takes "--name", "--name value" or "--name=value" from argv, which ends with NULL.
static cg_status take_flag(char *const *argv, int *next, cg_flags *flags, cg_error *err)
{
    const char *word = argv[(*next)++];
    if (strcmp(word, "-h") == 0)
        word = table[HELP].name;
    size_t length = strcspn(word, "=");
    flag which = 0;
    while (which < FLAGS && !(strlen(table[which].name) == length && memcmp(table[which].name, word, length) == 0))
        which++;
    if (which == FLAGS)
        return cg_fail(err, CG_ERR_INPUT, "unknown option '%s'", word);

    const char *value = word[length] ? word + length + 1 : "";
    if (!table[which].value && word[length])
        return cg_fail(err, CG_ERR_INPUT, "%s takes no value", table[which].name);
    if (table[which].value && !word[length] && argv[*next] && strncmp(argv[*next], "--", 2) != 0)
        value = argv[(*next)++];
    if (table[which].value && !*value)
        return cg_fail(err, CG_ERR_INPUT, "%s needs a value: %s", table[which].name, table[which].value);
    return apply(which, value, flags, err);
}

cg_status cg_flags_parse(int argc, char *const *argv, cg_flags *flags, cg_error *err)
{
    *flags = (cg_flags){.service.limits = cg_limits_default(), .server.grace_s = DEFAULT_GRACE_S};
    for (int next = 1; next < argc;)
        CG_TRY(take_flag(argv, &next, flags, err));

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
    if (flags->service.no_gpu && flags->service.gpu.device)
        return cg_fail(err, CG_ERR_INPUT, "--device and --no-gpu exclude each other");
    if (!server->socket_path && !has_tcp && server->activation.local < 0) {
        const char *named = getenv("CGD_SOCKET");
        bool is_path = named && *named && (strchr(named, '/') || !strchr(named, ':'));
        server->socket_path = is_path ? named : "./cgd.sock";
    }
    if (server->group && !server->socket_path)
        return cg_fail(err, CG_ERR_INPUT, "--group applies only to a Unix socket that the daemon makes itself");
    return CG_OK;
}
