// A connection's output. Any thread may post a message. While nothing is waiting, the poster writes to the socket
// itself, which saves a reply the trip through the event loop; whatever does not fit is left for the loop to flush.
#pragma once
#include "proto/writer.h"
#include "rpc/service.h"

#include <uv.h>

typedef struct cg_parcel cg_parcel;

typedef struct cg_outbox {
    uv_stream_t *stream;
    cg_service *service;                          // is charged for what waits here
    void (*on_written)(struct cg_outbox *outbox); // on the loop, after each flushed message, sent or not

    pthread_mutex_t lock;
    pthread_cond_t drained;
    int descriptor;             // -1 once closed
    cg_parcel *first, *last;    // not yet flushed
    atomic_size_t unread_bytes; // flushed or not
    atomic_bool failed;         // a message was lost, so the connection must close

    // The loop's.
    size_t flushed_bytes; // handed to libuv so far
    size_t written_bytes; // of those, what the socket had taken at the last look
    int in_socket_bytes;  // and what lay in it then
} cg_outbox;

void cg_outbox_init(cg_outbox *outbox, uv_stream_t *stream, cg_service *service, void (*on_written)(cg_outbox *));

// Takes the message's memory. Returns whether the loop has to look: to flush, or because the outbox has failed.
bool cg_outbox_post(cg_outbox *outbox, cg_writer *message);

// Whether the client is short of limits.unread_bytes and, while the service is backlogged, of its share.
bool cg_outbox_has_room(const cg_outbox *outbox);
bool cg_outbox_await_room(cg_outbox *outbox, double wait_us);

// On the loop only. Close it before the stream; later messages are dropped.
void cg_outbox_flush(cg_outbox *outbox);
void cg_outbox_close(cg_outbox *outbox);
bool cg_outbox_has_moved(cg_outbox *outbox); // nothing waits here, or the client has read some since the last call
