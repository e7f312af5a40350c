// The daemon's command line.
#pragma once
#include "server/server.h"

#include <stdio.h>

enum { CG_MAX_TOKEN_BYTES = 256 };

// server.token points into this struct, and the other strings into argv or the environment.
typedef struct cg_flags {
    bool help, version;
    cg_server_options server;
    cg_service_options service;
    char token[CG_MAX_TOKEN_BYTES + 3];
} cg_flags;

// Also reads the token file, and takes the sockets that systemd passed. Fails with CG_ERR_INPUT.
cg_status cg_flags_parse(int argc, char *const *argv, cg_flags *flags, cg_error *err);
void cg_flags_print_help(FILE *stream);
