// The life of one connection. Every event records what happened and then calls cg_connection_update, which alone
// decides what to read, start, flush or close.
#include "server/state.h"

#include <malloc.h>
#include <poll.h>
#include <stdlib.h>

enum {
    GREETING_BYTES = 2048,
    GREETING_MS = 10000,
    LINGER_MS = 2000,
    PROBE_MS = 1000,
    KEEPALIVE_S = 60,
    SEND_BUFFER_BYTES = 4 << 20,
    MAX_CLOGGED_MESSAGES = 256, // taken from a client that is not reading, so that it can still cancel
};

static void enter(cg_connection *connection, cg_phase phase)
{
    connection->phase = phase;
    connection->phase_ms = uv_now(&connection->server->loop);
}

static bool takes_requests(const cg_connection *connection)
{
    return connection->phase <= CG_PHASE_OPEN;
}

static void open_for_requests(cg_connection *connection)
{
    const cg_limits *limits = cg_server_limits(connection->server);
    connection->framer.max_line_bytes = limits->message_bytes;
    connection->framer.max_payload_bytes = limits->payload_bytes;
    connection->user =
        cg_users_identify(&connection->server->users, connection->outbox.descriptor, connection->listener->tcp);
    enter(connection, CG_PHASE_OPEN);
}

static void end_input(cg_connection *connection)
{
    cg_framer_free(&connection->framer);
    cg_service_refund(connection->server->service, connection->framer_bytes);
    connection->framer_bytes = 0;
    connection->starved_ms = 0;
    enter(connection, CG_PHASE_FINISHING);
}

// Answers the message in progress with an error. What follows it cannot be trusted, so no more is taken.
static void break_framing(cg_connection *connection, cg_error *error)
{
    cg_rpc_code code = error->status == CG_ERR_INPUT ? CG_RPC_REQUEST : cg_rpc_code_of(error->status);
    if (connection->phase == CG_PHASE_GREETING) {
        code = CG_RPC_UNAUTHORISED;
        cg_fail(error, CG_ERR_INPUT, "over TCP the first request must be `auth`, with the token in params.token");
    }
    cg_queue_refuse(connection, &connection->framer.partial, code, error);
    end_input(connection);
}

static bool has_room_for_requests(const cg_connection *connection)
{
    const cg_limits *limits = cg_server_limits(connection->server);
    size_t tickets = connection->waiting_count + connection->running_count;
    bool short_of_memory = connection->ticket_bytes > limits->memory_bytes / 8 ||
                           connection->server->service->claimed_bytes > limits->memory_bytes;
    return (!cg_queue_is_full(connection) || cg_queue_is_stuck(connection)) &&
           connection->clogged_messages < MAX_CLOGGED_MESSAGES && !(tickets > 1 && short_of_memory);
}

// Whether input that finds no memory should rest, because other clients hold enough that they may yet give back.
static bool awaits_memory(cg_connection *connection, uint64_t since_ms, size_t size_bytes)
{
    uint64_t now_ms = uv_now(&connection->server->loop);
    connection->starved_ms = since_ms ? since_ms : now_ms;
    return now_ms - connection->starved_ms < CG_MEMORY_WAIT_MS &&
           cg_service_ask_back(connection->server->service, size_bytes, connection->stall.held_bytes);
}

// Charges the budget with what the framer holds.
static cg_status account_for_input(cg_connection *connection, cg_error *err)
{
    cg_service *service = connection->server->service;
    size_t held = connection->framer_bytes;
    size_t pending = cg_framer_pending(&connection->framer);
    size_t declared = connection->framer.partial.payload.size, limit = service->options.limits.memory_bytes;
    if (declared > limit)
        return cg_fail(err, CG_ERR_LIMIT, "a payload of %zu bytes passes the limit of %zu (memory_bytes)", declared,
                       limit);
    uint64_t starved_ms = connection->starved_ms;
    connection->starved_ms = 0;
    if (pending <= held)
        cg_service_refund(service, held - pending);
    else if (pending <= CG_SMALL_INPUT_BYTES)
        cg_service_charge(service, pending - held);
    else if (cg_service_claim(service, pending - held, err) != CG_OK) // the rest of the message is asked for too
        return awaits_memory(connection, starved_ms, (declared > pending ? declared : pending) - held) ? CG_OK
                                                                                                       : err->status;
    connection->framer_bytes = pending;
    return CG_OK;
}

static cg_status take_messages(cg_connection *connection, cg_error *err)
{
    if (cg_outbox_has_room(&connection->outbox))
        connection->clogged_messages = 0;
    while (takes_requests(connection) && has_room_for_requests(connection)) {
        cg_message message;
        CG_TRY(cg_framer_next(&connection->framer, &message, err));
        connection->is_drained = !message.text;
        if (!message.text) {
            if (connection->input_ended && cg_framer_pending(&connection->framer) > 0)
                return cg_fail_field(err, "bytes", "the input ended %zu bytes into a payload of %zu",
                                     connection->framer.payload_filled, connection->framer.partial.payload.size);
            if (connection->input_ended)
                end_input(connection);
            break;
        }
        connection->clogged_messages += !cg_outbox_has_room(&connection->outbox);
        if (connection->phase == CG_PHASE_OPEN)
            cg_queue_add(connection, &message);
        else if (cg_queue_authenticate(connection, &message))
            open_for_requests(connection);
        else
            end_input(connection);
        if (cg_framer_pending(&connection->framer) < connection->framer_bytes)
            CG_TRY(account_for_input(connection, err)); // the ticket carries that charge now
    }
    return account_for_input(connection, err);
}

// End of input alone is not a hang-up: the client may have closed only its sending half.
static bool has_hung_up(const cg_connection *connection)
{
    struct pollfd watch = {.fd = connection->outbox.descriptor};
    return poll(&watch, 1, 0) > 0 && (watch.revents & (POLLHUP | POLLERR));
}

static void on_alloc(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer)
{
    (void)suggested;
    cg_connection *connection = handle->data;
    if (takes_requests(connection))
        buffer->base = cg_framer_space(&connection->framer, &buffer->len);
    else
        *buffer = uv_buf_init(connection->server->discarded, sizeof connection->server->discarded);
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *buffer)
{
    (void)buffer;
    cg_connection *connection = stream->data;
    bool is_broken = count < 0 && count != UV_EOF && count != UV_ENOBUFS; // the framer reports its own lack of memory
    if (!cg_descriptors_receive(connection) || is_broken) {
        cg_connection_drop(connection);
    } else if (count == UV_EOF) {
        connection->input_ended = true;
        connection->probed_ms = uv_now(stream->loop);
        cg_framer_end(&connection->framer);
    } else if (count > 0 && takes_requests(connection)) {
        connection->heard_ms = uv_now(stream->loop);
        cg_framer_advance(&connection->framer, (size_t)count);
    }
    cg_connection_update(connection);
}

static void update_reading(cg_connection *connection)
{
    // With whole messages in hand the framer gives no space; the next tick takes them if the queue is stuck by then.
    bool wanted = !connection->input_ended &&
                  (!takes_requests(connection) ||
                   (connection->is_drained && !connection->starved_ms && has_room_for_requests(connection)));
    if (wanted == connection->reading)
        return;
    connection->reading = wanted;
    connection->heard_ms = uv_now(&connection->server->loop);
    if (!wanted)
        uv_read_stop(&connection->socket.stream);
    else if (uv_read_start(&connection->socket.stream, on_alloc, on_read) != 0)
        cg_connection_drop(connection);
}

static void free_if_unused(cg_connection *connection)
{
    if (connection->phase != CG_PHASE_CLOSED || connection->running_count > 0)
        return;
    cg_server *server = connection->server;
    LIST_REMOVE(connection, link);
    cg_cache_release_tied(server->service->cache, connection);
    cg_residents_release_of(server->service, connection);
    cg_shared_memory_free(&connection->shared);
    cg_descriptors_close(connection);
    if (connection->stall.was_dropped)
        malloc_trim(0); // its output lay in many small blocks, which the heap would keep
    free(connection);
    cg_server_update(server);
}

static void on_close(uv_handle_t *handle)
{
    cg_connection *connection = handle->data;
    enter(connection, CG_PHASE_CLOSED);
    free_if_unused(connection);
}

void cg_connection_drop(cg_connection *connection)
{
    if (connection->phase >= CG_PHASE_CLOSING)
        return;
    end_input(connection);
    enter(connection, CG_PHASE_CLOSING);
    cg_outbox_close(&connection->outbox);
    cg_queue_cancel(connection, NULL, "the client has gone");
    connection->listener->connections--;
    connection->server->service->connection_count--;
    uv_close(&connection->socket.handle, on_close);
}

void cg_connection_update(cg_connection *connection)
{
    if (connection->phase >= CG_PHASE_CLOSING) {
        free_if_unused(connection);
        return;
    }
    cg_error error;
    if (takes_requests(connection) && take_messages(connection, &error) != CG_OK)
        break_framing(connection, &error);
    if (connection->server->stopping && takes_requests(connection) && connection->running_count == 0)
        end_input(connection);
    cg_queue_start_jobs(connection);
    cg_outbox_flush(&connection->outbox);

    bool answered = connection->waiting_count + connection->running_count == 0 && connection->outbox.unread_bytes == 0;
    if (connection->phase == CG_PHASE_FINISHING && answered) {
        shutdown(connection->outbox.descriptor, SHUT_WR);
        enter(connection, CG_PHASE_LINGERING);
    }
    bool over = connection->phase == CG_PHASE_LINGERING && (connection->input_ended || connection->server->stopping);
    if (over || connection->outbox.failed)
        cg_connection_drop(connection);
    else
        update_reading(connection);
}

void cg_connection_refuse_input(cg_connection *connection, cg_error *error)
{
    break_framing(connection, error);
    cg_connection_update(connection);
}

// Over TCP a closed peer looks half-closed until something is sent to it. A space before the next line is harmless.
static void probe(cg_connection *connection)
{
    cg_writer space = {0};
    cg_bytes_append(&space.text, " ", 1);
    cg_outbox_post(&connection->outbox, &space);
    connection->probed_ms = uv_now(&connection->server->loop);
    cg_connection_update(connection);
}

void cg_connection_tick(cg_connection *connection)
{
    if (connection->phase >= CG_PHASE_CLOSING)
        return;
    uint64_t now_ms = uv_now(&connection->server->loop);
    size_t stall_seconds = cg_server_limits(connection->server)->stall_seconds;
    bool stalled = connection->reading && now_ms - connection->heard_ms > stall_seconds * 1000 &&
                   (connection->framer_bytes > 0 || connection->phase == CG_PHASE_GREETING);

    if ((connection->phase == CG_PHASE_LINGERING && now_ms - connection->phase_ms > LINGER_MS) ||
        (!connection->reading && has_hung_up(connection))) {
        cg_connection_drop(connection);
    } else if (stalled || (connection->phase == CG_PHASE_GREETING && now_ms - connection->phase_ms > GREETING_MS)) {
        cg_error error;
        cg_fail(&error, CG_ERR_LIMIT,
                "the message was left unfinished for %zu s (stall_seconds); end it with a newline", stall_seconds);
        cg_connection_refuse_input(connection, &error);
    } else if (connection->listener->tcp && connection->input_ended && connection->outbox.unread_bytes == 0 &&
               now_ms - connection->probed_ms > PROBE_MS) {
        probe(connection);
    } else if (!connection->reading && (cg_queue_is_full(connection) || connection->starved_ms)) {
        cg_connection_update(connection);
    }
}

static void on_written(cg_outbox *outbox)
{
    cg_connection_update(outbox->stream->data);
}

static int accept_socket(cg_listener *listener, cg_stream *socket)
{
    uv_loop_t *loop = &listener->server->loop;
    if (listener->tcp) {
        uv_tcp_init(loop, &socket->tcp);
        uv_tcp_nodelay(&socket->tcp, 1);
    } else {
        uv_pipe_init(loop, &socket->pipe, 1); // one that can carry descriptors
    }
    int code = uv_accept(&listener->socket.stream, &socket->stream);
    int size_bytes = SEND_BUFFER_BYTES;
    if (code == 0 && listener->tcp)
        uv_tcp_keepalive(&socket->tcp, 1, KEEPALIVE_S);
    else if (code == 0)
        uv_send_buffer_size(&socket->handle, &size_bytes);
    return code;
}

// Past the limit a connection is told why and closed. Lingering ones count too, so a flood cannot linger.
static void turn_away(cg_connection *connection, size_t limit)
{
    enum { MAX_LINGERING = 64 };
    cg_error error;
    cg_fail(&error, CG_ERR_LIMIT, "the daemon has reached its limit of %zu connections (connections)", limit);
    cg_queue_refuse(connection, &connection->framer.partial, CG_RPC_LIMIT, &error);
    end_input(connection);
    if (connection->listener->connections > limit + MAX_LINGERING)
        cg_connection_drop(connection);
}

void cg_connection_accept(cg_listener *listener)
{
    cg_server *server = listener->server;
    cg_connection *connection = calloc(1, sizeof *connection);
    if (!connection) {
        listener->starved = true;
        return;
    }
    connection->server = server;
    connection->listener = listener;
    connection->stall.read_ms = connection->stall.sent_ms = uv_now(&server->loop);
    cg_shared_memory_init(&connection->shared);
    TAILQ_INIT(&connection->waiting);
    TAILQ_INIT(&connection->running);
    LIST_INSERT_HEAD(&server->connections, connection, link);
    int code = accept_socket(listener, &connection->socket);
    connection->socket.handle.data = connection;
    cg_outbox_init(&connection->outbox, &connection->socket.stream, server->service, on_written);

    connection->framer = (cg_framer){.max_line_bytes = GREETING_BYTES, .max_payload_bytes = 1};
    enter(connection, CG_PHASE_GREETING);
    if (!listener->tcp)
        open_for_requests(connection);
    server->service->connection_count++;
    if (++listener->connections > cg_server_limits(server)->connections)
        turn_away(connection, cg_server_limits(server)->connections);
    if (code != 0)
        cg_connection_drop(connection);
    cg_connection_update(connection);
    cg_server_update(server);
}
