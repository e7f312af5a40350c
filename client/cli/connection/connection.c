#include "client/cli/connection/connection.h"

#include "client/cli/connection/dial.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { LEAST_SHARED_BYTES = 256 << 10 };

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
    connection->cannot_share = address && cg_is_tcp_address(address);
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
    cg_message_free(&connection->early);
    cg_client_block_release(connection->for_requests);
    cg_client_block_release(connection->for_replies);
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
    *out = connection->early;
    connection->early = (cg_message){0};
    while (!out->text) {
        cg_error fault;
        if (cg_framer_next(&connection->framer, out, &fault) != CG_OK)
            return cg_fail(err, CG_ERR_SYSTEM, "cannot read the reply from %s: %s", connection->address, fault.message);
        if (!out->text)
            CG_TRY(read_more(connection, interruption, err));
    }
    if (!connection->for_replies || cg_client_block_adopt(connection->for_replies, out))
        return CG_OK;
    return cg_fail(err, CG_ERR_SYSTEM, "the reply from %s lies outside the memory for it", connection->address);
}

static bool answers_attachment(const cJSON *reply)
{
    return cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(reply, "id")) == 0;
}

// A daemon that refuses, as an older one does, is not asked again.
static cg_client_block *attach(cg_daemon_connection *connection)
{
    cg_client_block *block = connection->cannot_share ? NULL : cg_client_block_create(++connection->block_count);
    cg_message message = {0};
    cJSON *reply = NULL;
    cg_error ignored; // the request itself will meet it again
    if (block && cg_client_block_send(block, connection->descriptor) &&
        cg_daemon_connection_receive(connection, -1, &message, &ignored) == CG_OK)
        (void)cg_message_parse(&message, &reply, &ignored);
    connection->cannot_share = !answers_attachment(reply) || !cJSON_GetObjectItemCaseSensitive(reply, "result");
    if (answers_attachment(reply))
        cg_message_free(&message);
    connection->early = message;
    cJSON_Delete(reply);
    if (!connection->cannot_share)
        return block;
    cg_client_block_release(block);
    return NULL;
}

void cg_daemon_connection_ask(cg_daemon_connection *connection, const cg_writer *request, bool is_whole)
{
    const cg_bytes *payload = &request->payload;
    const bool is_large = payload->size >= LEAST_SHARED_BYTES;
    if (is_large && !connection->for_requests && !connection->cannot_share)
        connection->for_requests = attach(connection);
    if (is_large && is_whole && !connection->for_replies && !connection->cannot_share)
        connection->for_replies = attach(connection);
    if (!is_large || !connection->for_requests ||
        !cg_client_block_put(connection->for_requests, payload->data, payload->size)) {
        cg_daemon_connection_send(connection, request);
        return;
    }
    // The line's last member is "bytes".
    const char *last = memrchr(request->text.data, ',', request->text.size);
    const cg_bytes head = {.data = request->text.data, .size = (size_t)(last - request->text.data)};
    cg_writer tail = {.depth = 1, .has_value = true};
    cg_write_int(&tail, "payload_in", connection->for_requests->number);
    if (is_whole && connection->for_replies && connection->for_replies->holder_count == 1)
        cg_write_int(&tail, "reply_in", connection->for_replies->number);
    cg_write_finish(&tail);
    if (cg_writer_status(&tail) != CG_OK || !send_all(connection->descriptor, &head) ||
        !send_all(connection->descriptor, &tail.text))
        shutdown(connection->descriptor, SHUT_WR);
    cg_writer_free(&tail);
}
