// What the files of the server share. Everything here belongs to the loop's thread unless it says otherwise.
#pragma once
#include "rpc/request.h"
#include "server/outbox.h"
#include "server/server.h"
#include "server/users.h"

#include <sys/queue.h>
#include <sys/stat.h>

typedef union cg_stream {
    uv_handle_t handle;
    uv_stream_t stream;
    uv_pipe_t pipe;
    uv_tcp_t tcp;
} cg_stream;

typedef struct cg_listener {
    cg_stream socket;
    cg_server *server;
    bool tcp;
    void (*accept)(struct cg_listener *listener);
    bool starved; // a connection waits for memory, and until it is accepted libuv reports no other
    size_t connections;
} cg_listener;

typedef struct cg_ticket cg_ticket; // a request on its way through the queue
TAILQ_HEAD(cg_tickets, cg_ticket);

typedef enum cg_phase {
    CG_PHASE_GREETING,  // TCP, until the token has come
    CG_PHASE_OPEN,      // taking requests
    CG_PHASE_FINISHING, // taking no more, and answering those it has
    CG_PHASE_LINGERING, // all sent; input is discarded for a moment, since closing over it could lose our last words
    CG_PHASE_CLOSING,
    CG_PHASE_CLOSED, // freed when its last job returns
} cg_phase;

enum { CG_SMALL_INPUT_BYTES = 128 << 10 }; // is read even when the memory budget is spent

enum { CG_WAITING_DESCRIPTORS = 4 };

// A client's progress, as of the last tick.
typedef struct cg_stall {
    uint64_t read_ms, sent_ms; // when it last kept up with its output, and with a large message of its own
    size_t input_bytes;        // of that message, at sent_ms
    size_t held_bytes;         // of the budget, until it reads or sends
    bool was_dropped;
} cg_stall;

typedef struct cg_connection {
    cg_stream socket;
    LIST_ENTRY(cg_connection) link;
    cg_server *server;
    cg_listener *listener;
    cg_user *user; // from CG_PHASE_OPEN
    cg_phase phase;
    bool reading, input_ended;
    bool is_drained;                        // the framer holds no whole message
    uint64_t phase_ms, heard_ms, probed_ms; // when the phase began, input last came, and a probe last went
    uint64_t moved_ms;                      // when a request last joined or left its queue
    cg_framer framer;
    size_t framer_bytes; // charged to the service
    uint64_t starved_ms; // since when its input has waited for memory, or 0
    cg_outbox outbox;    // any thread
    cg_stall stall;
    cg_shared_memory shared; // any thread
    int descriptors[CG_WAITING_DESCRIPTORS], descriptor_count;

    struct cg_tickets waiting, running;
    size_t waiting_count, running_count;
    size_t ticket_bytes;     // charged to the service for their messages
    size_t clogged_messages; // taken since the outbox last had room
} cg_connection;

struct cg_server {
    cg_server_options options;
    cg_service *service;
    cg_workers *workers;
    uv_loop_t loop;
    cg_listener local, remote, metrics;
    cg_users users;
    uint64_t last_job;
    bool owns_path;
    struct stat path_identity;
    uv_signal_t signals[2];
    uv_timer_t tick, idle, watchdog;
    uv_idle_t lookout;               // keeps the loop awake for the request that follows a step
    double watch_us, watch_until_us; // for how long; 0 where there are too few cores
    LIST_HEAD(, cg_connection) connections;
    bool stopping;
    uint64_t stopping_ms, quiet_ms; // when the shutdown began, and when a job was last seen running in it
    uint64_t short_ms;              // when memory was last seen to be short
    char discarded[1 << 16];

    // Tickets whose workers have news for the loop. Any thread, under the lock.
    pthread_mutex_t mail_lock;
    struct cg_tickets mail;
    uv_async_t mail_bell;
};

static inline const cg_limits *cg_server_limits(const cg_server *server)
{
    return &server->service->options.limits;
}

// server.c
void cg_server_update(cg_server *server); // after a connection has come or gone

// connection.c
void cg_connection_accept(cg_listener *listener);
void cg_connection_update(cg_connection *connection); // after anything has changed; may free it if it is closed
void cg_connection_tick(cg_connection *connection);   // looks for hang-ups and time-outs
void cg_connection_drop(cg_connection *connection);   // closes at once, and cancels its jobs
// Answers the message in progress with an error, and takes no more.
void cg_connection_refuse_input(cg_connection *connection, cg_error *error);

// descriptors.c
bool cg_descriptors_receive(cg_connection *connection);                        // after a read; false if too many wait
void cg_descriptors_hand_over(cg_connection *connection, cg_request *request); // if it takes one
void cg_descriptors_close(cg_connection *connection);

// stalls.c
void cg_stalls_tick(cg_server *server); // drops the clients that stand still on what others need

// scrapes.c
void cg_scrape_accept(cg_listener *listener);
void cg_scrape_end(uv_handle_t *handle); // its socket or its timer

// queue.c. Each function that takes a message frees it.
void cg_queue_add(cg_connection *connection, cg_message *message);
bool cg_queue_authenticate(cg_connection *connection, cg_message *message);
void cg_queue_refuse(cg_connection *connection, cg_message *message, cg_rpc_code code, const cg_error *error);
void cg_queue_start_jobs(cg_connection *connection);
bool cg_queue_cancel(cg_connection *connection, const cJSON *id, const char *reason); // a NULL id means all
void cg_queue_cancel_waiting(cg_connection *connection, const char *reason);
bool cg_queue_is_full(const cg_connection *connection);
bool cg_queue_is_stuck(const cg_connection *connection); // so that requests past the limit are refused, not left unread
void cg_queue_read_mail(uv_async_t *bell);
