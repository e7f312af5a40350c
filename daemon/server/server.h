// The event loop: it accepts connections, moves bytes, and hands requests to worker threads.
#pragma once
#include "server/supervisor.h"

typedef struct cg_server cg_server;

// The strings must outlive the server.
typedef struct cg_server_options {
    const char *socket_path;     // or NULL
    const char *group;           // that may use the socket besides its owner, or NULL
    const char *address;         // HOST:PORT, or NULL
    const char *token;           // not empty, if there is an address
    double idle_exit_s;          // stop after this long without a client; 0 for never
    double grace_s;              // that running jobs have at shutdown
    const char *metrics_address; // HOST:PORT for Prometheus, or NULL
    cg_activation activation;    // sockets that take the place of socket_path and address
    bool logs_jobs;
} cg_server_options;

// Listens, so that clients can connect from now on, though they are served only by cg_server_run.
cg_status cg_server_create(const cg_server_options *options, cg_server **out, cg_error *err);
void cg_server_destroy(cg_server *server); // accepts NULL

// Serves until SIGTERM, SIGINT or the idle time. Queued requests are then answered with an error, and running
// ones too after the grace period. When it returns, no thread of the server uses the service.
cg_status cg_server_run(cg_server *server, cg_service *service, cg_error *err);
