// Clients that have stopped reading, or stopped in the middle of a large message. What they hold is theirs for as long
// as nobody needs it, since a person may only have paused a pager. They lose it after CG_STALL_GRACE_MS if a request is
// waiting for it, and after stall_seconds if the daemon has run short meanwhile.
#include "server/log.h"
#include "server/ticket.h"

// A message that grows by less than this in CG_STALL_GRACE_MS is standing still, however often a byte of it comes.
enum { LEAST_INPUT_BYTES = 32 << 10 };

static bool is_leaving(const cg_connection *connection)
{
    return connection->phase >= CG_PHASE_CLOSING;
}

// Whether its jobs wait for the client to read.
static bool is_blocked(const cg_connection *connection)
{
    return !cg_outbox_has_room(&connection->outbox);
}

static bool awaits_large_message(const cg_connection *connection)
{
    return connection->reading && connection->framer_bytes > CG_SMALL_INPUT_BYTES;
}

// The part of the budget that only the client's reading or sending can free.
static size_t count_held_bytes(const cg_connection *connection)
{
    size_t held = connection->outbox.unread_bytes;
    if (!is_blocked(connection) && !is_leaving(connection))
        return held + (awaits_large_message(connection) ? connection->framer_bytes : 0);
    for (const cg_ticket *ticket = TAILQ_FIRST(&connection->running); ticket; ticket = TAILQ_NEXT(ticket, link))
        held += ticket->request.answered ? 0 : ticket->request.claimed_bytes;
    return held + connection->ticket_bytes + connection->framer_bytes;
}

static void observe(cg_connection *connection, uint64_t now_ms)
{
    cg_stall *stall = &connection->stall;
    stall->held_bytes = count_held_bytes(connection);
    if (is_leaving(connection))
        return;
    if (cg_outbox_has_moved(&connection->outbox))
        stall->read_ms = now_ms;
    size_t grown_bytes = connection->framer_bytes - stall->input_bytes; // wraps to a large number at the next message
    if (!awaits_large_message(connection) || grown_bytes >= LEAST_INPUT_BYTES) {
        stall->input_bytes = connection->framer_bytes;
        stall->sent_ms = now_ms;
    }
}

// When the client last did all that the daemon was waiting for.
static uint64_t stalled_since_ms(const cg_connection *connection)
{
    const cg_stall *stall = &connection->stall;
    return stall->read_ms < stall->sent_ms ? stall->read_ms : stall->sent_ms;
}

static bool has_stalled_for(const cg_connection *connection, uint64_t span_ms)
{
    return !is_leaving(connection) && uv_now(&connection->server->loop) - stalled_since_ms(connection) > span_ms;
}

static void evict(cg_connection *connection, const char *reason)
{
    const cg_stall *stall = &connection->stall;
    bool is_reader = stall->read_ms <= stall->sent_ms;
    double stalled_s = (double)(uv_now(&connection->server->loop) - stalled_since_ms(connection)) / 1e3;
    cg_log("dropped a stalled client: user=%s stopped=%s stalled_s=%.1f held_bytes=%zu, because %s",
           connection->user ? cg_user_name(connection->user) : "unknown", is_reader ? "reading" : "sending", stalled_s,
           stall->held_bytes, reason);
    connection->server->service->stalled_clients++;
    if (is_reader) {
        connection->stall.was_dropped = true;
        cg_connection_drop(connection);
        return;
    }
    cg_error error;
    cg_fail(&error, CG_ERR_LIMIT, "the message was left unfinished for %.0f s, and %s (memory_bytes)", stalled_s,
            reason);
    cg_connection_refuse_input(connection, &error);
}

static bool has_blocked_job(const cg_connection *connection)
{
    const cg_ticket *oldest = TAILQ_FIRST(&connection->running);
    return oldest && oldest->request.started_us > 0 && is_blocked(connection);
}

static bool keeps_others_from_a_thread(const cg_connection *holder)
{
    const cg_server *server = holder->server;
    for (const cg_connection *each = LIST_FIRST(&server->connections); each; each = LIST_NEXT(each, link)) {
        const cg_ticket *latest = TAILQ_LAST(&each->running, cg_tickets);
        if (latest && !is_blocked(each) && cg_workers_is_behind(server->workers, &latest->work, &holder->user->lane))
            return true;
    }
    return false;
}

// One in a tick, and the one that holds most, so that no more lose their work than must.
static void make_way(cg_server *server, bool needs_memory, bool needs_cache)
{
    cg_connection *chosen = NULL;
    for (cg_connection *each = LIST_FIRST(&server->connections); each; each = LIST_NEXT(each, link)) {
        if (!has_stalled_for(each, CG_STALL_GRACE_MS) || (chosen && each->stall.held_bytes <= chosen->stall.held_bytes))
            continue;
        if (needs_memory || (has_blocked_job(each) && (needs_cache || keeps_others_from_a_thread(each))))
            chosen = each;
    }
    if (chosen)
        evict(chosen,
              needs_memory || needs_cache ? "another request needs the memory" : "another request needs the thread");
}

void cg_stalls_tick(cg_server *server)
{
    cg_service *service = server->service;
    const cg_limits *limits = cg_server_limits(server);
    uint64_t now_ms = uv_now(&server->loop);
    size_t held_bytes = 0, leaving_bytes = 0;
    for (cg_connection *each = LIST_FIRST(&server->connections); each; each = LIST_NEXT(each, link)) {
        observe(each, now_ms);
        held_bytes += each->stall.held_bytes;
        leaving_bytes += is_leaving(each) ? each->stall.held_bytes : 0;
    }
    service->held_by_clients_bytes = held_bytes;

    size_t wanted_bytes = atomic_exchange(&service->wanted_bytes, 0);
    size_t needed_bytes = service->claimed_bytes + wanted_bytes;
    bool needs_memory = wanted_bytes > 0 && needed_bytes > limits->memory_bytes + leaving_bytes &&
                        needed_bytes <= limits->memory_bytes + held_bytes;
    if (needs_memory || cg_service_is_backlogged(service))
        server->short_ms = now_ms;
    make_way(server, needs_memory, atomic_exchange(&service->wants_cache, false));

    for (cg_connection *each = LIST_FIRST(&server->connections); each; each = LIST_NEXT(each, link))
        if (has_stalled_for(each, limits->stall_seconds * 1000) && server->short_ms > stalled_since_ms(each))
            evict(each, "the daemon has run short of memory");
}
