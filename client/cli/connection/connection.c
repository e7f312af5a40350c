#include "client/cli/connection/connection.h"

#include "client/cli/connection/dial.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static int dial_default(cg_daemon_connection *connection, cg_error *err)
{
    connection->address = CG_SYSTEM_SOCKET;
    // A batch job must stay on the cores and the GPU that it was given.
    const int descriptor = getenv("SLURM_JOB_ID") ? -1 : cg_dial_unix(connection->address);
    if (descriptor >= 0)
        return descriptor;
    connection->is_private = true;
    connection->address = connection->private_daemon.socket_path;
    if (cg_private_daemon_locate(&connection->private_daemon, err) != CG_OK)
        return -1;
    return cg_private_daemon_dial(&connection->private_daemon, err);
}

cg_status cg_daemon_connection_create(const char *address, cg_daemon_connection **out, cg_error *err)
{
    *out = NULL;
    cg_daemon_connection *connection = calloc(1, sizeof *connection);
    if (!connection)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for a connection");
    connection->address = address;
    connection->descriptor = address ? cg_dial(address, err) : dial_default(connection, err);
    if (connection->descriptor < 0) {
        free(connection);
        return err->status;
    }
    *out = connection;
    return CG_OK;
}

void cg_daemon_connection_destroy(cg_daemon_connection *connection)
{
    if (!connection)
        return;
    close(connection->descriptor);
    cg_framer_free(&connection->framer);
    free(connection);
}

static bool send_all(int descriptor, const cg_bytes *bytes)
{
    for (size_t done = 0; done < bytes->size;) {
        const ssize_t count = send(descriptor, bytes->data + done, bytes->size - done, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return false;
        done += count < 0 ? 0 : (size_t)count;
    }
    return true;
}

void cg_daemon_connection_send(cg_daemon_connection *connection, const cg_writer *message)
{
    if (!send_all(connection->descriptor, &message->text) || !send_all(connection->descriptor, &message->payload))
        shutdown(connection->descriptor, SHUT_WR);
}

static cg_status fail_closed(const cg_daemon_connection *connection, cg_error *err)
{
    if (connection->is_private)
        return cg_fail(err, CG_ERR_SYSTEM, "the daemon went away before it answered; its log is %s",
                       connection->private_daemon.log_path);
    return cg_fail(err, CG_ERR_SYSTEM, "the daemon at %s went away before it answered", connection->address);
}

static cg_status read_more(cg_daemon_connection *connection, int interruption, cg_error *err)
{
    struct pollfd watched[] = {{.fd = interruption, .events = POLLIN},
                               {.fd = connection->descriptor, .events = POLLIN}};
    while (poll(watched, 2, -1) < 0)
        if (errno != EINTR)
            return cg_fail(err, CG_ERR_SYSTEM, "cannot wait for the daemon: %s", strerror(errno));
    if (watched[0].revents)
        return cg_fail(err, CG_ERR_CANCELLED, "cancelled");

    size_t size;
    char *space = cg_framer_space(&connection->framer, &size);
    if (!space)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the daemon's reply");
    const ssize_t count = read(connection->descriptor, space, size);
    connection->is_lost = count <= 0;
    if (count <= 0)
        return fail_closed(connection, err);
    cg_framer_advance(&connection->framer, (size_t)count);
    return CG_OK;
}

cg_status cg_daemon_connection_receive(cg_daemon_connection *connection, int interruption, cg_message *out,
                                       cg_error *err)
{
    for (;;) {
        cg_error fault;
        if (cg_framer_next(&connection->framer, out, &fault) != CG_OK)
            return cg_fail(err, CG_ERR_SYSTEM, "cannot read the reply from %s: %s", connection->address, fault.message);
        if (out->text)
            return CG_OK;
        CG_TRY(read_more(connection, interruption, err));
    }
}
