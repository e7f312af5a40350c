// A connection's requests: waiting, running on a worker, and coming back.
#include "server/state.h"

#include <stdlib.h>

struct cg_ticket {
    cg_request request; // first, so that the two convert
    cg_connection *connection;
    TAILQ_ENTRY(cg_ticket) link;
    size_t size_bytes;
    cg_work work;
    bool on_worker;

    // Under the server's mail lock.
    TAILQ_ENTRY(cg_ticket) mail_link;
    bool mailed, finished;
};

// Asks the loop to look at the ticket's connection. Once `finished`, the loop may free the ticket.
static void mail(cg_ticket *ticket, bool finished)
{
    cg_server *server = ticket->connection->server;
    pthread_mutex_lock(&server->mail_lock);
    if (!ticket->mailed)
        TAILQ_INSERT_TAIL(&server->mail, ticket, mail_link);
    ticket->mailed = true;
    ticket->finished = finished;
    pthread_mutex_unlock(&server->mail_lock);
    uv_async_send(&server->mail_bell);
}

static void peer_send(cg_request *request, cg_writer *message)
{
    cg_ticket *ticket = (cg_ticket *)request;
    if (cg_outbox_post(&ticket->connection->outbox, message) && ticket->on_worker)
        mail(ticket, false);
}

static bool peer_await_room(cg_request *request, double wait_us)
{
    return cg_outbox_await_room(&((cg_ticket *)request)->connection->outbox, wait_us);
}

static bool peer_cancel(cg_request *request, const cJSON *target)
{
    return cg_queue_cancel(((cg_ticket *)request)->connection, target, "the request was cancelled");
}

static void init_ticket(cg_ticket *ticket, cg_connection *connection, cg_message *message)
{
    static const cg_peer peer = {peer_send, peer_await_room, peer_cancel};
    *ticket = (cg_ticket){.connection = connection,
                          .size_bytes = sizeof *ticket + message->text_size + message->payload.size};
    cg_request_init(&ticket->request, message, &peer);
}

static void free_ticket(cg_ticket *ticket)
{
    ticket->connection->ticket_bytes -= ticket->size_bytes;
    cg_service_refund(ticket->connection->server->service, ticket->size_bytes);
    cg_request_free(&ticket->request);
    free(ticket);
}

void cg_queue_refuse(cg_connection *connection, cg_message *message, cg_rpc_code code, const cg_error *error)
{
    cg_ticket ticket;
    init_ticket(&ticket, connection, message);
    cg_request_refuse(&ticket.request, code, error, NULL);
    cg_request_free(&ticket.request);
}

bool cg_queue_authenticate(cg_connection *connection, cg_message *message)
{
    cg_ticket ticket;
    init_ticket(&ticket, connection, message);
    bool accepted = cg_request_authenticate(&ticket.request, connection->server->options.token);
    cg_request_free(&ticket.request);
    return accepted;
}

void cg_queue_add(cg_connection *connection, cg_message *message)
{
    cg_service *service = connection->server->service;
    cg_ticket *ticket = malloc(sizeof *ticket);
    if (!ticket) {
        const cg_error error = {.status = CG_ERR_MEMORY, .message = "no memory for the request"};
        cg_queue_refuse(connection, message, CG_RPC_MEMORY, &error);
        return;
    }
    init_ticket(ticket, connection, message);
    connection->ticket_bytes += ticket->size_bytes;
    cg_service_charge(service, ticket->size_bytes);
    if (ticket->request.immediate) {
        cg_request_serve(&ticket->request, service);
        free_ticket(ticket);
    } else {
        TAILQ_INSERT_TAIL(&connection->waiting, ticket, link);
        connection->waiting_count++;
    }
}

static void run_ticket(void *context)
{
    cg_ticket *ticket = context;
    cg_request_serve(&ticket->request, ticket->connection->server->service);
    cg_message_free(&ticket->request.message); // here, because unmapping a large one takes time
    mail(ticket, true);
}

void cg_queue_start_jobs(cg_connection *connection)
{
    cg_server *server = connection->server;
    while (connection->waiting_count > 0 && connection->running_count < cg_server_limits(server)->connection_jobs &&
           cg_outbox_has_room(&connection->outbox)) {
        cg_ticket *ticket = TAILQ_FIRST(&connection->waiting);
        TAILQ_REMOVE(&connection->waiting, ticket, link);
        TAILQ_INSERT_TAIL(&connection->running, ticket, link);
        connection->waiting_count--;
        connection->running_count++;
        ticket->on_worker = true;
        ticket->work = (cg_work){.run = run_ticket, .context = ticket};
        cg_workers_submit(server->workers, &ticket->work);
    }
}

static bool stop_if_named(cg_ticket *ticket, const cJSON *id, const char *reason)
{
    if (ticket->request.answered || (id && !cg_request_has_id(&ticket->request, id)))
        return false;
    ticket->request.stop = reason;
    return true;
}

bool cg_queue_cancel(cg_connection *connection, const cJSON *id, const char *reason)
{
    bool found = false;
    for (cg_ticket *ticket = TAILQ_FIRST(&connection->running); ticket; ticket = TAILQ_NEXT(ticket, link))
        found |= stop_if_named(ticket, id, reason);
    for (cg_ticket *ticket = TAILQ_FIRST(&connection->waiting), *next = NULL; ticket; ticket = next) {
        next = TAILQ_NEXT(ticket, link);
        if (!stop_if_named(ticket, id, reason))
            continue;
        found = true;
        TAILQ_REMOVE(&connection->waiting, ticket, link);
        connection->waiting_count--;
        cg_request_serve(&ticket->request, connection->server->service); // being stopped, it only sends the error
        free_ticket(ticket);
    }
    return found;
}

static cg_ticket *take_mail(cg_server *server, bool *finished)
{
    pthread_mutex_lock(&server->mail_lock);
    cg_ticket *ticket = TAILQ_FIRST(&server->mail);
    if (ticket) {
        TAILQ_REMOVE(&server->mail, ticket, mail_link);
        ticket->mailed = false;
        *finished = ticket->finished;
    }
    pthread_mutex_unlock(&server->mail_lock);
    return ticket;
}

void cg_queue_read_mail(uv_async_t *bell)
{
    enum { PER_TURN = 256 }; // so that busy workers cannot keep the loop from its sockets
    for (int i = 0; i < PER_TURN; i++) {
        bool finished = false;
        cg_ticket *ticket = take_mail(bell->data, &finished);
        if (!ticket)
            return;
        cg_connection *connection = ticket->connection;
        if (finished) {
            TAILQ_REMOVE(&connection->running, ticket, link);
            connection->running_count--;
            free_ticket(ticket);
        }
        cg_connection_update(connection);
    }
    uv_async_send(bell);
}
