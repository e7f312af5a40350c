#include "server/outbox.h"

#include "base/wait.h"

#include <linux/sockios.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

struct cg_parcel {
    uv_write_t write;
    cg_parcel *next;
    cg_outbox *outbox;
    cg_writer message;
    size_t sent_bytes;
};

void cg_outbox_init(cg_outbox *outbox, uv_stream_t *stream, cg_service *service, void (*on_written)(cg_outbox *))
{
    *outbox = (cg_outbox){.stream = stream,
                          .service = service,
                          .on_written = on_written,
                          .lock = CG_BRIEF_LOCK,
                          .drained = PTHREAD_COND_INITIALIZER,
                          .descriptor = -1};
    uv_fileno((uv_handle_t *)stream, &outbox->descriptor);
}

static size_t message_bytes(const cg_writer *message)
{
    return message->text.size + message->payload.size;
}

// What a waiting message counts for. Most of a short one's memory is not its text.
static size_t parcel_bytes(const cg_parcel *parcel)
{
    return message_bytes(&parcel->message) + sizeof *parcel;
}

// Returns how much the socket took. If it failed, it will fail again for the loop.
static size_t send_now(int descriptor, const cg_writer *message)
{
    struct iovec parts[] = {{message->text.data, message->text.size}, {message->payload.data, message->payload.size}};
    const struct msghdr header = {.msg_iov = parts, .msg_iovlen = message->payload.size > 0 ? 2 : 1};
    ssize_t sent = sendmsg(descriptor, &header, MSG_DONTWAIT | MSG_NOSIGNAL);
    return sent > 0 ? (size_t)sent : 0;
}

static void trim(cg_bytes *bytes)
{
    char *data = bytes->size > 0 ? realloc(bytes->data, bytes->size) : NULL;
    if (data)
        *bytes = (cg_bytes){.data = data, .size = bytes->size, .capacity = bytes->size};
}

static void queue_rest(cg_outbox *outbox, cg_writer *message, size_t sent_bytes)
{
    cg_parcel *parcel = malloc(sizeof *parcel);
    if (!parcel) {
        outbox->failed = true;
        return;
    }
    *parcel = (cg_parcel){.outbox = outbox, .message = *message, .sent_bytes = sent_bytes};
    message->text.data = NULL;
    message->payload.data = NULL;
    trim(&parcel->message.text);
    trim(&parcel->message.payload);
    if (outbox->first)
        outbox->last->next = parcel;
    else
        outbox->first = parcel;
    outbox->last = parcel;
    outbox->unread_bytes += parcel_bytes(parcel);
    outbox->service->unread_bytes += parcel_bytes(parcel);
    cg_service_charge(outbox->service, parcel_bytes(parcel));
}

bool cg_outbox_post(cg_outbox *outbox, cg_writer *message)
{
    bool queued = false;
    pthread_mutex_lock(&outbox->lock);
    if (cg_writer_status(message) != CG_OK)
        outbox->failed = true;
    if (outbox->descriptor >= 0 && !outbox->failed) {
        size_t sent_bytes = outbox->unread_bytes == 0 ? send_now(outbox->descriptor, message) : 0;
        queued = sent_bytes < message_bytes(message);
        if (queued)
            queue_rest(outbox, message, sent_bytes);
    }
    pthread_mutex_unlock(&outbox->lock);
    cg_writer_free(message);
    return queued || outbox->failed;
}

bool cg_outbox_has_room(const cg_outbox *outbox)
{
    size_t unread_bytes = outbox->unread_bytes;
    return unread_bytes == 0 || unread_bytes < cg_service_unread_allowance(outbox->service);
}

bool cg_outbox_await_room(cg_outbox *outbox, double wait_us)
{
    if (cg_outbox_has_room(outbox))
        return true;
    double deadline_us = cg_clock_us() + wait_us;
    pthread_mutex_lock(&outbox->lock);
    while (!cg_outbox_has_room(outbox) && cg_wait_until(&outbox->drained, &outbox->lock, deadline_us))
        continue;
    pthread_mutex_unlock(&outbox->lock);
    return cg_outbox_has_room(outbox);
}

static void discard(cg_parcel *parcel)
{
    cg_outbox *outbox = parcel->outbox;
    outbox->service->unread_bytes -= parcel_bytes(parcel);
    cg_service_refund(outbox->service, parcel_bytes(parcel));
    pthread_mutex_lock(&outbox->lock);
    outbox->unread_bytes -= parcel_bytes(parcel);
    pthread_cond_broadcast(&outbox->drained);
    pthread_mutex_unlock(&outbox->lock);
    cg_writer_free(&parcel->message);
    free(parcel);
}

static void on_write(uv_write_t *write, int status)
{
    cg_parcel *parcel = write->data;
    cg_outbox *outbox = parcel->outbox;
    if (status != 0)
        outbox->failed = true;
    discard(parcel);
    outbox->on_written(outbox);
}

static int write_parcel(cg_parcel *parcel)
{
    const cg_bytes *parts[] = {&parcel->message.text, &parcel->message.payload};
    uv_buf_t rest[2];
    unsigned count = 0;
    size_t skip = parcel->sent_bytes;
    for (size_t i = 0; i < 2; i++) {
        if (skip < parts[i]->size)
            rest[count++] = (uv_buf_t){.base = parts[i]->data + skip, .len = parts[i]->size - skip};
        skip = skip < parts[i]->size ? 0 : skip - parts[i]->size;
    }
    parcel->write.data = parcel;
    parcel->outbox->flushed_bytes += message_bytes(&parcel->message) - parcel->sent_bytes;
    return uv_write(&parcel->write, parcel->outbox->stream, rest, count, on_write);
}

void cg_outbox_flush(cg_outbox *outbox)
{
    if (outbox->unread_bytes == 0)
        return;
    pthread_mutex_lock(&outbox->lock);
    cg_parcel *parcel = outbox->first;
    outbox->first = NULL;
    pthread_mutex_unlock(&outbox->lock);

    for (cg_parcel *next = NULL; parcel; parcel = next) {
        next = parcel->next;
        if (outbox->failed || write_parcel(parcel) != 0) {
            outbox->failed = true;
            discard(parcel);
        }
    }
}

bool cg_outbox_has_moved(cg_outbox *outbox)
{
    if (outbox->unread_bytes == 0)
        return true;
    // A socket asks for more only when megabytes have left it, so a slow reader shows in what it still holds.
    int in_socket_bytes = 0;
    (void)ioctl(outbox->descriptor, SIOCOUTQ, &in_socket_bytes);
    size_t written_bytes = outbox->flushed_bytes - uv_stream_get_write_queue_size(outbox->stream);
    bool has_moved = written_bytes != outbox->written_bytes || in_socket_bytes != outbox->in_socket_bytes;
    outbox->written_bytes = written_bytes;
    outbox->in_socket_bytes = in_socket_bytes;
    return has_moved;
}

void cg_outbox_close(cg_outbox *outbox)
{
    pthread_mutex_lock(&outbox->lock);
    outbox->descriptor = -1;
    outbox->failed = true;
    pthread_mutex_unlock(&outbox->lock);
    cg_outbox_flush(outbox);
}
