// What the server sees of the methods: it hands over one message, and gets back the messages that answer it.
#pragma once
#include "proto/frame.h"
#include "proto/rpc.h"
#include "proto/writer.h"
#include "rpc/service.h"
#include "rpc/shared_memory.h"

typedef struct cg_request cg_request;

// The client, as a request reaches it.
typedef struct cg_peer {
    void (*send)(cg_request *request, cg_writer *message);    // takes the finished message's memory; never waits
    bool (*await_room)(cg_request *request, double wait_us);  // false while the client has too much unread
    bool (*cancel)(cg_request *request, const cJSON *target); // others by id; only for an immediate request
    // Also only for an immediate request, across connections: cancels by number, and adds each job to an open list.
    cg_status (*cancel_job)(cg_request *request, uint64_t number, bool *found, cg_error *err);
    void (*write_jobs)(cg_request *request, cg_writer *writer);
} cg_peer;

struct cg_request {
    cg_message message;
    const cg_peer *peer;
    cJSON *id;                      // NULL if there is none, or none that is valid
    bool lost_id;                   // there was no memory to read it
    bool immediate;                 // to be served on the event loop
    const struct cg_method *method; // as far as the envelope shows it; may be NULL
    cg_party *party;                // the user; may be NULL
    const void *origin;             // stands for the connection, to which temporary handles are tied
    cg_shared_memory *shared;       // the connection's; NULL over TCP
    bool has_descriptor;
    int descriptor; // that came with it; closed with the request
    double received_us;
    _Atomic(const char *) stop; // any thread may set it, to a constant text, to cancel the request for that reason
    bool keeps_best;            // of a `cancel`: it gives its target the reason cg_stop_with_best
    atomic_bool answered;
    cg_ending outcome; // once it is answered

    // For others to watch.
    _Atomic double started_us, done, total;
    atomic_size_t claimed_bytes;
    atomic_bool on_gpu;
};

extern const char cg_stop_with_best[]; // a reason to stop, on which a search answers with what it has

// Takes the message, and reads only its id and its method's name, so this is cheap for any size.
void cg_request_init(cg_request *request, cg_message *message, const cg_peer *peer);
void cg_request_free(cg_request *request);

bool cg_request_has_id(const cg_request *request, const cJSON *id);

// Parses the request, runs its method and sends exactly one reply, or none to a notification.
void cg_request_serve(cg_request *request, cg_service *service);

// Serves the first request over TCP, which must be `auth` with this token. Returns whether it was.
bool cg_request_authenticate(cg_request *request, const char *token);

// Answers with an error instead of serving. `errors` is an optional list of further ones, as JSON.
void cg_request_refuse(cg_request *request, cg_rpc_code code, const cg_error *error, const cg_bytes *errors);
cg_rpc_code cg_rpc_code_of(cg_status status);
cg_ending cg_ending_of(cg_rpc_code code);
void cg_request_count(const cg_request *request, cg_service *service); // adds an answered one to the metrics

// For writing replies and notifications: each begins a message and leaves its "result" or "params" open.
void cg_request_begin_result(const cg_request *request, cg_writer *writer);
void cg_request_begin_notification(const cg_request *request, const char *method, cg_writer *writer);
