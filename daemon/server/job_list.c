#include "base/clock.h"
#include "methods/table.h"
#include "server/log.h"
#include "server/ticket.h"

#include <inttypes.h>
#include <math.h>

enum { MAX_LISTED_WAITING = 1000 }; // the list is written on the loop

static const char *method_name(const cg_request *request)
{
    return request->method ? request->method->name : "unknown";
}

static void write_job(const cg_ticket *ticket, cg_writer *writer)
{
    const cg_request *request = &ticket->request;
    double started_us = request->started_us;
    cg_write_object(writer, NULL);
    cg_write_int(writer, "job", (int64_t)ticket->number);
    cg_write_string(writer, "user", cg_user_name(ticket->connection->user));
    cg_write_string(writer, "method", method_name(request));
    cg_write_string(writer, "state", request->stop ? "stopping" : started_us > 0 ? "running" : "queued");
    cg_write_double(writer, "seconds", round((cg_clock_us() - fmax(started_us, request->received_us)) / 1e3) / 1e3);
    if (started_us > 0) {
        cg_write_string(writer, "backend", request->on_gpu ? "gpu" : "cpu");
        cg_write_double(writer, "done", request->done);
        cg_write_double(writer, "total", request->total);
        cg_write_int(writer, "memory_bytes", (int64_t)(ticket->size_bytes + request->claimed_bytes));
    }
    cg_write_end(writer);
}

void cg_job_list_write(cg_request *request, cg_writer *writer)
{
    const cg_server *server = ((cg_ticket *)request)->connection->server;
    size_t waiting = 0;
    for (cg_connection *each = LIST_FIRST(&server->connections); each; each = LIST_NEXT(each, link)) {
        for (const cg_ticket *ticket = TAILQ_FIRST(&each->running); ticket; ticket = TAILQ_NEXT(ticket, link))
            if (!ticket->request.answered && (ticket->request.started_us > 0 || waiting++ < MAX_LISTED_WAITING))
                write_job(ticket, writer);
        for (const cg_ticket *ticket = TAILQ_FIRST(&each->waiting); ticket && waiting++ < MAX_LISTED_WAITING;
             ticket = TAILQ_NEXT(ticket, link))
            write_job(ticket, writer);
    }
}

static cg_ticket *find_in(const struct cg_tickets *tickets, uint64_t number)
{
    cg_ticket *ticket = TAILQ_FIRST(tickets);
    while (ticket && ticket->number < number) // they are in the order of arrival
        ticket = TAILQ_NEXT(ticket, link);
    return ticket && ticket->number == number ? ticket : NULL;
}

static cg_ticket *find(const cg_server *server, uint64_t number)
{
    for (cg_connection *each = LIST_FIRST(&server->connections); each; each = LIST_NEXT(each, link)) {
        cg_ticket *ticket = find_in(&each->running, number);
        if (!ticket)
            ticket = find_in(&each->waiting, number);
        if (ticket)
            return ticket;
    }
    return NULL;
}

cg_status cg_job_list_cancel(cg_request *request, uint64_t number, bool *found, cg_error *err)
{
    const cg_connection *asker = ((cg_ticket *)request)->connection;
    cg_ticket *ticket = find(asker->server, number);
    *found = false;
    if (!ticket)
        return CG_OK;
    cg_connection *owner = ticket->connection;
    // Everyone who comes through one tunnel has one address, so over TCP only a connection is sure to be one person.
    bool is_own = owner == asker || (owner->user == asker->user && asker->user->is_local);
    if (!is_own && !asker->user->is_administrator)
        return cg_fail_field(err, "job", "job %" PRIu64 " is another user's: only the administrator may cancel it",
                             number);
    *found = cg_ticket_stop(ticket, is_own ? "the request was cancelled" : "the administrator cancelled the job");
    if (owner != asker)
        cg_connection_update(owner);
    return CG_OK;
}

void cg_job_list_log(const cg_ticket *ticket)
{
    const cg_request *request = &ticket->request;
    if (!ticket->connection->server->options.logs_jobs || !request->method ||
        request->method->kind == CG_METHOD_IMMEDIATE || request->method->run == cg_method_info)
        return;
    double now_us = cg_clock_us(), started_us = request->started_us > 0 ? request->started_us : now_us;
    cg_log("job=%" PRIu64 " user=%s method=%s outcome=%s backend=%s queue_ms=%.3f run_ms=%.3f", ticket->number,
           cg_user_name(ticket->connection->user), method_name(request), cg_outcome_names[request->outcome],
           request->on_gpu ? "gpu" : "cpu", (started_us - request->received_us) / 1e3, (now_us - started_us) / 1e3);
}
