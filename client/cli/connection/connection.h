// A connection to a daemon: finds it, and moves whole messages.
#pragma once
#include "client/cli/connection/private_daemon.h"
#include "client/cli/connection/shared_block.h"
#include "proto/writer.h"

#define CG_SYSTEM_SOCKET "/run/cgd/cgd.sock"

typedef struct cg_daemon_connection {
    int descriptor;
    const char *address;
    bool is_private;
    cg_private_daemon private_daemon;
    cg_framer framer;
    bool is_lost; // the daemon has closed it

    cg_client_block *for_requests, *for_replies; // attached, or NULL
    int block_count;                             // that have been made
    bool cannot_share;
    cg_message early; // that came in place of the reply to an attachment
} cg_daemon_connection;

// Connects to `address` (borrowed), or when that is NULL to the system service, or else to the private daemon.
cg_status cg_daemon_connection_create(const char *address, cg_daemon_connection **out, cg_error *err);
void cg_daemon_connection_destroy(cg_daemon_connection *connection); // accepts NULL

// Sends a finished message. A failure shows on receiving, after any reason that the daemon gave before it closed.
void cg_daemon_connection_send(cg_daemon_connection *connection, const cg_writer *message);

// The same for a request, when no other is unanswered. A large payload goes through shared memory where the daemon
// allows it, and with `is_whole` so does the reply's; the daemon may then send no chunks.
void cg_daemon_connection_ask(cg_daemon_connection *connection, const cg_writer *request, bool is_whole);

// Waits for the next message, which the caller frees. Fails with CG_ERR_CANCELLED as soon as `interruption`, a
// descriptor or -1, can be read.
cg_status cg_daemon_connection_receive(cg_daemon_connection *connection, int interruption, cg_message *out,
                                       cg_error *err);
