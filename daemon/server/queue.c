// A connection's requests: waiting, running on a worker, and coming back.
#include "base/clock.h"
#include "methods/table.h"
#include "server/ticket.h"

#include <sched.h>
#include <stdlib.h>

// A full queue that is moving only slows its client's sending. Past either of these it refuses.
enum { STUCK_MS = 200, LONGEST_WAIT_US = 5000000 };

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
    const char *reason = request->keeps_best ? cg_stop_with_best : "the request was cancelled";
    return cg_queue_cancel(((cg_ticket *)request)->connection, target, reason);
}

static void init_ticket(cg_ticket *ticket, cg_connection *connection, cg_message *message)
{
    static const cg_peer peer = {peer_send, peer_await_room, peer_cancel, cg_job_list_cancel, cg_job_list_write};
    *ticket = (cg_ticket){.connection = connection,
                          .size_bytes = sizeof *ticket + message->text_size + message->payload.size};
    cg_request_init(&ticket->request, message, &peer);
    ticket->request.party = connection->user ? &connection->user->party : NULL;
    ticket->request.origin = connection;
    ticket->request.shared = connection->listener->tcp ? NULL : &connection->shared;
    cg_descriptors_hand_over(connection, &ticket->request);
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
    cg_request_count(&ticket.request, connection->server->service);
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

bool cg_queue_is_full(const cg_connection *connection)
{
    return connection->waiting_count + connection->running_count >= cg_server_limits(connection->server)->queued_jobs;
}

bool cg_queue_is_stuck(const cg_connection *connection)
{
    const cg_ticket *oldest = TAILQ_FIRST(&connection->waiting);
    return cg_outbox_has_room(&connection->outbox) &&
           (uv_now(&connection->server->loop) - connection->moved_ms > STUCK_MS ||
            (oldest && cg_clock_us() - oldest->request.received_us > LONGEST_WAIT_US));
}

static void serve(cg_ticket *ticket)
{
    cg_service *service = ticket->connection->server->service;
    cg_request_serve(&ticket->request, service);
    cg_request_count(&ticket->request, service);
    cg_job_list_log(ticket);
}

static void refuse_past_limit(cg_ticket *ticket)
{
    cg_service *service = ticket->connection->server->service;
    cg_error error;
    cg_fail(&error, CG_ERR_LIMIT, "this connection has %zu unanswered requests, which is the limit (queued_jobs)",
            service->options.limits.queued_jobs);
    ticket->request.outcome = CG_OUTCOME_LIMIT;
    if (ticket->request.id)
        cg_request_refuse(&ticket->request, CG_RPC_LIMIT, &error, NULL);
    cg_request_count(&ticket->request, service);
}

static bool keeps_order(const cg_ticket *ticket)
{
    return ticket->request.method && ticket->request.method->spec->keeps_order;
}

// Whether the ticket must let one of these end first.
static bool follows(const cg_ticket *ticket, const struct cg_tickets *earlier)
{
    for (const cg_ticket *other = TAILQ_FIRST(earlier); other && keeps_order(ticket); other = TAILQ_NEXT(other, link))
        if (keeps_order(other) && !other->request.answered)
            return true;
    return false;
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
    ticket->number = ++connection->server->last_job;
    if (ticket->request.immediate && (follows(ticket, &connection->running) || follows(ticket, &connection->waiting)))
        ticket->request.immediate = false;
    if (connection->server->stopping && !ticket->request.immediate)
        ticket->request.stop = CG_SHUTDOWN_REASON;
    if (ticket->request.immediate || ticket->request.stop) {
        serve(ticket);
        free_ticket(ticket);
    } else if (cg_queue_is_full(connection)) {
        refuse_past_limit(ticket);
        free_ticket(ticket);
    } else {
        TAILQ_INSERT_TAIL(&connection->waiting, ticket, link);
        connection->waiting_count++;
        connection->moved_ms = uv_now(&connection->server->loop);
        service->queued_count++;
    }
}

static void run_ticket(void *context)
{
    cg_ticket *ticket = context;
    cg_service *service = ticket->connection->server->service;
    service->queued_count--;
    service->running_count++;
    cg_user_look_up(ticket->connection->user);
    serve(ticket);
    service->running_count--;
    cg_message_free(&ticket->request.message); // here, because unmapping a large one takes time
    mail(ticket, true);
}

void cg_queue_start_jobs(cg_connection *connection)
{
    cg_server *server = connection->server;
    while (connection->waiting_count > 0 && connection->running_count < cg_server_limits(server)->connection_jobs &&
           cg_outbox_has_room(&connection->outbox) &&
           !follows(TAILQ_FIRST(&connection->waiting), &connection->running)) {
        cg_ticket *ticket = TAILQ_FIRST(&connection->waiting);
        TAILQ_REMOVE(&connection->waiting, ticket, link);
        TAILQ_INSERT_TAIL(&connection->running, ticket, link);
        connection->waiting_count--;
        connection->running_count++;
        ticket->on_worker = true;
        ticket->work = (cg_work){.run = run_ticket,
                                 .context = ticket,
                                 .lane = &connection->user->lane,
                                 .watch_us = keeps_order(ticket) ? server->watch_us : 0};
        cg_workers_submit(server->workers, &ticket->work);
    }
}

// Answers a ticket with an error and frees it, unless a thread has begun it.
static bool withdraw(cg_ticket *ticket, const char *reason)
{
    cg_connection *connection = ticket->connection;
    if (ticket->on_worker && !cg_workers_withdraw(connection->server->workers, &ticket->work))
        return false;
    TAILQ_REMOVE(ticket->on_worker ? &connection->running : &connection->waiting, ticket, link);
    --*(ticket->on_worker ? &connection->running_count : &connection->waiting_count);
    connection->server->service->queued_count--;
    ticket->on_worker = false;
    ticket->request.stop = reason;
    serve(ticket); // being stopped, it only sends the error
    free_ticket(ticket);
    return true;
}

bool cg_ticket_stop(cg_ticket *ticket, const char *reason)
{
    if (ticket->request.answered)
        return false;
    if (!withdraw(ticket, reason))
        ticket->request.stop = reason;
    return true;
}

bool cg_queue_cancel(cg_connection *connection, const cJSON *id, const char *reason)
{
    bool found = false;
    const struct cg_tickets *lists[] = {&connection->running, &connection->waiting};
    for (size_t i = 0; i < 2; i++) {
        for (cg_ticket *ticket = TAILQ_FIRST(lists[i]), *next = NULL; ticket; ticket = next) {
            next = TAILQ_NEXT(ticket, link);
            if (!id || cg_request_has_id(&ticket->request, id))
                found |= cg_ticket_stop(ticket, reason);
        }
    }
    return found;
}

void cg_queue_cancel_waiting(cg_connection *connection, const char *reason)
{
    const struct cg_tickets *lists[] = {&connection->running, &connection->waiting};
    for (size_t i = 0; i < 2; i++) {
        for (cg_ticket *ticket = TAILQ_FIRST(lists[i]), *next = NULL; ticket; ticket = next) {
            next = TAILQ_NEXT(ticket, link);
            withdraw(ticket, reason);
        }
    }
}

static void look_out(uv_idle_t *lookout)
{
    const cg_server *server = lookout->data;
    if (cg_clock_us() >= server->watch_until_us)
        uv_idle_stop(lookout);
    sched_yield();
}

// A client that steps sends its next request at once, and waking this thread for it would take as long as the step.
static void stay_awake(cg_server *server, double watch_us)
{
    if (watch_us == 0)
        return;
    server->watch_until_us = cg_clock_us() + watch_us;
    uv_idle_start(&server->lookout, look_out);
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
            connection->moved_ms = uv_now(bell->loop);
            stay_awake(connection->server, ticket->work.watch_us);
            free_ticket(ticket);
        }
        cg_connection_update(connection);
    }
    uv_async_send(bell);
}
